package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// vocabulary puts the groups and operators of a memo into the query's words.
type vocabulary struct {
	root    *memo.Group
	columns *plan.Columns
	names   props.Namer
	sources map[*memo.Group]*source
}

func newVocabulary(root *memo.Group, columns *plan.Columns) *vocabulary {
	return &vocabulary{root: root, columns: columns, names: columnNamer(columns), sources: map[*memo.Group]*source{}}
}

// table is one reference to a stored table, a CTE or any other leaf.
type table struct {
	// name is what the query calls it, and stored the name behind an alias.
	name, stored string
}

func (t *table) called(name string) bool {
	return strings.EqualFold(t.name, name) || strings.EqualFold(t.stored, name)
}

// source says where the rows of a group come from.
type source struct {
	// tables are those that the group combines, by name. A CTE counts as one.
	tables []*table
	// last names the last operator that does more than join, filter or project.
	last string
	// stage is the lowest group that has these rows, but for filters and projections.
	stage *memo.Group
}

// sourceOf goes by a group's oldest expression.
func (v *vocabulary) sourceOf(g *memo.Group) *source {
	g = g.Current()
	s := v.sources[g]
	if s != nil {
		return s
	}
	s = &source{stage: g}
	v.sources[g] = s
	first := g.Exprs()[0]
	for i, in := range first.Inputs {
		if !constraint.IsCopy(first.Op, i) {
			s.tables = append(s.tables, v.sourceOf(in).tables...)
		}
	}
	leaf := leafOf(first.Op, len(first.Inputs))
	if leaf != nil {
		s.tables = []*table{leaf}
	}
	if _, ok := first.Op.(*plan.With); ok {
		s.tables = slices.Clone(v.sourceOf(first.Inputs[1]).tables)
	}
	slices.SortStableFunc(s.tables, func(a, b *table) int { return strings.Compare(a.name, b.name) })

	if leaf == nil && constraint.JoinOf(first.Op) == nil {
		s.last = plan.Stage(first.Op)
	}
	if len(first.Inputs) > 0 && plan.Stage(first.Op) == "" {
		from := v.sourceOf(first.Inputs[len(first.Inputs)-1])
		if s.stage = from.stage; leaf == nil {
			s.last = from.last
		}
	}
	return s
}

// leafOf returns the table that op reads, or nil if it only reads its inputs.
func leafOf(op memo.Operator, inputs int) *table {
	switch op := op.(type) {
	case *plan.Scan:
		return &table{cmp.Or(op.Alias, op.Table.Name), op.Table.Name}
	case *plan.Ref:
		return &table{op.Label, op.Label}
	}
	if inputs == 0 {
		return &table{op.Name(), op.Name()}
	}
	return nil
}

func tableNames(tables []*table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.name
	}
	return names
}

// braced spells one name as it is, and several as a set.
func braced(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ", ") + "}"
}

// subject names the rows of a group, as in "partial Aggregate over {a, b}".
func (v *vocabulary) subject(g *memo.Group) string {
	s := v.sourceOf(g)
	if s.last != "" {
		return s.last + " over " + v.set(s.tables)
	}
	return v.set(s.tables)
}

// set spells some tables. A long list is given by what it lacks of the whole
// query, or else is cut short.
func (v *vocabulary) set(tables []*table) string {
	const few, most = 4, 7
	all := v.sourceOf(v.root).tables
	others := slices.DeleteFunc(slices.Clone(all), func(t *table) bool { return slices.Contains(tables, t) })
	switch within := len(tables)+len(others) == len(all); {
	case len(tables) <= few:
	case within && len(others) == 0:
		return fmt.Sprintf("{all %d tables}", len(all))
	case within && len(others) < min(few, len(tables)/2):
		return "{all but " + strings.Join(tableNames(others), ", ") + "}"
	case len(tables) > most:
		return fmt.Sprintf("{%s and %d more}", strings.Join(tableNames(tables[:few]), ", "), len(tables)-few)
	}
	return braced(tableNames(tables))
}

// columnNamer gives each name to the first column that has it, and the others
// their ids too. Columns of tables with different aliases go by those.
func columnNamer(columns *plan.Columns) props.Namer {
	tableOf, shared := map[string]string{}, map[string]bool{}
	for id := range props.ColID(columns.Len() + 1) {
		if c := columns.Get(id); c.Table != "" {
			tableOf[c.Name] = cmp.Or(tableOf[c.Name], c.Table)
			shared[c.Name] = shared[c.Name] || tableOf[c.Name] != c.Table
		}
	}
	names, taken := make([]string, columns.Len()+1), map[string]bool{"": true}
	for id := range props.ColID(len(names)) {
		c := columns.Get(id)
		if names[id] = c.Name; shared[c.Name] && c.Table != "" {
			names[id] = c.Table + "." + c.Name
		}
		if taken[names[id]] {
			names[id] += fmt.Sprintf("#%d", id)
		}
		taken[names[id]] = true
	}
	return func(id props.ColID) string {
		if int(id) < len(names) {
			return names[id]
		}
		return fmt.Sprintf("#%d", id)
	}
}
