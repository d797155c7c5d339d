package lower

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Grouping is an aggregation over one or more grouping sets.
type Grouping struct {
	// Keys map each key's column in the input to that in the output.
	Keys []plan.Mapping
	// Sets hold positions in Keys.
	Sets [][]int
	// SetID is the position of a row's set, if there are several.
	SetID props.ColID
	Calls []plan.AggCall
}

// NewGrouping returns a grouping on distinct keys, each of which is in some set.
func NewGrouping(columns *plan.Columns, keys []props.ColID, sets [][]int) *Grouping {
	g := &Grouping{Sets: sets}
	if len(sets) > 1 {
		g.SetID = columns.New("grouping_set", catalog.Integer.Type())
	}
	for _, in := range keys {
		out := in
		if g.SetID != 0 {
			out = columns.New(columns.Get(in).Name, columns.Get(in).Type)
		}
		g.Keys = append(g.Keys, plan.Mapping{In: in, Out: out})
	}
	return g
}

// Add returns the column of an aggregate call. Equal calls share one.
func (g *Grouping) Add(columns *plan.Columns, name string, call plan.AggCall) props.ColID {
	for i := range g.Calls {
		if c := &g.Calls[i]; c.Func == call.Func && c.Distinct == call.Distinct && c.Filter.Equal(call.Filter) &&
			slices.Equal(c.Order, call.Order) && slices.EqualFunc(c.Args, call.Args, (*plan.Scalar).Equal) && !call.Volatile() {
			return c.Col
		}
	}
	call.Col = columns.New(name, call.Type)
	g.Calls = append(g.Calls, call)
	return call.Col
}

// Mask returns GROUPING of the keys at the given positions: a bit for each,
// which is set in the rows whose set lacks the key.
func (g *Grouping) Mask(keys []int) *plan.Scalar {
	var args []*plan.Scalar
	for i, set := range g.Sets {
		var mask int64
		for _, key := range keys {
			if mask <<= 1; !slices.Contains(set, key) {
				mask++
			}
		}
		if i < len(g.Sets)-1 {
			args = append(args, plan.Test(plan.Eq, plan.Col(g.SetID, catalog.Integer.Type()), typing.Integer(int64(i))))
		}
		args = append(args, plan.Int(mask))
	}
	if len(args) == 1 {
		return args[0]
	}
	return plan.Call(plan.Case, catalog.BigInt.Type(), args...)
}

// Over returns the aggregation of input.
func (g *Grouping) Over(columns *plan.Columns, input *plan.Node) *plan.Node {
	if len(g.Keys)+len(g.Calls) == 0 {
		// The one group must exist, and engines know that of an aggregate call.
		g.Add(columns, "count", plan.AggCall{Func: "count", Type: catalog.BigInt.Type()})
	}
	aggregate := &plan.Aggregate{Calls: g.Calls}
	for _, k := range g.Keys {
		aggregate.Keys = append(aggregate.Keys, k.Out)
	}
	if g.SetID != 0 {
		aggregate.Keys = append(aggregate.Keys, g.SetID)
		input = g.expand(columns, input)
	}
	return Draft(aggregate, input)
}

func (g *Grouping) expand(columns *plan.Columns, input *plan.Node) *plan.Node {
	expand := &plan.Expand{Keys: g.Keys, SetID: g.SetID}
	for _, set := range g.Sets {
		var cols props.ColSet
		for _, key := range set {
			cols = cols.With(g.Keys[key].Out)
		}
		expand.Sets = append(expand.Sets, cols)
		if len(set) == 0 && expand.Present == 0 {
			expand.Present = columns.New("present", catalog.Boolean.Type())
		}
	}
	var read props.ColSet
	for i := range g.Calls {
		call := &g.Calls[i]
		read = read.Union(call.Uses())
		if expand.Present != 0 {
			call.Filter = plan.AllOf(append(plan.Conjuncts(call.Filter), columns.Ref(expand.Present))...)
		}
	}
	return Later(input, func(input *plan.Node) *plan.Node {
		expand.Pass = read.Intersect(input.Logical.Cols)
		return plan.NewNode(expand, input)
	})
}
