package joingraph

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Tree is a plan or a part of a memo, seen as nodes of type T.
type Tree[T any] struct {
	// Open returns the operator and the inputs of a node.
	Open func(T) (plan.Operator, []T)
	// Logical describes a node.
	Logical   func(T) *props.Logical
	Columns   *plan.Columns
	Estimator search.Estimator
}

// Graph takes apart the join op over inputs, and the joins directly below it.
// It returns the nodes that stood for each relation and each of those lower
// joins. The graph is nil if op cannot be reordered.
//
// The inputs of outer joins are taken apart too, unless the graph would then be
// larger than limit: they are then relations, with graphs of their own.
func (t Tree[T]) Graph(op plan.Operator, inputs []T, limit int) (*Graph, map[Set]T) {
	if _, ok := op.(*plan.Join); !ok {
		return nil, nil
	}
	b := t.build(op, inputs, true)
	if b.nested && len(b.relations) > 2 && b.size(limit) > limit {
		b = t.build(op, inputs, false)
	}
	if b.ambiguous || len(b.written) == 0 {
		return nil, nil
	}
	return b.Graph, b.nodes
}

// builder fills in a graph.
type builder[T any] struct {
	*Graph
	tree  Tree[T]
	nodes map[Set]T
	// joins are the written ones so far, inputs first.
	joins []writtenJoin
	// spare is how many more joins fit in the graph.
	spare int
	// nest opens the padded inputs of outer joins.
	nest bool
	// ambiguous is set if two relations have a column in common.
	ambiguous bool
}

// span describes a subtree.
type span struct {
	all Set
	// padded are the relations that an outer join in it may pad, or hides.
	padded Set
	// anchors are the others, and one relation for each full join. Inner joins and
	// cross joins connect these.
	anchors Set
}

// writtenJoin is a join as the tree had it.
type writtenJoin struct {
	kind        plan.JoinKind
	left, right span
	// needs are relations that no valid set has all of before this join is done.
	needs Set
	// rejects are the relations whose padded rows fail the condition.
	rejects Set
	// spans are the sets of three or more relations that its terms read.
	spans []Set
}

func (t Tree[T]) build(op plan.Operator, inputs []T, nest bool) *builder[T] {
	b := &builder[T]{tree: t, nodes: map[Set]T{}, spare: maxRelations - 1, nest: nest, Graph: &Graph{
		owner: map[props.ColID]int{}, classOf: map[props.ColID]int{}, columns: t.Columns, estimator: t.Estimator,
		cols: map[Set]props.ColSet{}, described: map[Set]*props.Logical{}, buildable: map[Set]bool{},
	}}
	if j, ok := b.reorderable(op); ok {
		b.outputs = j.OutputCols([]*props.Logical{t.Logical(inputs[0]), t.Logical(inputs[1])})
		b.addJoin(j, inputs)
		b.rankMembers()
		b.divideOutputs()
		b.connect(b.joins)
	}
	return b
}

// divideOutputs gives each relation the outputs that no other column can stand for.
func (g *Graph) divideOutputs() {
	members := make([]props.ColID, 0, 32)
	for _, c := range g.classes {
		for _, m := range c.members {
			members = append(members, m.col)
		}
	}
	g.equated = g.outputs.Intersect(props.Cols(members...))
	rest := g.outputs.Minus(g.equated)
	g.ofFirst, g.unequated = rest.Intersect(g.Relation(0).Cols), make([][]props.ColID, len(g.relations))
	for c := range rest.Minus(g.ofFirst).All() {
		r := g.owner[c]
		g.unequated[r] = append(g.unequated[r], c)
	}
}

// reorderable returns op if it is a join that can be part of the graph.
func (b *builder[T]) reorderable(op plan.Operator) (*plan.Join, bool) {
	j, ok := op.(*plan.Join)
	pinned := func(s *plan.Scalar) bool { return s != nil && (s.Volatile || s.CanFail()) }
	if !ok || b.spare == 0 || j.Reducer || pinned(j.Test) || slices.ContainsFunc(j.Filter, pinned) {
		return nil, false
	}
	switch j.Kind {
	case plan.Inner, plan.Left, plan.Semi, plan.Anti, plan.Mark:
		return j, true
	case plan.Full:
		return j, b.nest && len(j.Merged) == 0
	}
	return nil, false
}

func (b *builder[T]) add(n T, open bool) span {
	op, inputs := b.tree.Open(n)
	var s span
	if j, ok := b.reorderable(op); ok && open {
		s = b.addJoin(j, inputs)
	} else {
		s = b.addRelation(b.tree.Logical(n))
	}
	b.nodes[s.all] = n
	return s
}

func (b *builder[T]) addRelation(l *props.Logical) span {
	i := len(b.relations)
	b.relations = append(b.relations, relation{logical: l})
	if i > 0 {
		for c := range l.Cols.All() {
			b.own(c, i)
		}
	}
	return span{all: Single(i), anchors: Single(i)}
}

func (b *builder[T]) own(c props.ColID, relation int) {
	_, taken := b.owner[c]
	b.owner[c], b.ambiguous = relation, b.ambiguous || taken || b.Relation(0).Cols.Has(c)
}

func (b *builder[T]) addJoin(j *plan.Join, inputs []T) span {
	b.spare--
	left := b.add(inputs[0], true)
	right := b.add(inputs[1], j.Kind == plan.Inner || b.nest && j.Kind.Outputs(1))
	w := writtenJoin{kind: j.Kind, left: left, right: right}
	out := span{all: left.all.Union(right.all), padded: left.padded.Union(right.all), anchors: left.anchors}
	switch j.Kind {
	case plan.Inner:
		out.padded, out.anchors = left.padded.Union(right.padded), left.anchors.Union(right.anchors)
		b.addCondition(j, &w, out)
	case plan.Full:
		out.padded, out.anchors, b.nested = out.all, out.all.lowest(), true
		b.addOuter(j, &w, b.joins)
	default:
		b.chained = b.chained || j.Kind == plan.Left && b.owners(j.Uses()).intersects(left.padded)
		if b.nested = b.nested || right.all.Len() > 1; j.Mark != 0 {
			b.own(j.Mark, right.all.first())
		}
		b.addOuter(j, &w, b.joins)
	}
	b.joins, b.written = append(b.joins, w), append(b.written, Pair{left.all, right.all})
	return out
}

// addCondition turns the condition of the inner join w into classes and edges.
func (b *builder[T]) addCondition(j *plan.Join, w *writtenJoin, out span) {
	w.needs = after(out.anchors, out.all, b.joins)
	add := func(e edge) {
		e.needs = after(w.onBothSides(b.owners(e.cols)), out.all, b.joins)
		if w.needs = w.needs.Union(e.needs); e.needs.Len() > 2 {
			w.spans = append(w.spans, e.needs)
		}
		b.edges = append(b.edges, e)
	}
	for _, k := range j.Keys {
		cols := props.Cols(k.Left, k.Right)
		if k.NullSafe || b.owners(cols).intersects(out.padded) || !plan.Interchangeable(b.columns.Get(k.Left).Type) || !b.equate(k) {
			add(edge{key: k, cols: cols})
		}
	}
	for _, f := range j.Filter {
		add(edge{filter: f, cols: f.Cols()})
	}
}

// onBothSides returns s and, of an input that it misses, the first relation. A
// term that reads one side only still waits for a join.
func (w *writtenJoin) onBothSides(s Set) Set {
	for _, side := range [...]Set{w.left.all, w.right.all} {
		if !s.intersects(side) {
			s = s.Union(side.lowest())
		}
	}
	return s
}

// connect sets the neighbours of each relation. Where no condition on two
// relations links the parts that an inner join brings together, it allows a cross
// join: among the relations of a wider condition, or else between the two sides.
func (g *Graph) connect(joins []writtenJoin) {
	for _, c := range g.classes {
		g.link(c.relations)
	}
	for _, e := range g.edges {
		if e.needs.Len() == 2 {
			g.link(e.needs)
		}
	}
	// Inner joins alone count here, so the links of the others come last.
	bridge := func(w *writtenJoin, anchors Set) {
		var previous Set
		for i := range anchors.All() {
			if !previous.empty() && !g.reach(previous, g.All()).Has(i) {
				ends := previous.Union(Single(i))
				g.edges = append(g.edges, edge{needs: after(ends, w.left.all.Union(w.right.all), joins)})
				g.link(ends)
			}
			previous = Single(i)
		}
	}
	for i := range joins {
		w := &joins[i]
		for _, s := range w.spans {
			bridge(w, s.intersect(w.left.anchors.Union(w.right.anchors)))
		}
	}
	for i := len(joins) - 1; i >= 0; i-- {
		if w := &joins[i]; w.kind == plan.Inner && !w.right.anchors.Union(w.left.anchors).within(g.reach(w.left.anchors.lowest(), g.All())) {
			bridge(w, w.left.anchors.Union(w.right.anchors))
		}
	}
	g.simple = len(g.outer) == 0
	for _, e := range g.edges {
		g.link(e.needs)
		g.simple = g.simple && e.needs.Len() == 2
	}
	for _, o := range g.outer {
		g.link(o.needs)
	}
}
