package draw

import (
	"fmt"
	"slices"
	"strings"
)

// rounded makes a whole number of a quotient, whose last bits depend on the
// order of evaluation. The odd addend keeps it away from the steps of floor.
func rounded(x *text) *text { return phrase("CAST(floor(%s * 2 + 0.01371) AS bigint)", x) }

// aggregate draws an aggregate call over the rows of s.
func (g *generator) aggregate(s scope, want class) *text {
	return g.aggregateCall(s, want, raw(""), 25)
}

// aggregateCall draws an aggregate followed by over, which makes it a window
// function unless it is blank. It is DISTINCT that many times in a hundred.
func (g *generator) aggregateCall(s scope, want class, over *text, distinct int) *text {
	s.outer = nil // An aggregate of outer columns alone belongs to the outer query.
	s.flat = s.flat || g.percent(70)
	of := func(arg class, names ...string) *text {
		modifier := g.sometimes(distinct, func() *text { return raw("DISTINCT ") })
		return phrase(pick(g.dice, names...)+"(%s%s)%s%s", modifier, g.value(s, arg), g.filter(s), over)
	}
	numeric := number.holds(want)
	return oneOf(g.dice, []form[*text]{
		{when(numeric, 6), func() *text { return phrase("count(*)%s%s", g.filter(s), over) }},
		{when(numeric, 6), func() *text { return of(g.classIn(s.columns), "count") }},
		{when(numeric, 8), func() *text { return of(want, "sum") }},
		{when(numeric, 3), func() *text { return rounded(of(number, "avg", "avg", "avg", "stddev_samp", "var_pop")) }},
		{when(numeric, 1), func() *text { return of(truth, "count_if") }},
		{when(numeric, 1), func() *text { return of(whole, "approx_count_distinct") }},
		{when(numeric, 1), func() *text { return phrase("len(%s)", of(whole, "list")) }},
		{when(numeric, 1), func() *text {
			return rounded(phrase(pick(g.dice, "covar_pop", "regr_avgx")+"(%s, %s)%s%s", g.leaf(s, number), g.leaf(s, number), g.filter(s), over))
		}},
		{1, func() *text { return phrase("max_by(%[1]s, %[1]s)%[2]s%[3]s", g.leaf(s, want), g.filter(s), over) }},
		{when(numeric, 2), func() *text { // The value is NULL for some keys, and else says which won.
			return phrase(pick(g.dice, "min_by", "max_by")+"(nullif(%[1]s, 2), %[1]s)%[2]s%[3]s", g.leaf(s, whole), g.filter(s), over)
		}},
		{when(numeric, 1), func() *text { return g.guardedCall(s, over) }},
		{when(numeric, 1), func() *text { return of(whole, "bit_or", "bit_xor") }},
		{when(want == number && distinct > 0, 2), func() *text { return rounded(of(whole, "median")) }},
		{8, func() *text { return of(want, "min", "max") }},
		{when(want == truth, 12), func() *text { return of(truth, "bool_and", "bool_or") }},
		{when(want == word && distinct > 0, 3), func() *text {
			return phrase("substr(string_agg(%[1]s, ',' ORDER BY %[1]s || ''%[2]s), 1, 20)", g.leaf(s, word), g.direction())
		}},
	})
}

func (g *generator) filter(s scope) *text {
	return g.sometimes(12, func() *text { return phrase(" FILTER (WHERE %s)", g.predicate(s)) })
}

// group draws a GROUP BY clause over s, and returns it with the scope above it.
func (g *generator) group(s scope) (*text, scope) {
	above := scope{relation: relation{unique: true, rows: min(s.rows, maxRows)}, outer: s.outer, ungrouped: &s}
	var keys []*text
	for range pick(g.dice, 1, 1, 1, 2, 2, 3) {
		if key, ok := g.groupKey(s); ok {
			above.columns, keys = append(above.columns, key), append(keys, key.text)
		}
	}
	if len(keys) == 0 || g.percent(78) || speltTwoWays(keys) {
		above.key = keys
		return clause(" GROUP BY %s", list(", ", keys...)), above
	}
	above.unique, above.shuffled = false, true
	if g.percent(60) {
		above.columns = append(above.columns, column{phrase("GROUPING(%s)", list(", ", shuffled(g.dice, keys)...)), whole, 4, true})
	}
	return clause(" GROUP BY %s", g.groupingSets(keys)), above
}

// speltTwoWays reports whether keys may name one column both as USING does and
// by its table. In grouping sets DuckDB wrongly takes those for two columns.
func speltTwoWays(keys []*text) bool {
	spelt := strings.Split((&speller{done: map[*text]string{}}).spell(list(";", keys...)), ";")
	return slices.ContainsFunc(spelt, func(bare string) bool {
		return slices.ContainsFunc(spelt, func(other string) bool { return strings.HasSuffix(other, "."+bare) })
	})
}

func (g *generator) groupKey(s scope) (column, bool) {
	key, ok := g.column(s.columns, g.classIn(s.columns))
	if !ok {
		return key, false
	}
	if other, ok := g.column(s.columns, key.class); ok && number.holds(key.class) && g.percent(15) {
		key.text = pick(g.dice, phrase("(%s + 1)", key.text), phrase("coalesce(%s, %s)", key.text, other.text), phrase("(%s %% 2)", key.text))
		key.private = true
	}
	key.text, key.weight = g.cuttable(key.text), 6
	return key, true
}

func (g *generator) groupingSets(keys []*text) *text {
	all := list(", ", keys...)
	sets := []*text{phrase("(%s)", all)}
	for range g.between(1, 3) {
		subset := slices.DeleteFunc(slices.Clone(keys), func(*text) bool { return g.percent(50) })
		sets = append(sets, g.cuttable(phrase("(%s)", first(list(", ", subset...), raw("")))))
	}
	return pick(g.dice,
		phrase("ROLLUP (%s)", all),
		phrase("CUBE (%s)", all),
		list(", ", keys[0], phrase("ROLLUP (%s)", list(", ", keys[1:]...))),
		phrase("GROUPING SETS (%s)", list(", ", shuffled(g.dice, sets)...)),
		phrase("GROUPING SETS (%s)", list(", ", sets...)))
}

// window draws a window function over s. One that tells peers apart is sorted
// by the key of s. Rows that are wholly alike may still swap places, which two
// such functions would show, so then s is marked as shuffled.
func (g *generator) window(s *scope, want class) *text {
	local := s.local()
	var partition, order []*text
	for range pick(g.dice, 0, 1, 1, 1, 2) {
		partition = append(partition, g.cuttable(g.leaf(local, g.classIn(s.columns))))
	}
	for range pick(g.dice, 0, 1, 1, 2) {
		order = append(order, g.cuttable(phrase("%s%s", g.leaf(local, g.classIn(s.columns)), g.direction())))
	}
	over := func(frame *text, order ...*text) *text {
		return phrase(" OVER (%s%s)", clause("PARTITION BY %s ", list(", ", partition...)), clause("ORDER BY %s%s", list(", ", order...), frame))
	}
	total := func(frame *text) *text {
		s.shuffled = !s.unique
		return over(frame, slices.Concat(order, s.key)...)
	}
	blank, numeric := raw(""), number.holds(want)
	return oneOf(g.dice, []form[*text]{
		{8, func() *text { return g.aggregateCall(local, want, over(g.frame("RANGE"), order...), 0) }},
		{when(numeric, 1), func() *text { return phrase("count(DISTINCT %s)%s", g.leaf(local, number), over(blank)) }},
		{when(numeric, 5), func() *text { return phrase(pick(g.dice, "rank", "dense_rank")+"()%s", over(blank, order...)) }},
		{when(numeric, 1), func() *text {
			return rounded(phrase(pick(g.dice, "percent_rank", "cume_dist")+"()%s", over(blank, order...)))
		}},
		{when(numeric && !s.shuffled, 5), func() *text {
			return phrase(pick(g.dice, "row_number()", "row_number()", "ntile(3)")+"%s", total(blank))
		}},
		{when(!s.shuffled, 2), func() *text { return g.aggregateCall(local, want, total(g.frame("ROWS")), 0) }},
		{when(!s.shuffled, 3), func() *text {
			call := pick(g.dice, "lag(%s)", "lead(%s, 2)", "first_value(%s)", "last_value(%s)", "nth_value(%s, 2)")
			return phrase(call+"%s", g.leaf(local, want), total(blank))
		}},
	})
}

// frame draws a window frame. One of RANGE or GROUPS treats peers alike.
func (g *generator) frame(unit string) *text {
	return g.sometimes(when(unit == "ROWS", 70)+30, func() *text {
		start, end := "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"
		if unit == "ROWS" || g.percent(40) {
			start, end = fmt.Sprint(g.between(1, 2), " PRECEDING"), "1 FOLLOWING"
			if unit == "RANGE" {
				unit = "GROUPS"
			}
		}
		return raw(" %s BETWEEN %s AND %s%s", unit, pick(g.dice, start, start, "CURRENT ROW"), pick(g.dice, end, "CURRENT ROW"),
			pick(g.dice, "", "", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE TIES"))
	})
}

func (g *generator) direction() *text {
	return g.sometimes(50, func() *text {
		return raw("%s", pick(g.dice, " DESC", " DESC", " NULLS FIRST", " DESC NULLS FIRST", " ASC NULLS LAST"))
	})
}
