package draw

// The forms in this file aggregate as reports do: twice over, or only some of the rows.

// regrouped draws an aggregate of the results of a finer one, perhaps with a join between, or groups beside their total.
func (g *generator) regrouped(s scope) relation {
	if g.percent(25) {
		result, rows := phrase(pick(g.dice, "sum", "count", "min", "max")+"(%s)", g.numericColumn(s)), phrase(" FROM %s", s.text)
		return g.selected([]*text{result, phrase("(SELECT %s%s)", result, rows)}, phrase("%s GROUP BY %s", rows, g.numericColumn(s)), s.rows)
	}
	from := phrase("(SELECT %s AS k, %s AS j, "+pick(g.dice, "sum", "count", "min", "max")+"(%s)%s AS s FROM %s GROUP BY 1, 2) fine",
		g.numericColumn(s), g.numericColumn(s), g.numericColumn(s), g.filter(s), s.text)
	if other := g.flatTable(); g.percent(50) {
		from = phrase("%s "+pick(g.dice, "", "LEFT ", "RIGHT ")+"JOIN %s ON fine.j = %s", from, other.text, g.numericColumn(other))
		s.rows *= other.rows
	}
	call := func() *text {
		return raw("%s", pick(g.dice, "sum(fine.s)", "sum(fine.s)", "min(fine.s)", "max(fine.s)", "sum(coalesce(fine.s, 0))", "sum(CASE WHEN fine.j > 1 THEN fine.s ELSE 0 END)", "max(fine.j)", "sum(fine.j)"))
	}
	return g.selected([]*text{call(), call()}, phrase(" FROM %s"+pick(g.dice, " GROUP BY fine.k", " GROUP BY fine.k", ""), from), s.rows)
}

// someMatches draws calls that count some of the matches of a left join.
func (g *generator) someMatches(s scope) relation {
	other := g.flatTable()
	call := func() *text {
		test := phrase(pick(g.dice, "%s > 1", "%s > 1", "%s IS NULL", "%s IS NOT NULL"), g.numericColumn(other))
		return phrase(pick(g.dice, "sum(CASE WHEN %s THEN %s END)", "sum(CASE WHEN %s THEN %s ELSE 0 END)", "sum(CASE WHEN %s THEN coalesce(%s, 1) ELSE 0 END)",
			"count(CASE WHEN %s THEN %s END)", "count(%[2]s) FILTER (WHERE %[1]s)"), test, pick(g.dice, raw("1"), g.numericColumn(other)))
	}
	grouped := g.sometimes(75, func() *text { return phrase(" GROUP BY %s", g.numericColumn(s)) })
	return g.selected([]*text{call(), call()}, phrase(" FROM %s LEFT JOIN %s ON %s%s", s.text, other.text, g.matching(s.columns, other.columns), grouped), s.rows)
}
