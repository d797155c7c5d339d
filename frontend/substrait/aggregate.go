package substrait

import (
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// bigintDigits is the most digits of a 64-bit integer.
const bigintDigits = 19

func yieldsState(phase pb.AggregationPhase) bool {
	return phase == pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE || phase == pb.AggregationPhase_AGGREGATION_PHASE_INTERMEDIATE_TO_INTERMEDIATE
}

func takesState(phase pb.AggregationPhase) bool {
	return phase == pb.AggregationPhase_AGGREGATION_PHASE_INTERMEDIATE_TO_RESULT || phase == pb.AggregationPhase_AGGREGATION_PHASE_INTERMEDIATE_TO_INTERMEDIATE
}

func (r *reader) aggregate(a *pb.AggregateRel) relation {
	in := r.relation(a.Input)
	if !r.narrow(len(a.Measures), "measures") || !r.narrow(len(a.Groupings), "grouping sets") {
		return nothing()
	}
	sc := newScope(in.fields)
	fields, sets := r.groupings(sc, a)
	if len(a.Measures) > 0 && yieldsState(a.Measures[0].Measure.GetPhase()) {
		return r.states(sc, in, fields, a)
	}
	keys := lower.Unique(fields)
	positions := make([][]int, len(sets))
	for i, set := range sets {
		for _, col := range lower.Unique(set) {
			positions[i] = append(positions[i], slices.Index(keys, col))
		}
	}
	g, after := lower.NewGrouping(r.columns, keys, positions), newScope(nil)
	var out relation
	for _, col := range fields {
		out.fields = append(out.fields, &lower.Source{ID: g.Keys[slices.Index(keys, col)].Out})
	}
	// DataFusion has GROUPING of all the keys here, in place of the set index.
	ownLayout := r.byDataFusion && a.Common.GetEmit() == nil
	if ownLayout && g.SetID != 0 && r.release >= releaseOfGroupingID {
		all := make([]int, len(keys))
		for i := range all {
			all[i] = i
		}
		out.fields = append(out.fields, r.holding(after, g.Mask(all)))
	}
	for _, m := range a.Measures {
		out.fields = append(out.fields, r.holding(after, r.measure(sc, g, m)))
	}
	if out.setIndex = g.SetID != 0 && !r.byDuckDB && !ownLayout; out.setIndex {
		out.fields = append(out.fields, &lower.Source{ID: g.SetID})
	}
	out.node = after.stage.Over(g.Over(r.columns, sc.stage.Over(in.node)))
	return out
}

// groupings returns the column of each grouping field, and those in each set.
func (r *reader) groupings(sc *scope, a *pb.AggregateRel) (fields []props.ColID, sets [][]props.ColID) {
	for i := 0; i < len(a.GroupingExpressions) && r.narrow(i, "fields"); i++ {
		col := r.key(sc, a.GroupingExpressions[i])
		if len(a.Groupings) > 1 && slices.Contains(fields, col) && !r.byDataFusion {
			col = sc.stage.Compute(r.columns, r.columns.Get(col).Name, r.columns.Ref(col))
		}
		fields = append(fields, col)
	}
	sets = make([][]props.ColID, max(1, len(a.Groupings)))
	for i, g := range a.Groupings {
		r.terms += len(g.ExpressionReferences) * (1 + len(fields)/64)
		for _, ref := range g.ExpressionReferences {
			if int(ref) >= len(fields) {
				r.failf("there is no grouping expression %d", ref)
				return nil, sets
			}
			sets[i] = append(sets[i], fields[ref])
		}
		if len(a.GroupingExpressions) > 0 {
			continue
		}
		for _, e := range g.GroupingExpressions { //nolint:staticcheck // Older plans spell each set out.
			col := r.key(sc, e)
			if sets[i] = append(sets[i], col); len(a.Groupings) == 1 || !slices.Contains(fields, col) {
				fields = append(fields, col)
			}
		}
	}
	if r.byDataFusion && len(a.Groupings) > 1 { // It lists a key again for each set.
		fields = lower.Unique(fields)
	}
	if r.narrow(len(fields), "fields") && !props.Cols(fields...).SubsetOf(props.Cols(slices.Concat(sets...)...)) {
		r.failf("a grouping expression is in no grouping set")
	}
	if r.err != nil {
		return nil, make([][]props.ColID, 1)
	}
	return fields, sets
}

// aggregateCall reads a measure but for its phase. zero is set if the result
// is 0, not NULL, over no values.
func (r *reader) aggregateCall(sc *scope, m *pb.AggregateRel_Measure) (call plan.AggCall, inv invocation, zero bool) {
	f := m.GetMeasure()
	if f == nil {
		r.failf("a measure has no function")
		return call, inv, false
	}
	inv = r.invocation(sc, f)
	r.check(inv.checkAggregate())
	for i, arg := range inv.args {
		if r.byWeir && inv.name == "sum" && arg.Func == plan.Cast && arg.Args[0].Type.Integral() && arg.Type == catalog.DecimalType(bigintDigits+1, 0) {
			arg = arg.Args[0] // The cast only kept the sum from overflowing.
		}
		inv.args[i] = r.reusable(sc, arg, 0)
	}
	var present *plan.Scalar
	if record := recorded(inv.args); record != nil {
		inv.args, present = r.unpacked(record)
	}
	name, zero := inv.aggregateName()
	if name == "first_value" || name == "last_value" { // DuckDB keeps these names for windows.
		name = strings.TrimSuffix(name, "_value")
	} else if name == "count" && takesState(f.Phase) {
		name, zero = "sum", true
	} else if (name == "count_if" || name == "countif") && takesState(f.Phase) && len(inv.args) == 1 && inv.args[0].Type.Numeric() {
		name = "sum" // The states are counts.
	}
	call, err := typing.Aggregate(name, inv.args...)
	r.check(err)
	call.Distinct, call.Order = f.Invocation == pb.AggregateFunction_AGGREGATION_INVOCATION_DISTINCT, r.ordering(sc, f.Sorts)
	if call.Distinct && !call.Order.Cols().SubsetOf(plan.ColsOf(call.Args)) {
		r.failf("a DISTINCT call of %s can be sorted only by its arguments", call.Func)
	}
	if m.Filter != nil {
		call.Filter = r.reusable(sc, r.condition(sc, m.Filter), 0)
	}
	if present != nil {
		call.Filter = plan.AllOf(append(plan.Conjuncts(call.Filter), present)...)
	}
	return call, inv, zero
}

// measure adds a measure to a grouping, and returns its value.
func (r *reader) measure(sc *scope, g *lower.Grouping, m *pb.AggregateRel_Measure) *plan.Scalar {
	if r.functions[m.GetMeasure().GetFunctionReference()].name == "grouping" {
		return r.grouping(sc, g, m.GetMeasure())
	}
	call, inv, zero := r.aggregateCall(sc, m)
	if yieldsState(m.Measure.GetPhase()) {
		r.failf("the measures must all yield results, or all yield states")
	}
	if inv.truncates() {
		return r.wholeAverage(inv, func(name string) *plan.Scalar {
			part, err := typing.Aggregate(name, inv.args...)
			r.check(err)
			part.Distinct, part.Filter = call.Distinct, call.Filter
			return r.columns.Ref(g.Add(r.columns, name, part))
		})
	}
	return r.finished(inv, r.columns.Ref(g.Add(r.columns, string(call.Func), call)), zero)
}

// grouping reads SQL's GROUPING, which is a measure in a plan that DataFusion has not optimized.
func (r *reader) grouping(sc *scope, g *lower.Grouping, f *pb.AggregateFunction) *plan.Scalar {
	var keys []int
	for _, arg := range f.GetArguments() {
		col := r.key(sc, arg.GetValue())
		keys = append(keys, slices.IndexFunc(g.Keys, func(k plan.Mapping) bool { return k.In == col }))
	}
	if slices.Contains(keys, -1) {
		r.failf("an argument of grouping is not a grouping expression")
	}
	return g.Mask(keys)
}

// states undoes a partial aggregation. It may take the rows in any shares, and
// so one at a time. A row's state is then its value, or 1 for a count, and the
// last phase does all the work.
func (r *reader) states(sc *scope, in relation, keys []props.ColID, a *pb.AggregateRel) relation {
	out := relation{fields: sources(keys)}
	for _, m := range a.Measures {
		call, _, _ := r.aggregateCall(sc, m)
		if r.err != nil {
			return nothing()
		}
		state, ok := call.StateType()
		if !ok || needsRecord(&call) && r.recordOf(&call) == nil || !yieldsState(m.Measure.Phase) || len(a.Groupings) > 1 {
			r.failf("this partial aggregation of %s is not supported", call.Func)
			return nothing()
		}
		if needsRecord(&call) {
			out.fields = append(out.fields, r.holding(sc, r.recordOf(&call)))
			continue
		}
		kept, value, dropped := plan.Conjuncts(call.Filter), plan.Int(1), plan.Int(0)
		switch {
		case call.Func == "count" && len(call.Args) > 0:
			kept = append(kept, plan.Test(plan.Not, plan.Test(plan.IsNull, call.Args[0])))
		case call.Func == "count":
		case state.Kind == catalog.State || takesState(m.Measure.Phase):
			value, dropped = call.Args[0], plan.Null(call.Args[0].Type)
		default:
			value, dropped = r.cast(call.Args[0], state), plan.Null(state)
		}
		if len(kept) > 0 {
			value = plan.Call(plan.Case, value.Type, plan.AllOf(kept...), value, dropped)
		}
		out.fields = append(out.fields, r.holding(sc, value))
	}
	out.node = sc.stage.Over(in.node)
	return out
}

// expand joins each row with the numbers of its copies, which choose its values.
func (r *reader) expand(e *pb.ExpandRel) relation {
	in := r.relation(e.Input)
	sc, index := newScope(in.fields), r.columns.New("copy", catalog.Integer.Type())
	numbers := &plan.Values{Cols: []props.ColID{index}, Rows: [][]*plan.Scalar{{typing.Integer(0)}}}
	var out relation
	for i := 0; i < len(e.Fields) && r.narrow(i, "fields"); i++ {
		switching := e.Fields[i].GetSwitchingField()
		if switching == nil {
			out.fields = append(out.fields, r.column(sc, e.Fields[i].GetConsistentField()))
			continue
		}
		var args []*plan.Scalar
		for n, value := range r.exprs(sc, switching.Duplicates) {
			if n == len(numbers.Rows) {
				numbers.Rows = append(numbers.Rows, []*plan.Scalar{typing.Integer(int64(n))})
			}
			args = append(args, plan.Test(plan.Eq, r.columns.Ref(index), numbers.Rows[n][0]), value)
		}
		out.fields = append(out.fields, r.holding(sc, r.checked(typing.Case(append(args, placeholder())...))))
	}
	out.fields = append(append(out.fields, in.fields[min(len(out.fields), len(in.fields)):]...), &lower.Source{ID: index})
	out.node = sc.stage.Over(lower.Draft(&plan.Join{Kind: plan.Inner}, in.node, lower.Draft(numbers)))
	return out
}
