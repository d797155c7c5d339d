package draw

// This file draws joins whose condition hides a key, and those of which few pairs are wanted.

// withoutKey draws a join or an EXISTS by a range, by an array or by a CASE.
func (g *generator) withoutKey() relation {
	outer, inner, class := g.flatTable(), g.flatTable(), pick(g.dice, number, number, number, day)
	x, a, b := g.leaf(outer, class), g.leaf(inner, class), g.leaf(inner, class)
	on := phrase(pick(g.dice, "%s BETWEEN %s AND %s", "%[1]s > %[2]s AND (%[3]s IS NULL OR %[1]s < %[3]s)", "(%[2]s <= %[1]s OR %[2]s IS NULL) AND %[3]s >= %[1]s",
		"(%[2]s IS NULL OR %[1]s >= %[2]s) AND (%[3]s IS NULL OR %[1]s < %[3]s)"), x, a, b)
	switch g.IntN(3) {
	case 0:
		on = phrase(pick(g.dice, "%s = ANY (list_value(%s, %s))", "list_contains(list_value(%[2]s, %[3]s, %[2]s), %[1]s)", "NOT %s = ANY (list_value(%s, %s))"),
			outer.columns[g.IntN(3)].text, inner.columns[1].text, inner.columns[2].text)
	case 1:
		on = phrase(pick(g.dice, "CASE WHEN %s THEN %s ELSE %s END", "CASE WHEN %s THEN 0 WHEN %s THEN 1 WHEN %s THEN 2 END > 0"),
			g.predicate(pick(g.dice, outer, inner)), g.equality(outer.columns, inner.columns), g.equality(outer.columns, inner.columns))
	}
	for range pick(g.dice, 0, 0, 0, 1, 2) {
		on = phrase(pick(g.dice, "%s AND %s <= %s", "%s AND %s > %s", "%s AND (%s = %s OR %[3]s IS NULL)"), on, g.leaf(outer, number), g.leaf(inner, number))
	}
	if g.percent(30) {
		rest := phrase(" FROM %s WHERE "+pick(g.dice, "", "NOT ")+"EXISTS (SELECT 1 FROM %s WHERE %s)", outer.text, inner.text, on)
		return g.selected([]*text{g.leaf(outer, number)}, rest, outer.rows)
	}
	rest := phrase(" FROM %s "+pick(g.dice, "", "", "LEFT ", "RIGHT ")+"JOIN %s ON %s", outer.text, inner.text, on)
	return g.selected([]*text{g.leaf(outer, number), g.leaf(inner, number)}, rest, outer.rows*inner.rows)
}

// pageOfJoin draws the first rows of a join, perhaps with the count of all. Those that tie are alike.
func (g *generator) pageOfJoin() relation {
	left, right := g.flatTable(), g.flatTable()
	on, items := g.equality(left.columns, right.columns), []*text{left.columns[g.IntN(numeric)].text}
	if right.unique && g.percent(40) {
		on = phrase("%s = %s", left.columns[1].text, right.columns[0].text)
	}
	order := phrase("1%s", g.direction())
	if g.percent(60) {
		order, items = phrase("%s, %s, 2", order, list(", ", left.key...)), append(items, right.columns[g.IntN(numeric)].text)
	}
	if g.percent(40) {
		items = append(items, raw("count(*) OVER ()"))
	}
	rest := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s ORDER BY %s%s", left.text, right.text, on, order, g.limit())
	return g.selected(items, rest, left.rows)
}
