package draw

// This file draws calls that compare the two inputs of a join, and windows of which few rows are wanted.

// comparedPairs draws groups of one input of a join on keys, whose calls test the pairs.
func (g *generator) comparedPairs() relation {
	outer, inner := g.flatTable(), g.flatTable()
	key, items := g.numericColumn(inner), []*text{g.numericColumn(outer)}
	for range 1 + g.IntN(2) {
		test := pick(g.dice,
			phrase("%s "+pick(g.dice, "<", "<=", ">", "=")+" %s", g.numericColumn(inner), g.numericColumn(outer)),
			phrase("%s > %s AND %s", g.numericColumn(inner), g.numericColumn(outer), g.predicate(inner)),
			phrase("%s %% 2 = %s %% 3", g.numericColumn(inner), g.numericColumn(outer)),
			phrase(pick(g.dice, "date_diff('day', %s, %s)", "date_diff('day', %[2]s, %[1]s)", "%s::date - %s::date", "%[2]s::date - %[1]s::date")+pick(g.dice, " BETWEEN 0 AND 1", " > 0", " < -1", " = 1"), g.leaf(outer, day), g.leaf(inner, day)))
		call := pick(g.dice, "sum(CASE WHEN %s THEN %s ELSE 0 END)", "max(CASE WHEN %s THEN %s ELSE 1 END)", "min(CASE WHEN %s THEN %s ELSE 1 END)",
			"count(DISTINCT CASE WHEN %s THEN %s END)", "count(DISTINCT %[2]s) FILTER (WHERE %[1]s)", "max(CASE WHEN %s THEN %s END)",
			"bool_or(%[1]s)::int", "bool_and(%[1]s)::int")
		items = append(items, phrase(call, test, pick(g.dice, raw("0"), raw("2"), key, g.numericColumn(inner), g.numericColumn(inner), g.numericColumn(outer))))
	}
	if g.percent(25) {
		items = append(items, phrase("count(DISTINCT %s)", g.numericColumn(outer)))
	}
	rest := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s = %s GROUP BY 1", outer.text, inner.text, g.numericColumn(outer), key)
	return g.selected(items, rest, outer.rows)
}

// lastOfWindow draws a window whose results do not depend on ties, below a filter or a top-N.
func (g *generator) lastOfWindow() relation {
	s := g.flatTable()
	call := phrase(pick(g.dice, "count(%s)", "max(%s)", "count(DISTINCT %s)", "count(DISTINCT %s) FILTER (WHERE %[1]s <> 2)"), g.numericColumn(s))
	frame := pick(g.dice, "", " RANGE 2 PRECEDING", " RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
		" GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING", " GROUPS 1 PRECEDING", " GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING")
	partition := g.sometimes(70, func() *text { return phrase("PARTITION BY %s ", g.numericColumn(s)) })
	cut := pick(g.dice, raw("WHERE o %s 2", g.comparator()), raw("WHERE o %s 2", g.comparator()), raw("WHERE y %s 2", g.comparator()),
		phrase("ORDER BY y%s, x, o%s", g.direction(), g.limit()))
	rest := phrase(" FROM (SELECT %[1]s AS o, %[2]s AS y, %[3]s OVER (%[4]sORDER BY %[1]s%[5]s"+frame+") AS x FROM %[6]s) framed %[7]s",
		g.numericColumn(s), g.numericColumn(s), call, partition, g.direction(), s.text, cut)
	return g.selected([]*text{raw("o"), raw("x")}, rest, s.rows)
}
