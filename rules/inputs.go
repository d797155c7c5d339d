package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// manyToMany is how many times more rows than its largest relation a join must have,
// for its relations to be aggregated one by one.
const manyToMany = 2

// AggregateInputs groups each relation of a many-to-many join on what the joins and the
// keys read of it. A count says how many rows a group stands for:
//
//	Aggregate by a.g, sum(b.v), max(c.w) (a ⋈ b ⋈ c on k)
//	    =>   Aggregate by a.g, sum(s * n), max(m) (a ⋈ Aggregate by k, s := sum(v) (b) ⋈ Aggregate by k, m := max(w), n := count(*) (c))
//
// Each call must ignore repeats, or be a sum or a count. AggregateEarly takes any
// call with a state, but to one place only.
func aggregateInputs() Rule {
	return On("AggregateInputs", func(c *Context, a *plan.Aggregate, in []*memo.Group) {
		rows := in[0].Logical()
		if a.Step != plan.Whole || a.Early || rows.Volatile || !hasPlaces(in[0]) || rows.Rows < manyToMany*largestRelation(in[0]) ||
			slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return !weighable(call) }) {
			return
		}
		r := &regrouping{Context: c, calls: slices.Clone(a.Calls), owners: make([]props.ColID, len(a.Calls))}
		r.counting = slices.ContainsFunc(a.Calls, countsRepeats)
		keys := props.Cols(a.Keys...)
		joined := r.below(in[0], keys, false)
		// If two keys became one value, the groups would be partitioned in terms that their own group cannot read.
		merges := func(key props.ColID) bool {
			return !joined.Logical().Equal.Of(key).Intersect(keys).SubsetOf(rows.Equal.Of(key).With(key))
		}
		if r.steps < 2 || slices.ContainsFunc(a.Keys, merges) {
			return
		}
		top, results := r.merged(a.Keys)
		if len(results) == 0 {
			emitIfAsStrong(c, top, joined)
			return
		}
		groups := c.Add(top, joined)
		emitIfAsStrong(c, &plan.Project{Pass: groups.Logical().Cols.Intersect(c.Group().Logical().Cols), Items: results}, groups)
	})
}

func largestRelation(g *memo.Group) (rows float64) {
	if !hasJoin(g) {
		return g.Logical().Rows
	}
	for _, in := range written(g).Inputs {
		rows = max(rows, largestRelation(in))
	}
	return rows
}

// hasJoin reports whether g is a join that groups can pass, or a projection of one.
func hasJoin(g *memo.Group) bool {
	switch op := written(g).Op.(type) {
	case *plan.Project:
		in := written(g).Inputs[0]
		return hasJoin(in) && !slices.ContainsFunc(op.Items, func(item plan.Item) bool { return !item.Expr.RespectsEquality() || omits(in, item.Col) })
	case *plan.Join:
		return op.Kind != plan.Full && !tellsEqualsApart(op)
	}
	return false
}

// omits reports whether an input of the joins and projections at the top of g has a column
// that g lacks. A projection above may then define it anew.
func omits(g *memo.Group, col props.ColID) bool {
	switch e := written(g); e.Op.(type) {
	case *plan.Join, *plan.Project:
		return slices.ContainsFunc(e.Inputs, func(in *memo.Group) bool { return in.Logical().Cols.Has(col) || omits(in, col) })
	}
	return false
}

func countsRepeats(call plan.AggCall) bool { return !call.Function().IgnoresRepeats }

// weighable reports whether a call can be computed from groups of rows and their sizes.
func weighable(call plan.AggCall) bool {
	if _, steps := call.StateType(); !steps || call.Function().Steps.State != function.Result || call.Volatile() || call.CanFail() {
		return false
	}
	return !countsRepeats(call) || call.Func == "count" || call.Func == "sum" && call.Args[0].Type.Numeric()
}

// regrouping is an aggregate whose input's relations are being grouped.
type regrouping struct {
	*Context
	// calls are over the joins as they now are. An owner is the size of the groups whose
	// results a call merges, or zero if it still reads rows.
	calls  []plan.AggCall
	owners []props.ColID
	// counting is set if some call needs the sizes, which are 1 where a join pads.
	counting bool
	sizes    []*plan.Scalar
	// coarse are the values to compute in the relations.
	coarse []plan.Item
	// steps counts the relations that were grouped.
	steps int
}

// below returns g with its relations grouped. It keeps the columns keys, and those that the calls read.
func (r *regrouping) below(g *memo.Group, keys props.ColSet, padded bool) *memo.Group {
	if !hasJoin(g) {
		own := slices.DeleteFunc(slices.Clone(r.coarse), func(item plan.Item) bool { return !item.Expr.Cols().SubsetOf(g.Logical().Cols) })
		return r.grouped(projected(r.Context, g, g.Logical().Cols, own), keys, padded)
	}
	e := written(g)
	op, inputs := e.Op, slices.Clone(e.Inputs)
	switch own := op.(type) {
	case *plan.Project:
		p, read := &plan.Project{Pass: own.Pass}, props.ColSet{}
		for _, item := range own.Items {
			item.Expr = r.coarsened(item.Expr, inputs)
			p.Items, read = append(p.Items, item), read.Union(item.Expr.Cols())
		}
		op, inputs[0] = p, r.below(inputs[0], keys.Union(read), padded)
	case *plan.Join:
		j, sides := *own, slices.DeleteFunc(slices.Clone(inputs), func(in *memo.Group) bool { return !own.Kind.Outputs(slices.Index(inputs, in)) })
		j.Filter = slices.Clone(j.Filter)
		for i, s := range j.Filter {
			j.Filter[i] = r.coarsened(s, sides)
		}
		for side := range inputs {
			if j.Kind.Outputs(side) {
				inputs[side] = r.below(inputs[side], keys.Union(j.Uses()), padded || j.Kind.Pads(side))
			}
		}
		op = &j
	}
	if slices.Equal(inputs, e.Inputs) {
		return g
	}
	return r.Add(returning(op, keys.Union((&plan.Aggregate{Calls: r.calls}).Uses()).Union(plan.ColsOf(r.sizes)), inputs), inputs...)
}

// coarsened returns s with columns for its functions of one column of a relation, such as
// the day of a time, which may have far fewer groups.
func (r *regrouping) coarsened(s *plan.Scalar, inputs []*memo.Group) *plan.Scalar {
	if len(s.Args) == 0 {
		return s
	}
	col := s.Cols().First()
	if s.Cols().Len() == 1 && s.NullOn().Has(col) && !s.CanFail() && s.Closed() && plan.Interchangeable(s.Type) &&
		slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return arg.Col == col }) &&
		slices.ContainsFunc(inputs, func(g *memo.Group) bool { return ofRelation(g, col) }) {
		value := r.Columns.Keyed("expr", "grouped "+s.String(), s.Type)
		if !slices.ContainsFunc(r.coarse, func(item plan.Item) bool { return item.Col == value }) {
			r.coarse = append(r.coarse, plan.Item{Col: value, Expr: s})
		}
		return r.Columns.Ref(value)
	}
	args := slices.Clone(s.Args)
	for i, arg := range args {
		args[i] = r.coarsened(arg, inputs)
	}
	return s.WithArgs(args...)
}

// ofRelation reports whether g passes on a column from one of its relations.
func ofRelation(g *memo.Group, col props.ColID) bool {
	return g.Logical().Cols.Has(col) && (!hasJoin(g) || slices.ContainsFunc(written(g).Inputs, func(in *memo.Group) bool { return ofRelation(in, col) }))
}

// grouped returns the groups of a relation, or the relation if they are hardly fewer than its rows.
func (r *regrouping) grouped(g *memo.Group, keys props.ColSet, padded bool) *memo.Group {
	rows, a := g.Logical(), &plan.Aggregate{Early: true}
	var own []int
	for i, call := range r.calls {
		if r.owners[i] != 0 || call.Uses().Empty() || !call.Uses().SubsetOf(rows.Cols) || padded && !call.SkipsPadding() {
			keys = keys.Union(call.Uses())
			continue
		}
		call.Col = r.Columns.Keyed(string(call.Func), fmt.Sprint("of group ", g.ID(), " for ", call.Col), call.Type)
		a.Calls, own = append(a.Calls, call), append(own, i)
	}
	a.Keys = keys.Intersect(rows.Cols).List()
	if len(a.Keys) == 0 || rows.Unique(props.Cols(a.Keys...)) || slices.ContainsFunc(a.Keys, r.tellsApart) || estimate(r.Context, a, rows).Rows >= allRows*rows.Rows {
		return g
	}
	size := r.Columns.Ref(r.Columns.Keyed("rows", fmt.Sprint("of group ", g.ID(), " by ", a.Keys), catalog.BigInt.Type()))
	for at, i := range own {
		call := &r.calls[i]
		call.Func, call.Filter, r.owners[i] = plan.Func(call.Function().Steps.Merge), nil, size.Col
		call.Args = []*plan.Scalar{r.Columns.Ref(a.Calls[at].Col)}
	}
	if r.steps++; r.counting {
		if a.Calls = append(a.Calls, plan.AggCall{Col: size.Col, Func: "count", Type: size.Type}); padded {
			size = plan.Call(plan.Coalesce, size.Type, size, plan.Int(1))
		}
		r.sizes = append(r.sizes, size)
	}
	return r.Add(a, g)
}

// tellsApart reports whether a call that still reads rows may differ for equal values of a column.
func (r *regrouping) tellsApart(col props.ColID) bool {
	return !plan.Interchangeable(r.Columns.Get(col).Type) && slices.ContainsFunc(r.calls, func(call plan.AggCall) bool {
		return call.Uses().Has(col) && (!call.Filter.RespectsEquality() || slices.ContainsFunc(call.Args, func(s *plan.Scalar) bool { return !s.RespectsEquality() }))
	})
}

// merged returns the aggregate over the joined groups, and the counts that are made of its results.
func (r *regrouping) merged(keys []props.ColID) (top *plan.Aggregate, counts []plan.Item) {
	top = &plan.Aggregate{Keys: keys, Calls: r.calls, Early: true}
	for i := range top.Calls {
		call := &top.Calls[i]
		if !countsRepeats(*call) {
			continue
		}
		wide := call.Type
		factors := slices.DeleteFunc(slices.Clone(r.sizes), func(size *plan.Scalar) bool { return size.Cols().Has(r.owners[i]) })
		if call.Func == "sum" {
			factors = slices.Insert(factors, 0, call.Args[0])
		} else if len(call.Args) > 0 {
			call.Filter = plan.AllOf(append(plan.Conjuncts(call.Filter), plan.Test(plan.Not, plan.Test(plan.IsNull, call.Args[0])))...)
		}
		value := factors[0]
		if value.Type != wide {
			value = plan.Call(plan.Cast, wide, value)
		}
		for _, size := range factors[1:] {
			value = plan.Call(plan.Mul, wide, value, size)
		}
		call.Func, call.Args = "sum", []*plan.Scalar{value}
		if wide.Kind == catalog.BigInt {
			sum := r.Columns.Ref(r.Columns.Keyed("sum", fmt.Sprint("of sizes for ", call.Col), catalog.HugeInt.Type()))
			counts = append(counts, plan.Item{Col: call.Col, Expr: plan.Call(plan.Coalesce, wide, plan.Call(plan.Cast, wide, sum), plan.Int(0))})
			call.Col, call.Type = sum.Col, sum.Type
		}
	}
	return top, counts
}
