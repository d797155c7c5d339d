package weir

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Result is a planned query.
type Result struct {
	// Root is the physical plan as one tree, with its exchanges as operators.
	Root *plan.Node
	// Plan is the same plan, cut into fragments.
	Plan *fragmenter.Plan
	// Search holds the memo. It is nil for the greedy planner.
	Search *search.Result

	optimizer Optimizer
	query     *plan.Query
	// columns are those of the memo's plans.
	columns *plan.Columns
}

// Cut cuts another plan from the same memo, such as a sampled one, into fragments.
func (r *Result) Cut(root *plan.Node) (*fragmenter.Plan, error) {
	other, err := r.optimizer.result(r.query, root, r.columns, r.Search)
	if err != nil {
		return nil, err
	}
	return other.Plan, nil
}

func (o *Optimizer) result(q *plan.Query, root *plan.Node, columns *plan.Columns, found *search.Result, warnings ...string) (*Result, error) {
	root = withoutNoOps(root)
	p, err := fragmenter.Cut(root, columns, o.Settings, o.Model)
	if err != nil {
		return nil, err
	}
	p.Origin, p.Warnings = fragmenter.FromGreedy, append(p.Warnings, warnings...)
	if p.Unrunnable = q.Unrunnable; q.Unrunnable != "" {
		p.Warnings = append(p.Warnings, "only an engine that has the declared types can run this plan: "+q.Unrunnable)
	}
	if found != nil {
		p.Complete, p.Limits = found.Complete, found.Limits()
		if !found.FromSeed(root) {
			p.Origin = fragmenter.FromSearch
		}
	}
	if n := o.tooLarge(root); n != nil {
		verdict := "the plan does not fit"
		if found != nil && found.Complete && root.TotalCost() <= found.Plan.TotalCost() {
			verdict = "no plan fits"
		}
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s in %s of memory per worker: %s %s needs more",
			verdict, humanize.IBytes(uint64(o.Settings.MemoryPerWorker)), n.Op.Name(), plan.Describe(n.Op, p.Namer())))
	}
	return &Result{Root: root, Plan: p, Search: found, optimizer: *o, query: q, columns: columns}, nil
}

// withoutNoOps returns a copy of a plan without the operators that only hold a
// place in the memo, as those of a CTE that was inlined do. One stays if its
// estimate is not its input's, or the steps above would be priced on other rows than
// those for which they won.
func withoutNoOps(n *plan.Node) *plan.Node {
	if op, ok := n.Op.(search.Placeholder); ok && op.HoldsPlace(n.Inputs[0].Logical) && sameSize(n.Logical, n.Inputs[0].Logical) {
		return withoutNoOps(n.Inputs[0])
	}
	copied := *n
	copied.Inputs = make([]*plan.Node, len(n.Inputs))
	stale := false
	for i, in := range n.Inputs {
		copied.Inputs[i] = withoutNoOps(in)
		stale = stale || copied.Inputs[i].Logical != in.Logical
	}
	// A placeholder hid equalities of its input, which operators above now need.
	if stale {
		derived := n.Op.Derive(copied.InputLogicals())
		derived.Estimate = n.Logical.Estimate
		copied.Logical = &derived
	}
	return &copied
}

func sameSize(a, b *props.Logical) bool {
	const rounding = 1e-9
	return math.Abs(a.Rows-b.Rows) <= rounding*a.Rows
}

// tooLarge returns an operator that needs more than a worker's memory, if there
// is one and the cost model can tell.
func (o *Optimizer) tooLarge(root *plan.Node) *plan.Node {
	model, ok := o.Model.(memoryLimit)
	if !ok {
		return nil
	}
	for n := range root.All() {
		if !model.Fits(search.StepOf(n)) {
			return n
		}
	}
	return nil
}
