package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

const (
	// maxBranches is the most terms of an OR that are joined apart.
	maxBranches = 8
	// maxCopies is the most times that splits may have one table read. It doubles
	// with each split in a row, and so does the size of the plan.
	maxCopies = 1024
)

// SplitOrJoin joins once for each term of an OR, if each has a key:
//
//	a ⋈ b on p OR q   =>   UnionAll(a ⋈ b on p, a ⋈ b on q AND p IS NOT TRUE)
//	a ▷ b on p OR q   =>   (a ▷ b on p) ▷ b on q
//
// An inner join that has keys is also split by an OR of selective tests of two relations:
//
//	a ⋈ b on k AND (p(a) OR q(b))   =>   UnionAll(Filter p (a) ⋈ b on k, a ⋈ Filter q (b) on k AND p IS NOT TRUE)
//
// A left join is the union of those two, and a semi join has a mark for each
// term. The inputs are computed several times, so all copies must agree. A join
// with a reduced input is not split, as its branches are reduced one by one.
func splitOrJoin() Rule {
	return Rule{Name: "SplitOrJoin", Pattern: either[*plan.Join, *plan.Filter](), Apply: func(c *Context, match search.Binding) {
		switch op := match.Op.(type) {
		case *plan.Join:
			splitJoin(c, op, match.Inputs)
		case *plan.Filter:
			splitAboveLeftJoin(c, op, written(match.Inputs[0]))
		}
	}}
}

func splitJoin(c *Context, j *plan.Join, in []*memo.Group) {
	if len(j.Filter) == 0 || j.Test != nil {
		return
	}
	branches := c.branches(j, in)
	if branches == nil || !c.mayCopy(j.Kind, len(branches), in, j.Filter) {
		return
	}
	o := orJoin{Context: c, join: j, left: in[0], right: in[1], branches: branches, out: c.Group().Logical().Cols}
	switch j.Kind {
	case plan.Inner:
		o.emitUnion(nil, nil)
	case plan.Left:
		o.emitPadded()
	case plan.Anti:
		emitIfAsStrong(c, &plan.Project{Pass: o.out}, o.unmatched(o.out))
	case plan.Semi, plan.Mark:
		o.emitMarks()
	}
}

// splitAboveLeftJoin splits a left join by an OR of selective tests above it, if no padded row passes that of the right input:
//
//	Filter p(a) OR q(b) (a ⟕ b)   =>   UnionAll(Filter p (a) ⟕ b, a ⋈ Filter q (b) on p IS NOT TRUE)
func splitAboveLeftJoin(c *Context, f *plan.Filter, below *memo.Expr) {
	j, branches := c.branchesAbove(f, below)
	if branches == nil || !c.mayCopy(plan.Inner, len(branches), below.Inputs, slices.Concat(f.Conjuncts, j.Filter)) {
		return
	}
	orJoin{Context: c, join: j, left: below.Inputs[0], right: below.Inputs[1], branches: branches, out: c.Group().Logical().Cols}.emitUnion(nil, nil)
}

// mayCopy reports whether the inputs and the conditions of a join may be computed for each of n branches.
func (c *Context) mayCopy(kind plan.JoinKind, n int, in []*memo.Group, conditions []*plan.Scalar) bool {
	return c.copiesOfJoin(kind, n, in) <= maxCopies && !plan.AnyVolatile(conditions...) && !slices.ContainsFunc(conditions, (*plan.Scalar).CanFail) &&
		!slices.ContainsFunc(in, func(g *memo.Group) bool { return g.Logical().Volatile || varies(g) || reduced(g) })
}

// copiesOfJoin returns the most times that a table under a join of n branches is read
// if that and the joins below it are all split, or some number above maxCopies.
func (c *Context) copiesOfJoin(kind plan.JoinKind, n int, in []*memo.Group) int {
	left, right := c.copiesIn(in[0]), c.copiesIn(in[1])
	switch {
	case n == 0:
	case kind == plan.Inner:
		left, right = n*left, n*right
	case kind == plan.Left:
		left, right = (n+1)*left, 2*n*right
	default:
		right *= n
	}
	return min(max(left, right), maxCopies+1)
}

// copiesIn is copiesOfJoin for a group, as it was first written.
func (c *Context) copiesIn(g *memo.Group) int {
	e := written(g)
	most, known := c.copies[e]
	if known {
		return most
	}
	switch op := e.Op.(type) {
	case *plan.Join:
		most = c.copiesOfJoin(op.Kind, len(c.branches(op, e.Inputs)), e.Inputs)
	case *plan.Filter:
		if _, branches := c.branchesAbove(op, written(e.Inputs[0])); branches != nil {
			most = c.copiesOfJoin(plan.Inner, len(branches), written(e.Inputs[0]).Inputs)
		}
	}
	for _, in := range e.Inputs {
		most = max(most, c.copiesIn(in))
	}
	c.copies[e] = max(1, most)
	return c.copies[e]
}

type orJoin struct {
	*Context
	join        *plan.Join
	left, right *memo.Group
	branches    []branch
	out         props.ColSet
}

// joined returns a join of some kind on the condition of one branch, with the columns
// keep. Unless it returns its right input's columns, it reads them under ids of
// its own, since it is stacked on the joins of the other branches.
func (o orJoin) joined(j plan.Join, b branch, left *memo.Group, keep props.ColSet) *memo.Group {
	cols := [2]props.ColSet{o.left.Logical().Cols, o.right.Logical().Cols}
	var items [2][]plan.Item
	j.Keys, j.Filter = slices.Clone(o.join.Keys), b.filter
	sources := [2]*memo.Group{left, o.right}
	for side, test := range b.tests {
		if test != nil {
			sources[side] = o.Add(test, sources[side])
		}
	}
	for _, s := range b.equal {
		l, r, _ := across(s, cols[0], cols[1])
		j.Keys = append(j.Keys, plan.JoinKey{
			Left: computed(o.Context, l, cols[0], &items[0]), Right: computed(o.Context, r, cols[1], &items[1]), NullSafe: s.Func == plan.NotDistinct,
		})
	}
	pass := cols[1].Intersect(keep.Union(j.Uses()))
	if !j.Kind.Outputs(1) {
		for col := range pass.All() {
			items[1] = append(items[1], plan.Item{Col: col, Expr: o.Columns.Ref(col)})
		}
		own := map[props.ColID]props.ColID{}
		for i, item := range items[1] {
			own[item.Col] = twin(o.Context, item.Col, b.term.String())
			items[1][i].Col = own[item.Col]
		}
		renamed, _ := j.Rename(func(col props.ColID) props.ColID { return cmp.Or(own[col], col) }).(*plan.Join)
		j, pass = *renamed, props.ColSet{}
	}
	inputs := []*memo.Group{
		projected(o.Context, sources[0], left.Logical().Cols.Intersect(keep.Union(j.Uses())), items[0]),
		projected(o.Context, sources[1], pass, items[1]),
	}
	return o.Add(omitting(j, keep, inputs...), inputs...)
}

// emitUnion emits the union of the matches of each branch that no earlier one has,
// and of any further inputs, whose columns from gives.
func (o orJoin) emitUnion(from [][]props.ColID, inputs []*memo.Group) {
	u := &plan.UnionAll{Cols: o.out.List(), From: from}
	var earlier []*plan.Scalar
	for _, b := range o.branches {
		b.filter = slices.Concat(b.filter, earlier)
		from, items := o.renamed(b.term.String(), o.out)
		j := plan.Join{Kind: plan.Inner}
		if b.padded {
			j.Kind = plan.Left
		}
		u.From, inputs = append(u.From, from), append(inputs, projected(o.Context, o.joined(j, b, o.left, o.out), props.ColSet{}, items))
		earlier = append(earlier, plan.Test(plan.Not, plan.Test(plan.NotDistinct, b.term, plan.Bool(true))))
	}
	emitIfAsStrong(o.Context, u, inputs...)
}

// unmatched returns the columns keep of the left rows that match in no branch.
func (o orJoin) unmatched(keep props.ColSet) *memo.Group {
	g, cols := o.left, o.left.Logical().Cols
	for i, b := range o.branches {
		if i == len(o.branches)-1 {
			cols = keep
		}
		g = o.joined(plan.Join{Kind: plan.Anti}, b, g, cols)
	}
	return g
}

// renamed returns the output's columns under the ids that they have in one input
// of the union, and their definitions: NULL, unless they are in known.
func (o orJoin) renamed(input string, known props.ColSet) (from []props.ColID, items []plan.Item) {
	for col := range o.out.All() {
		value := o.Columns.Ref(col)
		if !known.Has(col) {
			value = plan.Null(value.Type)
		}
		from = append(from, twin(o.Context, col, "from "+input))
		items = append(items, plan.Item{Col: from[len(from)-1], Expr: value})
	}
	return from, items
}

func (o orJoin) emitPadded() {
	kept := o.out.Intersect(o.left.Logical().Cols)
	from, items := o.renamed("the unmatched of "+o.branches[0].term.String(), kept)
	if !slices.ContainsFunc(items, func(item plan.Item) bool { return item.Expr.Type.Kind == catalog.Unknown }) {
		o.emitUnion([][]props.ColID{from}, []*memo.Group{projected(o.Context, o.unmatched(kept), props.ColSet{}, items)})
	}
}

func (o orJoin) emitMarks() {
	g, cols := o.left, o.left.Logical().Cols
	var marks []*plan.Scalar
	for i, b := range o.branches {
		mark := o.Columns.Keyed("exists", fmt.Sprint(i, " ", o.join.Describe(nil)), catalog.Boolean.Type())
		if i == len(o.branches)-1 {
			cols = o.out.Without(o.join.Mark)
		}
		g = o.joined(plan.Join{Kind: plan.Mark, Mark: mark}, b, g, cols.Union(plan.ColsOf(marks)))
		marks = append(marks, o.Columns.Ref(mark))
	}
	if o.join.Kind == plan.Semi {
		emitIfAsStrong(o.Context, &plan.Project{Pass: o.out}, o.Add(&plan.Filter{Conjuncts: []*plan.Scalar{plan.AnyOf(marks...)}}, g))
		return
	}
	emitIfAsStrong(o.Context, &plan.Project{Pass: cols, Items: []plan.Item{{Col: o.join.Mark, Expr: plan.AnyOf(marks...)}}}, g)
}
