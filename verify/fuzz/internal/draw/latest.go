package draw

// The forms in this file ask for the first rows of what joins and unions make, or spell the last row by what follows it.

// pageOfUnion draws the first rows of a union of left joins. Those that tie are alike.
func (g *generator) pageOfUnion(s scope) relation {
	branch := func(number int, s scope) *text {
		other := g.flatTable()
		return phrase("SELECT %s AS b, %s AS x FROM %s LEFT JOIN %s ON %s", raw("%d", number), g.numericColumn(s), s.text, other.text, g.matching(s.columns, other.columns))
	}
	order := phrase(pick(g.dice, "x%s, b%s", "b%s, x%s"), g.direction(), g.direction())
	rest := phrase(" FROM (%s UNION ALL %s) feed ORDER BY %s%s", branch(1, s), branch(2, g.flatTable()), order, g.limit())
	return g.selected([]*text{raw("b"), raw("x")}, rest, s.rows)
}

// firstPairs draws the first rows of each partition of a join on keys.
func (g *generator) firstPairs(s scope) relation {
	other := g.flatTable()
	either := func() *text { return g.numericColumn(pick(g.dice, s, other, other)) }
	x, y := either(), either()
	ranked := phrase("SELECT %s AS x, %s AS y, "+pick(g.dice, "row_number", "rank", "dense_rank")+"() OVER (PARTITION BY %s ORDER BY %[1]s%[4]s, %[2]s%[5]s) AS r",
		x, y, g.numericColumn(pick(g.dice, s, s, other)), g.direction(), g.direction())
	on := phrase("%s%s", g.equality(s.columns, other.columns), g.sometimes(25, func() *text { return phrase(" AND %s", g.inequality(s.columns, other.columns)) }))
	rest := phrase(" FROM (%s FROM %s "+pick(g.dice, "", "LEFT ", "RIGHT ")+"JOIN %s ON %s) ranked WHERE r "+pick(g.dice, "= 1", "<= 2"), ranked, s.text, other.text, on)
	return g.selected([]*text{raw("x"), raw("y")}, rest, s.rows)
}

// atEnd draws the rows that have no lag or no lead, or the first value. Those that tie are alike.
func (g *generator) atEnd(s scope) relation {
	x := g.numericColumn(s)
	if g.percent(30) {
		first := phrase("first_value(%s) OVER (PARTITION BY %s ORDER BY %[1]s%[3]s)", x, g.numericColumn(s), g.direction())
		return g.selected([]*text{raw("x")}, phrase(" FROM (SELECT %s AS x, %s AS f FROM %s) firsts WHERE x "+pick(g.dice, "=", "IS NOT DISTINCT FROM")+" f", x, first, s.text), s.rows)
	}
	step := phrase(pick(g.dice, "lag", "lead")+"(%s) OVER (PARTITION BY %s ORDER BY %s%s)", pick(g.dice, x, phrase("coalesce(%s, 0)", x), raw("1")), g.numericColumn(s), x, g.direction())
	return g.selected([]*text{raw("x")}, phrase(" FROM (SELECT %s AS x, %s AS step FROM %s) steps WHERE step IS NULL", x, step, s.text), s.rows)
}

// besideFirst draws a total beside the first value of each group, which a window finds. Rows that tie have the same.
func (g *generator) besideFirst(s scope, key *text) relation {
	x := g.numericColumn(s)
	rows := phrase(" FROM (SELECT %s AS k, %s AS x, row_number() OVER w AS r, "+pick(g.dice, "first_value", "last_value", "min", "count")+
		"(%[2]s) OVER w AS f FROM %[3]s WINDOW w AS (PARTITION BY %[1]s ORDER BY %[4]s%[5]s, %[2]s"+pick(g.dice, "", " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")+
		")) ranked GROUP BY k", key, x, s.text, g.numericColumn(s), g.direction())
	first := raw("%s", pick(g.dice, "max(f)", "min(f)", "max(CASE WHEN r = 1 THEN x END)", "min(x) FILTER (WHERE r <= 1)", "max(CASE WHEN r = 1 THEN f END)"))
	return g.selected([]*text{raw("sum(x)"), first}, rows, s.rows)
}
