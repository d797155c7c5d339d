package normalize

import (
	"cmp"
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// renaming gives some columns other ids.
type renaming map[props.ColID]props.ColID

func (r renaming) col(c props.ColID) props.ColID { return cmp.Or(r[c], c) }

func (r renaming) list(cols []props.ColID) []props.ColID { return each(cols, r.col) }

func (r renaming) scalar(s *plan.Scalar) *plan.Scalar { return s.Rename(r.col) }

// fresh returns a renaming of cols to new ids.
func (c *Context) fresh(cols props.ColSet) renaming {
	r := renaming{}
	for col := range cols.All() {
		r[col] = c.Columns.Add(c.Columns.Get(col))
	}
	return r
}

// duplicate returns a copy of a plan that defines columns of its own.
func (c *Context) duplicate(n *plan.Node) (*plan.Node, renaming, error) {
	var cols props.ColSet
	for n := range n.All() {
		cols = cols.Union(n.Logical.Cols)
	}
	if c.Columns.Len()+cols.Len() > maxColumns {
		return nil, nil, fmt.Errorf("the subqueries need more than %d columns as joins", maxColumns)
	}
	r := c.fresh(cols)
	n, err := r.tree(n)
	return n, r, err
}

// maxColumns stops subqueries that each need a copy of all those before them.
const maxColumns = 40_000

// tree renames the columns throughout a plan.
func (r renaming) tree(n *plan.Node) (*plan.Node, error) {
	op, ok := r.operator(n.Op)
	if !ok {
		return nil, fmt.Errorf("a correlated subquery needs a copy of the operator %s, which cannot be made", n.Op.Name())
	}
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		var err error
		if inputs[i], err = r.tree(in); err != nil {
			return nil, err
		}
	}
	return plan.NewNode(op, inputs...), nil
}

// operator renames the columns that op reads and defines, if it knows how.
func (r renaming) operator(op plan.Operator) (plan.Operator, bool) {
	if renamer, ok := op.(plan.Renamer); ok {
		return embedded(op, renamer.Rename(r.col)), true
	}
	return nil, false
}
