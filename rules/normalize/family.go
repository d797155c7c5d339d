package normalize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file makes one input for blocks that read the same tables under different filters.

// shape spells the tables of a block and the keys that join them, and returns the names that it gave
// the columns. It puts the scans in the order of that spelling.
func (b *block) shape() (string, props.Namer) {
	slices.SortStableFunc(b.scans, func(x, y *plan.Scan) int { return cmp.Compare(x.Table.Name, y.Table.Name) })
	var tables, equalities []string
	places := map[props.ColID][2]int{}
	for i, scan := range b.scans {
		tables = append(tables, scan.Table.Name)
		for _, col := range scan.Cols {
			places[col.Col] = [2]int{i, col.Index}
		}
	}
	names := props.Namer(func(col props.ColID) string { return fmt.Sprint(places[col]) })
	for _, term := range b.terms {
		if x, y, ok := term.Equates(); ok && places[x][0] != places[y][0] {
			equalities = append(equalities, min(names(x), names(y))+max(names(x), names(y)))
		}
	}
	slices.Sort(equalities)
	return strings.Join(slices.Concat(tables, equalities), "\x00"), names
}

// joinedScans returns the cross join of the scans that blocks of one shape have, or nil if those differ in
// their rows. It adds to names the ids that the blocks' columns have in it.
func (c *Context) joinedScans(family []*block, names renaming) (in *plan.Node) {
	for i, scan := range family[0].scans {
		scan = new(*scan)
		scan.Cols = nil
		for _, b := range family {
			if !sameRows(*scan, *b.scans[i]) {
				return nil
			}
			scan = c.adopt(scan, b.scans[i], names)
		}
		if in == nil {
			in = plan.NewNode(scan)
		} else {
			in = join{kind: plan.Inner, left: in, right: plan.NewNode(scan)}.node()
		}
	}
	return in
}

// filterByAny returns the rows that pass all the terms of any list. It also returns for each list
// what those rows must still pass, or nil.
func filterByAny(in *plan.Node, lists [][]*plan.Scalar) (*plan.Node, []*plan.Scalar) {
	common := slices.Clone(lists[0])
	for _, list := range lists[1:] {
		common = slices.DeleteFunc(common, func(s *plan.Scalar) bool { return !has(list, s) })
	}
	own := each(lists, func(list []*plan.Scalar) *plan.Scalar {
		return allOf(slices.DeleteFunc(list, func(s *plan.Scalar) bool { return has(common, s) })...)
	})
	if !slices.Contains(own, nil) {
		common = append(common, connect(plan.Or, slices.Clone(own)))
	}
	return filter(in, common...), own
}
