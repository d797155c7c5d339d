package draw

// The forms in this file ask for the first rows of a partition, or the first groups,
// or compute a window that can be divided among workers.

// firsts draws one of them.
func (g *generator) firsts() relation {
	return pick(g.dice, g.firstGroups, g.firstGroups, g.pivot, g.rankBesideTotals, g.atExtreme, g.distinctTotals, g.carried, g.ends, g.regrouped, g.someMatches,
		g.breakdowns, g.breakdowns, g.countsKeys, g.pageOfUnion, g.firstPairs, g.atEnd)(g.flatTable())
}

func (g *generator) numericColumn(s scope) *text { return s.columns[g.IntN(numeric)].text }

// firstGroups draws the first groups by their keys or by an extreme. Any that tie are alike, or only counted.
func (g *generator) firstGroups(s scope) relation {
	a, b := g.numericColumn(s), pick(g.dice, s.columns...).text
	grouped := phrase(" FROM %s GROUP BY %s, %s", s.text, a, b)
	switch g.IntN(4) {
	case 0:
		return g.selected([]*text{a}, phrase("%s ORDER BY 1%s%s", grouped, g.direction(), g.limit()), s.rows)
	case 1:
		return g.selected([]*text{raw("count(*)")}, phrase(" FROM (SELECT %s%s%s) page", a, grouped, g.limit()), 1)
	case 2:
		results := []*text{phrase(pick(g.dice, "min", "max")+"(%s)", g.numericColumn(s)), a, g.aggregate(s, number)}[:g.between(1, 3)]
		places := []*text{raw("1%s", pick(g.dice, "", " DESC")), raw("2"), raw("3")}[:len(results)]
		return g.selected(results, phrase("%s ORDER BY %s%s", grouped, list(", ", places...), g.limit()), s.rows)
	}
	return g.selected([]*text{a, g.aggregate(s, number)}, phrase("%s ORDER BY %s%s, 1%s%s", grouped, b, g.direction(), g.direction(), g.limit()), s.rows)
}

// ranking draws a rank over a partition by key, which the order of the rows does not change.
func (g *generator) ranking(s scope, key *text) *text {
	rank, order := pick(g.dice, "rank", "dense_rank"), []*text{phrase("%s%s", g.numericColumn(s), g.direction())}
	if s.unique && g.percent(50) {
		rank, order = "row_number", append(order, s.key...)
	}
	return phrase(rank+"() OVER (PARTITION BY %s ORDER BY %s)", key, list(", ", order...))
}

// pivot draws aggregates that read the rows of some ranks, and sometimes others too.
func (g *generator) pivot(s scope) relation {
	call := func() *text {
		test := raw("%s", pick(g.dice, "r = 1", "r = 2", "r < 3", "r IN (1, 3)", "r = 1 AND x > 1", "r = 1 OR x > 1"))
		return phrase(pick(g.dice, "max(CASE WHEN %s THEN x END)", "sum(CASE WHEN %s THEN x END)", "count(*) FILTER (WHERE %s)",
			"min(x) FILTER (WHERE %s)", "count(CASE WHEN %s THEN 1 END)", "sum(CASE WHEN %s THEN x ELSE 0 END)"), test)
	}
	key := g.numericColumn(s)
	if g.percent(30) {
		return g.besideFirst(s, key)
	}
	rest := phrase(" FROM (SELECT %s AS k, %s AS x, %s AS r FROM %s) ranked"+pick(g.dice, " GROUP BY k", " GROUP BY k", " GROUP BY k > 2", " GROUP BY x", ""),
		key, g.numericColumn(s), g.ranking(s, key), s.text)
	return g.selected([]*text{call(), call()}, rest, s.rows)
}

// ends draws the rows that are among the first of their partition in either of two orders, or a top-N of the first in one.
func (g *generator) ends(s scope) relation {
	key, x := g.numericColumn(s), g.numericColumn(s)
	if g.percent(30) {
		direction := g.direction()
		rest := phrase(" FROM (SELECT %s AS x, row_number() OVER (PARTITION BY %s ORDER BY %[1]s%[3]s) AS r FROM %[4]s) ranked WHERE r = 1 ORDER BY x%[3]s%[5]s", x, key, direction, s.text, g.limit())
		return g.selected([]*text{raw("x")}, rest, s.rows)
	}
	from := phrase(" FROM (SELECT %s AS k, %s AS x, %s AS a, %s AS z FROM %s) ranked", key, x, g.ranking(s, key), g.ranking(s, key), s.text)
	if g.percent(50) {
		return g.selected([]*text{raw("max(CASE WHEN a = 1 THEN x END)"), raw("count(*) FILTER (WHERE z %s)", pick(g.dice, "= 1", "< 3", "> 1"))}, phrase("%s GROUP BY k", from), s.rows)
	}
	return g.selected([]*text{raw("%s", pick(g.dice, "x", "x", "z"))}, phrase("%s WHERE a = 1 OR z %s", from, raw("%s", pick(g.dice, "= 1", "<= 2", "<> 1"))), s.rows)
}

// rankBesideTotals draws the first rows of each partition, with an aggregate of all.
func (g *generator) rankBesideTotals(s scope) relation {
	key := g.numericColumn(s)
	total := g.aggregateCall(s, number, phrase(" OVER (PARTITION BY %s)", pick(g.dice, key, key, g.numericColumn(s))), 0)
	test := pick(g.dice, "r = 1", "r <= 2", "r = 1 AND x > 1", "CASE WHEN r = 2 THEN 1 ELSE 0 END = 1", "CASE WHEN r = 2 THEN 1 ELSE 0 END = 0")
	return g.selected([]*text{raw("r"), raw("x")}, phrase(" FROM (SELECT %s AS r, %s AS x FROM %s) ranked WHERE "+test, g.ranking(s, key), total, s.text), s.rows)
}

// atExtreme draws the rows that compare in some way with their partition's least or greatest value.
func (g *generator) atExtreme(s scope) relation {
	rest := phrase(" FROM (SELECT %s AS x, %s AS v, "+pick(g.dice, "min", "max")+"(%[2]s) OVER (PARTITION BY %[3]s) AS m FROM %[4]s) extremes WHERE "+
		pick(g.dice, "v = m", "m = v", "v IS NOT DISTINCT FROM m", "v >= m", "m >= v"), g.numericColumn(s), pick(g.dice, s.columns...).text, g.numericColumn(s), s.text)
	return g.selected([]*text{raw("x")}, rest, s.rows)
}

// distinctTotals draws DISTINCT calls over whole partitions.
func (g *generator) distinctTotals(s scope) relation {
	x := g.numericColumn(s)
	other := phrase(pick(g.dice, "sum(DISTINCT %s)", "count(DISTINCT %s > 1)", "count(%s)")+" OVER w", pick(g.dice, x, g.numericColumn(s)))
	rest := phrase(" FROM %s WINDOW w AS (%s)", s.text, g.sometimes(80, func() *text { return phrase("PARTITION BY %s", g.numericColumn(s)) }))
	return g.selected([]*text{phrase("count(DISTINCT %s) OVER w", x), other}, rest, s.rows)
}

// distinctRunning draws the distinct results of windows that treat rows which tie alike.
func (g *generator) distinctRunning() relation {
	s := g.flatTable()
	x, by, items := g.numericColumn(s), g.numericColumn(s), []*text{pick(g.dice, s.columns...).text}
	for range 1 + g.IntN(2) {
		call := phrase(pick(g.dice, "sum(%s)", "count(%s)", "min(%s)", "count(*) FILTER (WHERE %s > 1)", "%s + dense_rank()", "%s + rank()"), x)
		frame := pick(g.dice, "", "", " RANGE BETWEEN 2 PRECEDING AND 1 PRECEDING", " GROUPS BETWEEN CURRENT ROW AND 1 FOLLOWING", " RANGE 1 PRECEDING EXCLUDE CURRENT ROW")
		partition := g.sometimes(40, func() *text { return phrase("PARTITION BY %s ", g.numericColumn(s)) })
		items = append(items, phrase("%s OVER (%sORDER BY %s%s"+frame+")", call, partition, by, g.direction()))
	}
	rest := phrase(" FROM (SELECT DISTINCT %s, 0 FROM %s) q(k, x, y)", list(", ", items...), s.text)
	return g.selected([]*text{raw("x"), raw("y")}, rest, s.rows)
}

// carried draws a running average, and a step of one row or a frame of near values, whose results do not depend on ties.
func (g *generator) carried(s scope) relation {
	x := g.numericColumn(s)
	order, read := []*text{phrase("%s%s", x, g.direction())}, x
	if s.unique && g.percent(50) {
		order, read = append(order, s.key...), g.numericColumn(s)
	}
	step := phrase(pick(g.dice, "lag", "lead")+pick(g.dice, "(%s)", "(%s, 1, 7)", "(%[1]s, 1, %[1]s)")+" OVER w", read)
	if len(order) == 1 && g.percent(50) {
		frame := pick(g.dice, "1 PRECEDING", "BETWEEN 2 PRECEDING AND 1 FOLLOWING", "BETWEEN 1 FOLLOWING AND 3 FOLLOWING")
		step = phrase("max(%s) OVER (w RANGE "+frame+")", g.numericColumn(s))
	}
	rest := phrase(" FROM %s WINDOW w AS (%sORDER BY %s)", s.text, g.sometimes(50, func() *text { return phrase("PARTITION BY %s ", g.numericColumn(s)) }), list(", ", order...))
	return g.selected([]*text{step, rounded(phrase("avg(%s)%s OVER w", g.numericColumn(s), g.filter(s)))}, rest, s.rows)
}
