package normalize

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// shareRepeats computes once an aggregation that the query spells out several
// times, as a subquery or through a view:
//
//	... Aggregate(x) ... Aggregate(x) ...   =>   With(Aggregate(x), ... Ref ... Ref ...)
//
// The copies can be cheaper where filters from above make each of them small.
func shareRepeats(c *Context, root *plan.Node) *plan.Node {
	if c.Settings.CTEMaterialization != "" || !is[*plan.Output](root) {
		return root
	}
	r := repeats{Context: c, bySize: map[int][]*plan.Node{}}
	if r.collect(root); !r.found {
		return root
	}
	r.reads, r.classes, r.nextID = map[*plan.Node]*plan.Ref{}, map[int]bool{}, unusedSharedID(root)
	body := r.rewrite(root.Inputs[0])
	for _, p := range r.producers {
		body = plan.NewNode(p.with, p.node, body)
	}
	return over(root, body)
}

type repeats struct {
	*Context
	// bySize holds the aggregations by their number of operators, and found is set if
	// two have the same.
	bySize map[int][]*plan.Node
	sizes  map[*plan.Node]int
	found  bool

	// classes are the sizes that have been searched for repeats, and reads the
	// operator that replaces each repeat.
	classes   map[int]bool
	reads     map[*plan.Node]*plan.Ref
	producers []producer
	nextID    props.SharedID
}

// searched returns the inputs of n in which repeats are looked for.
func searched(n *plan.Node) []*plan.Node {
	switch {
	case is[*plan.With](n):
		return n.Inputs[1:]
	case evaluatedOnce(n):
		return n.Inputs
	}
	return nil
}

// collect notes the aggregations in n, and returns its size.
func (r *repeats) collect(n *plan.Node) int {
	size := 1
	for _, in := range searched(n) {
		size += r.collect(in)
	}
	if is[*plan.Aggregate](n) && !n.Logical.Volatile {
		if r.sizes == nil {
			r.sizes = map[*plan.Node]int{}
		}
		r.bySize[size], r.sizes[n] = append(r.bySize[size], n), size
		r.found = r.found || len(r.bySize[size]) > 1
	}
	return size
}

// rewrite replaces the outermost repeats in n by reads.
func (r *repeats) rewrite(n *plan.Node) *plan.Node {
	if size := r.sizes[n]; len(r.bySize[size]) > 1 && !r.classes[size] {
		r.classes[size] = true
		r.match(r.bySize[size])
	}
	switch {
	case r.reads[n] != nil:
		return plan.NewNode(r.reads[n], n)
	case is[*plan.With](n):
		return over(n, n.Inputs[0], r.rewrite(n.Inputs[1]))
	case evaluatedOnce(n):
		return mapInputs(n, r.rewrite)
	}
	return n
}

// match makes a producer for each plan that is among the candidates several times.
func (r *repeats) match(candidates []*plan.Node) {
	var spellings []string
	alike := map[string][]*plan.Node{}
	for _, n := range candidates {
		var text strings.Builder
		for n := range n.All() {
			if scan, ok := n.Op.(*plan.Scan); ok {
				text.WriteString(scan.Table.Name)
			} else if is[*plan.Filter](n) {
				text.WriteString(plan.Describe(n.Op, func(props.ColID) string { return "" }))
			}
		}
		if alike[text.String()] = append(alike[text.String()], n); len(alike[text.String()]) == 1 {
			spellings = append(spellings, text.String())
		}
	}
	for _, text := range spellings {
		if group := alike[text]; len(group) > 1 && r.nextID < props.MaxShared && isCopy(group[1], group[0], renaming{}) {
			r.share(group)
		}
	}
}

// share makes a producer of the first plan, and a read of it for each copy.
func (r *repeats) share(plans []*plan.Node) {
	node, _, err := r.duplicate(plans[0])
	if err != nil {
		return // The plans stay as they are.
	}
	with := &plan.With{ID: r.nextID, Label: fmt.Sprint("repeat_", r.nextID), Once: true}
	r.producers, r.nextID = append(r.producers, producer{with, node}), r.nextID+1
	for _, n := range plans {
		if names := (renaming{}); isCopy(n, node, names) {
			cols := each(n.Logical.Cols.List(), func(col props.ColID) plan.Mapping { return plan.Mapping{In: names[col], Out: col} })
			r.reads[n] = &plan.Ref{SharedRead: plan.SharedRead{ID: with.ID, Label: with.Label, Cols: cols}, Once: true}
		}
	}
}

// isCopy reports whether n is model but for the ids of its columns and those that only model's scans
// have, and reads no column from outside and no shared subplan. It adds to names their ids in model.
func isCopy(n, model *plan.Node, names renaming) bool {
	if is[*plan.Ref](n) || !slices.EqualFunc(n.Inputs, model.Inputs, func(a, b *plan.Node) bool { return isCopy(a, b, names) }) {
		return false
	}
	if scan, ok := n.Op.(*plan.Scan); ok {
		other, ok := model.Op.(*plan.Scan)
		return ok && sameRows(*scan, *other) && !slices.ContainsFunc(scan.Cols, func(own plan.ScanCol) bool {
			at := slices.IndexFunc(other.Cols, func(c plan.ScanCol) bool { return c.Index == own.Index })
			if at >= 0 {
				names[own.Col] = other.Cols[at].Col
			}
			return at < 0
		})
	}
	own, others := defined(n), defined(model)
	if len(own) != len(others) || len(n.Inputs) == 0 && !is[*plan.Values](n) {
		return false
	}
	for i, col := range own {
		names[col] = others[i]
	}
	unknown := func(col props.ColID) bool { return names[col] == 0 }
	if slices.ContainsFunc(uses(n).List(), unknown) || holdsScalar(n, func(s *plan.Scalar) bool { return s.Volatile || slices.ContainsFunc(s.Cols().List(), unknown) }) {
		return false
	}
	renamed, ok := names.operator(n.Op)
	unchanged, _ := renaming{}.operator(model.Op)
	return ok && reflect.DeepEqual(renamed, unchanged)
}

// defined returns the columns that n has and its inputs have not.
func defined(n *plan.Node) []props.ColID {
	cols := n.Logical.Cols
	for _, in := range n.Inputs {
		cols = cols.Minus(in.Logical.Cols)
	}
	return cols.List()
}
