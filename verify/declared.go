package verify

import (
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/sim"
)

// comparesDeclared reports whether a query reads an enum, or reads a char(n) and
// has a padded literal in its SQL.
func comparesDeclared(text string, root *plan.Node) bool {
	padded := false
	for i, part := range strings.Split(text, "'") {
		padded = padded || i%2 == 1 && strings.HasSuffix(part, " ")
	}
	for n := range root.All() {
		scan, ok := n.Op.(*plan.Scan)
		if !ok {
			continue
		}
		for _, c := range scan.Cols {
			if d := scan.Table.Columns[c.Index].Declared; d != nil && (len(d.Labels) > 0 || padded && d.Name == "char") {
				return true
			}
		}
	}
	return false
}

// sortedOtherwise reports whether q has an order, and two answers to it differ in theirs.
func sortedOtherwise(q *plan.Query, a, b *sim.Answer) bool {
	output, ok := q.Root.Op.(*plan.Output)
	return ok && len(output.Order) > 0 && !slices.EqualFunc(a.Rows, b.Rows, sameRow)
}
