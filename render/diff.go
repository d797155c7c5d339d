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
// same kind and distribution, and the same tables on each side.
func Diff(w io.Writer, a, b Side) error {
	t := &page{estimates: true, indent: "  "}
	ofA, ofB := viewOf(a.Plan).decisions(), viewOf(b.Plan).decisions()
	onlyA, onlyB := without(ofA, ofB), without(ofB, ofA)
	if len(onlyA)+len(onlyB) == 0 {
		t.paragraph("", "Both plans have the same exchanges and joins.")
	} else {
		t.only(a.Name, onlyA)
		t.only(b.Name, onlyB)
		t.paragraph("", "In both: "+tally(without(ofA, onlyA)))
	}
	_, err := io.WriteString(w, t.text.String())
	return err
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
		t.hang(t.margin(Number(d.node.Logical.Rows), Number(d.node.Cost)), t.margin("", "")+"    ", d.text)
	}
	t.text.WriteByte('\n')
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
	for _, f := range v.plan.Fragments {
		if _, commits := f.Root.Op.(*fragmenter.TempFinish); commits {
			continue // Its exchange carries no rows.
		}
		for n := range f.Root.All() {
			if from := v.sender(n); from != nil {
				exchanges = append(exchanges, v.exchange(n, from, f))
			} else if j := physicalJoin(n); j != nil {
				joins = append(joins, v.join(n, j, f))
			}
		}
	}
	return append(exchanges, joins...)
}

// exchange describes the exchange that ends in the remote source n.
func (v view) exchange(n *plan.Node, from, to *fragmenter.Fragment) decision {
	subject := stage(from.Root) + v.tables(n)
	if write, ok := to.Root.Op.(*fragmenter.TempWrite); ok && write.Label == "" {
		subject += ", materialized"
	}
	// Either of two equal columns makes the same exchange.
	keys := func(c props.ColID) string { return fmt.Sprint(from.Root.Logical.Equal.Representative(c)) }
	return decision{
		identity: from.Output.Describe(keys) + subject,
		text:     fmt.Sprintf("%s of %s (fragment %d to %d)", v.routing(from.Output), subject, from.ID, to.ID),
		node:     n,
	}
}

func (v view) join(n *plan.Node, j *plan.Join, in *fragmenter.Fragment) decision {
	name, _ := v.operator(n)
	text := fmt.Sprintf("%s %s of %s with %s", name, j.Kind, v.tables(n.Inputs[0]), v.tables(n.Inputs[1]))
	return decision{isJoin: true, identity: text, text: fmt.Sprintf("%s (fragment %d)", text, in.ID), node: n}
}

// stage names the last step of a tree that does more than filter, project or
// join, as in "partial Aggregate over ". It is empty if there is none.
func stage(n *plan.Node) string {
	partial := false
	switch op := n.Op.(type) {
	case *plan.Filter, *plan.Project, *plan.LocalExchange, *plan.Sort:
		return stage(n.Inputs[0])
	case *plan.Aggregate:
		partial = op.Step.Partial()
	case *plan.Limit:
		partial = op.Partial
	}
	switch {
	case len(n.Inputs) != 1:
		return ""
	case partial:
		return "partial " + n.Op.Name() + " over "
	}
	return n.Op.Name() + " over "
}

// tables lists what a tree reads, in whichever fragments, in alphabetical order.
func (v view) tables(n *plan.Node) string {
	names := v.appendTables(nil, n)
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func (v view) appendTables(names []string, root *plan.Node) []string {
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.Scan:
			name := op.Table.Name
			if op.Alias != "" && op.Alias != name {
				name += " " + op.Alias
			}
			names = append(names, name)
		case *fragmenter.RemoteSource:
			names = v.appendTables(names, v.sender(n).Root)
		case *fragmenter.TempScan:
			if writer := v.plan.Writer(op.Table); op.Label == "" && writer != nil {
				names = v.appendTables(names, v.plan.Fragments[writer.Fragments[0]].Root)
			} else {
				names = append(names, "shared "+op.Label)
			}
		default:
			if len(n.Inputs) == 0 {
				names = append(names, op.Name())
			}
		}
	}
	return names
}
