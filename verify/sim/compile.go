package sim

import (
	"fmt"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// compile rewrites n. If ordered is set, an operator above depends on the order
// of the rows, so they keep any that they have.
func (p *program) compile(n *plan.Node, ordered bool) stream {
	if rows := p.held[n]; rows != nil {
		return p.heldRows(rows)
	}
	s := p.operator(n, ordered)
	if p.opts.Profile {
		return p.metered(s, n)
	}
	return s
}

func (p *program) operator(n *plan.Node, ordered bool) stream {
	cols := n.Logical.Cols
	switch op := n.Op.(type) {
	case *plan.Scan:
		return p.scan(n, op, ordered)
	case *fragmenter.TempScan:
		return p.tempScan(n, op)
	case *fragmenter.RemoteSource:
		return p.remoteSource(n, op, ordered)
	case *plan.Values:
		return p.inEachTask(stream{node: n})
	case *plan.Filter, *plan.Project, *plan.Unnest:
		in := p.compile(n.Inputs[0], ordered)
		return in.then(op, cols, in.node)
	case *plan.ApplyFilter:
		return p.applyFilter(p.compile(n.Inputs[0], ordered), op)
	case *plan.Expand:
		in := p.compile(n.Inputs[0], ordered)
		return p.inEachTask(in.then(op, cols, in.node))
	case *plan.Sort:
		return p.sorted(p.compile(n.Inputs[0], false), op.Order, ordered)
	case *plan.LocalExchange:
		return p.localExchange(n, op, ordered)
	case *plan.Limit:
		return p.limit(n, op, ordered)
	case *plan.Aggregate:
		return p.aggregate(n, *op, ordered)
	case *plan.MarkDistinct:
		in := p.compile(n.Inputs[0], ordered)
		return in.then(&plan.MarkDistinct{Keys: in.within(op.Keys...), Marker: op.Marker}, cols, in.node)
	case *plan.GroupLimit:
		in, limit := p.compile(n.Inputs[0], ordered), *op
		limit.Partition = in.within(op.Partition...)
		return in.then(&limit, cols, in.node)
	case *plan.Window:
		if op.Ranged {
			return p.rangedWindow(n, op)
		}
		in, window := p.compile(n.Inputs[0], false), *op
		window.Partition = in.within(op.Partition...)
		return p.sorted(in.then(&window, cols, in.node), append(props.Ascending(op.Partition...), op.Order...), ordered)
	case *plan.HashJoin:
		return p.hashJoin(n, op, ordered)
	case *plan.MergeJoin:
		return p.mergeJoin(n, op)
	case *plan.TableWriter:
		return p.tableWriter(n, op)
	case *plan.TableFinish:
		return p.tableFinish(n, op)
	case *plan.UnionAll:
		return p.union(n, *op)
	case *plan.Loop:
		if !op.Recursion.Distinct && keepsRows(op.Body) {
			p.fail(fmt.Errorf("the recursive CTE %q has no end, and a LIMIT outside it does not stop it: give its step a condition", op.Recursion.Label))
		}
	case sqlgen.Operator:
	case plan.Joiner:
		// Another algorithm gives a hash join's rows, in the order that it delivers.
		joined := p.hashJoin(n, &plan.HashJoin{Join: *op.AsJoin()}, false)
		if plan.StreamsFor(op, 0).One && op.AsJoin().Kind.Tracks(1) {
			joined = joined.mixed() // It has no other streams to return the build rows in.
		}
		return p.sorted(joined, slices.Concat(n.Delivered.Order, props.Ascending(n.Delivered.Grouped...)), ordered)
	}
	return p.foreign(n, ordered)
}

// keepsRows reports whether a step only projects the rows of the round before.
func keepsRows(s *plan.LoopStep) bool {
	if _, ok := s.Op.(*plan.Project); ok {
		return keepsRows(s.Inputs[0])
	}
	_, ok := s.Op.(*plan.WorkingTable)
	return ok
}

func (p *program) union(n *plan.Node, op plan.UnionAll) stream {
	var out stream
	if p.batch {
		out.task = p.newCol()
		op.Cols, op.From = out.within(op.Cols...), slices.Clone(op.From)
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		s := p.compile(in, false)
		if inputs[i] = s.node; p.batch {
			op.From[i] = s.mixed().within(op.From[i]...)
		}
	}
	return p.scatter(out.then(&op, n.Logical.Cols, inputs...), p.plan.Streams)
}

// foreign runs an operator from another package in one stream. It gets its
// inputs in their order, and is trusted about the order that it delivers.
func (p *program) foreign(n *plan.Node, ordered bool) stream {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		s := p.compile(in, true)
		if s.position != 0 {
			s = s.finish("ORDER BY " + list(columns(s.within(s.position))))
		}
		inputs[i] = stream{}.then(&plan.Project{}, in.Logical.Cols, s.node).node
	}
	order := slices.Concat(n.Delivered.Order, props.Ascending(n.Delivered.Grouped...))
	if op, ok := asSource(n); ok {
		return p.sorted(p.source(n, op), order, ordered)
	}
	return p.sorted(stream{}.then(n.Op, n.Logical.Cols, inputs...), order, ordered)
}

// scatter deals the rows out to several lanes.
func (p *program) scatter(s stream, lanes int) stream {
	if lanes <= 1 {
		return s
	}
	s, lane := p.extend(s, fmt.Sprint("row_number() OVER () % ", lanes))
	s.lane = lane
	return s
}

func (p *program) localExchange(n *plan.Node, op *plan.LocalExchange, ordered bool) stream {
	in := p.compile(n.Inputs[0], ordered || len(op.Order) > 0)
	mixed := in.mixed()
	switch op.Kind {
	case plan.Gather:
		return p.gather(in, op.Order)
	case plan.RoundRobin:
		return p.scatter(mixed, op.Streams)
	case plan.Hash:
		mixed, lane := p.extend(mixed, modulo(p.hash("stream", op.Keys), op.Streams))
		mixed.lane = lane
		return mixed
	}
	p.fail(fmt.Errorf("a local exchange cannot be of kind %q", op.Kind))
	return in
}

func (p *program) limit(n *plan.Node, op *plan.Limit, ordered bool) stream {
	in, limit := p.compile(n.Inputs[0], len(op.Order) == 0), *op
	if in.position != 0 && len(op.Order) == 0 {
		limit.Order = props.Ascending(in.position)
	}
	if len(in.within()) == 0 {
		in = in.then(&limit, n.Logical.Cols, in.node)
	} else {
		// What is left after the offset is numbered from 1.
		number := fmt.Sprintf("row_number()%s - %d", over(in.within(), limit.Order), op.Offset)
		if op.Count == plan.NoLimit {
			in = in.finish("QUALIFY " + number + " >= 1")
		} else {
			in = in.finish(fmt.Sprintf("QUALIFY %s BETWEEN 1 AND %d", number, op.Count))
		}
	}
	if len(op.Order) == 0 {
		return in
	}
	return p.sorted(in, op.Order, ordered)
}

func (p *program) aggregate(n *plan.Node, op plan.Aggregate, ordered bool) stream {
	streaming := op.Streaming && len(op.Keys) > 0
	in := p.compile(n.Inputs[0], streaming)
	if p.batch && len(op.Keys) == 0 && in.lane == 0 {
		in, op.Calls = p.withEmptyTasks(in, op.Calls)
	}
	if !streaming {
		op.Keys, in.position = in.within(op.Keys...), 0
		return in.then(&op, n.Logical.Cols, in.node)
	}
	// A group ends when the keys change. In a run of equal keys, a row's rank in
	// its lane and its rank among the rows with those keys rise together.
	in = p.positioned(in)
	arrival := props.Ascending(in.position)
	in, run := p.extend(in, "dense_rank()"+over(in.within(), arrival)+" - dense_rank()"+over(in.within(op.Keys...), arrival))
	op.Keys = append(in.within(run), op.Keys...)
	if !ordered {
		in.position = 0
		return in.then(&op, n.Logical.Cols, in.node)
	}
	first := plan.AggCall{Col: p.newCol(), Func: "min", Args: []*plan.Scalar{untyped(in.position)}}
	op.Calls, in.position = append(slices.Clip(op.Calls), first), first.Col
	return in.then(&op, n.Logical.Cols, in.node)
}

// hashJoin probes in the order and lanes of its left input. All lanes of a
// worker share the build side, whose own rows come last, in any order.
func (p *program) hashJoin(n *plan.Node, op *plan.HashJoin, ordered bool) stream {
	probe, build := p.compile(n.Inputs[0], ordered && !op.Kind.Tracks(1)), p.compile(n.Inputs[1], false)
	if op.Kind.Tracks(1) {
		return p.scatter(p.joined(op.Join, n, probe, build, stream{}), p.plan.Streams)
	}
	return p.joined(op.Join, n, probe, build, probe)
}

func (p *program) mergeJoin(n *plan.Node, op *plan.MergeJoin) stream {
	var sides [2]stream
	for i := range sides {
		// A merge never goes back, so it misses a row that comes too late.
		s, rank, peak := p.peaks(p.compile(n.Inputs[i], true), props.Ascending(op.KeyCols(i)...), false)
		sides[i] = s.finish("WHERE " + column(rank) + " = " + column(peak))
	}
	out := sides[0]
	if !op.Kind.Outputs(0) || op.Kind == plan.Right {
		out = sides[1]
	}
	return p.joined(op.Join, n, sides[0], sides[1], out)
}
