package fuzz

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// addFeatures notes each kind of operator and exchange in p, as "Name" and as
// "Name: variant".
func addFeatures(features map[string]bool, p *fragmenter.Plan) {
	add := func(name string, variants map[string]bool) {
		features[name] = true
		for variant, present := range variants {
			if present {
				features[name+": "+variant] = true
			}
		}
	}
	for _, f := range p.Fragments {
		add("Fragment", map[string]bool{string(f.Partitioning): true, "grouped": f.Execution.Lifespans > 1})
		if f.ID != p.Sections[f.Section].Fragments[0] {
			add("Exchange", routings(f.Output.Routing))
		}
		for n := range f.Root.All() {
			add(n.Op.Name(), variants(n.Op))
		}
	}
}

func routings(r plan.Routing) map[string]bool {
	return map[string]bool{
		string(r.Kind):           true,
		"gather, merging":        len(r.Order) > 0 && !r.InTurn,
		"hash, by buckets":       r.Func != nil,
		"hash, NULLs everywhere": r.Nulls == props.NullsEverywhere,
		"hash, NULLs spread":     r.Nulls == props.NullsAnywhere,
		"hash, hot keys":         r.Hot != nil,
		"gather, in turn":        r.InTurn,
	}
}

func variants(op plan.Operator) map[string]bool {
	switch op := op.(type) {
	case *plan.Scan:
		return map[string]bool{
			"bucketed":       op.Layout.Kind == catalog.Bucketed,
			"folded":         op.Layout.Kind == catalog.Bucketed && op.Layout.Buckets != op.Table.Layout.Buckets,
			"runtime filter": op.Skips != nil,
			"replicated":     op.Layout.Kind == catalog.Replicated,
			"pruned":         len(op.Partitions) > 0,
		}
	case *plan.TableWriter:
		return map[string]bool{
			string(op.Table.Layout.Kind): op.Table.Layout.Kind != catalog.Scattered,
			"partitioned":                op.Table.Partitioned(),
			"sorted":                     len(op.Order()) > 0,
		}
	case *plan.HashJoin:
		found := map[string]bool{
			string(op.Kind): true,
			"hot keys":      op.Hot != nil,
			"pooled":        op.Pooled,
			"no key":        len(op.Keys) == 0,
			"null-safe key": slices.ContainsFunc(op.Keys, func(k plan.JoinKey) bool { return k.NullSafe }),
		}
		if op.Makes != nil {
			found[string(op.Makes.Route)+" filter"] = true
		}
		return found
	case *plan.Window:
		return map[string]bool{"over ranges": op.Ranged}
	case *plan.Aggregate:
		return map[string]bool{string(op.Step): op.Step != plan.Whole, "streaming": op.Streaming}
	case *plan.Limit:
		return map[string]bool{"partial": op.Partial, "offset": op.Offset > 0}
	case *plan.LocalExchange:
		return routings(op.Routing)
	case *fragmenter.TempWrite:
		return map[string]bool{"exchange": op.Label == "", "shared CTE": op.Label != ""}
	}
	return nil
}
