package fragmenter

import (
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// namer returns names that tell apart the columns of some trees. Columns that
// were pruned, or that only a losing plan had, take no name from the others.
func namer(columns *plan.Columns, roots ...*plan.Node) props.Namer {
	if columns == nil {
		return nil
	}
	used := mentioned(roots)
	sharing := map[string]int{}
	for id := range used.All() {
		sharing[columns.Get(id).Name]++
	}
	names, taken := make([]string, columns.Len()+1), map[string]int{}
	// The columns of the result have first pick.
	first := roots[0].Logical.Cols
	for _, id := range append(first.List(), used.Minus(first).List()...) {
		c := columns.Get(id)
		base := c.Name
		if sharing[base] > 1 && c.Table != "" {
			base = c.Table + "." + c.Name
		}
		name := base
		for taken[name] > 0 || name != base && sharing[name] > 0 {
			taken[base]++
			name = fmt.Sprintf("%s_%d", base, taken[base])
		}
		if taken[name] = 1; int(id) < len(names) {
			names[id] = name
		}
	}
	return func(id props.ColID) string {
		if 0 <= id && int(id) < len(names) && names[id] != "" {
			return names[id]
		}
		return fmt.Sprintf("%s#%d", columns.Get(id).Name, id)
	}
}

// mentioned returns the columns that the trees output or read.
func mentioned(roots []*plan.Node) props.ColSet {
	var cols props.ColSet
	for _, root := range roots {
		for n := range root.All() {
			cols = cols.Union(n.Logical.Cols)
			if scan, ok := n.Op.(*plan.SharedScan); ok {
				cols = cols.Union(scan.Omit)
			} else if op, ok := n.Op.(plan.Reader); ok {
				cols = cols.Union(op.Uses())
			}
		}
	}
	return cols
}
