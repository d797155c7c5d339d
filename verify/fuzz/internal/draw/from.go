package draw

import (
	"slices"
)

// relation is an item of a FROM clause.
type relation struct {
	*text
	columns []column
	// key are columns that decide all the others. If unique is set, no two rows
	// agree on them; if shuffled is set, they decide nothing.
	key              []*text
	unique, shuffled bool
	// rows is a rough row count, which keeps joins from growing without bound.
	rows int
	// join is the text for as long as it is a join, and so needs parentheses on
	// the right of another.
	join *text
}

// manyRows is the size past which a join must be on a key.
const manyRows = 600

// from draws n items joined in a tree of any shape.
func (g *generator) from(outer []column, n int) relation {
	if n == 1 {
		return g.item(outer)
	}
	onRight := 1
	if g.percent(25) {
		onRight = g.between(1, n-1)
	}
	left := g.from(outer, n-onRight)
	if g.tables <= 0 || left.rows > manyRows {
		return left
	}
	return g.join(left, g.from(outer, onRight), outer)
}

func (g *generator) join(left, right relation, outer []column) relation {
	out := relation{
		columns: slices.Concat(left.columns, right.columns),
		key:     slices.Concat(left.key, right.key),
		rows:    max(left.rows, right.rows, left.rows*right.rows/keyValues),
	}
	kind := pick(g.dice, "JOIN", "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
	// A full join can pad two rows so that their NULL keys look alike.
	out.unique = left.unique && right.unique && kind != "FULL JOIN"
	operand := right.operand()
	var on []*text
	if left.rows*right.rows > manyRows || g.percent(85) {
		for range pick(g.dice, 1, 1, 1, 1, 1, 2) {
			on = append(on, g.matching(left.columns, right.columns))
		}
	} else {
		out.rows = left.rows * right.rows
		if g.percent(30) {
			return out.joining(phrase("%s CROSS JOIN %s", left.text, operand), left, right)
		}
	}
	if on == nil || g.percent(10) {
		on = append(on, g.inequality(left.columns, right.columns))
	}
	if g.percent(20) {
		// DuckDB takes subqueries and outer columns only in an inner join's condition.
		s := scope{relation: out, outer: outer}
		if kind != "JOIN" {
			s = s.local()
		}
		on = append(on, g.predicate(s))
	}
	joined := phrase("%s %s %s ON %s", left.text, g.simplifies(raw("%s", kind), raw("JOIN")), operand, first(g.conjunction(on), raw("TRUE")))
	return out.joining(joined, left, right)
}

// joining returns r spelt as a join that gives way to either side if the other is gone.
func (r relation) joining(join *text, left, right relation) relation {
	r.text, r.join = first(join, left.text, right.text), join
	for _, side := range []relation{left, right} {
		if side.join != nil {
			r.join = first(r.join, side.join)
		}
	}
	return r
}

// conjunction joins conditions of which any may be cut.
func (g *generator) conjunction(conditions []*text) *text {
	items := make([]*text, len(conditions))
	for i, c := range conditions {
		items[i] = g.cuttable(c)
	}
	return list(" AND ", items...)
}

// commaJoin draws n items that the returned conditions connect.
func (g *generator) commaJoin(outer []column, n int) (relation, []*text) {
	out := g.item(outer)
	var where []*text
	for ; n > 1 && g.tables > 0 && out.rows <= manyRows; n-- {
		next := g.item(outer)
		for range pick(g.dice, 1, 1, 1, 2) {
			where = append(where, g.equality(out.columns, next.columns))
		}
		out = relation{
			text:    list(", ", out.text, next.text),
			columns: slices.Concat(out.columns, next.columns),
			key:     slices.Concat(out.key, next.key),
			unique:  out.unique && next.unique,
			rows:    max(out.rows, next.rows, out.rows*next.rows/keyValues),
		}
	}
	return out, where
}

// usingJoin draws a chain of tables joined by USING.
func (g *generator) usingJoin(n int) relation {
	out := g.table()
	names := pick(g.dice, []string{"k"}, []string{"k"}, []string{"j", "k"}, []string{"id"})
	var using []*text
	for _, name := range names {
		using = append(using, raw("%s", name))
		out.columns = append(out.columns, column{raw("%s", name), number, 20, true})
	}
	for range min(n, 3) - 1 {
		next := g.table()
		kind := raw("%s", pick(g.dice, "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"))
		out.text = first(phrase("%s %s %s USING (%s)", out.text, kind, next.text, list(", ", using...)), out.text, next.text)
		out.columns, out.key = append(out.columns, next.columns...), append(out.key, next.key...)
		out.unique, out.rows = false, 3*out.rows
	}
	return out
}

// item draws a table, a CTE or a subquery.
func (g *generator) item(outer []column) relation {
	if g.percent(80) {
		outer = nil
	}
	deeper := g.tables > 0 && g.depth < maxDepth
	return oneOf(g.dice, []form[relation]{
		{60, g.table},
		{when(len(g.ctes) > 0, 90), func() relation { g.tables--; return g.aliased(pick(g.dice, g.ctes...)) }},
		{when(deeper, 28), func() relation {
			q := g.query(outer, g.outputs(g.between(2, 4)))
			q.text = phrase("(%s)", q.text)
			return g.aliased(q)
		}},
		{3, g.values},
		{when(deeper, 3), g.topPerGroup},
		{when(deeper, 2), g.countOfSome},
		{when(deeper, 1), g.coinToss},
		{when(deeper, 12), g.shaped},
		{when(deeper, 4), g.unnested},
		{when(deeper, 2), g.recursive},
	})
}

func (g *generator) table() relation {
	g.tables--
	t := pick(g.dice, g.schema...)
	alias := g.name("t")
	out := relation{text: g.cuttable(raw("%s %s", t.Name, alias)), unique: t.PrimaryKey != nil, rows: max(1, len(t.rows))}
	for _, c := range t.Columns {
		ref := given(out.text, raw("%s.%s", alias, c.Name))
		weight := map[string]int{"k": 10, "j": 4}[c.Name] + 2
		out.columns = append(out.columns, column{text: ref, class: classOf(c.Type), weight: weight})
		if t.PrimaryKey == nil || slices.Contains(t.PrimaryKey, c.Name) {
			out.key = append(out.key, ref)
		}
	}
	return out
}

// operand returns r as the right side of a join.
func (r relation) operand() *text {
	if r.join == nil {
		return r.text
	}
	return first(phrase("(%s)", r.join), r.text)
}

// aliased gives a fresh alias to a subquery or a CTE.
func (g *generator) aliased(q query) relation {
	alias := g.name("t")
	out := relation{text: g.cuttable(phrase("%s "+alias, q.text)), rows: q.rows}
	for _, c := range q.outputs {
		c.text = given(out.text, phrase(alias+".%s", c.text))
		out.columns, out.key = append(out.columns, c), append(out.key, c.text)
	}
	return out
}

func (g *generator) values() relation {
	outputs := g.outputs(2)
	rows := make([]*text, g.between(1, 4))
	for i := range rows {
		cells := make([]*text, len(outputs))
		for j, c := range outputs {
			cells[j] = given(c.text, g.literal(c.class))
		}
		rows[i] = g.cuttable(phrase("(%s)", list(", ", cells...)))
	}
	out := g.aliased(query{phrase("(VALUES %s)", list(", ", rows...)), outputs, len(rows)})
	out.text = phrase("%s(%s)", out.text, list(", ", texts(outputs)...))
	return out
}

// derived draws a SELECT of plain columns from one table, and returns it as a
// subquery around which wrap has put more.
func (g *generator) derived(wrap func(items *text, from relation) *text) relation {
	from, outputs := g.table(), g.outputs(3)
	items := make([]*text, len(outputs))
	for i, c := range outputs {
		items[i] = phrase("%s AS %s", g.leaf(scope{relation: from}, c.class), c.text)
	}
	body := wrap(list(", ", items...), from)
	return g.aliased(query{phrase("(SELECT %s FROM %s)", list(", ", texts(outputs)...), body), outputs, from.rows})
}

// topPerGroup filters on a rank, which a planner may do ahead of the window.
func (g *generator) topPerGroup() relation {
	return g.derived(func(items *text, from relation) *text {
		s := scope{relation: from}
		rank, order := pick(g.dice, "row_number", "rank", "dense_rank"), []*text{phrase("%s%s", g.leaf(s, number), g.direction())}
		if rank == "row_number" {
			order = append(order, from.key...)
		}
		partition := g.sometimes(85, func() *text { return phrase("PARTITION BY %s ", g.leaf(s, number)) })
		window := phrase("OVER (%sORDER BY %s)", partition, list(", ", order...))
		return phrase("(SELECT %s, "+rank+"() %s AS r FROM %s) ranked WHERE r "+pick(g.dice, "= 1", "<= 2", "< 3", "= 2", "> 1", "IN (1, 3)", "= 1 OR r = 2"),
			items, window, from.text)
	})
}

// coinToss keeps every row, unless the plan draws a random number twice.
func (g *generator) coinToss() relation {
	return g.derived(func(items *text, from relation) *text {
		return phrase("(SELECT %s, random() AS r FROM %s) tossed WHERE r < 0.5 OR r >= 0.5", items, from.text)
	})
}

// countOfSome counts the rows under a LIMIT with no order.
func (g *generator) countOfSome() relation {
	count := column{text: raw("%s", g.name("c")), class: whole, weight: 1}
	some := g.query(nil, g.outputs(1))
	return g.aliased(query{phrase("(SELECT count(*) AS %s FROM (SELECT * FROM (%s) whole%s) part)", count.text, some.text, g.limit()), []column{count}, 1})
}

func texts(columns []column) []*text {
	out := make([]*text, len(columns))
	for i, c := range columns {
		out[i] = c.text
	}
	return out
}
