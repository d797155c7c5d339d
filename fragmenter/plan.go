package fragmenter

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Plan is a physical plan cut into fragments.
type Plan struct {
	// Query names the query. [Cut] leaves it empty.
	Query string
	// Cost is the sum of the fragments' costs.
	Cost float64
	// Complete is false if the search ran out of budget. [Cut] sets it.
	Complete bool
	// Limits say in what ways the budget cut an incomplete search short.
	Limits []string
	// Origin says which planner found the plan. It is empty if that is not known.
	Origin Origin
	// Workers is the number of workers that the plan was made for.
	Workers int
	// Streams is the number of streams inside each worker. Above one, the
	// fragments have the local exchanges that their operators need.
	Streams int
	Columns *plan.Columns
	// Fragments are indexed by id. Fragment 0 returns the result.
	Fragments []*Fragment
	// Sections are indexed by id. Section 0 holds fragment 0.
	Sections []*Section
	// Warnings are things that whoever runs the plan should know.
	Warnings []string
	// Unrunnable is the query's: see [plan.Query].
	Unrunnable string
}

// Origin is the planner that found a plan.
type Origin string

// The origins of a plan.
const (
	FromSearch Origin = "search"
	// FromGreedy is the greedy planner's plan, which no search reached by itself.
	FromGreedy Origin = "greedy"
)

// Namer returns the names by which every format and message calls the columns.
// Those that share a name are told apart by their table, as in n1.name, or else
// by a number, as in sum_2.
func (p *Plan) Namer() props.Namer {
	roots := make([]*plan.Node, len(p.Fragments))
	for i, f := range p.Fragments {
		roots[i] = f.Root
	}
	return namer(p.Columns, roots...)
}

// FragmentID is a position in [Plan.Fragments].
type FragmentID int

// Fragment is a part of a plan that runs with no remote exchange inside it.
type Fragment struct {
	ID      FragmentID
	Section SectionID
	// Partitioning says where the fragment's tasks run.
	Partitioning Handle
	// Output says where the rows of Root go.
	Output Scheme
	// Root is the operator tree. Its leaves are [plan.Scan], [plan.Values],
	// [RemoteSource] and [TempScan]. Each node has its estimate and own cost.
	Root *plan.Node
	// Children are the fragments that this one takes rows from, left to right:
	// those of its remote sources, and those that finish the tables it scans.
	Children  []FragmentID
	Execution Execution
}

// Handle says where the tasks of a fragment run: on one node for Single and
// Coordinator, and on every worker otherwise.
type Handle string

// The partitioning handles. Where several of the last five apply to one
// fragment, the last of them names it.
const (
	// Single runs on one worker.
	Single Handle = "single"
	// Coordinator finishes a temporary table.
	Coordinator Handle = "coordinator"
	// Source runs where the rows of a table are.
	Source Handle = "source"
	// RoundRobin receives rows dealt out evenly.
	RoundRobin Handle = "round_robin"
	// Hash receives rows by the system hash, or by a computed target.
	Hash Handle = "hash"
	// Range receives one range of an order.
	Range Handle = "range"
	// Bucketed reads or receives buckets. Bucket b is on worker b modulo the
	// worker count, whatever the function.
	Bucketed Handle = "bucketed"
)

// Distributed reports whether the tasks run on every worker.
func (h Handle) Distributed() bool { return h != Single && h != Coordinator }

// Scheme is the output partitioning scheme of a fragment.
type Scheme struct {
	// Routing alone decides where each row goes.
	plan.Routing
	// Cols are the columns sent, ascending. They keep their ids in the consumer.
	Cols []props.ColID
	// Via is the operator that was cut, unless that was a [plan.Exchange]. It
	// says which properties from other packages the routing delivers.
	Via plan.Remote
}

// Strategy is how the lifespans of a fragment are scheduled.
type Strategy string

// The strategies of an [Execution].
const (
	// Ungrouped runs all rows at once.
	Ungrouped Strategy = "ungrouped"
	// Fixed runs each bucket on the worker that it is assigned to in advance.
	Fixed Strategy = "fixed"
	// Dynamic may give a bucket to any idle worker, since every other input of
	// the fragment is on all of them.
	Dynamic Strategy = "dynamic"
)

// Execution is the execution descriptor of a fragment.
type Execution struct {
	Strategy Strategy
	// Lifespans is the number of buckets that run one at a time, or 1.
	Lifespans int
	// Scans are the scans that read one bucket in each lifespan, in scheduling
	// order. Every other leaf gives each lifespan all of the worker's rows.
	Scans []*plan.Node
}

// Cost returns the cost of the fragment's operators. An exchange is paid for by
// the fragment that receives its rows.
func (f *Fragment) Cost() float64 { return f.Root.TotalCost() }

// Variables returns the columns that any of the fragment's operators outputs.
func (f *Fragment) Variables() props.ColSet {
	var cols props.ColSet
	for n := range f.Root.All() {
		cols = cols.Union(n.Logical.Cols)
	}
	return cols
}

// RemoteSources returns the fragment's remote sources, left to right.
func (f *Fragment) RemoteSources() []*RemoteSource {
	var sources []*RemoteSource
	for n := range f.Root.All() {
		if source, ok := n.Op.(*RemoteSource); ok {
			sources = append(sources, source)
		}
	}
	return sources
}

// ScanOrder returns the [plan.Scan] and [TempScan] nodes in the order in which
// to schedule them: left to right, but a join's build side before its probe,
// unless the probe is the source of its filter.
func (f *Fragment) ScanOrder() []*plan.Node { return appendScans(nil, f.Root) }

func appendScans(scans []*plan.Node, n *plan.Node) []*plan.Node {
	inputs := slices.All(n.Inputs)
	switch op := n.Op.(type) {
	case *plan.Scan, *TempScan:
		return append(scans, n)
	case *plan.HashJoin:
		if op.Makes == nil || op.Makes.Source == 1 {
			inputs = slices.Backward(n.Inputs)
		}
	}
	for _, in := range inputs {
		scans = appendScans(scans, in)
	}
	return scans
}
