package draw

// The forms in this file are those in which repeats, or all rows but the first, make no difference.

func (g *generator) flatTable() scope { return scope{relation: g.table(), flat: true} }

// countAgainstZero draws a subquery whose count is compared with a small number.
func (g *generator) countAgainstZero() relation {
	outer, inner := g.flatTable(), g.flatTable()
	count := pick(g.dice, raw("count(*)"), phrase("count(%s)", g.value(inner, number)), phrase("count(DISTINCT %s)", g.leaf(inner, number)))
	where := phrase("%s%s", g.equality(inner.columns, outer.columns), g.sometimes(50, func() *text { return phrase(" AND %s", g.inequality(inner.columns, outer.columns)) }))
	test := phrase("((SELECT %s%s FROM %s WHERE %s) "+g.comparator()+pick(g.dice, " 0)", " 1)"), count, g.filter(inner), inner.text, where)
	if g.percent(50) {
		return g.selected([]*text{g.leaf(outer, number)}, phrase(" FROM %s WHERE %s", outer.text, test), outer.rows)
	}
	return g.selected([]*text{g.leaf(outer, number), phrase("CAST(%s AS integer)", test)}, phrase(" FROM %s", outer.text), outer.rows)
}

// overFanOut draws calls, DISTINCT or not, over a table that is joined to two others.
func (g *generator) overFanOut() relation {
	hub := g.flatTable()
	from, items := hub.text, []*text{hub.columns[g.IntN(numeric)].text}
	distinct := pick(g.dice, 0, 80)
	var tests []*text
	for range 2 {
		s := g.flatTable()
		residual := g.sometimes(40, func() *text { return phrase(" AND %s", g.inequality(hub.columns, s.columns)) })
		from = phrase("%s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s%s", from, s.text, g.equality(hub.columns, s.columns), residual)
		items = append(items, g.aggregateCall(pick(g.dice, s, s, s, hub), number, raw(""), distinct))
		tests = append(tests, g.predicate(s))
	}
	from = phrase("%s%s", from, g.sometimes(30, func() *text { return phrase(" WHERE %s", list(" OR ", tests...)) }))
	if g.percent(25) {
		return g.selected(items[1:], phrase(" FROM %s", from), 1)
	}
	return g.selected(items, phrase(" FROM %s GROUP BY 1", from), keyValues)
}

// firstOfGroups draws the first or last value of each group. Rows that tie have the same.
func (g *generator) firstOfGroups() relation {
	s := g.flatTable()
	key, x := s.columns[g.IntN(numeric)].text, g.leaf(s, number)
	order := phrase("ORDER BY %s%s, %s%s", g.leaf(s, g.classIn(s.columns)), g.direction(), x, g.direction())
	if g.percent(50) {
		call := phrase(pick(g.dice, "first(%s %s)%s", "last(%s %s)%s", "any_value(%s %s)%s", "(array_agg(%s %s)%s)[1]"), x, order, g.filter(s))
		return g.selected([]*text{key, call, g.aggregate(s, number)}, phrase(" FROM %s GROUP BY 1", s.text), keyValues)
	}
	frame := pick(g.dice, "", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
	call := phrase(pick(g.dice, "first_value", "last_value")+"(%s) OVER (PARTITION BY %s %s"+frame+")", x, key, order)
	total := g.aggregateCall(s, number, phrase(" OVER (PARTITION BY %s)", key), 20)
	return g.selected([]*text{phrase("DISTINCT %s", key), call, total}, phrase(" FROM %s", s.text), s.rows)
}
