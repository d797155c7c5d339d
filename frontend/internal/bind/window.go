package bind

import (
	"errors"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

func (b *binder) window(sc *scope, n *pg.Node, f callee) (*plan.Scalar, error) {
	blk, c, name := sc.block, n.GetFuncCall(), f.name
	switch {
	case len(sc.variables) > 0:
		return nil, sc.outsideLambda("a window function")
	case !sc.windows && sc.stage == &blk.beforeWindows:
		return nil, errors.New("window functions cannot be nested")
	case !sc.windows:
		return nil, fmt.Errorf("the window function %s is not allowed in %s", name, sc.clause)
	case blk.windowCalls >= maxListLength:
		return nil, fmt.Errorf("one SELECT is past the limit of %d window functions", maxListLength)
	case len(c.AggOrder) > 0 && (c.AggDistinct || c.AggWithinGroup || f.Kind == function.Window):
		return nil, unsupported("ORDER BY with DISTINCT, WITHIN GROUP or a ranking or value function, before OVER,")
	case f.Kind == function.Window && (c.AggDistinct || c.AggFilter != nil):
		return nil, fmt.Errorf("%s cannot take DISTINCT or FILTER", name)
	}
	def, err := completeWindow(c.Over, blk.windowDefs)
	if err != nil {
		return nil, err
	}
	blk.windowCalls++
	inner := *sc
	inner.stage, inner.windows = &blk.beforeWindows, false
	args := b.aggregateArgs(&inner, name == "count" && !c.AggDistinct, c.Args)
	for i, arg := range args {
		args[i] = inner.lift(arg)
	}
	entry, args, result, err := b.overRows(f, args)
	if err != nil {
		return nil, err
	}
	call, err := typing.WindowOf(entry, args...)
	if err != nil {
		return nil, err
	}
	call.Func, call.Declared, call.IgnoreNulls = f.named(call.Func), f.declared, ignoresNulls(c)
	call.Distinct, call.Filter = c.AggDistinct, inner.lift(b.condition(&inner, c.AggFilter))
	call.Order = ordering(b.guardTargets(&inner, b.sortTargets(&inner, nil, c.AggOrder), call.Filter))
	if b.inTrino() && c.Over.Name != "" {
		inner.clause = "WINDOW" // It reads the columns of FROM, even for a call in ORDER BY.
	}
	var partition []props.ColID
	for _, key := range b.list(def.PartitionClause, "PARTITION BY") {
		if col, value := b.target(&inner, nil, key); !value.Constant() {
			partition = append(partition, col)
		}
	}
	targets := b.sortTargets(&inner, nil, def.OrderClause)
	if call.Frame, err = b.frame(&inner, def); err != nil {
		return nil, err
	}
	if err := typeOffsets(call.Frame, targets); err != nil {
		return nil, err
	}
	order := ordering(targets)
	if len(order) == 0 && len(targets) > 0 && call.Frame != nil {
		// A frame may need a key, even a constant one.
		order = props.Ordering{targets[0].key}
	}
	return trino.Result(b.columns.Ref(blk.windows.Add(b.columns, sc.nameFor(n, entry.Bare()), partition, order, call)), result), nil
}

// windowDefs returns the entries of a WINDOW clause.
func (b *binder) windowDefs(clause []*pg.Node) []*pg.Node {
	var seen map[string]bool
	for _, n := range b.list(clause, "WINDOW") {
		def := n.GetWindowDef()
		if seen == nil {
			seen = map[string]bool{}
		} else if seen[foldName(def.Name)] {
			b.failf(def.Location, "WINDOW names %q twice", def.Name)
		}
		seen[foldName(def.Name)] = true
	}
	return clause
}

// completeWindow fills in what a window takes from the one that it names.
func completeWindow(over *pg.WindowDef, defs []*pg.Node) (*pg.WindowDef, error) {
	if over.Name == "" {
		return inherit(over, defs)
	}
	return namedWindow(over.Name, defs)
}

func namedWindow(name string, defs []*pg.Node) (*pg.WindowDef, error) {
	known := make([]string, len(defs))
	for i, n := range defs {
		if known[i] = n.GetWindowDef().Name; sameName(known[i], name) {
			return inherit(n.GetWindowDef(), defs[:i])
		}
	}
	return nil, fmt.Errorf("unknown window %q%s", name, words.Hint(name, known))
}

func inherit(def *pg.WindowDef, defs []*pg.Node) (*pg.WindowDef, error) {
	if def.Refname == "" {
		return def, nil
	}
	base, err := namedWindow(def.Refname, defs)
	switch {
	case err != nil:
		return nil, err
	case len(def.PartitionClause) > 0 || len(def.OrderClause) > 0 && len(base.OrderClause) > 0 || base.FrameOptions&frameGiven != 0:
		return nil, fmt.Errorf("a window cannot replace the PARTITION BY, ORDER BY or frame of window %q", def.Refname)
	}
	out := &pg.WindowDef{
		PartitionClause: base.PartitionClause, OrderClause: base.OrderClause,
		FrameOptions: def.FrameOptions, StartOffset: def.StartOffset, EndOffset: def.EndOffset,
	}
	if len(def.OrderClause) > 0 {
		out.OrderClause = def.OrderClause
	}
	return out, nil
}

// The parser's frame options. The bit for an end is twice that for a start.
const (
	frameGiven         = 0x1
	frameRows          = 0x4
	frameGroups        = 0x8
	unboundedPreceding = 0x20
	unboundedFollowing = 0x80
	offsetPreceding    = 0x800
	offsetFollowing    = 0x2000
	excludeCurrentRow  = 0x8000
	excludeGroup       = 0x10000
	excludeTies        = 0x20000
)

func (b *binder) frame(sc *scope, def *pg.WindowDef) (frame *plan.Frame, err error) {
	options := def.FrameOptions
	if options&frameGiven == 0 {
		return frame, nil
	}
	frame = &plan.Frame{Unit: plan.Range, Start: b.bound(sc, options, def.StartOffset), End: b.bound(sc, options>>1, def.EndOffset)}
	switch {
	case options&frameRows != 0:
		frame.Unit = plan.Rows
	case options&frameGroups != 0:
		frame.Unit = plan.Groups
	case (def.StartOffset != nil || def.EndOffset != nil) && len(def.OrderClause) != 1:
		return nil, errors.New("a RANGE frame with an offset needs exactly one ORDER BY key")
	}
	switch {
	case options&excludeCurrentRow != 0:
		frame.Exclude = plan.ExcludeCurrentRow
	case options&excludeGroup != 0:
		frame.Exclude = plan.ExcludeGroup
	case options&excludeTies != 0:
		frame.Exclude = plan.ExcludeTies
	}
	return frame, nil
}

func (b *binder) bound(sc *scope, options int32, offset *pg.Node) plan.Bound {
	bound := plan.Bound{Side: plan.CurrentRow}
	switch {
	case options&(unboundedPreceding|offsetPreceding) != 0:
		bound.Side = plan.Preceding
	case options&(unboundedFollowing|offsetFollowing) != 0:
		bound.Side = plan.Following
	}
	if offset != nil {
		bound.Offset = sc.lift(b.expr(sc, offset))
	}
	return bound
}

// typeOffsets reads the quoted offsets of a frame, which may be nil, and refuses
// those of the wrong type.
func typeOffsets(frame *plan.Frame, order []sortTarget) error {
	if frame == nil {
		return nil
	}
	for _, bound := range []*plan.Bound{&frame.Start, &frame.End} {
		var err error
		switch offset := bound.Offset; {
		case offset == nil:
		case frame.Unit != plan.Range:
			_, err = typing.Cast(offset, catalog.BigInt.Type())
		case offset.Type == catalog.YearToMonth() && order[0].value.Type.Kind == catalog.TimestampTZ && order[0].value.Type.Zone() != "UTC":
			err = unsupported("a RANGE of months over times in another zone than UTC")
		case !offset.IsLiteral() || offset.Type.Kind != catalog.Varchar:
			_, err = typing.Arithmetic(plan.Add, order[0].value, offset)
		case order[0].value.Type.Numeric():
			bound.Offset, err = typing.Cast(offset, order[0].value.Type)
		default:
			bound.Offset, err = typing.Cast(offset, catalog.Interval.Type())
		}
		if err != nil {
			return fmt.Errorf("in the offset of a window frame: %w", err)
		}
	}
	return nil
}
