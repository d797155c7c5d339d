package constraint

import (
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Hints returns those that fix the order, sides, method and distribution of the
// joins of a physical plan.
func (r *Relations) Hints(root *plan.Node) []string {
	w := hintWriter{Relations: r}
	w.top(root)
	hints := w.orders
	for _, name := range []string{"BROADCAST", "SHUFFLE", "MERGE"} {
		if sides := w.sides[name]; len(sides) > 0 {
			hints = append(hints, name+"("+strings.Join(sides, ", ")+")")
		}
	}
	return hints
}

// Orders returns the LEADING hints of a physical plan.
func (r *Relations) Orders(root *plan.Node) []string {
	w := hintWriter{Relations: r}
	w.top(root)
	return w.orders
}

type hintWriter struct {
	*Relations
	orders []string
	// sides has the build sides for each hint's name.
	sides map[string][]string
}

// top writes the hints of a tree that is the input of no join.
func (w *hintWriter) top(n *plan.Node) {
	if order := w.order(n); strings.HasPrefix(order, "(") {
		w.orders = append(w.orders, "LEADING("+order+")")
	}
}

// order returns what stands for n in a LEADING hint.
func (w *hintWriter) order(n *plan.Node) string {
	rows := w.ofNode(n).tables
	if queryJoin(n.Op) != nil {
		order := "(" + w.order(n.Inputs[0]) + " " + w.order(n.Inputs[1]) + ")"
		w.method(n)
		return order
	}
	// An operator above a join, such as an aggregation, does not show in the order.
	order := ""
	for _, in := range n.Inputs {
		if order == "" && w.ofNode(in).tables == rows {
			order = w.order(in)
		} else if j := JoinOf(n.Op); j == nil {
			w.top(in)
		}
	}
	if order == "" {
		return w.spell(rows)
	}
	return order
}

func (w *hintWriter) method(join *plan.Node) {
	var name string
	build := join.Inputs[1]
	_, merges := join.Op.(*plan.MergeJoin)
	switch {
	case merges:
		name = "MERGE"
	case build.Delivered.Place == props.Spread:
		name = "SHUFFLE"
	case w.broadcasts(build, w.ofNode(build).tables):
		name = "BROADCAST"
	default:
		return
	}
	if w.sides == nil {
		w.sides = map[string][]string{}
	}
	w.sides[name] = append(w.sides[name], w.spell(w.ofNode(build).tables))
}

// broadcasts reports whether the rows of n are on every worker because an exchange
// has copied just those relations.
func (w *hintWriter) broadcasts(n *plan.Node, rows set) bool {
	for ; len(n.Inputs) == 1 && n.Delivered.Place == props.EveryWorker; n = n.Inputs[0] {
		if routeOf(n.Op).Kind == plan.Broadcast {
			return w.ofNode(n).tables == rows
		}
	}
	return false
}

func (w *hintWriter) spell(s set) string {
	var labels []string
	for id := range s.All() {
		labels = append(labels, quote(w.label(id)))
	}
	if len(labels) == 1 {
		return labels[0]
	}
	return "{" + strings.Join(labels, " ") + "}"
}
