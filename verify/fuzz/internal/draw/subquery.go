package draw

import "strings"

// mayNest reports whether an expression in s may hold a subquery.
func (g *generator) mayNest(s scope) bool { return !s.flat && g.tables > 0 && g.depth < maxDepth }

// correlation returns the columns that a subquery of s is to name: none, those
// of s, or those of every enclosing query.
func (g *generator) correlation(s scope) []column {
	switch {
	case g.percent(35):
		return nil
	case g.percent(35):
		return append(s.visible(), s.outer...)
	}
	return s.visible()
}

// testSubquery draws EXISTS, IN, ANY or ALL.
func (g *generator) testSubquery(s scope) *text {
	c := g.classIn(s.columns)
	sub := g.query(g.correlation(s), []column{g.output(c)}).text
	if g.percent(35) {
		return phrase(pick(g.dice, "EXISTS (%s)", "(NOT EXISTS (%s))"), sub)
	}
	operator := pick(g.dice, "IN", "IN", "IN", "NOT IN", "NOT IN", g.comparator()+" ANY", g.comparator()+" ALL")
	x := g.value(s, c)
	return either(phrase("(%s "+operator+" (%s))", x, sub), quantified(x, operator, sub))
}

// quantified spells IN, NOT IN, ANY or ALL with EXISTS. One row can decide the
// result; failing that, one unknown comparison makes it unknown.
func quantified(x *text, operator string, sub *text) *text {
	comparator, quantifier, _ := strings.Cut(strings.NewReplacer("NOT IN", "<> ALL", "IN", "= ANY").Replace(operator), " ")
	decisive := map[string]string{"ANY": "TRUE", "ALL": "FALSE"}[quantifier]
	some := "EXISTS (SELECT 1 FROM (%[2]s) q(y) WHERE (%[1]s " + comparator + " q.y) IS "
	return phrase("(CASE WHEN "+some+decisive+") THEN "+decisive+" WHEN "+some+"NULL) THEN NULL ELSE NOT "+decisive+" END)", x, sub)
}

// scalarSubquery draws a subquery that returns at most one row.
func (g *generator) scalarSubquery(s scope, want class) *text {
	outer, outputs := g.correlation(s), []column{g.output(want)}
	g.depth++
	defer func() { g.depth-- }()
	return oneOf(g.dice, []form[*text]{
		{6, func() *text {
			q, _ := g.selection(outer, outputs, oneRow)
			return phrase("(%s)", q.text)
		}},
		{2, func() *text {
			q, above := g.selection(outer, outputs, anyShape)
			return phrase("(%s%s LIMIT 1)", q.text, g.order(above, outputs))
		}},
		{2, func() *text { return g.lookup(outer, want) }},
	})
}

// lookup draws a subquery that has one row because all its rows are alike, or
// because it fixes the key. A planner cannot always tell.
func (g *generator) lookup(outer []column, want class) *text {
	from, outside := g.table(), scope{relation: relation{columns: outer}}
	if !from.unique {
		c, _ := g.column(from.columns, number)
		result := c.text
		if want != number {
			result = g.literal(want)
		}
		return phrase("(SELECT DISTINCT %s FROM %s WHERE %s = %s)", result, from.text, c.text, g.leaf(outside, number))
	}
	var where []*text
	for _, key := range from.key {
		where = append(where, phrase(pick(g.dice, "%s = %s", "%s = %s", "%s + 0 = %s"), key, first(g.leaf(outside, number), raw("1"))))
	}
	return phrase("(SELECT %s FROM %s WHERE %s)", g.value(scope{relation: from, outer: outer}, want), from.text, list(" AND ", where...))
}
