package explain_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/explain"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

const (
	twoTables   = "select c_name, o_totalprice from customer join orders on c_custkey = o_custkey"
	threeTables = "select n_name, o_totalprice from nation, customer c, orders where n_nationkey = c_nationkey and c_custkey = o_custkey"
)

func tpch(t *testing.T) *catalog.Catalog {
	cat, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	return cat
}

func parse(t *testing.T, sql string) *plan.Query {
	t.Helper()
	q, err := frontend.Parse(sql, tpch(t))
	require.NoError(t, err)
	return q
}

// optimizer takes settings as NAME=VALUE, and the names of rules to disable.
func optimizer(t *testing.T, changes ...string) *weir.Optimizer {
	t.Helper()
	s := settings.Default()
	var disabled []string
	for _, change := range changes {
		if name, value, ok := strings.Cut(change, "="); ok {
			require.NoError(t, s.Set(name, value))
		} else {
			disabled = append(disabled, change)
		}
	}
	o := weir.New(s)
	require.NoError(t, o.Disable(disabled...))
	return o
}

func explainer(t *testing.T, o *weir.Optimizer, sql string) (*explain.Explainer, *weir.Result) {
	t.Helper()
	r, err := o.Optimize(t.Context(), parse(t, sql))
	require.NoError(t, err)
	e, err := explain.New(o, r)
	require.NoError(t, err)
	return e, r
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, write(&text))
	return text.String()
}

// net returns what a difference adds to a plan's cost.
func net(d explain.Difference) (sum float64) {
	for _, s := range d.Added {
		sum += s.Cost
	}
	for _, s := range d.Removed {
		sum -= s.Cost
	}
	return sum
}

func TestGreedyHasNoMemo(t *testing.T) {
	o := optimizer(t)
	r, err := o.Greedy(t.Context(), parse(t, twoTables))
	require.NoError(t, err)
	_, err = explain.New(o, r)
	require.ErrorContains(t, err, "no memo")
}
