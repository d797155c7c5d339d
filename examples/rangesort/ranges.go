package rangesort

import (
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Ranges is the property that no row sorts, by Key, after one on a later worker.
type Ranges struct {
	Key  props.SortKey
	Type catalog.Type
	// Cuts are the ascending values at which one range ends and the next starts.
	Cuts []float64
}

// Satisfies implements [props.Property]. Where the cuts are does not matter.
func (r Ranges) Satisfies(want props.Property, _ *props.Logical) bool {
	w, ok := want.(Ranges)
	return ok && w.Key == r.Key
}

// Format implements [props.Property].
func (r Ranges) Format(names props.Namer) string {
	return "ranges of " + props.Ordering{r.Key}.Format(names)
}

// Worker returns an expression for the worker that has a row.
func (r Ranges) Worker() *plan.Scalar {
	workers := make([]*plan.Scalar, len(r.Cuts)+1)
	for i := range workers {
		workers[i] = plan.Int(int64(i))
	}
	nulls := workers[len(r.Cuts)]
	if r.Key.NullsFirst {
		nulls = workers[0]
	}
	if r.Key.Descending {
		slices.Reverse(workers)
	}
	double := catalog.Double.Type()
	key := plan.Call(plan.Cast, double, plan.Col(r.Key.Col, r.Type))
	cases := []*plan.Scalar{plan.Test(plan.IsNull, key), nulls}
	for i, cut := range r.Cuts {
		cases = append(cases, plan.Test(plan.Lt, key, plan.Literal(fmt.Sprint(cut), double)), workers[i])
	}
	return plan.Call(plan.Case, nulls.Type, append(cases, workers[len(r.Cuts)])...)
}
