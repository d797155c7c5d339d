package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// callee is the function that a call names.
type callee struct {
	*function.Function
	// name is as it was typed, in lower case.
	name string
	// declared is set if the function is the user's.
	declared *catalog.Function
}

// callee finds a function among the user's, and then among those built in.
func (b *binder) callee(name string) callee {
	if declared := b.catalog.Function(name); declared != nil {
		return callee{function.Declared(declared), name, declared}
	}
	return callee{plan.Func(name).Function(), name, nil}
}

// named returns the Func of a call of f, to which typing has given the name plain.
func (f callee) named(plain plan.Func) plan.Func {
	if f.declared == nil {
		return plain
	}
	return plan.DeclaredCall(f.declared).Func
}

func (b *binder) call(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	c := n.GetFuncCall()
	name := lastWord(c.Funcname)
	f := b.callee(name)
	switch {
	case c.FuncVariadic:
		return nil, unsupported("VARIADIC")
	case c.AggStar && name != "count":
		return nil, fmt.Errorf("%s cannot take *", name)
	case ignoresNulls(c) && !f.Navigates:
		return nil, fmt.Errorf("%s cannot take IGNORE NULLS", name)
	case name == "try":
		return b.try(sc, c.Args)
	case name == "columns":
		return nil, unsupported("COLUMNS")
	case name == "grouping_id":
		return b.groupingMask(sc, c.Args)
	case typing.Reserved(name):
		return nil, fmt.Errorf("unknown function %q", name)
	case c.Over != nil:
		return b.window(sc, n, f)
	case name == "unnest" && f.declared == nil:
		return b.unnestEntry(sc, n)
	case f.Kind == function.Table:
		return nil, unsupported("the set-returning function " + strings.ToUpper(name))
	case f.Kind != function.Scalar || c.AggDistinct || c.AggFilter != nil || len(c.AggOrder) > 0:
		return b.aggregate(sc, n, f)
	case name == "make_interval" && f.declared == nil:
		return b.makeInterval(sc, c.Args)
	}
	args, err := b.arguments(sc, f.Function, c.Args)
	if err != nil || b.err != nil {
		return placeholder(), err
	}
	s, err := b.apply(sc, f, args)
	if err == nil && s.Volatile {
		b.volatiles++
	}
	if err == nil && sc.grouped && len(sc.variables) == 0 && f.declared == nil && s.Func == plan.Func(name) && !s.Func.Operator() && function.Lookup(name) == nil {
		sc.block.unknown = append(sc.block.unknown, unknownCall{n, s})
	}
	return s, err
}

func (b *binder) apply(sc *scope, f callee, args []*plan.Scalar) (*plan.Scalar, error) {
	if f.declared == nil {
		for i := 0; i < len(args) && typing.Repeats(f.name) > 0; i++ {
			args[i] = b.reusable(sc, args[i], typing.Repeats(f.name))
		}
		return typing.Call(f.name, args...)
	}
	if err := f.declared.Validate(); err != nil {
		return nil, fmt.Errorf("the declared function %s: %w", f.name, err)
	}
	// Its text may have an argument several times.
	for i, arg := range args {
		args[i] = b.reusable(sc, arg, 1)
	}
	s, err := typing.Apply(f.Function, args...)
	return plan.DeclaredCall(f.declared, s.Args...), err
}

// ignoresNulls reports whether a call has IGNORE NULLS, which the syntax tree
// has in the place of a schema.
func ignoresNulls(c *pg.FuncCall) bool { return c.Funcname[0].GetString_().GetSval() == "ignore nulls" }

func (b *binder) aggregate(sc *scope, n *pg.Node, f callee) (*plan.Scalar, error) {
	blk, c, name := sc.block, n.GetFuncCall(), f.name
	inner := *sc
	inner.clause, inner.stage, inner.grouped, inner.windows = "an aggregate function", &blk.beforeGrouping, false, false
	plain, args, order, err := orderedSet(name, c)
	if err != nil {
		return nil, err
	}
	if owner := b.aggregating(inner, args, c.AggFilter); owner != nil {
		s, err := b.aggregate(owner, n, f)
		if err != nil {
			return nil, err
		}
		return sc.borrow(owner, s), nil
	}
	if !sc.grouped && f.Kind != function.Window {
		return nil, fmt.Errorf("the aggregate function %s is not allowed in %s", name, cmp.Or(sc.clause, "FROM"))
	}
	if plain != name {
		f = b.callee(plain)
	}
	entry, operands, result, err := b.overRows(f, b.aggregateArgs(&inner, name == "count" && !c.AggDistinct, args))
	if err != nil {
		return nil, err
	}
	call, err := typing.AggregateOf(entry, operands...)
	if err != nil {
		return nil, err
	}
	call.Func, call.Declared, call.Distinct, call.Filter = f.named(call.Func), f.declared, c.AggDistinct, b.condition(&inner, c.AggFilter)
	targets := b.guardTargets(&inner, b.sortTargets(&inner, nil, order), call.Filter)
	if call.Order = ordering(targets); call.Distinct && slices.ContainsFunc(targets, func(t sortTarget) bool { return !determines(call.Args, sc.block.outer, t.value) }) {
		return nil, errors.New("with DISTINCT, an aggregate can be ordered only by its arguments")
	}
	if !closed(call.Filter) || !closed(call.Args...) || len(sc.variables) > 0 && len(order) > 0 {
		return nil, errors.New("an aggregate function in a lambda can neither read its parameters nor have ORDER BY")
	}
	// Grouping sets and DISTINCT repeat the rows, and with them the arguments.
	for i, arg := range call.Args {
		if call.Distinct {
			arg = b.grouped(arg)
		}
		call.Args[i] = b.reusable(&inner, arg, 0)
	}
	if call.Filter != nil {
		call.Filter = b.reusable(&inner, call.Filter, 0)
	}
	if blk.grouping == nil {
		blk.grouping = lower.NewGrouping(b.columns, nil, [][]int{nil})
	}
	if len(blk.grouping.Calls) > maxListLength {
		return nil, fmt.Errorf("one SELECT is past the limit of %d aggregate functions", maxListLength)
	}
	return trino.Result(b.columns.Ref(blk.grouping.Add(b.columns, sc.nameFor(n, entry.Bare()), call)), result), nil
}

// aggregateArgs binds the arguments of an aggregate call. count(t.*) counts the
// rows in which no outer join has padded t.
func (b *binder) aggregateArgs(sc *scope, star bool, args []*pg.Node) []*plan.Scalar {
	if ref := first(args).GetColumnRef(); star && len(args) == 1 && len(ref.GetFields()) > 1 && nameOf(ref).name == "" {
		if marker := sc.block.markers[foldName(nameOf(ref).table)]; marker != nil {
			b.references = append(b.references, reference{sc, sc})
			return []*plan.Scalar{b.input(sc, &lower.Source{ID: marker.Read(b.columns).Col}, ref.Location)}
		}
	}
	return b.exprs(sc, args)
}

// aggregating returns the enclosing scope that an aggregate call belongs to
// because its arguments read no nearer one, or nil if it
// is the call's own. As in DuckDB, a name in a subquery can keep the call from
// moving out, but cannot make it move. It finds out by binding them on trial.
func (b *binder) aggregating(trial scope, args []*pg.Node, filter *pg.Node) *scope {
	var ungrouped []props.ColID
	for sc := trial.outer; sc != nil; sc = sc.outer {
		ungrouped = append(ungrouped, sc.block.ungrouped)
	}
	if len(ungrouped) == 0 {
		return nil
	}
	mark := len(b.references)
	trial.stage = &lower.Stage{}
	b.aggregateArgs(&trial, true, args)
	b.condition(&trial, filter)
	var owner *scope
	for i, sc := 0, trial.outer; sc != nil; i, sc = i+1, sc.outer {
		if sc.block.ungrouped = ungrouped[i]; owner == nil && slices.Contains(b.references[mark:], reference{&trial, sc}) {
			owner = sc
		}
	}
	if slices.ContainsFunc(b.references[mark:], func(r reference) bool { return r.owner == &trial }) {
		return nil
	}
	return owner
}

// orderedSet returns the name, arguments and order of an aggregate call, with
// WITHIN GROUP respelt as DuckDB's plain functions.
func orderedSet(name string, c *pg.FuncCall) (plain string, args, order []*pg.Node, err error) {
	if !c.AggWithinGroup || name == "listagg" || name == "string_agg" {
		return name, c.Args, c.AggOrder, nil
	}
	by := c.AggOrder[0].GetSortBy()
	if len(c.AggOrder) > 1 || !slices.Contains([]string{"percentile_cont", "percentile_disc", "mode"}, name) {
		return "", nil, nil, errors.New("WITHIN GROUP is supported for percentile_cont, percentile_disc and mode, on one key")
	}
	if by.SortbyDir > pg.SortByDir_SORTBY_ASC {
		order = c.AggOrder
	}
	return strings.Replace(name, "percentile", "quantile", 1), append([]*pg.Node{by.Node}, c.Args...), order, nil
}
