package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

const fourTables = `SELECT 1 FROM lineitem, orders o, customer c, nation
	WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey AND c_acctbal > 0`

func counted(rows float64, relations ...string) estimate.Cardinality {
	return estimate.Cardinality{Relations: relations, Rows: rows}
}

func TestInjectedCounts(t *testing.T) {
	cat := benchmarkCatalog(t, "tpch")
	injected := func(sql string, counts ...estimate.Cardinality) (*weir.Optimizer, error) {
		o := weir.New(settings.Default())
		q, err := frontend.Parse(sql, cat)
		require.NoError(t, err)
		forms, err := normalize.Forms(t.Context(), q, o.Settings, o.Rewrites)
		require.NoError(t, err)
		o.Estimator, err = estimate.Inject(o.Estimator, forms, counts)
		return o, err
	}
	rows := func(sql string, counts ...estimate.Cardinality) float64 {
		o, err := injected(sql, counts...)
		require.NoError(t, err)
		r := optimizeWith(t, o, cat, sql)
		requireOneEstimate(t, o.Estimator, r)
		for n := range r.Root.All() {
			if scan, ok := n.Op.(*plan.Scan); ok && scan.Alias == "c" {
				assert.Equal(t, 150000.0, n.Logical.Rows, "the count of a filtered table is not its scan's")
			}
		}
		return r.Root.Logical.Rows
	}
	plain := rows(fourTables)
	assert.Equal(t, 42.0, rows(fourTables, counted(42, "Nation", "c", "orders", "lineitem"), counted(7, "o", "c")))
	assert.InEpsilon(t, plain/100, rows(fourTables, counted(1363, "c")), 0.05)
	assert.InEpsilon(t, plain/100, rows(fourTables, counted(13630, "o", "c")), 0.05)
	assert.Equal(t, 5.0, rows("SELECT 1 FROM nation", counted(5, "nation")))
	assert.Equal(t, 9.0, rows("SELECT n_name FROM region LEFT JOIN nation ON n_regionkey = r_regionkey", counted(9, "nation", "region")))
	assert.Equal(t, 28.0, rows("SELECT n_name FROM nation UNION ALL SELECT n_name FROM nation", counted(3, "nation#2")))

	for message, counts := range map[string][]estimate.Cardinality{
		`the query has no relation "nations"`: {counted(1, "nations")},
		"cannot have -1 rows":                 {counted(-1, "o")},
		"is given two row counts":             {counted(1, "o", "c"), counted(2, "c", "o")},
		"named twice":                         {counted(1, "o", "orders")},
	} {
		_, err := injected(fourTables, counts...)
		assert.ErrorContains(t, err, message)
	}
}

func TestSubject(t *testing.T) {
	cat := benchmarkCatalog(t, "tpch")
	subject, ok := estimate.SubjectOf(optimize(t, cat, fourTables+" AND o_totalprice > c_acctbal").Root.Logical.Estimate)
	require.True(t, ok)
	filters := map[string]int{}
	for _, r := range subject.Relations {
		filters[r.Name()] = len(r.Filter)
	}
	assert.Equal(t, map[string]int{"lineitem": 0, "o": 0, "c": 1, "nation": 0}, filters)
	assert.Len(t, subject.Equal, 3)
	assert.Len(t, subject.Predicates, 1)
	assert.True(t, subject.NullSafe.Empty())

	const nullSafe = "SELECT 1 FROM store_sales JOIN web_sales ON ss_customer_sk IS NOT DISTINCT FROM ws_bill_customer_sk"
	subject, _ = estimate.SubjectOf(optimize(t, benchmarkCatalog(t, "tpcds"), nullSafe).Root.Logical.Estimate)
	assert.Equal(t, 2, subject.NullSafe.Len())

	_, ok = estimate.SubjectOf(optimize(t, cat, "SELECT DISTINCT o_custkey FROM orders").Root.Logical.Estimate)
	assert.False(t, ok)
}

// tenth keeps a tenth of its input, and says so.
type tenth struct{}

func (tenth) Name() string                                 { return "Tenth" }
func (tenth) Derive(inputs []*props.Logical) props.Logical { return inputs[0].Restrict(inputs[0].Cols) }

func (tenth) Estimate(_ estimate.Estimator, _ *props.Logical, inputs []*props.Logical) props.Estimate {
	return props.Estimate{Rows: inputs[0].Rows / 10}
}

func TestAnOperatorBringsItsEstimate(t *testing.T) {
	scan, err := plan.NewScan(&plan.Columns{}, benchmarkCatalog(t, "tpch").Table("orders"), "o_orderpriority")
	require.NoError(t, err)
	e := estimate.New(settings.Default())
	in := search.NewNode(e, scan)
	out := search.NewNode(e, tenth{}, in).Logical
	assert.Equal(t, 150000.0, out.Rows)
	assert.Equal(t, in.Logical.Width, out.Width)
	assert.InEpsilon(t, 5, out.Distinct(out.Cols.List()), 1e-6)
}
