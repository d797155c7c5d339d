package normalize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
)

// mergeSiblings computes in one pass the aggregations that read the same tables,
// joined in the same way, and differ in their filters:
//
//	Aggregate sum(x) (Filter p (t)) × Aggregate max(y) (Filter q (t))
//	    =>   Aggregate sum(x) FILTER (p), max(y) FILTER (q) (Filter p OR q (t))
//
// Those with keys must be joined on all of them, to the same values, as
// correlated subqueries are. It can cost more where each filter makes a join
// small and their OR does not.
func mergeSiblings(c *Context, root *plan.Node) *plan.Node {
	aggregates := 0
	if !contains(root, func(n *plan.Node) bool {
		if is[*plan.Aggregate](n) {
			aggregates++
		}
		return aggregates > 1
	}) {
		return root
	}
	if merged := c.mergeOnSpine(root); merged != root {
		return pushPredicates(c, merged)
	}
	return root
}

// onSpine reports whether n passes on its first input's rows without padding them.
func onSpine(n *plan.Node) bool { return reorderable(n) || is[*plan.Project](n) || is[*plan.Filter](n) }

// mergeOnSpine merges the siblings that hang from the chain of first inputs below n.
func (c *Context) mergeOnSpine(n *plan.Node) *plan.Node {
	var spine []*plan.Node
	for ; onSpine(n); n = n.Inputs[0] {
		spine = append(spine, n)
	}
	spine = append(spine, n)
	slices.Reverse(spine)
	siblings := c.siblings(spine)
	n = mapInputs(n, c.mergeOnSpine)
	for i, step := range spine {
		switch p, projects := step.Op.(*plan.Project); {
		case siblings[i] != nil:
			n = siblings[i].attach(n)
		case i == 0:
		case projects && len(siblings) > 0:
			n = plan.NewNode(&plan.Project{Pass: n.Logical.Cols, Items: p.Items}, n)
		case len(step.Inputs) == 1:
			n = over(step, n)
		default:
			n = over(step, n, c.mergeOnSpine(step.Inputs[1]))
		}
	}
	return n
}

// sibling is an aggregation of a block, with the way it is joined to a spine.
type sibling struct {
	*block
	op *plan.Aggregate
	// kind is that of the join, or empty at the foot of the spine.
	kind plan.JoinKind
	// keys are op's, and on is the rest of the join's condition.
	keys []siblingKey
	on   []*plan.Scalar
	// wrappers are the projections and filters between op and the join, innermost first.
	wrappers []*plan.Node

	// merged is set in the lowest of a family, and joined by it on mergedOn.
	merged   *plan.Node
	mergedOn []*plan.Scalar
	// results, also in the lowest, define the columns of the whole family.
	results []plan.Item
	// present is true where the sibling has a group.
	present *plan.Scalar
}

type siblingKey struct {
	col props.ColID
	// inner is the key over the scans' columns, and outer what the join equates it with.
	inner, outer *plan.Scalar
	nullSafe     bool
}

// siblings returns, by their place on the spine, the aggregations that it has merged.
func (c *Context) siblings(spine []*plan.Node) map[int]*sibling {
	var found map[int]*sibling
	for i, n := range spine {
		if s := c.siblingAt(n, i == 0); s != nil {
			if found == nil {
				found = map[int]*sibling{}
			}
			found[i] = s
		}
	}
	if len(found) < 2 {
		return nil
	}
	var shapes []string
	families := map[string][]int{}
	for i := range spine {
		if s := found[i]; s != nil {
			shape := s.shape()
			if families[shape] = append(families[shape], i); len(families[shape]) == 1 {
				shapes = append(shapes, shape)
			}
		}
	}
	for _, shape := range shapes {
		if family := each(families[shape], func(i int) *sibling { return found[i] }); len(family) < 2 || !c.merge(family) {
			for _, i := range families[shape] {
				delete(found, i)
			}
		}
	}
	return found
}

// siblingAt returns the aggregation that n joins, or is if it is the foot. It
// returns nil if there is none that could be merged.
func (c *Context) siblingAt(n *plan.Node, foot bool) *sibling {
	s, top := &sibling{}, n
	if j, ok := n.Op.(*plan.Join); ok && !foot && (j.Kind == plan.Inner || j.Kind == plan.Left) {
		s.kind = j.Kind
		for top = n.Inputs[1]; j.Kind == plan.Inner && (is[*plan.Project](top) || is[*plan.Filter](top)); top = top.Inputs[0] {
			s.wrappers = slices.Insert(s.wrappers, 0, top)
		}
	}
	var ok bool
	if s.op, ok = top.Op.(*plan.Aggregate); !ok || s.op.Step != plan.Whole || !foot && n.Inputs[1].Logical.Volatile {
		return nil
	}
	if s.block, ok = c.block(top.Inputs[0]); !ok {
		return nil
	}
	if !foot {
		s.on = c.open(n).on
	}
	for _, col := range s.op.Keys {
		key := siblingKey{col: col, outer: c.Columns.Ref(col), nullSafe: true}
		if key.inner, ok = inline(key.outer, s.items); !ok || key.inner.CanFail() || !plan.Interchangeable(key.inner.Type) {
			return nil
		}
		if !foot && !s.takeEquality(&key, n.Inputs[1].Logical.Cols) {
			return nil
		}
		s.keys = append(s.keys, key)
	}
	if s.kind == plan.Left && len(s.on) > 0 {
		return nil
	}
	return s
}

// takeEquality moves from the join's condition to key the term that equates it.
func (s *sibling) takeEquality(key *siblingKey, own props.ColSet) bool {
	for i, term := range s.on {
		if inner, outer, ok := sides(term, own, props.ColSet{}); ok && inner.Col == key.col && !outer.CanFail() {
			key.outer, key.nullSafe, s.on = outer, term.Func == plan.NotDistinct, slices.Delete(s.on, i, i+1)
			return true
		}
	}
	return false
}

// shape spells what siblings must agree on: tables, join keys and grouping keys.
// It puts the keys in the order of that spelling.
func (s *sibling) shape() string {
	joins, names := s.block.shape()
	spell := func(k siblingKey) string { return k.inner.Format(names) + " = " + k.outer.String() }
	slices.SortFunc(s.keys, func(a, b siblingKey) int { return cmp.Compare(spell(a), spell(b)) })
	return joins + "\x00" + strings.Join(each(s.keys, spell), "\x00")
}

// merge builds the one aggregation of a family, and gives it to the lowest member.
func (c *Context) merge(family []*sibling) bool {
	first, names := family[0], renaming{}
	in := c.joinedScans(each(family, func(s *sibling) *block { return s.block }), names)
	if in == nil {
		return false
	}
	in, own := filterByAny(in, each(family, func(s *sibling) []*plan.Scalar { return s.conditions(names) }))

	merged := &plan.Aggregate{}
	var keys []*plan.Scalar
	for _, key := range first.keys {
		var col props.ColID
		in, col = c.column(in, names.scalar(key.inner))
		merged.Keys, keys = union(merged.Keys, []props.ColID{col}), append(keys, c.Columns.Ref(col))
		first.mergedOn = append(first.mergedOn, plan.Test(plan.NotDistinct, key.outer, c.Columns.Ref(col)))
	}
	for i, s := range family {
		results, ok := s.addCalls(c, merged, keys, own[i], names)
		if !ok {
			return false
		}
		first.results = append(first.results, results...)
	}
	first.merged = plan.NewNode(merged, in)
	return true
}

// conditions returns those of the rows that count for s, under other names.
func (s *sibling) conditions(names renaming) []*plan.Scalar {
	terms := each(s.terms, names.scalar)
	for _, key := range s.keys {
		if !key.nullSafe {
			terms = append(terms, notNull(names.scalar(key.inner)))
		}
	}
	return terms
}

// addCalls adds the calls of s to merged, for the rows that pass a filter. It returns
// what defines the columns of s that are not among those calls.
func (s *sibling) addCalls(c *Context, merged *plan.Aggregate, keys []*plan.Scalar, filter *plan.Scalar, names renaming) (results []plan.Item, ok bool) {
	if len(keys) > 0 {
		rows := plan.AggCall{Col: c.Columns.New("rows", catalog.BigInt.Type()), Func: "count", Filter: filter, Type: catalog.BigInt.Type()}
		merged.Calls, s.present = append(merged.Calls, rows), plan.Test(plan.Gt, c.Columns.Ref(rows.Col), plan.Int(0))
	}
	pads := s.kind == plan.Left && s.present != nil
	define := func(col props.ColID, value *plan.Scalar) {
		if pads {
			value = plan.Call(plan.Case, value.Type, s.present, value, plan.Null(value.Type))
		}
		results = append(results, plan.Item{Col: col, Expr: value})
	}
	for i, key := range s.keys {
		define(key.col, keys[i])
	}
	for _, written := range s.op.Calls {
		call, ok := s.call(written, names)
		// A filter that can fail would be tested on the rows of the other siblings.
		if !ok || call.Filter.CanFail() {
			return nil, false
		}
		if call.Filter = allOf(filter, call.Filter); pads && call.Function().OnEmpty != function.EmptyNull {
			call.Col = c.Columns.Add(c.Columns.Get(written.Col))
			define(written.Col, c.Columns.Ref(call.Col))
		}
		merged.Calls = append(merged.Calls, call)
	}
	return results, true
}

// attach returns the spine with the columns of s, and with the rows that its join left.
func (s *sibling) attach(spine *plan.Node) *plan.Node {
	switch {
	case s.kind == "":
		spine = s.merged
	case s.merged != nil && len(s.keys) == 0:
		spine = join{kind: plan.Inner, left: spine, right: s.merged}.node()
	case s.merged != nil:
		spine = join{kind: plan.Left, left: spine, right: s.merged, on: s.mergedOn}.node()
	}
	if s.kind != plan.Left && s.present != nil {
		spine = plan.NewNode(&plan.Filter{Conjuncts: conjuncts(s.present)}, spine)
	}
	spine = extend(spine, s.results...)
	for _, n := range s.wrappers {
		if p, ok := n.Op.(*plan.Project); ok {
			spine = extend(spine, p.Items...)
		} else {
			spine = over(n, spine)
		}
	}
	if len(s.on) == 0 {
		return spine
	}
	return plan.NewNode(&plan.Filter{Conjuncts: s.on}, spine)
}
