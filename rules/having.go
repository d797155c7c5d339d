package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// KeepWitnessed aggregates only the groups that have a row which their HAVING needs:
//
//	Filter m > 5 (Aggregate by k, m := max(t), ... (x))   =>   ... (Aggregate by k, ... (x ⋉ Filter t > 5 (x) on k))
//
// The input is computed twice, so both copies must agree. The rule is for few such rows.
func keepWitnessed() Rule {
	return On("KeepWitnessed", func(c *Context, f *plan.Filter, in []*memo.Group) {
		a, ok := written(in[0]).Op.(*plan.Aggregate)
		if !ok || a.Step != plan.Whole || len(a.Keys) == 0 || c.Settings.Workers == 1 || in[0].Logical().Rows < leastDropped {
			return
		}
		rows := written(in[0]).Inputs[0]
		if witnessed(rows) {
			return
		}
		filters := witnessFilters(f, a)
		if len(filters) == 0 || rows.Logical().Volatile || variesIn(rows, a.GroupKeys()) {
			return
		}
		for _, filter := range rarest(c, filters, rows) {
			if some := c.Add(filter, rows); some.Logical().Rows < in[0].Logical().Rows/2 {
				emitIfAsStrong(c, f, c.Add(a, c.inGroupsOf(rows, some, a)))
			}
		}
	})
}

// witnessFilters returns filters on the input of a, each of which a row of every group that f keeps passes.
func witnessFilters(f *plan.Filter, a *plan.Aggregate) (filters []*plan.Filter) {
	for _, s := range f.Conjuncts {
		col := s.Cols().First()
		at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool { return call.Col == col })
		if at < 0 {
			continue
		}
		if needed := witness(&a.Calls[at], s); len(needed) > 0 && !plan.AnyVolatile(needed...) && !slices.ContainsFunc(needed, (*plan.Scalar).CanFail) {
			filters = append(filters, &plan.Filter{Conjuncts: needed})
		}
	}
	return filters
}

// maxWitnesses bounds the filters tried for one HAVING, since each makes a copy of the whole aggregate.
const maxWitnesses = 4

// rarest returns the maxWitnesses filters that keep the fewest rows.
func rarest(c *Context, filters []*plan.Filter, rows *memo.Group) []*plan.Filter {
	if len(filters) <= maxWitnesses {
		return filters
	}
	kept := map[*plan.Filter]float64{}
	for _, f := range filters {
		kept[f] = estimate(c, f, rows.Logical()).Rows
	}
	slices.SortStableFunc(filters, func(a, b *plan.Filter) int { return cmp.Compare(kept[a], kept[b]) })
	return filters[:maxWitnesses]
}

// inGroupsOf returns the rows whose keys of a are those of some of them.
func (c *Context) inGroupsOf(rows, some *memo.Group, a *plan.Aggregate) *memo.Group {
	return c.withKeysOf(rows, some, a.Keys, fmt.Sprint("of the witnesses for ", a.Calls[0].Col))
}

// withKeysOf returns the rows that agree on cols with some of them. The role names the copies of cols.
func (c *Context) withKeysOf(rows, some *memo.Group, cols []props.ColID, role string) *memo.Group {
	keys, renamed := twinKeys(c, cols, some.Logical().NotNull, role)
	return c.Add(&plan.Join{Kind: plan.Semi, Keys: keys, Witness: true}, rows, c.Add(&plan.Project{Items: renamed}, some))
}

// witnessed reports whether withKeysOf made g.
func witnessed(g *memo.Group) bool {
	j, ok := written(g).Op.(*plan.Join)
	return ok && j.Witness
}

// witness returns the terms that some row must pass for the result of a call to pass s, or none.
func witness(call *plan.AggCall, s *plan.Scalar) []*plan.Scalar {
	if !s.Cols().Has(call.Col) || s.Cols().Len() > 1 || call.Declared != nil || len(call.Args) > 1 {
		return nil
	}
	terms, name := slices.Clone(plan.Conjuncts(call.Filter)), call.Function().Bare()
	if name == "bool_or" && s.Col == call.Col {
		return append(terms, plan.Conjuncts(call.Args[0])...)
	}
	c, ok := near.Compared(s, s.Cols())
	if !ok || c.Own.Col == 0 || c.Ties != nil || c.Func == plan.NotDistinct {
		return nil
	}
	n, isNumber := number(c.Other)
	positive := isNumber && (c.Func == plan.Gt && n >= 0 || (c.Func == plan.Ge || c.Func == plan.Eq) && n > 0)
	switch {
	case (name == "min" || name == "max") && call.Type == call.Args[0].Type:
		return append(terms, plan.Test(c.Func, call.Args[0], c.Other))
	case !positive:
		return nil
	case (name == "count_if" || name == "countif") && call.Args[0].Type.Kind == catalog.Boolean:
		return append(terms, plan.Conjuncts(call.Args[0])...)
	case name != "count" && name != "sum":
		return nil
	case len(call.Args) == 1 && call.Args[0].Func == plan.Case && len(call.Args[0].Args) == 3:
		if otherwise := call.Args[0].Args[2]; otherwise.Null || name == "sum" && otherwise.IsLiteral() && otherwise.Value == "0" {
			return append(terms, plan.Conjuncts(call.Args[0].Args[0])...)
		}
	}
	return terms
}
