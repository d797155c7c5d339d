// Package stored spells the read of a temporary table as ordinary operators, so
// that what is known of the table's rows can be carried through the read.
package stored

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Reading returns the operators, lowest first, that rename, filter and drop the
// columns of a table as r does.
func Reading(r plan.SharedRead, table props.ColSet) []search.Physical {
	var ops []search.Physical
	rename, out := &plan.Project{}, props.ColSet{}
	for _, m := range r.Cols {
		if out = out.With(m.Out); m.In == m.Out {
			rename.Pass = rename.Pass.With(m.In)
		} else {
			rename.Items = append(rename.Items, plan.Item{Col: m.Out, Expr: plan.Col(m.In, catalog.Type{})})
		}
	}
	if len(rename.Items) > 0 || rename.Pass != table {
		ops = append(ops, rename)
	}
	if len(r.Filter) > 0 {
		ops = append(ops, &plan.Filter{Conjuncts: r.Filter})
	}
	if !r.Omit.Empty() {
		ops = append(ops, &plan.Project{Pass: out.Minus(r.Omit)})
	}
	return ops
}
