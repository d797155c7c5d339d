package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// vocabulary puts the groups and operators of a memo into the query's words.
type vocabulary struct {
	columns *plan.Columns
	names   props.Namer
	sources map[*memo.Group]*source
}

func newVocabulary(columns *plan.Columns) *vocabulary {
	return &vocabulary{columns: columns, names: columns.Namer(), sources: map[*memo.Group]*source{}}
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
	// below has the tables within CTEs too, and cols the columns of all groups
	// at or below this one.
	below []*table
	cols  props.ColSet
	// subject names the rows, as in "partial Aggregate over {a, b}".
	subject string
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
	s = &source{cols: g.Logical().Cols, stage: g}
	v.sources[g] = s
	first := g.Exprs()[0]
	for _, in := range first.Inputs {
		from := v.sourceOf(in)
		s.tables, s.below, s.cols = append(s.tables, from.tables...), append(s.below, from.below...), s.cols.Union(from.cols)
	}
	leaf := leafOf(first.Op, len(first.Inputs))
	if leaf != nil {
		s.tables, s.below = []*table{leaf}, append(s.below, leaf)
	}
	if _, ok := first.Op.(*plan.With); ok {
		s.tables = slices.Clone(v.sourceOf(first.Inputs[1]).tables)
	}
	slices.SortStableFunc(s.tables, func(a, b *table) int { return strings.Compare(a.name, b.name) })

	s.subject = braced(s.tableNames())
	if len(first.Inputs) == 1 && leaf == nil {
		s.subject = operatorName(first.Op) + " over " + s.subject
	}
	switch first.Op.(type) {
	case *plan.Filter, *plan.Project:
		from := v.sourceOf(first.Inputs[0])
		s.subject, s.stage = from.subject, from.stage
	case *plan.Ref, *plan.With:
		s.stage = v.sourceOf(first.Inputs[len(first.Inputs)-1]).stage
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

func (s *source) tableNames() []string {
	names := make([]string, len(s.tables))
	for i, t := range s.tables {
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

// operatorName tells the partial step of an operator from the whole.
func operatorName(op memo.Operator) string {
	partial := false
	switch op := op.(type) {
	case *plan.Aggregate:
		partial = op.Step.Partial()
	case *plan.Limit:
		partial = op.Partial
	}
	if partial {
		return "partial " + op.Name()
	}
	return op.Name()
}

// joinOf returns the join that op is or runs, or nil.
func joinOf(op memo.Operator) *plan.Join {
	switch op := op.(type) {
	case *plan.Join:
		return op
	case *plan.HashJoin:
		return &op.Join
	case *plan.MergeJoin:
		return &op.Join
	}
	return nil
}

func holdsPlace(c *memo.Choice) bool {
	op, ok := c.Op.(search.Placeholder)
	return ok && op.HoldsPlace(c.Inputs[0].Group().Logical())
}

// phrase says what a choice for g does and to which rows, leaving out the
// arguments that every plan shares.
func (v *vocabulary) phrase(g *memo.Goal, c *memo.Choice) string {
	input := func(i int) string { return v.sourceOf(c.Inputs[i].Group()).subject }
	arguments := func() string { return plan.Describe(c.Op, v.names) }
	if j := joinOf(c.Op); j != nil {
		return fmt.Sprintf("%s [%s] %s of %s with %s", c.Op.Name(), joinDistribution(c), j.Kind, input(0), input(1))
	}
	if _, builtin := c.Op.(*plan.Exchange); builtin {
		return arguments() + " of " + input(0)
	}
	text := operatorName(c.Op)
	if with, ok := c.Op.(*plan.With); ok {
		return fmt.Sprintf("%s %s, stored %s", text, with.Label, with.Stored.Format(v.names))
	}
	switch where := g.Required.Placement(); {
	case where.Lifespans != 0:
		text += " [grouped]"
	case where.Place == props.EveryWorker:
		text += " [on every worker]"
	case where.Place == props.OneNode:
		text += " [single node]"
	}
	switch {
	case len(c.Inputs) == 0 || c.Inputs[0].Group() == g.Group():
		text = strings.TrimSpace(text + " " + arguments())
		if len(c.Inputs) == 0 {
			return text
		}
	case len(c.Inputs) > 1:
		return text + " of " + v.sourceOf(g.Group()).subject
	}
	return text + " of " + input(0)
}

// joinDistribution names what a join asks of its inputs.
func joinDistribution(c *memo.Choice) string {
	probe, build := &c.Inputs[0].Required, &c.Inputs[1].Required
	text := "partitioned"
	switch build.Kind {
	case props.Single:
		text = "single node"
	case props.Replicated:
		text = "broadcast"
	default:
	}
	if probe.Lifespans != 0 {
		text += ", grouped"
	}
	return text
}

// inputName names input i of op, which has that many.
func inputName(op memo.Operator, i, inputs int) string {
	switch {
	case joinOf(op) != nil:
		return []string{"probe side", "build side"}[i]
	case inputs == 1:
		return "input"
	}
	return fmt.Sprint("input ", i+1)
}
