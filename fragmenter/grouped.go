package fragmenter

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// TagGrouped returns a copy of a physical plan in which fragments run one
// bucket at a time wherever Presto's would: where a join, an aggregation or a
// window gains from it and every operator up to the fragment's root allows it.
// Where the buckets are sorted, aggregations then stream and joins merge.
// It tags nothing if s.GroupedExecution is off. Call it after [Reassign], since
// the lifespans are the buckets that the scans read.
func TagGrouped(root *plan.Node, s settings.Settings) (*plan.Node, error) {
	root = clone(root)
	if s.GroupedExecution == settings.Off {
		return root, nil
	}
	if err := eachFragment(root, nil, tagFragment); err != nil {
		return nil, err
	}
	return root, nil
}

// tagFragment tags the scans of one fragment, and takes the tags off again if
// an operator refuses them, as a merging gather does.
func tagFragment(nodes []*plan.Node, consumer *plan.Node) error {
	g := analyze(nodes[len(nodes)-1])
	if !g.useful || !exchanges(consumer) {
		return deliver(nodes...)
	}
	before := make([]plan.Operator, len(g.scans))
	for i, n := range g.scans {
		before[i], n.Op = n.Op, grouped(n.Op)
	}
	if deliver(nodes...) == nil && deliver(consumer) == nil {
		return useOrder(nodes)
	}
	for i, n := range g.scans {
		n.Op = before[i]
	}
	return deliver(nodes...)
}

// exchanges reports whether n, which may be nil, is a remote exchange.
func exchanges(n *plan.Node) bool {
	if n == nil {
		return false
	}
	_, remote := n.Op.(plan.Remote)
	return remote
}

// grouped returns a copy of a scan or a materialized exchange with Grouped set.
func grouped(op plan.Operator) plan.Operator {
	switch op := op.(type) {
	case *plan.Scan:
		scan := *op
		scan.Grouped = true
		return &scan
	case *plan.Exchange:
		exchange := *op
		exchange.Grouped = true
		return &exchange
	case *Finished:
		read := *op
		read.Grouped = true
		return &read
	}
	return op
}

// grouping says if a subtree can run bucket by bucket. The zero value cannot.
type grouping struct {
	lifespans int
	// useful is set if an operator would then hold less in memory.
	useful bool
	scans  []*plan.Node
}

func (g grouping) capable() bool { return g.lifespans > 0 }

// and combines the groupings of two inputs that must run in step.
func (g grouping) and(h grouping) grouping {
	if g.lifespans != h.lifespans {
		return grouping{}
	}
	return grouping{lifespans: g.lifespans, useful: g.useful || h.useful, scans: slices.Concat(g.scans, h.scans)}
}

// gains marks g useful if it is capable.
func (g grouping) gains() grouping {
	g.useful = g.capable()
	return g
}

func analyze(n *plan.Node) grouping {
	switch op := n.Op.(type) {
	case *plan.Scan, *Finished:
		return buckets(n)
	case plan.Remote:
		if e, ok := op.(*plan.Exchange); ok && e.Materialized {
			return buckets(n)
		}
		return grouping{}
	case *plan.With:
		return analyze(n.Inputs[1])
	case *plan.Aggregate:
		if !op.Step.Partial() {
			return analyze(n.Inputs[0]).gains()
		}
	case plan.GroupWise, *plan.GroupLimit:
		return analyze(n.Inputs[0]).gains()
	case *plan.HashJoin:
		// Presto treats a semi join like any other operator.
		if op.Kind.Outputs(0) && op.Kind.Outputs(1) {
			return analyzeJoin(op.Kind, analyze(n.Inputs[0]), analyze(n.Inputs[1]))
		}
	}
	var g grouping
	for i, in := range n.Inputs {
		if i == 0 {
			g = analyze(in)
		} else {
			g = g.and(analyze(in))
		}
	}
	return g
}

func buckets(n *plan.Node) grouping {
	if f := bucketing(n); f != nil {
		return grouping{lifespans: f.Buckets, scans: []*plan.Node{n}}
	}
	return grouping{}
}

func analyzeJoin(kind plan.JoinKind, probe, build grouping) grouping {
	switch {
	case build.capable():
		return probe.and(build).gains()
	case kind.Tracks(1):
		return grouping{}
	}
	return probe
}

// groupedScans returns the scans that read one bucket at a time.
func (f *Fragment) groupedScans() []*plan.Node {
	return slices.DeleteFunc(f.ScanOrder(), func(n *plan.Node) bool {
		if scan, ok := n.Op.(*TempScan); ok {
			return !scan.Grouped
		}
		scan, ok := n.Op.(*plan.Scan)
		return !ok || !scan.Grouped
	})
}
