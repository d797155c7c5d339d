package sql

import (
	"strconv"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Builder writes the operators that all dialects write alike. Its fields are what
// they differ in.
type Builder struct {
	// Operator returns a block with at least the columns of a node.
	Operator func(*plan.Node) *Block
	// Over returns a new block that reads the rows of b, and shows only its columns.
	Over func(b *Block) *Block
	// Print returns a block as a query.
	Print func(*Block) string
	// Ref spells a column of b's FROM clause, and Value writes an expression of those.
	Ref   func(b *Block, c props.ColID) string
	Value func(b *Block, s *plan.Scalar) string
	// Null returns a NULL of the type of a column.
	Null func(props.ColID) string
	// When writes a value that is NULL unless the condition holds.
	When func(condition, value string) string
	// UnionAll puts queries one after another.
	UnionAll func(branches []string, cols props.ColSet) *Block
}

// Node returns a block with exactly the columns of n.
func (w *Builder) Node(n *plan.Node) *Block {
	b := w.Operator(n)
	if b.Whole != "" && b.Cols != n.Logical.Cols {
		b = w.Over(b)
	}
	b.Cols = n.Logical.Cols
	return b
}

// Open returns a block with b's rows in which any clause can read b's columns.
func (w *Builder) Open(b *Block) *Block {
	if b.Whole == "" && b.Computed == nil && b.Tail == "" {
		return b
	}
	return w.Over(b)
}

// Input returns an open block with the rows of n's first input.
func (w *Builder) Input(n *plan.Node) *Block { return w.Open(w.Node(n.Inputs[0])) }

// Row writes values of at most one row, which need no FROM clause.
func (w *Builder) Row(v *plan.Values) *Block {
	b := &Block{Stem: "values"}
	if len(v.Rows) == 0 {
		b.Where = []string{"FALSE"}
	}
	for i, c := range v.Cols {
		if len(v.Rows) == 0 {
			b.Define(c, w.Null(c))
		} else {
			b.Define(c, w.Value(b, v.Rows[0][i]))
		}
	}
	return b
}

// Project adds a projection to b.
func (w *Builder) Project(p *plan.Project, b *Block) *Block {
	if len(p.Items) == 0 && b.Tail == "" {
		return b
	}
	b = w.Open(b)
	for _, item := range p.Items {
		b.Define(item.Col, w.Value(b, item.Expr))
	}
	return b
}

// Union writes the union u at n.
func (w *Builder) Union(u *plan.UnionAll, n *plan.Node) *Block {
	branches := make([]string, len(n.Inputs))
	for i, in := range n.Inputs {
		b := w.Open(w.Node(in))
		b.Cols = n.Logical.Cols
		for j, c := range u.Cols {
			b.Define(c, w.Ref(b, u.From[i][j]))
		}
		branches[i] = w.Print(b)
	}
	return w.UnionAll(branches, n.Logical.Cols)
}

// Expand writes the expansion e at n. copies has a block repeat its rows once with
// each of ids in e.SetID, and returns the name of that column.
func (w *Builder) Expand(e *plan.Expand, n *plan.Node, copies func(b *Block, ids []string) string) *Block {
	ids := make([]string, len(e.Sets))
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	b := w.Over(w.Node(n.Inputs[0]))
	b.Stem, b.Cols = "expanded", n.Logical.Cols
	id := copies(b, ids)
	for _, k := range e.Keys {
		var having []string
		for i, set := range e.Sets {
			if set.Has(k.Out) {
				having = append(having, ids[i])
			}
		}
		if b.Define(k.Out, w.Ref(b, k.In)); len(having) < len(ids) {
			b.Define(k.Out, w.When(id+" IN ("+List(append(having, "-1"))+")", w.Ref(b, k.In)))
		}
	}
	if e.Present == 0 {
		return b
	}
	b.Define(e.Present, "TRUE")
	branches := []string{w.Print(b)}
	for i, set := range e.Sets {
		if set.Empty() {
			branches = append(branches, w.Print(absentRow(e, b.Cols, ids[i])))
		}
	}
	return w.UnionAll(branches, b.Cols)
}

// absentRow returns the row that gives an empty grouping set its group, even if the
// input has no row.
func absentRow(e *plan.Expand, cols props.ColSet, id string) *Block {
	row := &Block{Cols: cols}
	for c := range cols.All() {
		row.Define(c, "NULL")
	}
	row.Define(e.SetID, id)
	row.Define(e.Present, "FALSE")
	return row
}
