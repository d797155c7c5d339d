package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/props"
)

// Filter keeps the rows in which every conjunct is true.
type Filter struct {
	Conjuncts []*Scalar `json:"conjuncts"`
}

// Name implements [Operator].
func (*Filter) Name() string { return "Filter" }

// Uses implements [Reader].
func (f *Filter) Uses() props.ColSet { return ColsOf(f.Conjuncts) }

// Derive implements [Operator].
func (f *Filter) Derive(inputs []*props.Logical) props.Logical {
	l := inputs[0].Restrict(inputs[0].Cols)
	assume(&l, f.Conjuncts)
	return l
}

// Describe implements [Describer].
func (f *Filter) Describe(names props.Namer) string { return AllOf(f.Conjuncts...).Format(names) }

// Project passes some columns on and computes others from its input's.
type Project struct {
	Pass  props.ColSet `json:"pass"`
	Items []Item       `json:"items,omitempty"`
}

// Item defines a column by an expression.
type Item struct {
	Col  props.ColID `json:"col"`
	Expr *Scalar     `json:"expr"`
}

// Name implements [Operator].
func (*Project) Name() string { return "Project" }

// Uses implements [Reader].
func (p *Project) Uses() props.ColSet {
	cols := p.Pass
	for _, item := range p.Items {
		cols = cols.Union(item.Expr.Cols())
	}
	return cols
}

// Derive implements [Operator].
func (p *Project) Derive(inputs []*props.Logical) props.Logical {
	wide, out := p.widen(inputs[0])
	return wide.Restrict(out)
}

// widen returns the facts about the input's columns and the computed ones
// together, and which of them are output.
func (p *Project) widen(in *props.Logical) (wide props.Logical, out props.ColSet) {
	wide = p.agreeing(in)
	// Each set is extended once, since that copies it.
	added, notNull := make([]props.ColID, 0, 16), make([]props.ColID, 0, 16)
	for _, item := range p.Items {
		c, e := item.Col, item.Expr
		if added = append(added, c); e.NeverNull(in.NotNull) {
			notNull = append(notNull, c)
		}
		wide.Volatile = wide.Volatile || e.Volatile
		wide.Replicable = wide.Replicable && !e.Volatile
	}
	defined := props.Cols(added...)
	wide.Cols, wide.NotNull = in.Cols.Union(defined), in.NotNull.With(notNull...)
	return wide, p.Pass.Union(defined)
}

// agreeing returns in with the computed columns among its constants and classes. That is
// all that a requirement needs of widen, and it copies no set of all the columns.
func (p *Project) agreeing(in *props.Logical) props.Logical {
	constant, equal := make([]props.ColID, 0, 16), make([][2]props.ColID, 0, 4)
	for _, item := range p.Items {
		c, e := item.Col, item.Expr
		if e.Cols().SubsetOf(in.Constant) && e.RespectsEquality() {
			constant = append(constant, c)
		}
		if in.Cols.Has(e.Col) {
			equal = append(equal, [2]props.ColID{c, e.Col})
		}
	}
	wide := *in
	wide.Constant, wide.Equal = in.Constant.With(constant...), in.Equal.Equate(equal...)
	return wide
}

// Describe implements [Describer].
func (p *Project) Describe(names props.Namer) string {
	parts := make([]string, 0, len(p.Items)+1)
	if !p.Pass.Empty() {
		parts = append(parts, abridged(p.Pass, names))
	}
	for _, item := range p.Items {
		parts = append(parts, names.Name(item.Col)+" := "+item.Expr.Format(names))
	}
	return join(parts, ", ", func(s string) string { return s })
}

// abridged lists columns, or the first few of very many. A chain of projections that each add
// one would otherwise print in quadratic space. Without names the text serves as an identity, and is whole.
func abridged(cols props.ColSet, names props.Namer) string {
	const most, shown = 100, 10
	list := cols.List()
	if len(list) <= most || names == nil {
		return names.List(list)
	}
	return fmt.Sprintf("%s and %d more columns", names.List(list[:shown]), len(list)-shown)
}

// Output is the root of a query: it hands the rows to the client, from one node.
type Output struct {
	// Cols are the result's columns, which may repeat, and Names their headings.
	Cols  []props.ColID `json:"cols"`
	Names []string      `json:"names"`
	// Order is the query's ORDER BY. It may use input columns that are not in Cols.
	Order props.Ordering `json:"order,omitempty"`
}

// Name implements [Operator].
func (*Output) Name() string { return "Output" }

// Uses implements [Reader].
func (o *Output) Uses() props.ColSet { return o.Order.Cols().With(o.Cols...) }

// Derive implements [Operator].
func (o *Output) Derive(inputs []*props.Logical) props.Logical {
	return inputs[0].Restrict(props.Cols(o.Cols...))
}

// Describe implements [Describer].
func (o *Output) Describe(names props.Namer) string {
	return phrase(join(o.Names, ", ", func(s string) string { return s }), clause("order by", o.Order.Format(names)))
}

// Inline returns s, which reads the projection's output, over its input.
func (p *Project) Inline(s *Scalar) *Scalar {
	return s.Substitute(func(ref *Scalar) *Scalar {
		if at := slices.IndexFunc(p.Items, func(item Item) bool { return item.Col == ref.Col }); at >= 0 {
			return p.Items[at].Expr
		}
		return nil
	})
}
