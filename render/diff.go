package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Side is one of the two plans that [Diff] compares.
type Side struct {
	// Name tells it from the other, as "memo" and "greedy" do.
	Name string
	Plan *fragmenter.Plan
}

// Diff prints the exchanges and joins that only one of two plans for a query
// has, with their rows and costs. Two exchanges are alike if they route the same
// stage of the same tables in the same way. Two joins are alike if they have the
// same kind, distribution and runtime filter, and the same tables on each side.
func Diff(w io.Writer, a, b Side) error {
	t := newPage(w, view{}, "  ", nil)
	ofA, ofB := viewOf(a.Plan).decisions(), viewOf(b.Plan).decisions()
	onlyA, onlyB := without(ofA, ofB), without(ofB, ofA)
	if len(onlyA)+len(onlyB) == 0 {
		t.paragraph("", "Both plans have the same exchanges and joins.")
	} else {
		t.only(a.Name, onlyA)
		t.only(b.Name, onlyB)
		t.paragraph("", "In both: "+tally(without(ofA, onlyA)))
	}
	return t.text.Flush()
}

// decision is an exchange or a join.
type decision struct {
	isJoin bool
	// identity is equal in decisions that are alike.
	identity string
	text     string
	// node has the rows and the cost.
	node *plan.Node
}

// only lists the decisions of one plan that the other lacks.
func (t *page) only(name string, decisions []decision) {
	t.paragraph("", fmt.Sprintf("Only in %s: %s", name, tally(decisions)))
	if len(decisions) > 0 {
		t.columnHeads()
	}
	for _, d := range decisions {
		t.hang(t.margin(Number(d.node.Logical.Rows), "", Number(d.node.Cost)), t.margin("", "", "")+"    ", d.text)
	}
	fmt.Fprintln(t.text)
}

func tally(decisions []decision) string {
	joins := 0
	for _, d := range decisions {
		if d.isJoin {
			joins++
		}
	}
	return words.Count(len(decisions)-joins, "exchange") + " and " + words.Count(joins, "join")
}

// without returns the decisions that are left when each of others has cancelled
// one like it.
func without(decisions, others []decision) []decision {
	unmatched := map[string]int{}
	for _, d := range others {
		unmatched[d.identity]++
	}
	return slices.DeleteFunc(slices.Clone(decisions), func(d decision) bool {
		unmatched[d.identity]--
		return unmatched[d.identity] >= 0
	})
}

// decisions returns the plan's exchanges and then its joins, in fragment order.
func (v view) decisions() []decision {
	var exchanges, joins []decision
	keys := v.keyNames()
	for _, f := range v.plan.Fragments {
		if _, commits := f.Root.Op.(*fragmenter.TempFinish); commits {
			continue // Its exchange carries no rows.
		}
		for n := range f.Root.All() {
			if from := v.sender(n); from != nil {
				exchanges = append(exchanges, v.exchange(n, from, f, keys))
			} else if j := physicalJoin(n); j != nil {
				joins = append(joins, v.join(n, j, f))
			}
		}
	}
	return append(exchanges, joins...)
}

// exchange describes the exchange that ends in the remote source n.
func (v view) exchange(n *plan.Node, from, to *fragmenter.Fragment, keys props.Namer) decision {
	subject := v.stage(from.Root) + v.tables(n)
	if write, ok := to.Root.Op.(*fragmenter.TempWrite); ok && write.Label == "" {
		subject += ", materialized"
	}
	return decision{
		identity: from.Output.Describe(keys) + subject,
		text:     fmt.Sprintf("%s of %s (fragment %d to %d)", v.routing(from.Output), subject, from.ID, to.ID),
		node:     n,
	}
}

// keyNames names columns alike in any plan for the query. Those that a join equates
// have one name, since either makes the same exchange and a plan may keep only one.
func (v view) keyNames() props.Namer {
	var classes []props.ColSet
	for _, f := range v.plan.Fragments {
		for n := range f.Root.All() {
			j := physicalJoin(n)
			for i := 0; j != nil && i < len(j.Keys); i++ {
				class := props.Cols(j.Keys[i].Left, j.Keys[i].Right)
				classes = slices.DeleteFunc(classes, func(other props.ColSet) bool {
					if other.Intersects(class) {
						class = class.Union(other)
					}
					return other.Intersects(class)
				})
				classes = append(classes, class)
			}
		}
	}
	return func(c props.ColID) string {
		same := props.Cols(c)
		if at := slices.IndexFunc(classes, func(class props.ColSet) bool { return class.Has(c) }); at >= 0 {
			same = classes[at]
		}
		var names []string
		for c := range same.All() {
			names = append(names, v.columns.Get(c).Table+"."+v.columns.Get(c).Name)
		}
		return slices.Max(names)
	}
}

func (v view) join(n *plan.Node, j *plan.Join, in *fragmenter.Fragment) decision {
	name, _ := v.operator(n)
	text := fmt.Sprintf("%s %s of %s with %s", name, j.Kind, v.tables(n.Inputs[0]), v.tables(n.Inputs[1]))
	if hashed, ok := n.Op.(*plan.HashJoin); ok && hashed.Makes != nil {
		text += ", filtering its " + [...]string{"build", "probe"}[hashed.Makes.Source] + " side"
	}
	return decision{isJoin: true, identity: text, text: fmt.Sprintf("%s (fragment %d)", text, in.ID), node: n}
}

// stage names the last step of a tree, in whichever fragment, that does more than
// filter, project, move or join, as in "partial Aggregate over ". It is empty if
// there is none.
func (v view) stage(n *plan.Node) string {
	if from := v.moved(n); from != nil {
		return v.stage(from)
	}
	switch stage := plan.Stage(n.Op); {
	case len(n.Inputs) != 1:
		return ""
	case stage != "":
		// A whole aggregation has the rows of a final one, and merged states are still partial.
		return strings.NewReplacer("final ", "", "intermediate ", "partial ").Replace(stage) + " over "
	}
	return v.stage(n.Inputs[0])
}

// moved returns the tree whose rows an exchange, streaming or materialized, brings
// to the leaf n. It is nil for any other node.
func (v view) moved(n *plan.Node) *plan.Node {
	from := v.feeder(n)
	if from == nil {
		return nil
	}
	if scan, ok := n.Op.(*fragmenter.TempScan); ok {
		if scan.Label != "" {
			return nil
		}
		return v.sender(from.Root.Inputs[0]).Root.Inputs[0] // below the table's TempFinish and TempWrite
	}
	return from.Root
}

// tables lists what a tree reads, in whichever fragments, in alphabetical order.
func (v view) tables(n *plan.Node) string {
	names := v.tableNames(n)
	if len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func (v view) tableNames(n *plan.Node) []string {
	names := v.appendTables(nil, n)
	slices.Sort(names)
	return slices.Compact(names)
}

func (v view) appendTables(names []string, root *plan.Node) []string {
	for n := range root.All() {
		if from := v.moved(n); from != nil {
			names = v.appendTables(names, from)
		} else if len(n.Inputs) == 0 {
			names = append(names, leafName(n.Op))
		}
	}
	return names
}

func leafName(op plan.Operator) string {
	switch op := op.(type) {
	case *plan.Scan:
		if op.Alias != "" && op.Alias != op.Table.Name {
			return op.Table.Name + " " + op.Alias
		}
		return op.Table.Name
	case *fragmenter.TempScan:
		return "shared " + op.Label
	}
	return op.Name()
}
