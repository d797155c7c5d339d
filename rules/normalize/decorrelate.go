package normalize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// decorrelate turns any subquery into joins, by the method of Neumann and
// Kemper. The subquery is computed for all the values of the outer columns that
// it reads, its domain, at once:
//
//	Apply(a, q(a.x))   =>   a ⋈ q'(d) on a.x IS NOT DISTINCT FROM d.x,   d = DISTINCT x (a)
//
// The domain comes from a copy of a. If a copy could have other rows, a is
// computed once and shared.
func decorrelate(c *Context, root *plan.Node) (*plan.Node, error) {
	if !contains(root, is[*plan.Apply]) {
		return root, nil
	}
	d := &decorrelator{Context: c, nextID: unusedSharedID(root), lossless: map[*plan.Join]bool{}, clean: map[*plan.Node]bool{}, supplied: map[supply]*plan.Node{}}
	if root = d.top(root); d.err != nil {
		return nil, d.err
	}
	return pushPredicates(c, root), nil
}

type decorrelator struct {
	*Context
	// producers are yet to be put above their consumers. Each may read those before it.
	producers []producer
	nextID    props.SharedID
	// clean are the plans known to have no Apply.
	clean map[*plan.Node]bool
	// lossless are the joins made of subqueries that have one row for each outer row.
	lossless map[*plan.Join]bool
	// supplied holds the supplier of each subquery, where the search for the next one's can end.
	supplied map[supply]*plan.Node
	// err is the first failure. After one, the plans returned mean nothing.
	err error
}

// supply holds the arguments of [decorrelator.supplier].
type supply struct {
	from  *plan.Node
	cols  props.ColSet
	exact bool
}

type producer struct {
	with *plan.With
	node *plan.Node
}

// top rewrites the operators at the top of a query, among which new producers go.
func (d *decorrelator) top(n *plan.Node) *plan.Node {
	if is[*plan.Output](n) {
		return over(n, d.top(n.Inputs[0]))
	}
	if is[*plan.With](n) {
		body := d.top(n.Inputs[1])
		n = over(n, d.rewrite(n.Inputs[0]), body)
	} else {
		n = d.rewrite(n)
	}
	for _, p := range slices.Backward(d.producers) {
		n = plan.NewNode(p.with, p.node, n)
	}
	d.producers = nil
	return n
}

// rewrite removes each Apply from a plan that reads no outer column. It goes
// from the outside in, so that the same is true of the left input of each.
func (d *decorrelator) rewrite(n *plan.Node) *plan.Node {
	if d.clean[n] {
		return n
	}
	n = d.rewritten(n)
	d.clean[n] = true
	return n
}

func (d *decorrelator) rewritten(n *plan.Node) *plan.Node {
	if !is[*plan.Apply](n) {
		return mapInputs(n, d.rewrite)
	}
	left := d.rewrite(n.Inputs[0])
	if d.err = cmp.Or(d.err, d.Err()); d.err != nil {
		return n
	}
	return d.applies(unnest(d.Context, over(n, left, n.Inputs[1])))
}

// applies finishes what unnest made of an Apply.
func (d *decorrelator) applies(n *plan.Node) *plan.Node {
	a, ok := n.Op.(*plan.Apply)
	if !ok {
		return d.rewrite(n)
	}
	j, subquery := join{kind: a.Kind, left: n.Inputs[0], mark: a.Mark, test: a.Test}, n.Inputs[1]
	var outer props.ColSet
	for n := range subquery.All() {
		outer = outer.Union(uses(n).Intersect(j.left.Logical.Cols))
	}
	p := d.puller(outer, subquery, a.Guard)
	for _, s := range d.discriminators(p, subquery) {
		var col props.ColID
		j.left, col = d.column(j.left, s)
		p.outer = p.outer.With(col)
	}
	var reached []*plan.Scalar
	if a.Guard != nil {
		var col props.ColID
		j.left, col = d.column(j.left, a.Guard)
		p.outer, reached = p.outer.With(col), append(reached, d.Columns.Ref(col))
		if j.kind == plan.Inner {
			j.kind = plan.Left
		}
	}
	exact := evaluates(subquery, fails)
	source := d.supplier(j.left, p.outer, exact)
	d.supplied[supply{j.left, p.outer, exact}] = source
	if !repeatable(source) || d.wouldDouble(source, exact) {
		shared := d.share(source)
		j.left, source = replace(j.left, source, shared), shared
	}
	b := binder{decorrelator: d, source: filter(source, reached...), puller: p}
	right, names := b.bind(subquery)
	if d.err != nil {
		return n
	}
	j.right, j.on = d.rewrite(pushPredicates(d.Context, right)), b.same(nil, names)
	out := j.node()
	if op, ok := out.Op.(*plan.Join); ok && j.kind == plan.Inner {
		d.lossless[op] = oneRow(subquery)
	}
	return out
}

// wouldDouble reports whether source is too large to copy, and has aggregates, as the
// domains of earlier subqueries are. A chain of such copies doubles the plan at each link.
func (d *decorrelator) wouldDouble(source *plan.Node, exact bool) bool {
	most := maxRepeated
	if exact && d.nextID < props.MaxShared {
		most = maxCopied
	}
	return larger(source, most) && contains(source, is[*plan.Aggregate]) && !plan.ReadsWorkingTable(source)
}

// discriminators returns what tells apart the outer rows that agree on the columns
// that a subquery reads, and yet may get other results from it.
func (d *decorrelator) discriminators(p puller, subquery *plan.Node) []*plan.Scalar {
	if p.random {
		return []*plan.Scalar{plan.VolatileCall("uuid", catalog.UUID.Type())}
	}
	var spellings []*plan.Scalar
	for col := range p.outer.All() {
		ref := d.Columns.Ref(col)
		shows := func(s *plan.Scalar) bool {
			return s.Cols().Has(col) && (s.Type.Kind != catalog.Boolean || !s.RespectsEquality())
		}
		if !plan.Interchangeable(ref.Type) && contains(subquery, func(n *plan.Node) bool { return holdsScalar(n, shows) }) {
			spellings = append(spellings, plan.Call(plan.Cast, catalog.Varchar.Type(), ref))
		}
	}
	return spellings
}

// maxCopied is the most operators that are copied for the sake of a smaller domain,
// and maxRepeated the most that are copied where they could be shared.
const maxCopied, maxRepeated = 16, 48

// supplier returns a part of n with every combination of values that cols have
// in n and, unless exact is set, perhaps more. It keeps filters and joins that
// leave fewer, if they are cheap to copy.
func (d *decorrelator) supplier(n *plan.Node, cols props.ColSet, exact bool) *plan.Node {
	if known := d.supplied[supply{n, cols, exact}]; known != nil {
		return known
	}
	side, filters := 0, false
	switch op := n.Op.(type) {
	case *plan.Project, *plan.Window:
	case *plan.Filter, *plan.Limit:
		filters = true
	case *plan.Join:
		if !cols.SubsetOf(n.Inputs[0].Logical.Cols) {
			side = 1
		}
		if op.Kind.Pads(side) {
			return n
		}
		filters = (side == 1 || !keepsLeft(n) && !d.lossless[op]) && (exact || len(op.Keys) > 0)
	default:
		return n
	}
	if !cols.SubsetOf(n.Inputs[side].Logical.Cols) || filters && (exact || !larger(n, maxCopied) && repeatable(n)) {
		return n
	}
	return d.supplier(n.Inputs[side], cols, exact)
}

// larger reports whether n has more than so many operators.
func larger(n *plan.Node, operators int) bool {
	return contains(n, func(*plan.Node) bool { operators--; return operators < 0 })
}

// repeatable reports whether every copy of n returns the very same values. An
// aggregate that depends on the order of its rows, if only by rounding, does not.
func repeatable(n *plan.Node) bool {
	if ref, ok := n.Op.(*plan.Ref); ok && ref.Once {
		return true
	}
	return !n.Logical.Volatile && plan.VariationWithin(n) == plan.Invariant
}

// share returns a read of a new producer that computes n once.
func (d *decorrelator) share(n *plan.Node) *plan.Node {
	if d.nextID >= props.MaxShared {
		d.fail(fmt.Errorf("the query needs more than %d shared subplans", props.MaxShared))
		return n
	}
	copied, names := d.copyOf(n)
	with := &plan.With{ID: d.nextID, Label: fmt.Sprint("outer_", d.nextID), Once: true}
	d.producers, d.nextID = append(d.producers, producer{with, copied}), d.nextID+1
	cols := each(n.Logical.Cols.List(), func(col props.ColID) plan.Mapping { return plan.Mapping{In: names.col(col), Out: col} })
	if larger(n, maxCopied) {
		n = plan.NewNode(&plan.Unexpanded{Producer: copied, Cols: cols})
	}
	return plan.NewNode(&plan.Ref{SharedRead: plan.SharedRead{ID: with.ID, Label: with.Label, Cols: cols}, Once: true}, n)
}

func (d *decorrelator) copyOf(n *plan.Node) (*plan.Node, renaming) {
	if d.err != nil {
		return n, nil
	}
	copied, names, err := d.duplicate(n)
	if d.fail(err); err != nil {
		return n, nil
	}
	return copied, names
}

func (d *decorrelator) fail(err error) { d.err = cmp.Or(d.err, err) }

// replace returns n with next in the place of its node old.
func replace(n, old, next *plan.Node) *plan.Node {
	if n == old {
		return next
	}
	return mapInputs(n, func(in *plan.Node) *plan.Node { return replace(in, old, next) })
}
