package constraint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Relations are numbered from 1, and a set of them is kept as one of columns is.
type (
	relationID = props.ColID
	set        = props.ColSet
)

// Relations are the tables and other leaves of one query, with their names. They
// are not safe for concurrent use.
type Relations struct {
	columns *plan.Columns
	list    []relation
	byCol   map[props.ColID]relationID
	groups  map[*memo.Group]*source
	nodes   map[*plan.Node]*source
}

// relation is one read of a table.
type relation struct {
	// name is what the query calls it, and stored the name behind an alias.
	name, stored string
	// number tells it from the others of its name, from 1.
	number int
	cols   props.ColSet
}

// RelationsOf returns the relations of a query's normal forms. columns are theirs, or
// those of a planner that has added to them.
func RelationsOf(forms []*plan.Query, columns *plan.Columns) *Relations {
	var leaves []plan.Operator
	for _, q := range forms {
		for n := range q.Root.All() {
			if len(n.Inputs) == 0 {
				leaves = append(leaves, n.Op)
			}
		}
	}
	return newRelations(columns, leaves)
}

// RelationsIn returns the relations of the query that a memo was made from.
func RelationsIn(m *memo.Memo, columns *plan.Columns) *Relations {
	var leaves []plan.Operator
	for _, x := range m.Exprs() {
		if len(x.Inputs) == 0 && x.Rule == "" {
			leaves = append(leaves, x.Op)
		}
	}
	return newRelations(columns, leaves)
}

func newRelations(columns *plan.Columns, leaves []plan.Operator) *Relations {
	r := &Relations{columns: columns, byCol: map[props.ColID]relationID{}, groups: map[*memo.Group]*source{}, nodes: map[*plan.Node]*source{}}
	found := make([]relation, len(leaves))
	for i, op := range leaves {
		found[i] = relationOf(op)
	}
	slices.SortStableFunc(found, func(a, b relation) int { return cmp.Compare(a.cols.First(), b.cols.First()) })
	for _, leaf := range found {
		r.id(leaf)
	}
	return r
}

func relationOf(op plan.Operator) relation {
	leaf := relation{name: op.Name(), stored: op.Name(), cols: op.Derive(nil).Cols}
	if scan, ok := op.(*plan.Scan); ok {
		leaf.name, leaf.stored = cmp.Or(scan.Alias, scan.Table.Name), scan.Table.Name
	}
	return leaf
}

// id returns the relation of a leaf, which is added if it is new. A leaf is known by
// any of its columns, and by its name if it has none.
func (r *Relations) id(leaf relation) relationID {
	id := relationID(0)
	for c := range leaf.cols.All() {
		id = cmp.Or(id, r.byCol[c])
	}
	if leaf.cols.Empty() {
		id = relationID(1 + slices.IndexFunc(r.list, func(other relation) bool { return other.cols.Empty() && other.name == leaf.name }))
	}
	if id == 0 {
		leaf.number = 1 + r.count(leaf.name)
		r.list = append(r.list, leaf)
		id = relationID(len(r.list))
	}
	for c := range leaf.cols.All() {
		r.byCol[c] = id
	}
	return id
}

func (r *Relations) count(name string) (n int) {
	for _, other := range r.list {
		if strings.EqualFold(other.name, name) {
			n++
		}
	}
	return n
}

// tablesCalled returns the relations that a name may stand for: an alias or a
// table, NAME#2 for the second of that name, or #7 for the seventh of all.
func (r *Relations) tablesCalled(name string) []set {
	var options []set
	for i, leaf := range r.list {
		spellings := [...]string{leaf.name, leaf.stored, leaf.name + "#" + strconv.Itoa(leaf.number), "#" + strconv.Itoa(i+1)}
		if slices.ContainsFunc(spellings[:], func(s string) bool { return strings.EqualFold(s, name) }) {
			options = append(options, props.Cols(relationID(i+1)))
		}
	}
	return options
}

// called is tablesCalled with the relations of each subquery of that name.
func (r *Relations) called(name string) []set {
	options := r.tablesCalled(name)
	for _, s := range r.columns.Subqueries() {
		if !strings.EqualFold(s.Name, name) {
			continue
		}
		var inside set
		for c := range s.Leaves.All() {
			if id := r.byCol[c]; id != 0 {
				inside = inside.With(id)
			}
		}
		if !inside.Empty() && !slices.Contains(options, inside) {
			options = append(options, inside)
		}
	}
	return options
}

// label returns a name that stands for one relation only, and can be in a comment.
func (r *Relations) label(id relationID) string {
	leaf := r.list[id-1]
	for _, name := range []string{leaf.name, fmt.Sprintf("%s#%d", leaf.name, leaf.number)} {
		if len(r.called(name)) == 1 && !strings.Contains(name, "*/") && !strings.Contains(name, "/*") {
			return name
		}
	}
	return fmt.Sprint("#", id)
}

// names returns what the query calls some relations, in alphabetical order.
func (r *Relations) names(s set) []string {
	var names []string
	for id := range s.All() {
		names = append(names, r.list[id-1].name)
	}
	slices.Sort(names)
	return names
}

// source says where the rows of a result come from.
type source struct {
	// tables are the relations that it combines.
	tables set
	// below has those of shared subplans and reducers too, and cols the columns of
	// all results at or below it.
	below set
	cols  props.ColSet
	// stages are those since the last join, as [plan.Stage] names them.
	stages []string
}

// ofGroup goes by a group's oldest expression.
func (r *Relations) ofGroup(g *memo.Group) *source {
	s := r.groups[g]
	if s == nil {
		s = &source{}
		r.groups[g] = s
		first := g.Exprs()[0]
		inputs := make([]*source, len(first.Inputs))
		for i, in := range first.Inputs {
			inputs[i] = r.ofGroup(in)
		}
		*s = r.derive(first.Op, g.Logical().Cols, inputs)
	}
	return s
}

func (r *Relations) ofGoal(g *memo.Goal) *source { return r.ofGroup(g.Group()) }

func (r *Relations) ofNode(n *plan.Node) *source {
	if n.Goal != nil {
		return r.ofGoal(n.Goal)
	}
	if r.nodes[n] == nil {
		inputs := make([]*source, len(n.Inputs))
		for i, in := range n.Inputs {
			inputs[i] = r.ofNode(in)
		}
		r.nodes[n] = new(r.derive(n.Op, n.Logical.Cols, inputs))
	}
	return r.nodes[n]
}

func (r *Relations) derive(op plan.Operator, cols props.ColSet, inputs []*source) source {
	s := source{cols: cols}
	if len(inputs) == 0 {
		s.tables = props.Cols(r.id(relationOf(op)))
		s.below = s.tables
		return s
	}
	for _, in := range inputs {
		s.tables, s.below, s.cols = s.tables.Union(in.tables), s.below.Union(in.below), s.cols.Union(in.cols)
	}
	last := inputs[len(inputs)-1]
	switch j, stage := JoinOf(op), plan.Stage(op); {
	case readsCopy(j):
		reduced := inputs[0]
		if !j.Kind.Outputs(0) {
			reduced = last
		}
		s.tables, s.stages = reduced.tables, reduced.stages
	case j != nil:
	case stage == "":
		s.tables, s.stages = last.tables, last.stages
	default:
		s.stages = append(slices.Clip(last.stages), stage)
	}
	return s
}

// JoinOf returns the join that op is or runs, or nil.
func JoinOf(op plan.Operator) *plan.Join {
	if j, ok := op.(plan.Joiner); ok {
		return j.AsJoin()
	}
	return nil
}

// readsCopy reports whether j, which may be nil, is a rule's and only drops rows early.
func readsCopy(j *plan.Join) bool { return j != nil && (j.Reducer || j.Witness) }

// IsCopy reports whether input i of op repeats a part of the plan, for such a join to read.
func IsCopy(op plan.Operator, i int) bool {
	j := JoinOf(op)
	return readsCopy(j) && !j.Kind.Outputs(i)
}

// queryJoin is JoinOf for the joins that combine the query's relations.
func queryJoin(op plan.Operator) *plan.Join {
	if j := JoinOf(op); !readsCopy(j) {
		return j
	}
	return nil
}

// subject names the rows of a group, as in "partial Aggregate over {a, b}".
func (r *Relations) subject(g *memo.Group) string {
	s := r.ofGroup(g)
	if len(s.stages) > 0 {
		return s.stages[len(s.stages)-1] + " over " + braced(r.names(s.tables))
	}
	return braced(r.names(s.tables))
}

// braced spells one name as it is, and several as a set.
func braced(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ", ") + "}"
}
