package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average"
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
// Each call must ignore repeats, or be a sum, a count or an average. AggregateEarly takes any
// call with a state, but to one place only.
func aggregateInputs() Rule {
	return On("AggregateInputs", func(c *Context, a *plan.Aggregate, in []*memo.Group) {
		rows := in[0].Logical()
		if a.Step != plan.Whole || a.Early || rows.Volatile || !hasPlaces(in[0]) || joinedRows(in[0]) < manyToMany*largestRelation(in[0]) {
			return
		}
		calls, averages := withoutAverages(c, a.Calls)
		if slices.ContainsFunc(calls, func(call plan.AggCall) bool { return !weighable(call) }) {
			return
		}
		r := &regrouping{Context: c, calls: calls, owners: make([]props.ColID, len(calls))}
		r.counting = slices.ContainsFunc(a.Calls, countsRepeats)
		keys := props.Cols(a.Keys...)
		joined := r.below(in[0], keys, false)
		// If two keys became one value, the groups would be partitioned in terms that their own group cannot read.
		merges := func(key props.ColID) bool {
			return !joined.Logical().Equal.Of(key).Intersect(keys).SubsetOf(rows.Equal.Of(key).With(key))
		}
		if r.steps < 2 && !r.byExtremes || slices.ContainsFunc(a.Keys, merges) {
			return
		}
		top, counts := r.merged(a.Keys)
		results := slices.DeleteFunc(slices.Clone(counts), func(item plan.Item) bool { return !c.Group().Logical().Cols.Has(item.Col) })
		for _, item := range averages {
			results = append(results, plan.Item{Col: item.Col, Expr: (&plan.Project{Items: counts}).Inline(item.Expr)})
		}
		if len(results) == 0 {
			emitIfAsStrong(c, top, joined)
			return
		}
		groups := c.Add(top, joined)
		emitIfAsStrong(c, &plan.Project{Pass: groups.Logical().Cols.Intersect(c.Group().Logical().Cols), Items: results}, groups)
	})
}

// withoutAverages returns the calls with a sum and a count for each average, and what defines the averages from those.
func withoutAverages(c *Context, calls []plan.AggCall) (parts []plan.AggCall, averages []plan.Item) {
	for _, call := range calls {
		if !average.Is(&call) {
			parts = append(parts, call)
			continue
		}
		part := func(f plan.Func, t catalog.Type) *plan.Scalar {
			own := call
			own.Col, own.Func, own.Type = c.Columns.Keyed(string(f), fmt.Sprint("of the average ", call.Col), t), f, t
			parts = append(parts, own)
			return c.Columns.Ref(own.Col)
		}
		sum := part("sum", average.SumType(call.Args[0].Type))
		averages = append(averages, plan.Item{Col: call.Col, Expr: average.Of(sum, part("count", catalog.BigInt.Type()))})
	}
	return parts, averages
}

// joinedRows returns those of the join that g is, or is a selection of.
func joinedRows(g *memo.Group) float64 {
	if e := written(g); hasJoin(g) && len(e.Inputs) == 1 {
		return joinedRows(e.Inputs[0])
	}
	return g.Logical().Rows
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

// hasJoin reports whether g is a join that groups can pass, or a projection or a filter of one.
func hasJoin(g *memo.Group) bool {
	switch op := written(g).Op.(type) {
	case *plan.Project:
		in := written(g).Inputs[0]
		return hasJoin(in) && !slices.ContainsFunc(op.Items, func(item plan.Item) bool { return !item.Expr.RespectsEquality() || omits(in, item.Col) })
	case *plan.Filter:
		return hasJoin(written(g).Inputs[0]) && respectEquality(op.Conjuncts)
	case *plan.Join:
		return op.Kind != plan.Full && !tellsEqualsApart(op)
	}
	return false
}

// omits reports whether an input of the joins and projections at the top of g has a column
// that g lacks. A projection above may then define it anew.
func omits(g *memo.Group, col props.ColID) bool {
	switch e := written(g); e.Op.(type) {
	case *plan.Join, *plan.Project, *plan.Filter:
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
	// byExtremes is set if one more was, for an inequality.
	byExtremes bool
}

// below returns g with its relations grouped. It keeps the columns keys, and those that the calls read.
func (r *regrouping) below(g *memo.Group, keys props.ColSet, padded bool) *memo.Group {
	if !hasJoin(g) {
		return r.grouped(r.withCoarse(g), keys, padded)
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
	case *plan.Filter:
		f := &plan.Filter{Conjuncts: r.allCoarsened(own.Conjuncts, inputs)}
		op, inputs[0] = f, r.below(inputs[0], keys.Union(f.Uses()), padded)
	case *plan.Join:
		j, sides := *own, slices.DeleteFunc(slices.Clone(inputs), func(in *memo.Group) bool { return !own.Kind.Outputs(slices.Index(inputs, in)) })
		j.Filter = r.allCoarsened(j.Filter, sides)
		for side, in := range inputs {
			if extremes := r.extremes(&j, side, in, keys); extremes != nil {
				inputs[side] = extremes
			} else if j.Kind.Outputs(side) {
				inputs[side] = r.below(in, keys.Union(j.Uses()), padded || j.Kind.Pads(side))
			}
		}
		op = &j
	}
	if slices.Equal(inputs, e.Inputs) {
		return g
	}
	return r.Add(returning(op, keys.Union((&plan.Aggregate{Calls: r.calls}).Uses()).Union(plan.ColsOf(r.sizes)), inputs), inputs...)
}

// extremes returns a relation that is an input of j with only the least or greatest of the
// values that j compares by an inequality, and changes j to match. That is enough where
// repeats do not count, and nothing else reads the value. It returns nil otherwise.
func (r *regrouping) extremes(j *plan.Join, side int, g *memo.Group, keys props.ColSet) *memo.Group {
	matchesOnly := j.Kind == plan.Inner || j.Kind == plan.Left && side == 1
	if r.counting || len(j.Filter) == 0 || hasJoin(g) || !matchesOnly || (&plan.Aggregate{Calls: r.calls}).Uses().Intersects(g.Logical().Cols) {
		return nil
	}
	g = r.withCoarse(g)
	rows := g.Logical()
	for i, term := range j.Filter {
		rest := plan.Join{Keys: j.Keys, Filter: slices.Concat(j.Filter[:i], j.Filter[i+1:])}
		groups, at := keys.Union(rest.Uses()).Intersect(rows.Cols), slices.IndexFunc(term.Args, func(s *plan.Scalar) bool { return rows.Cols.Has(s.Col) })
		if at < 0 || len(term.Args) != 2 || len(deciders(term.Func, at)) != 1 || groups.Empty() ||
			groups.Has(term.Args[at].Col) || term.Args[at].Type.Nested() || term.Args[1-at].Cols().Intersects(rows.Cols) {
			continue
		}
		x := extremes{r.Context, &plan.Aggregate{Keys: groups.List(), Early: true}, term.Args[at]}
		if decided := x.decided(term); !rows.Unique(groups) && estimate(r.Context, x.aggregate, rows).Rows < allRows*rows.Rows {
			j.Filter[i], r.byExtremes = decided, true
			return r.Add(x.aggregate, g)
		}
	}
	return nil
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
		return call.Uses().Has(col) && (!call.Filter.RespectsEquality() || !respectEquality(call.Args))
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
