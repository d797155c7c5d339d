package draw

import "fmt"

// The forms in this file are those that one rewrite or rule looks for, and that
// chance would seldom put together.

// shaped draws a subquery in FROM of one of those forms, or of the guarded ones.
func (g *generator) shaped() relation {
	return pick(g.dice, g.siblings, g.siblings, g.running, g.running, g.topOfJoin, g.filteredFullJoin, g.manyDistinct, g.besideRank,
		g.testedByInequality, g.testedByInequality, g.repeated, g.pageOfGroups, g.distinctOverOuterJoin, g.quantifiedByInequality, g.testOfEitherTable,
		g.guardedRows, g.guardedRows, g.drawsPerRow, g.signedZeros, g.doubling, g.pipeline, g.lookedUpAgain, g.lookedUpAgain,
		g.countAgainstZero, g.overFanOut, g.overFanOut, g.firstOfGroups, g.firsts, g.firsts, g.firsts, g.firsts, g.firsts, g.firsts, g.nearEachOther, g.nearEachOther,
		g.withoutKey, g.withoutKey, g.withoutKey, g.pageOfJoin, g.cutWindow, g.cutWindow, g.witnessed, g.distinctRunning,
		g.comparedPairs, g.comparedPairs, g.lastOfWindow)()
}

// sameTable returns a function that draws the same table each time, under a new alias.
func (g *generator) sameTable() func() scope {
	one, left := []table{pick(g.dice, g.schema...)}, g.tables-1
	return func() scope {
		schema := g.schema
		g.schema = one
		from := g.table()
		g.schema, g.tables = schema, left
		return scope{relation: from, flat: true}
	}
}

// selected returns a subquery with numeric items.
func (g *generator) selected(items []*text, rest *text, rows int) relation {
	outputs := make([]column, len(items))
	for i := range items {
		outputs[i] = g.output(number)
		items[i] = phrase("%s AS %s", items[i], outputs[i].text)
	}
	return g.aliased(query{phrase("(SELECT %s%s)", list(", ", items...), rest), outputs, rows})
}

// numeric is how many of a table's first columns are numbers.
const numeric = 4

// siblings draws subqueries that aggregate one table under different filters.
func (g *generator) siblings() relation {
	outer, next, key, correlated := scope{relation: g.table()}, g.sameTable(), g.IntN(numeric), g.percent(50)
	var items []*text
	for range g.between(2, 3) {
		s := next()
		where := []*text{g.predicate(s)}
		if correlated {
			where = append(where, phrase(pick(g.dice, "%s = %s", "%s = %s", "%s IS NOT DISTINCT FROM %s"), s.columns[key].text, outer.columns[1].text))
		}
		items = append(items, phrase("(SELECT %s FROM %s%s)", g.aggregate(s, number), s.text, clause(" WHERE %s", g.conjunction(where))))
	}
	where := g.sometimes(30, func() *text { return phrase(" WHERE %s >= %s", items[0], g.leaf(outer, number)) })
	return g.selected(append([]*text{g.leaf(outer, number)}, items...), phrase(" FROM %s%s", outer.text, where), outer.rows)
}

// running draws an aggregate over the rows before or after each outer row, as a subquery or a join.
func (g *generator) running() relation {
	next := g.sameTable()
	outer, inner := next(), next()
	if g.percent(40) {
		inner.relation = g.table()
	}
	order, key := g.IntN(numeric), g.IntN(numeric)
	sign, back := "<", pick(g.dice, " AND %s >= %s - 2", " AND %s > %s - 2")
	if g.percent(50) {
		sign, back = ">", pick(g.dice, " AND %s <= %s + 1", " AND %s < %s + 3")
	}
	x, y := inner.columns[order].text, outer.columns[order].text
	compared, then := phrase("%s "+sign+pick(g.dice, "", "=")+" %s", x, y), g.IntN(numeric)
	compared = pick(g.dice, compared, compared, compared, compared, phrase("%[1]s > %[2]s - 2 AND %[1]s <= %[2]s + 1", x, y), phrase("%s <> %s", x, y),
		phrase("(%[1]s "+sign+" %[2]s OR %[1]s = %[2]s AND %[3]s "+sign+pick(g.dice, "", "=")+" %[4]s)", x, y, inner.columns[then].text, outer.columns[then].text))
	where := phrase("%s%s%s%s", compared,
		g.sometimes(30, func() *text { return phrase(back, x, y) }),
		g.sometimes(70, func() *text { return phrase(" AND %s = %s", inner.columns[key].text, outer.columns[key].text) }),
		g.sometimes(30, func() *text { return phrase(" AND %s", g.predicate(inner)) }))
	if g.percent(35) {
		joined := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s GROUP BY 1", outer.text, inner.text, where)
		return g.selected([]*text{outer.columns[g.IntN(numeric)].text, g.aggregateCall(inner, number, raw(""), 5)}, joined, outer.rows)
	}
	if g.percent(20) && outer.unique {
		first := phrase(" FROM (SELECT %[1]s AS x, %[2]s AS y, row_number() OVER (PARTITION BY %[3]s ORDER BY %[4]s%[5]s, %[2]s) AS r FROM %[6]s "+pick(g.dice, "", "LEFT ")+"JOIN %[7]s ON %[8]s) matches WHERE r = 1",
			outer.columns[key].text, inner.columns[g.IntN(numeric)].text, list(", ", outer.key...), x, g.direction(), outer.text, inner.text, where)
		return g.selected([]*text{raw("x"), raw("y")}, first, outer.rows)
	}
	value := phrase("(SELECT %s FROM %s WHERE %s)", g.aggregate(inner, number), inner.text, where)
	if g.percent(25) {
		value = phrase("(SELECT %s FROM %s WHERE %s ORDER BY %s%s, 1 LIMIT 1)", inner.columns[g.IntN(numeric)].text, inner.text, where, x, g.direction())
	}
	rest := phrase(" FROM %s%s", outer.text, g.sometimes(30, func() *text { return phrase(" WHERE %s", g.predicate(outer)) }))
	return g.selected([]*text{g.leaf(outer, number), value}, rest, outer.rows)
}

// topOfJoin draws the first rows of a join. Those that tie are alike.
func (g *generator) topOfJoin() relation {
	left, right := g.flatTable(), g.table()
	rest := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s ORDER BY 1%s%s", left.text, right.text, g.matching(left.columns, right.columns), g.direction(), g.limit())
	return g.selected([]*text{g.value(left, number)}, rest, left.rows)
}

// pageOfGroups draws the first groups of a join, by LIMIT or by row numbers. No two tie.
func (g *generator) pageOfGroups() relation {
	left, right := g.flatTable(), g.flatTable()
	first, keys := left.columns[g.IntN(numeric)].text, left.key
	if g.percent(30) {
		keys = []*text{left.columns[g.IntN(numeric)].text}
	}
	grouped := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s GROUP BY %s, %s", left.text, right.text, g.matching(left.columns, right.columns), first, list(", ", keys...))
	order, result := phrase("ORDER BY %s%s, %s", first, g.direction(), list(", ", keys...)), g.aggregate(right, number)
	if g.percent(60) {
		return g.selected([]*text{first, result}, phrase("%s %s%s", grouped, order, g.limit()), left.rows)
	}
	rest := phrase(" FROM (SELECT row_number() OVER (%s) AS r, %s AS x%s) page WHERE r BETWEEN 2 AND 5", order, result, grouped)
	return g.selected([]*text{raw("r"), raw("x")}, rest, left.rows)
}

// distinctOverOuterJoin draws groups that read nothing of a left join's right side.
func (g *generator) distinctOverOuterJoin() relation {
	left, right := g.flatTable(), g.table()
	result := phrase(pick(g.dice, "min(%s)", "count(DISTINCT %s)", "count(%s)"), g.leaf(left, number))
	key := left.columns[g.IntN(numeric)].text
	rest := phrase(" FROM %s LEFT JOIN %s ON %s GROUP BY %s, %s", left.text, right.text, g.matching(left.columns, right.columns), key, pick(g.dice, key, list(", ", left.key...)))
	return g.selected([]*text{key, result}, rest, left.rows)
}

// quantifiedByInequality draws ANY or ALL of a table's column, as a condition or a value.
func (g *generator) quantifiedByInequality() relation {
	outer, inner := g.flatTable(), g.flatTable()
	where := g.sometimes(70, func() *text {
		return phrase(" WHERE %s", pick(g.dice, g.predicate(inner), g.equality(inner.columns, outer.columns)))
	})
	x, operator := g.leaf(outer, number), g.comparator()+pick(g.dice, " ANY", " ALL")
	sub := phrase("SELECT %s FROM %s%s", inner.columns[g.IntN(numeric)].text, inner.text, where)
	test := either(phrase("(%s "+operator+" (%s))", x, sub), quantified(x, operator, sub))
	if g.percent(50) {
		return g.selected([]*text{x}, phrase(" FROM %s WHERE %s", outer.text, test), outer.rows)
	}
	return g.selected([]*text{x, phrase("CAST(%s AS integer)", test)}, phrase(" FROM %s", outer.text), outer.rows)
}

// testOfEitherTable draws a join whose rows pass by one table's columns or by the other's.
func (g *generator) testOfEitherTable() relation {
	left, right := g.flatTable(), g.flatTable()
	test := func(s scope) *text { return pick(g.dice, g.predicate(s), phrase("%s = 2", g.leaf(s, number))) }
	where := phrase("%s OR %s", test(left), test(right))
	if g.percent(25) {
		where = phrase(pick(g.dice, "greatest", "least")+"(%s, %s) "+g.comparator()+" 2", g.leaf(left, number), g.leaf(right, number))
	}
	rest := phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s WHERE %s", left.text, right.text, g.equality(left.columns, right.columns), where)
	return g.selected([]*text{g.leaf(left, number), g.leaf(right, number)}, rest, 3*left.rows)
}

// matching draws an equality of two sides, or sometimes an OR of several.
func (g *generator) matching(left, right []column) *text {
	terms := []*text{g.equality(left, right)}
	for range pick(g.dice, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2) {
		term := g.equality(left, right)
		if g.percent(25) {
			term = phrase("%s AND %s", term, g.inequality(left, right))
		}
		terms = append(terms, g.cuttable(term))
	}
	return phrase("(%s)", list(" OR ", terms...))
}

// filteredFullJoin draws a condition on whichever key a full join's row has.
func (g *generator) filteredFullJoin() relation {
	left, right := scope{relation: g.table()}, scope{relation: g.table()}
	x, y, test := g.leaf(left, number), g.leaf(right, number), " "+g.comparator()+" 2"
	where := phrase(pick(g.dice, "coalesce(%s, %s)"+test, "coalesce(%[2]s, %[1]s)"+test, "coalesce(%s, %s) IS NULL", "%s"+test+" OR %s"+test), x, y)
	on := phrase(pick(g.dice, "%s = %s", "%s = %s", "%s IS NOT DISTINCT FROM %s"), x, y)
	rest := phrase(" FROM %s "+pick(g.dice, "FULL", "FULL", "LEFT")+" JOIN %s ON %s WHERE %s", left.text, right.text, on, where)
	return g.selected([]*text{g.leaf(left, number), g.leaf(right, number)}, rest, 3*left.rows)
}

// manyDistinct draws several DISTINCT calls beside any other.
func (g *generator) manyDistinct() relation {
	s := g.flatTable()
	items := []*text{g.aggregate(s, number), g.aggregateCall(s, number, raw(""), 100), g.aggregateCall(s, number, raw(""), 100)}
	if g.percent(40) {
		return g.selected(items, phrase(" FROM %s", s.text), 1)
	}
	return g.selected(items, phrase(" FROM %s GROUP BY %s", s.text, s.columns[g.IntN(numeric)].text), keyValues)
}

// doubling draws a chain of CTEs that each read the last one twice.
func (g *generator) doubling() relation {
	s, name := scope{relation: g.table()}, g.name("d")
	// Four links are the fewest that are not all copied, and with joins they take long to plan.
	links := pick(g.dice, 1, 1, 2, 4)
	g.tables = 0
	with := phrase("WITH "+name+"_0 AS (SELECT %s AS p, %s AS q FROM %s)", g.leaf(s, number), g.leaf(s, number), s.text)
	for i := range links {
		link := "SELECT p, q FROM %[1]s WHERE p > 2 UNION ALL SELECT q, p FROM %[1]s WHERE p <= 2"
		if i == links-1 {
			link = pick(g.dice, link,
				"SELECT l.p, max(r.q) AS q FROM %[1]s l LEFT JOIN %[1]s r ON l.q = r.p GROUP BY l.p",
				"SELECT p, q FROM %[1]s WHERE p IN (SELECT q FROM %[1]s) OR q < 3")
		}
		with = phrase("%s%s", with, raw(", %s_%d AS (%s)", name, i+1, fmt.Sprintf(link, fmt.Sprint(name, "_", i))))
	}
	outputs := []column{g.output(number), g.output(number)}
	return g.aliased(query{phrase("(%s SELECT p AS %s, q AS %s FROM %s)", with, outputs[0].text, outputs[1].text, raw("%s_%d", name, links)), outputs, s.rows})
}

// besideRank draws a window call on the first rows of each partition.
func (g *generator) besideRank() relation {
	s := g.flatTable()
	rank, order := pick(g.dice, "rank", "dense_rank"), []*text{phrase("%s%s", g.leaf(s, number), g.direction())}
	call := phrase(pick(g.dice, "sum", "count", "min")+"(%s) OVER (w%s)", g.leaf(s, number), g.frame("RANGE"))
	if s.unique && g.percent(60) {
		rank, order = pick(g.dice, "rank", "row_number"), append(order, s.key...)
		call = phrase(pick(g.dice, "lag(%s)", "lag(%s, 2)", "lead(%s)", "first_value(%s)")+" OVER w", g.leaf(s, number))
	}
	rest := phrase(" FROM (SELECT "+rank+"() OVER w AS r, %s AS x FROM %s WINDOW w AS (PARTITION BY %s ORDER BY %s)) ranked WHERE r <= 2",
		call, s.text, g.leaf(s, number), list(", ", order...))
	return g.selected([]*text{raw("r"), raw("x")}, rest, s.rows)
}

// testedByInequality draws an EXISTS or an IN whose subquery is correlated by an inequality.
func (g *generator) testedByInequality() relation {
	outer, inner := g.flatTable(), g.flatTable()
	compared := g.inequality(inner.columns, outer.columns)
	if sign := pick(g.dice, "<", ">"); g.percent(20) {
		compared = phrase("(%[1]s "+sign+" %[2]s OR %[1]s = %[2]s AND %[3]s "+sign+" %[4]s)", inner.columns[2].text, outer.columns[2].text, inner.columns[3].text, outer.columns[3].text)
	}
	where := phrase("%s%s", compared, g.sometimes(70, func() *text { return phrase(" AND %s", g.equality(inner.columns, outer.columns)) }))
	test := phrase(pick(g.dice, "", "NOT ")+"EXISTS (SELECT 1 FROM %s WHERE %s)", inner.text, where)
	if g.percent(30) {
		test = phrase("%s IN (SELECT %s FROM %s WHERE %s GROUP BY 1 HAVING count(*) > 1)", g.leaf(outer, number), inner.columns[g.IntN(numeric)].text, inner.text, where)
	}
	rest := phrase(" FROM %s WHERE %s%s", outer.text, test, g.sometimes(25, func() *text { return phrase(" OR %s > 3", g.leaf(outer, number)) }))
	return g.selected([]*text{g.leaf(outer, number)}, rest, outer.rows)
}

// nearEachOther draws a join or an EXISTS that holds a value of each table within a band.
func (g *generator) nearEachOther() relation {
	outer, inner, class := g.flatTable(), g.flatTable(), pick(g.dice, number, number, day)
	forms := []string{"%[1]s BETWEEN %[2]s - 1 AND %[2]s + 2", "abs(%s - %s) < 1.5", "%[1]s > %[2]s + 1 AND %[1]s - %[2]s <= 3"}
	if class == day {
		forms = []string{"%[1]s BETWEEN %[2]s - INTERVAL 1 DAY AND %[2]s", "%[1]s > %[2]s AND date_diff('day', %[2]s, %[1]s) < 3"}
	}
	near := phrase(pick(g.dice, forms...), g.leaf(inner, class), g.leaf(outer, class))
	near = phrase("%s%s", near, g.sometimes(30, func() *text { return phrase(" AND %s", g.equality(inner.columns, outer.columns)) }))
	if g.percent(40) {
		rest := phrase(" FROM %s WHERE "+pick(g.dice, "", "NOT ")+"EXISTS (SELECT 1 FROM %s WHERE %s)", outer.text, inner.text, near)
		return g.selected([]*text{g.leaf(outer, number)}, rest, outer.rows)
	}
	rest := phrase(" FROM %s "+pick(g.dice, "", "LEFT ", "RIGHT ")+"JOIN %s ON %s", outer.text, inner.text, near)
	return g.selected([]*text{g.leaf(outer, number), g.leaf(inner, number)}, rest, outer.rows*inner.rows)
}

// repeated draws a join of an aggregation with itself, spelt out twice.
func (g *generator) repeated() relation {
	s, outputs := g.flatTable(), []column{g.output(number), g.output(number)}
	where := g.sometimes(50, func() *text { return phrase(" WHERE %s", g.predicate(s)) })
	grouped := query{phrase("(SELECT %s AS %s, %s AS %s FROM %s%s GROUP BY 1)",
		s.columns[g.IntN(numeric)].text, outputs[0].text, g.aggregate(s, number), outputs[1].text, s.text, where), outputs, keyValues}
	both := g.join(g.aliased(grouped), g.aliased(grouped), nil)
	return g.selecting(raw(""), both.text, both)
}

// lookedUpAgain draws a join or a subquery that finds a row of the outer query again by its key.
func (g *generator) lookedUpAgain() relation {
	next := g.sameTable()
	outer, again := next(), next()
	var same []*text
	for i, key := range outer.key {
		same = append(same, phrase(pick(g.dice, "%s = %s", "%s = %s", "%s IS NOT DISTINCT FROM %s"), key, again.key[i]))
	}
	for _, s := range []*scope{&outer, &again} {
		if g.percent(35) {
			s.relation = g.join(s.relation, g.table(), nil)
		}
	}
	on := phrase("%s%s", list(" AND ", same...), g.sometimes(70, func() *text { return phrase(" AND %s", g.predicate(again)) }))
	x, y := g.leaf(outer, number), g.value(again, number)
	switch g.IntN(3) {
	case 0:
		return g.selected([]*text{x, y}, phrase(" FROM %s "+pick(g.dice, "", "LEFT ")+"JOIN %s ON %s", outer.text, again.operand(), on), max(outer.rows, again.rows))
	case 1:
		return g.selected([]*text{x}, phrase(" FROM %s WHERE "+pick(g.dice, "", "NOT ")+"EXISTS (SELECT 1 FROM %s WHERE %s)", outer.text, again.text, on), outer.rows)
	}
	return g.selected([]*text{x, phrase("CAST(%s IN (SELECT %s FROM %s WHERE %s) AS integer)", x, y, again.text, on)}, phrase(" FROM %s", outer.text), outer.rows)
}
