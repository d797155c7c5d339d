package trinosql

import (
	"fmt"
	"sync"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

func (w *writer) operator(n *plan.Node) *sql.Block {
	switch op := n.Op.(type) {
	case plan.Joiner:
		return w.join(op.AsJoin(), n)
	case *plan.Scan:
		return scan(op)
	case *plan.Values:
		return w.values(op)
	case *plan.Filter:
		b := w.blocks.Input(n)
		b.Where = append(b.Where, w.in(b).conditions(op.Conjuncts)...)
		return b
	case *plan.Project:
		return w.blocks.Project(op, w.blocks.Node(n.Inputs[0]))
	case *plan.Apply:
		return w.apply(op, n)
	case *plan.Aggregate:
		return w.aggregate(op, n)
	case *plan.Expand:
		// The rows are repeated in place, for sets that GROUPING SETS cannot say.
		return w.blocks.Expand(op, n, func(b *sql.Block, ids []string) string {
			id := w.name(op.SetID)
			b.From = append(b.From, "CROSS JOIN UNNEST(ARRAY["+sql.List(ids)+"]) AS "+w.fresh("sets", true)+"("+id+")")
			return id
		})
	case *plan.Window:
		return w.window(op, w.blocks.Open(w.together(n.Inputs[0], op.Partition)))
	case *plan.MarkDistinct:
		b := w.blocks.Open(w.together(n.Inputs[0], op.Keys))
		b.Define(op.Marker, "row_number() OVER ("+sql.Clause("PARTITION BY ", w.refs(b, op.Keys))+") = 1")
		return b
	case *plan.Unnest:
		return w.unnest(op, w.over(w.blocks.Node(n.Inputs[0])))
	case *plan.Loop, *plan.Recursion:
		return &sql.Block{Whole: w.failf("WITH RECURSIVE is not written for Trino, which unrolls it to a fixed depth")}
	case *plan.Limit:
		return w.limit(op, n)
	case *plan.UnionAll:
		return w.blocks.Union(op, n)
	case *plan.With:
		w.shared[op.ID] = sync.OnceValue(func() *sql.Block { return w.blocks.Node(n.Inputs[0]) })
		return w.blocks.Node(n.Inputs[1])
	case *plan.Ref:
		if op.Once {
			return w.sharedRead(&op.SharedRead)
		}
		return w.blocks.Node(n.Inputs[0])
	case *plan.SharedScan:
		return w.sharedRead(&op.SharedRead)
	case plan.Remote:
		return w.exchange(op.Route(), n)
	case *plan.ApplyFilter, *plan.GroupLimit, *plan.LocalExchange, *plan.Sort:
		return w.blocks.Node(n.Inputs[0]) // Trino adds these by itself.
	}
	return &sql.Block{Whole: w.failf("the operator %s has no form in Trino's SQL", n.Op.Name())}
}

func scan(s *plan.Scan) *sql.Block {
	b := &sql.Block{Stem: s.Table.Name, From: []string{TableName(s.Table)}, Stored: map[props.ColID]string{}}
	if s.Alias != "" {
		b.Stem = s.Alias
	}
	for _, c := range s.Cols {
		b.Stored[c.Col] = identifier(s.Table.Columns[c.Index].Name)
	}
	return b
}

func (w *writer) values(v *plan.Values) *sql.Block {
	if len(v.Rows) <= 1 {
		return w.blocks.Row(v)
	}
	b, names := &sql.Block{Stem: "values"}, sql.List(sql.Each(v.Cols, w.name))
	rows := sql.Each(v.Rows, func(row []*plan.Scalar) string { return "ROW(" + sql.List(sql.Each(row, w.in(b).top)) + ")" })
	if len(v.Cols) == 0 {
		rows, names = sql.Each(rows, func(string) string { return "TRUE" }), w.fresh("present", true)
	}
	b.From = []string{"(VALUES " + sql.List(rows) + ") AS " + w.fresh("rows", true) + "(" + names + ")"}
	return b
}

// null returns a NULL of the type of column c.
func (w *writer) null(c props.ColID) string { return w.cast("NULL", w.columns.Get(c).Type) }

func (w *writer) unnest(u *plan.Unnest, b *sql.Block) *sql.Block {
	arrays := sql.Each(u.Arrays, func(a plan.Item) string {
		if a.Expr.Type.Elem().Kind != catalog.Row {
			return w.in(b).top(a.Expr)
		}
		// Trino makes a column of each field.
		x := w.fresh("x", true)
		return "transform(" + w.in(b).top(a.Expr) + ", " + x + " -> ROW(" + x + "))"
	})
	item := "UNNEST(" + sql.List(arrays) + ")"
	if u.Ordinality != 0 {
		item += " WITH ORDINALITY"
	}
	if item += " AS " + w.fresh("elements", true) + "(" + sql.List(sql.Each(u.Defines(), w.name)) + ")"; u.Left {
		item = "LEFT JOIN " + item + " ON TRUE"
	} else {
		item = "CROSS JOIN " + item
	}
	b.Stem, b.From = "unnested", append(b.From, item)
	return b
}

func (w *writer) limit(l *plan.Limit, n *plan.Node) *sql.Block {
	if l.Partial {
		return w.blocks.Node(n.Inputs[0]) // Trino adds this step by itself.
	}
	// ORDER BY reads the names of the select list, and these are all there.
	b := w.blocks.Input(n)
	b.Stem, b.Tail = "first_rows", sql.Clause("\nORDER BY ", orderBy(l.Order, w.name))+limitClauses(l)
	return b
}

func limitClauses(l *plan.Limit) (clauses string) {
	if l.Offset > 0 {
		clauses = fmt.Sprint("\nOFFSET ", l.Offset)
	}
	if l.Count != plan.NoLimit {
		clauses += fmt.Sprint("\nLIMIT ", l.Count)
	}
	return clauses
}

func (w *writer) sharedRead(s *plan.SharedRead) *sql.Block {
	producer := w.shared[s.ID]
	if producer == nil {
		return &sql.Block{Whole: w.failf("nothing computes the shared subplan %s", s.Label)}
	}
	w.note("Trino computes " + Quote(s.Label) + " anew for each use")
	b := w.over(producer())
	b.Stem, b.Stored = s.Label, map[props.ColID]string{}
	for _, c := range s.Cols {
		b.Stored[c.Out] = w.name(c.In)
	}
	b.Where = w.in(b).conditions(s.Filter)
	return b
}
