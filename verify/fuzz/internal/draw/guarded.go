package draw

// The forms in this file have an expression that fails on some rows, and
// something that keeps those rows from it. Each is also spelt with a harmless
// expression, for DuckDB fails on many of them.

// fragile returns x where a condition is true, by a cast that fails elsewhere.
func fragile(x, where *text) *text {
	return answeredAs(phrase("CAST(CASE WHEN %s THEN CAST(CAST(%s AS bigint) AS varchar) ELSE 'x' END AS bigint)", where, x), phrase("CAST(%s AS bigint)", x))
}

// guardedValue draws a subquery that must run only where its CASE reaches it.
func (g *generator) guardedValue(s scope) *text {
	outer, inner := scope{relation: relation{columns: s.visible()}, flat: true}, g.flatTable()
	guard := phrase("(%s %s %s)", g.leaf(outer, number), raw("%s", g.comparator()), g.literal(whole))
	x, y := fragile(g.leaf(outer, number), guard), g.leaf(inner, number)
	subquery := pick(g.dice,
		phrase("(SELECT count(*) FROM %s WHERE %s "+g.comparator()+" %s)", inner.text, y, x),
		phrase("(SELECT max(CAST(%[2]s AS bigint) + %[3]s) FROM %[1]s WHERE %[4]s)", inner.text, y, x, g.equality(inner.columns, outer.columns)),
		phrase("CAST(EXISTS (SELECT 1 FROM %s WHERE %s = %s) AS integer)", inner.text, y, x),
		phrase("CAST(%[3]s IN (SELECT %[2]s FROM %[1]s) AS integer)", inner.text, y, x))
	return phrase(pick(g.dice, "CASE WHEN %s THEN %s END", "CASE WHEN %s IS NOT TRUE THEN 0 ELSE %s END"), guard, subquery)
}

// guardedRows draws a subquery whose rows have passed a join, a HAVING or an IN
// before a condition and a column that would fail on the others.
func (g *generator) guardedRows() relation {
	from, other := g.flatTable(), g.flatTable()
	key, value, match := g.leaf(from, number), g.leaf(from, number), g.leaf(other, number)
	test := " " + g.comparator() + " " + pick(g.dice, "1", "2", "3")
	// The planner cannot tell from this form which keys are left.
	chosen := phrase("(SELECT %[1]s AS y FROM %[2]s WHERE coalesce(%[1]s"+test+", FALSE)) chosen", match, other.text)
	rows := pick(g.dice,
		phrase("SELECT %[1]s AS p, %[2]s AS q FROM %[3]s JOIN %[4]s ON %[1]s = chosen.y", key, value, from.text, chosen),
		phrase("SELECT %[1]s AS p, %[2]s AS q FROM %[3]s WHERE %[1]s IN (SELECT y FROM %[4]s)", key, value, from.text, chosen),
		phrase("SELECT %[1]s AS p, %[2]s AS q FROM %[3]s GROUP BY 1, 2 HAVING max(%[1]s)"+test, key, value, from.text))
	x, outputs := fragile(raw("q"), raw("p%s", test)), []column{g.output(number), g.output(whole)}
	where := g.sometimes(60, func() *text { return phrase(" WHERE %s "+g.comparator()+" %s", x, g.literal(whole)) })
	return g.aliased(query{phrase("(SELECT p AS %s, %s AS %s FROM (%s) passed%s)", outputs[0].text, x, outputs[1].text, rows, where), outputs, 2 * from.rows})
}

// guardedCall draws an aggregate whose argument fails on the rows that its FILTER leaves out.
func (g *generator) guardedCall(s scope, over *text) *text {
	guard := phrase("(%s %s %s)", g.leaf(s, number), raw("%s", g.comparator()), g.literal(whole))
	return phrase(pick(g.dice, "sum", "max")+"(%s) FILTER (WHERE %s)%s", fragile(g.leaf(s, number), guard), guard, over)
}

// drawsPerRow draws a relation with one row, which says that a correlated subquery
// drew another random number for each outer row.
func (g *generator) drawsPerRow() relation {
	outer, inner, result := g.table(), g.table(), g.output(truth)
	drawn := phrase("SELECT (SELECT max(random()) FROM %s WHERE %s) AS r FROM %s", inner.text, g.equality(inner.columns, outer.columns), outer.text)
	all := answeredAs(phrase("(SELECT count(DISTINCT r) = count(r) AS %s FROM (%s) drawn)", result.text, drawn), phrase("(SELECT TRUE AS %s)", result.text))
	return g.aliased(query{all, []column{result}, 1})
}

// signedZeros draws a join on keys that are equal, and shows their signs.
func (g *generator) signedZeros() relation {
	left, right, outputs := scope{relation: g.table()}, scope{relation: g.table()}, []column{g.output(whole), g.output(whole)}
	zero := func(s scope) *text {
		return phrase("SELECT CAST(%s AS double precision) * "+pick(g.dice, "0", "-CAST(0 AS double precision)")+" AS z FROM %s", g.leaf(s, number), s.text)
	}
	return g.aliased(query{phrase("(SELECT CAST(signbit(l.z) AS integer) AS %s, count(*) FILTER (WHERE signbit(r.z)) AS %s FROM (%s) l JOIN (%s) r ON l.z = r.z GROUP BY 1)",
		outputs[0].text, outputs[1].text, zero(left), zero(right)), outputs, 2})
}
