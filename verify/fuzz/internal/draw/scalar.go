package draw

import (
	"slices"
	"strconv"
)

// column is a value that an expression may name.
type column struct {
	*text
	class class
	// weight is how often it is picked beside the others: keys most.
	weight int
	// private columns cannot be named from a subquery.
	private bool
}

// scope is what the expressions of one clause may use.
type scope struct {
	relation
	// outer are the columns of the enclosing queries.
	outer []column
	// ungrouped is set above an aggregation, to the scope of its input.
	ungrouped *scope
	// flat forbids subqueries.
	flat bool
}

// local returns s without subqueries and outer columns.
func (s scope) local() scope {
	s.outer, s.flat = nil, true
	return s
}

// visible returns the columns that a subquery in s may name.
func (s scope) visible() []column {
	return slices.DeleteFunc(slices.Clone(s.columns), func(c column) bool { return c.private })
}

// column picks a column of a class, if there is one.
func (g *generator) column(columns []column, want class) (column, bool) {
	var forms []form[column]
	for _, c := range columns {
		if want.holds(c.class) {
			forms = append(forms, form[column]{c.weight, func() column { return c }})
		}
	}
	if forms == nil {
		return column{}, false
	}
	return oneOf(g.dice, forms), true
}

func (g *generator) class() class {
	return pick(g.dice, number, number, number, number, number, whole, whole, whole, whole, whole, word, word, day, truth)
}

// classIn returns the class of one of the columns.
func (g *generator) classIn(columns []column) class {
	if len(columns) == 0 || g.percent(70) {
		return number
	}
	return pick(g.dice, columns...).class.comparable()
}

func (g *generator) literal(c class) *text {
	if g.percent(2) {
		return raw("CAST(NULL AS %s)", [...]string{whole: "integer", number: "double precision", word: "varchar", day: "date", truth: "boolean"}[c])
	}
	switch n := pick(g.dice, 0, 1, 1, 1, 2, 2, 3, 4); {
	case c == word:
		return raw("'%s'", pick(g.dice, "a", "b", "ab", "b''c", ""))
	case c == day:
		return raw("DATE '2020-01-%02d'", n+1)
	case c == truth:
		return raw("%s", pick(g.dice, "TRUE", "TRUE", "FALSE"))
	case c == number && g.percent(15):
		return raw("%d.5", n)
	default:
		return raw("%d", n)
	}
}

// leaf draws a column or an aggregate or, failing those, a literal.
func (g *generator) leaf(s scope, want class) *text {
	columns := s.columns
	if len(s.outer) > 0 && g.percent(8) {
		columns = s.outer
	}
	c, ok := g.column(columns, want)
	switch {
	case s.ungrouped != nil && (!ok || g.percent(50)):
		return g.aggregate(*s.ungrouped, want)
	case ok:
		return c.text
	}
	return g.literal(want)
}

// value draws an expression, most often a plain column.
func (g *generator) value(s scope, want class) *text {
	return oneOf(g.dice, []form[*text]{
		{72, func() *text { return g.leaf(s, want) }},
		{2, func() *text { return g.literal(want) }},
		{when(want == truth, 100), func() *text { return g.predicate(s) }},
		{when(want != truth, 12), func() *text { return g.call(s, want) }},
		{6, func() *text { return g.conditional(s, want) }},
		{when(g.mayNest(s), 7), func() *text { return g.simplifies(g.scalarSubquery(s, want), g.leaf(s.local(), want)) }},
		{when(g.mayNest(s) && number.holds(want), 1), func() *text { return g.simplifies(g.guardedValue(s), g.literal(want)) }},
	})
}

// operand draws the second argument of an operator.
func (g *generator) operand(s scope, want class) *text {
	if g.percent(55) {
		return g.literal(want)
	}
	return g.value(s, want)
}

// call draws a function of one value. None can fail or lose precision.
func (g *generator) call(s scope, want class) *text {
	of := func(arg class, formats ...string) func() *text {
		return func() *text {
			x := g.value(s, arg)
			call := phrase(pick(g.dice, formats...), x)
			if !want.holds(arg) {
				return g.simplifies(call, g.literal(want))
			}
			return g.simplifies(call, x)
		}
	}
	numeric := number.holds(want)
	return oneOf(g.dice, []form[*text]{
		{when(numeric, 8), func() *text {
			x, y := g.value(s, want), g.operand(s, want)
			return g.simplifies(phrase("(%s "+pick(g.dice, "+", "-")+" %s)", x, y), x, y)
		}},
		{when(numeric, 5), of(want, "(%s * 2)", "(%s * 0)", "(- %s)", "abs(%s)")},
		{when(numeric, 4), of(whole, "(%s %% 2)", "(%s %% 3)")},
		{when(numeric, 3), of(number, "CAST(%s AS bigint)", "CAST(%s AS integer)")},
		{when(numeric, 1), of(word, "length(%s)")},
		{when(numeric, 1), of(truth, "CAST(%s AS integer)")},
		{when(want == number, 3), of(number, "CAST(%s AS double precision)", "CAST(%s AS decimal(18,4))", "floor(%s / 2)")},
		{when(want == word, 4), of(word, "(%s || 'b')", "upper(%s)", "substr(%s, 1, 1)", "concat(%s, 'b')")},
		{when(want == word, 1), of(whole, "CAST(%s AS varchar)")},
		{when(want == day, 1), of(day, "(%s + INTERVAL '1' DAY)", "CAST(%s AS date)", "CAST(%s AS timestamp)")},
	})
}

// conditional draws an expression that may turn a NULL into a value, or back.
func (g *generator) conditional(s scope, want class) *text {
	x, y := g.value(s, want), g.operand(s, want)
	return g.simplifies(oneOf(g.dice, []form[*text]{
		{5, func() *text { return phrase("coalesce(%s, %s)", x, y) }},
		{2, func() *text { return phrase(pick(g.dice, "nullif", "greatest", "least")+"(%s, %s)", x, y) }},
		{3, func() *text { return phrase("CASE WHEN %s THEN %s ELSE %s END", g.predicate(s), x, y) }},
		{1, func() *text { return phrase("CASE WHEN %s THEN %s END", g.predicate(s), x) }},
		{1, func() *text { return phrase("CASE %s WHEN 1 THEN %s ELSE %s END", g.leaf(s, number), x, y) }},
	}), x, y)
}

func (g *generator) comparator() string {
	return pick(g.dice, "=", "<>", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=")
}

// predicate draws a condition, biased towards those that many rows pass.
func (g *generator) predicate(s scope) *text {
	c := g.classIn(s.columns)
	test := func(formats ...string) func() *text {
		return func() *text {
			x, y := g.value(s, c), g.operand(s, c)
			if x == y {
				y = g.literal(c)
			}
			return phrase(pick(g.dice, formats...), x, y)
		}
	}
	return oneOf(g.dice, []form[*text]{
		{30, test("(%s " + g.comparator() + " %s)")},
		{5, func() *text { return phrase("(%s = %s)", g.leaf(s, c), g.literal(c)) }},
		{4, test("(%s IS DISTINCT FROM %s)", "(%s IS DISTINCT FROM %s)", "(%s IS NOT DISTINCT FROM %s)")},
		{8, func() *text { return phrase("(%s IS "+pick(g.dice, "", "NOT ", "NOT ", "NOT ")+"NULL)", g.value(s, c)) }},
		{5, func() *text {
			items := list(", ", g.literal(c), g.cuttable(g.literal(c)), g.cuttable(g.operand(s, c)))
			return phrase("(%s "+pick(g.dice, "IN", "NOT IN")+" (%s))", g.value(s, c), items)
		}},
		{3, func() *text {
			return phrase("(%s "+pick(g.dice, "", "NOT ")+"BETWEEN %s AND "+strconv.Itoa(g.between(3, 9))+")", g.value(s, number), g.operand(s, number))
		}},
		{2, func() *text { return phrase(pick(g.dice, "(%s LIKE '%%b%%')", "(%s NOT LIKE 'a_')"), g.value(s, word)) }},
		{10, func() *text {
			x, y := g.predicate(s), g.predicate(s)
			return g.simplifies(phrase("(%s "+pick(g.dice, "OR", "OR", "OR", "AND")+" %s)", x, y), x, y)
		}},
		{1, func() *text {
			return phrase("((%[1]s AND %[2]s) OR (%[3]s AND %[1]s))", g.predicate(s.local()), g.predicate(s), g.predicate(s))
		}},
		{5, func() *text {
			x := g.predicate(s)
			return g.simplifies(phrase(pick(g.dice, "(NOT %s)", "(NOT %s)", "(%s IS TRUE)", "(%s IS NOT TRUE)", "(%s IS NOT FALSE)"), x), x)
		}},
		{1, func() *text { return g.leaf(s, truth) }},
		{when(!s.flat, 1), func() *text { return raw("(random() < 2)") }},
		{when(g.mayNest(s), 32), func() *text { return g.simplifies(g.testSubquery(s), raw("TRUE")) }},
	})
}

// equality draws a comparison of a column from each side, most often a join key.
func (g *generator) equality(left, right []column) *text {
	c := g.classIn(left)
	if _, ok := g.column(right, c); !ok {
		c = number
	}
	side := func(columns []column) *text {
		s := scope{relation: relation{columns: columns}, flat: true}
		if g.percent(80) {
			return g.leaf(s, c)
		}
		return g.value(s, c)
	}
	sides := shuffled(g.dice, []*text{side(left), side(right)})
	if g.percent(15) {
		return phrase(pick(g.dice, "(%s IS NOT DISTINCT FROM %s)", "(%s IS NOT DISTINCT FROM %s)", "(%s IS NOT DISTINCT FROM %s)",
			"(%s = %s OR %[2]s IS NULL AND %[1]s IS NULL)"), sides...)
	}
	return phrase("%s = %s", sides...)
}

// inequality draws a comparison of a column from each side that is seldom a key.
func (g *generator) inequality(left, right []column) *text {
	side := func(columns []column) *text { return g.leaf(scope{relation: relation{columns: columns}}, number) }
	return phrase("%s "+g.comparator()+" %s", side(left), side(right))
}
