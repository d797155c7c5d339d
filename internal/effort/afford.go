package effort

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// perWork is how much effort on statistics a query gets for each unit of the budget.
const perWork = 100

// Afford returns e, with those statistics hidden from it that would take too long
// on q, and a warning if there are any. Deciding this once keeps estimates independent of the search's
// order. A budget below the default does not change estimates.
func Afford(e search.Estimator, q *plan.Query, s settings.Settings) (search.Estimator, []string) {
	budget := max(s.Budget, settings.Default().Budget)
	onSamples, onLists := ofPlan(q.Root)
	if max(onSamples, onLists)/perWork <= budget {
		return e, nil
	}
	plain, hidden := withoutSamples{Estimator: e, tables: map[*catalog.Table]*catalog.Table{}}, "samples"
	if onLists/perWork > budget {
		plain.noDistributions, hidden = true, "samples, common values or histograms"
	}
	return plain, []string{fmt.Sprintf("the query has so many filters and joins that its estimates use no %s (search_budget is %d)", hidden, s.Budget)}
}

// withoutSamples is an estimator for one query, which sees tables that have no sample.
type withoutSamples struct {
	search.Estimator
	noDistributions bool
	tables          map[*catalog.Table]*catalog.Table
}

func (e withoutSamples) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	if scan, ok := op.(*plan.Scan); ok {
		plain := *scan
		plain.Table, op = e.table(scan.Table), &plain
	}
	return e.Estimator.Estimate(op, out, inputs)
}

func (e withoutSamples) table(t *catalog.Table) *catalog.Table {
	if e.tables[t] == nil {
		plain := *t
		plain.Sample, plain.Columns = nil, slices.Clone(t.Columns)
		for i := range plain.Columns {
			if plain.Columns[i].Sample = nil; e.noDistributions {
				plain.Columns[i].Distribution = nil
			}
		}
		e.tables[t] = &plain
	}
	return e.tables[t]
}
