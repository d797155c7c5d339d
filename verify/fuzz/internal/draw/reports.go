package draw

import "slices"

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

// breakdowns draws a union of aggregates of one table, or of one join, by different keys and filters.
func (g *generator) breakdowns(s scope) relation {
	if other := g.flatTable(); g.percent(30) {
		s.text = phrase("%s JOIN %s ON %s", s.text, other.text, g.equality(s.columns, other.columns))
		s.columns = slices.Concat(s.columns, other.columns)
	}
	usual := g.aggregate(s, number)
	var branches []*text
	for i := range g.between(2, 4) {
		key, grouped := raw("0"), raw("")
		if g.percent(65) {
			key, grouped = g.numericColumn(s), pick(g.dice, raw(" GROUP BY 2"), raw(" GROUP BY 2"), phrase(" GROUP BY 2, %s", g.numericColumn(s)))
		}
		where := g.sometimes(50, func() *text { return phrase(" WHERE %s", g.predicate(s)) })
		having := g.sometimes(20, func() *text { return phrase(" HAVING %s > 1", g.aggregate(s, number)) })
		branches = append(branches, g.cuttable(phrase("SELECT %s AS b, %s AS k, %s AS x FROM %s%s%s%s",
			raw("%d", i), key, pick(g.dice, usual, g.aggregate(s, number)), s.text, where, grouped, having)))
	}
	return g.selected([]*text{raw("b"), raw("k"), raw("x")}, phrase(" FROM (%s) parts", list(" UNION ALL ", branches...)), 2*s.rows)
}

// countsKeys draws DISTINCT calls on a column that may be a key, and groups that may be single rows.
func (g *generator) countsKeys(s scope) relation {
	id := s.columns[0].text
	call := func() *text {
		return phrase(pick(g.dice, "count", "sum")+pick(g.dice, "(DISTINCT CASE WHEN %s THEN %s END)", "(DISTINCT CASE WHEN %s THEN NULL ELSE %s END)",
			"(DISTINCT CASE WHEN %s THEN %s ELSE 0 END)", "(DISTINCT %[2]s) FILTER (WHERE %[1]s)", "(%[2]s) FILTER (WHERE %[1]s)"), g.predicate(s), id)
	}
	grouped := phrase(pick(g.dice, "%[1]s", "ROLLUP (%[1]s)", "ROLLUP (%s, %s)", "%s, %s"), g.numericColumn(s), id)
	return g.selected([]*text{call(), call()}, phrase(" FROM %s GROUP BY %s", s.text, grouped), s.rows)
}
