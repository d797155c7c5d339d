package plan

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// Step is the part of an aggregation that an [Aggregate] does.
type Step string

// The steps of an aggregation.
const (
	// Whole turns rows into results.
	Whole Step = ""
	// Partial turns any share of the rows into states, one column for each call.
	Partial Step = "partial"
	// Intermediate merges any share of the states into states.
	Intermediate Step = "intermediate"
	// Final merges all states of a group into results.
	Final Step = "final"
)

// Partial reports whether the step's output is states.
func (s Step) Partial() bool { return s == Partial || s == Intermediate }

// AggCall is one aggregate function. In the Intermediate and Final steps its
// only argument is the state column.
type AggCall struct {
	Col props.ColID `json:"col"`
	// Func is the registry's name for the function. count(*) is "count" with no argument.
	Func     Func      `json:"func"`
	Args     []*Scalar `json:"args,omitempty"`
	Distinct bool      `json:"distinct,omitempty"`
	Filter   *Scalar   `json:"filter,omitempty"`
	// Order, in a Distinct call, has only columns that the arguments determine.
	Order props.Ordering `json:"order,omitempty"`
	// Type is the type of the function's result, in every step.
	Type catalog.Type `json:"type"`
	// Declared is set in a call of a user's function.
	Declared *catalog.Function `json:"declared,omitempty"`
	// Takes describes the arguments of the partial step, in a later step whose
	// state is the engine's own.
	Takes []function.Arg `json:"takes,omitempty"`
}

// StateType returns the type of the call's partial state, if it has one. The
// state is a result of the function itself, or else of kind [catalog.State].
func (c *AggCall) StateType() (catalog.Type, bool) { return c.stateType(c.Function()) }

// State returns what the call's partial step yields. That is its function's, but for an average
// of times or intervals, which have no sum.
func (c *AggCall) State() function.State { return c.state(c.Function()) }

func (c *AggCall) state(f *function.Function) function.State {
	if f.Steps.State == function.SumAndCount && (c.Type.HasDate() || c.Type.Kind == catalog.Interval || c.Type.Kind == catalog.Time) {
		return function.Internal
	}
	return f.Steps.State
}

func (c *AggCall) stateType(f *function.Function) (catalog.Type, bool) {
	if c.Distinct || len(c.Order) > 0 || f.Steps.MaxArgs > 0 && len(c.Args) > f.Steps.MaxArgs {
		return catalog.Type{}, false
	}
	switch c.state(f) {
	case function.Result:
		return c.Type, true
	case function.SumAndCount:
		return catalog.State.Type(), len(c.Args) == 1 && (c.Args[0].Type.Numeric() || c.Args[0].Type.Kind == catalog.State)
	case function.Internal:
		return catalog.State.Type(), true
	default:
		return catalog.Type{}, false
	}
}

// Uses returns the columns that the call reads.
func (c *AggCall) Uses() props.ColSet {
	return ColsOf(c.Args).Union(c.Filter.Cols()).Union(c.Order.Cols())
}

// Volatile reports whether an argument or the filter is volatile.
func (c *AggCall) Volatile() bool { return AnyVolatile(c.Args...) || AnyVolatile(c.Filter) }

// CanFail reports whether an argument or the filter can.
func (c *AggCall) CanFail() bool {
	return c.Filter.CanFail() || slices.ContainsFunc(c.Args, (*Scalar).CanFail)
}

// SkipsPadding reports whether a row counts for nothing if all the columns that the call reads are NULL.
func (c *AggCall) SkipsPadding() bool {
	if len(c.Args) > 0 && !c.Function().SkipsNulls {
		return false
	}
	return c.Filter != nil && !c.Filter.RejectsNulls().Empty() || len(c.Args) > 0 && c.Args[0].nullOnPadding()
}

// nullOnPadding reports whether s is NULL if all the columns that it reads are.
func (s *Scalar) nullOnPadding() bool {
	if s.Func != Case {
		return s.Null || !s.NullOn().Empty()
	}
	for i := 0; i < len(s.Args)-1; i += 2 {
		if s.Args[i].RejectsNulls().Empty() && !s.Args[i+1].nullOnPadding() {
			return false
		}
	}
	return s.Args[len(s.Args)-1].nullOnPadding()
}

func (c *AggCall) format(names props.Namer) string {
	args := formatList(c.Args, ", ", names)
	switch {
	case c.Distinct:
		args = "DISTINCT " + args
	case args == "" && c.Func == "count":
		args = "*"
	}
	if len(c.Order) > 0 {
		args += " ORDER BY " + c.Order.Format(names)
	}
	text := names.Name(c.Col) + " := " + string(c.Func) + "(" + args + ")"
	if c.Filter != nil {
		text += " FILTER (" + c.Filter.Format(names) + ")"
	}
	return text
}

// Aggregate returns a row for each combination of Keys, which keep their ids.
// With no keys it returns one row even for an empty input. With no calls it is
// DISTINCT.
type Aggregate struct {
	Keys  []props.ColID `json:"keys,omitempty"`
	Calls []AggCall     `json:"calls,omitempty"`
	Step  Step          `json:"step,omitempty"`
	// Streaming relies on each group's rows being adjacent, and keeps no table.
	Streaming bool `json:"streaming,omitempty"`
	// Early is set on a step that has its place below joins, and is moved no further.
	Early bool `json:"-"`
}

// Name implements [Operator].
func (*Aggregate) Name() string { return "Aggregate" }

// splits reports whether every call has a state.
func (a *Aggregate) splits() bool {
	return !slices.ContainsFunc(a.Calls, func(c AggCall) bool { _, ok := c.StateType(); return !ok })
}

// Split returns the two steps that together do what a does, if every call has
// a state. The first is Partial or Intermediate; the second is Final, or
// Intermediate if a itself yields states.
func (a *Aggregate) Split(columns *Columns) (first, second *Aggregate, ok bool) {
	if !a.splits() {
		return nil, nil, false
	}
	first = &Aggregate{Keys: a.Keys, Calls: slices.Clone(a.Calls), Step: Partial}
	second = &Aggregate{Keys: a.Keys, Calls: slices.Clone(a.Calls), Step: Final}
	if a.Step == Final || a.Step == Intermediate {
		first.Step = Intermediate
	}
	if a.Step.Partial() {
		second.Step = Intermediate
	}
	for i, c := range a.Calls {
		typ, _ := c.StateType()
		state := columns.Derived(c.Col, 0, typ)
		first.Calls[i].Col = state
		second.Calls[i].Args, second.Calls[i].Filter = []*Scalar{Col(state, typ)}, nil
		if first.Step == Partial && c.State() == function.Internal {
			second.Calls[i].Takes = Arguments(c.Args)
		}
	}
	return first, second, true
}

// Uses implements [Reader].
func (a *Aggregate) Uses() props.ColSet {
	cols := props.Cols(a.Keys...)
	for i := range a.Calls {
		cols = cols.Union(a.Calls[i].Uses())
	}
	return cols
}

// Derive implements [Operator].
func (a *Aggregate) Derive(inputs []*props.Logical) props.Logical {
	keys := props.Cols(a.Keys...)
	l := inputs[0].Restrict(keys)
	results, notNull := make([]props.ColID, 0, 16), make([]props.ColID, 0, 16)
	for i := range a.Calls {
		c := &a.Calls[i]
		f := c.Function()
		if results = append(results, c.Col); f.NeverNull && (!a.Step.Partial() || f.Steps.State == function.Result) {
			notNull = append(notNull, c.Col)
		}
		_, exact := c.stateType(f)
		l.Volatile = l.Volatile || c.Volatile()
		l.Replicable = l.Replicable && !c.Volatile() && exact && variation(f, c.Args) < VariesByChoice
	}
	l.Cols, l.NotNull = keys.With(results...), l.NotNull.With(notNull...)
	if a.Step.Partial() {
		l.Keys, l.Replicable = nil, false
		return l
	}
	if !l.Unique(keys) {
		l.Keys = []props.ColSet{keys}
	}
	hintKeys(&l, a.Keys)
	return l
}

// hintKeys notes in l that an operator has brought its rows together on keys.
func hintKeys(l *props.Logical, keys []props.ColID) {
	l.Layouts = withHint(l.Layouts, keys)
	l.ConstantKey = l.ConstantKey || slices.ContainsFunc(keys, l.Constant.Has)
}

// withHint adds the hash of several keys to layouts: an operator above may
// find the rows partitioned so at no further cost.
func withHint(layouts []props.Partitioning, keys []props.ColID) []props.Partitioning {
	hint := props.Partitioning{Keys: keys}
	if len(keys) < 2 || slices.ContainsFunc(layouts, hint.Equal) {
		return layouts
	}
	return append(slices.Clip(layouts), hint)
}

// Describe implements [Describer].
func (a *Aggregate) Describe(names props.Namer) string {
	streaming := ""
	if a.Streaming {
		streaming = "streaming"
	}
	calls := join(a.Calls, ", ", func(c AggCall) string { return c.format(names) })
	return phrase(string(a.Step), streaming, clause("by", names.List(a.Keys)), calls)
}

// MarkDistinct adds a column that is true in one row of each combination of
// Keys, and false in the others.
type MarkDistinct struct {
	Keys   []props.ColID `json:"keys"`
	Marker props.ColID   `json:"marker"`
}

// Name implements [Operator].
func (*MarkDistinct) Name() string { return "MarkDistinct" }

// Uses implements [Reader].
func (m *MarkDistinct) Uses() props.ColSet { return props.Cols(m.Keys...) }

// Derive implements [Operator].
func (m *MarkDistinct) Derive(inputs []*props.Logical) props.Logical {
	l := inputs[0].Restrict(inputs[0].Cols)
	l.Cols, l.NotNull = l.Cols.With(m.Marker), l.NotNull.With(m.Marker)
	l.Replicable = false
	// Only a layout on its keys can outlast it.
	together := l.Closure(m.Uses())
	l.Layouts = without(l.Layouts, func(p props.Partitioning) bool { return !together.HasAll(p.Keys) })
	hintKeys(&l, m.Keys)
	return l
}

// Describe implements [Describer].
func (m *MarkDistinct) Describe(names props.Namer) string {
	return names.Name(m.Marker) + " := first of (" + names.List(m.Keys) + ")"
}

// Expand repeats each row once for each grouping set, for an [Aggregate] on
// the Out columns and SetID above it.
type Expand struct {
	// Keys are copied from In to Out in the sets that have Out, and are NULL in
	// the others.
	Keys []Mapping      `json:"keys"`
	Sets []props.ColSet `json:"sets"`
	// Pass are the input columns kept as they are, for the aggregates to read.
	Pass props.ColSet `json:"pass"`
	// SetID is an integer column with the position of the row's set, from 0.
	SetID props.ColID `json:"set_id"`
	// Present is set if a set is empty, whose group must exist even if the input
	// has no row. Each stream then adds a row for each empty set, NULL but for
	// SetID. Present is false in those and true in all others, and every
	// aggregate call filters on it.
	Present props.ColID `json:"present,omitempty"`
}

// Mapping gives a second id to a column.
type Mapping struct {
	In  props.ColID `json:"in"`
	Out props.ColID `json:"out"`
}

// Name implements [Operator].
func (*Expand) Name() string { return "Expand" }

// Uses implements [Reader].
func (e *Expand) Uses() props.ColSet {
	cols := e.Pass
	for _, k := range e.Keys {
		cols = cols.With(k.In)
	}
	return cols
}

// projection returns what the operator does to the columns that no set changes.
func (e *Expand) projection() *Project {
	p := &Project{}
	if e.Present != 0 {
		return p
	}
	p.Pass = e.Pass
	for _, k := range e.Keys {
		if !slices.ContainsFunc(e.Sets, func(set props.ColSet) bool { return !set.Has(k.Out) }) {
			p.Items = append(p.Items, Item{Col: k.Out, Expr: Col(k.In, catalog.Type{})})
		}
	}
	return p
}

// Derive implements [Operator].
func (e *Expand) Derive(inputs []*props.Logical) props.Logical {
	l := e.projection().Derive(inputs)
	l.Keys = nil
	l.Cols, l.NotNull = e.Pass.With(e.SetID), l.NotNull.With(e.SetID)
	for _, k := range e.Keys {
		l.Cols = l.Cols.With(k.Out)
	}
	if e.Present != 0 {
		l.Cols, l.NotNull = l.Cols.With(e.Present), l.NotNull.With(e.Present)
	}
	return l
}

// Describe implements [Describer].
func (e *Expand) Describe(names props.Namer) string {
	return names.Name(e.SetID) + " := one of " + join(e.Sets, ", ", func(set props.ColSet) string { return "(" + names.List(set.List()) + ")" })
}
