package sqlgen

import (
	"fmt"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

func (w *writer) operator(n *plan.Node) *sql.Block {
	switch op := n.Op.(type) {
	case Operator:
		return w.foreign(op, n)
	case *plan.Scan:
		return w.scan(op)
	case *plan.Values:
		return w.values(op)
	case *plan.Filter:
		b := w.blocks.Input(n)
		b.Where = append(b.Where, w.scalars(op.Conjuncts)...)
		return b
	case *plan.Project:
		return w.blocks.Project(op, w.blocks.Node(n.Inputs[0]))
	case plan.Joiner:
		return w.join(op.AsJoin(), n)
	case *plan.Apply:
		return w.apply(op, n)
	case *plan.Aggregate:
		return w.group(op, w.blocks.Input(n))
	case *plan.Expand:
		return w.blocks.Expand(op, n, func(b *sql.Block, ids []string) string {
			b.From = append(b.From, w.copies(w, ids, Column(op.SetID)))
			return Column(op.SetID)
		})
	case *plan.Unnest:
		return w.unnest(op, w.blocks.Input(n))
	case *plan.Recursion:
		return w.recursion(op, n)
	case *plan.Loop:
		return w.blocks.Node(op.Expand(n.Inputs))
	case *plan.WorkingTable:
		return workingTable(op)
	case *plan.MarkDistinct:
		return w.markDistinct(op, w.blocks.Input(n))
	case *plan.Window:
		return w.window(op, w.blocks.Input(n))
	case *plan.GroupLimit:
		b := w.blocks.Input(n)
		for _, step := range op.Steps() {
			b = w.groupLimit(step, b)
		}
		return b
	case *plan.Limit:
		return limit(op, w.blocks.Input(n))
	case *plan.UnionAll:
		return w.blocks.Union(op, n)
	case *plan.With:
		return w.with(op, n)
	case *plan.Ref:
		if !op.Once {
			return w.blocks.Node(n.Inputs[0])
		}
		return w.shared(&op.SharedRead)
	case *plan.SharedScan:
		return w.shared(&op.SharedRead)
	case *plan.TableWriter, *plan.TableFinish:
		return &sql.Block{Whole: w.failf("INSERT and CREATE TABLE AS cannot be written as SQL; give the query alone")}
	case plan.Remote, *plan.LocalExchange, *plan.ApplyFilter, *plan.Sort, *plan.Output:
		return w.blocks.Node(n.Inputs[0])
	}
	return &sql.Block{Whole: w.failf("operator %s has no SQL: it must implement sqlgen.Operator", n.Op.Name())}
}

func (w *writer) foreign(op Operator, n *plan.Node) *sql.Block {
	text, err := op.SQL(w.Dialect, sql.Each(n.Inputs, func(in *plan.Node) string { return query(w.blocks.Node(in)) }))
	if err != nil {
		w.failf("operator %s: %w", n.Op.Name(), err)
	}
	return &sql.Block{Whole: text, Cols: n.Logical.Cols}
}

func (w *writer) scan(s *plan.Scan) *sql.Block {
	alias := w.alias()
	b := &sql.Block{From: []string{w.Quote(s.Table.Name) + " AS " + alias}}
	// Even a scan of no columns is closed: the table's own must not be seen.
	b.Computed = map[props.ColID]string{}
	for _, c := range s.Cols {
		column := s.Table.Columns[c.Index]
		value := w.stored(w, w.quote(alias+".", column.Name), column.Type)
		if w.Dialect == Spark && column.Declared != nil && column.Declared.Name == "char" {
			value = "rtrim(" + value + ")" // Plans take char(n) without its padding.
		}
		b.Define(c.Col, value)
	}
	return b
}

func (w *writer) values(v *plan.Values) *sql.Block {
	if len(v.Rows) <= 1 {
		return w.blocks.Row(v)
	}
	rows, cols := sql.Each(v.Rows, func(row []*plan.Scalar) string { return sql.List(w.scalars(row)) }), v.Cols
	if len(cols) == 0 {
		rows, cols = sql.Each(rows, func(string) string { return "1" }), []props.ColID{0}
	}
	return &sql.Block{From: []string{w.table(rows, columnList(cols))}}
}

// table returns an item of a FROM clause with the given rows.
func (w *writer) table(rows []string, cols string) string {
	return "(VALUES (" + strings.Join(rows, "), (") + ")) AS " + w.alias() + "(" + cols + ")"
}

// null returns a NULL of the type of column c.
func (w *writer) null(c props.ColID) string { return w.cast("NULL", w.columns.Get(c).Type) }

func limit(l *plan.Limit, b *sql.Block) *sql.Block {
	b.Tail = sql.Clause(" ORDER BY ", orderBy("", l.Order))
	if l.Count != plan.NoLimit {
		b.Tail += fmt.Sprint(" LIMIT ", l.Count)
	}
	if l.Offset > 0 {
		b.Tail += fmt.Sprint(" OFFSET ", l.Offset)
	}
	return b
}

func sharedName(id props.SharedID) string { return fmt.Sprint("weir_shared_", id) }

func (w *writer) with(op *plan.With, n *plan.Node) *sql.Block {
	producer, body := w.blocks.Node(n.Inputs[0]), w.blocks.Open(w.blocks.Node(n.Inputs[1]))
	return &sql.Block{Whole: "WITH " + sharedName(op.ID) + " AS " + w.materialized() + "(" + query(producer) + ") " + query(body), Cols: body.Cols}
}

func (w *writer) shared(r *plan.SharedRead) *sql.Block {
	b := &sql.Block{From: []string{sharedName(r.ID)}, Computed: map[props.ColID]string{}}
	for _, c := range r.Cols {
		b.Cols = b.Cols.With(c.Out)
		b.Define(c.Out, Column(c.In))
	}
	if len(r.Filter) > 0 {
		b = w.blocks.Open(b)
		b.Where = w.scalars(r.Filter)
	}
	return b
}
