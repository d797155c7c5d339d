package draw

// cutWindow draws a window of which a bound or a limit wants only the first rows. No two rows tie.
func (g *generator) cutWindow() relation {
	s := g.flatTable()
	key, order, value, from, ties := s.columns[g.IntN(numeric)].text, s.columns[g.IntN(numeric)].text, s.columns[g.IntN(numeric)].text, s.text, list(", ", s.key...)
	if g.percent(35) {
		right := g.flatTable()
		from = phrase("%s LEFT JOIN %s ON %s", from, right.text, g.matching(s.columns, right.columns))
		value, ties = right.columns[g.IntN(numeric)].text, phrase("%s, %s", list(", ", right.key...), ties)
	}
	call := pick(g.dice, "lead(%s) OVER w", "lag(%s, 2) OVER w", "first_value(%s) OVER w", "count(%s) OVER w",
		"max(%s) OVER (w ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)", "min(%s) OVER (w ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)")
	cut := pick(g.dice, raw("WHERE r - 1 < 2"), raw("WHERE o %s 2", g.comparator()), raw("WHERE r = 1 ORDER BY k LIMIT 2"), phrase("ORDER BY k%s, r%s", g.direction(), g.limit()))
	if g.percent(15) {
		return g.selected([]*text{order, value}, phrase(" FROM %s ORDER BY 1%s, 2%s", from, g.direction(), g.limit()), s.rows)
	}
	rest := phrase(" FROM (SELECT %[1]s AS k, %[2]s AS o, row_number() OVER w AS r, %[3]s AS x FROM %[4]s WINDOW w AS (PARTITION BY %[1]s ORDER BY %[2]s%[5]s, %[6]s)) ranked %[7]s",
		key, order, phrase(call, value), from, g.direction(), ties, cut)
	return g.selected([]*text{raw("k"), raw("r"), raw("x")}, rest, s.rows)
}

// witnessed draws groups that pass their HAVING only if one of their rows passes a test.
func (g *generator) witnessed() relation {
	s := g.flatTable()
	x := s.columns[g.IntN(numeric)].text
	tested := pick(g.dice, phrase("max(%s)", x), phrase("min(%s)", x), phrase("count(*) FILTER (WHERE %s)", g.predicate(s)),
		phrase("sum(CASE WHEN %s THEN 1 ELSE 0 END)", g.predicate(s)))
	rest := phrase(" FROM %s GROUP BY 1 HAVING %s "+g.comparator()+pick(g.dice, " 0", " 1", " 2"), s.text, tested)
	return g.selected([]*text{s.columns[g.IntN(numeric)].text, pick(g.dice, tested, g.aggregate(s, number))}, rest, s.rows)
}
