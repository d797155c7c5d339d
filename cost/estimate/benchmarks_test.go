package estimate_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

func benchmarkCatalog(t testing.TB, name string) *catalog.Catalog {
	t.Helper()
	cat, err := builtin.Catalog(name)
	require.NoError(t, err)
	return cat
}

// The true counts are DuckDB's at scale 1.
func TestEstimatesAreNearTheTruth(t *testing.T) {
	catalogs := map[string]*catalog.Catalog{"tpch": benchmarkCatalog(t, "tpch"), "tpcds": benchmarkCatalog(t, "tpcds")}
	for _, c := range []struct {
		name, benchmark, sql string
		rows                 float64
	}{
		{"range", "tpch", "SELECT * FROM orders WHERE o_orderdate >= date '1994-01-01' AND o_orderdate < date '1995-01-01'", 227597},
		{"list", "tpch", "SELECT * FROM lineitem WHERE l_shipmode IN ('MAIL', 'SHIP')", 1715437},
		{"disjunction", "tpch", "SELECT * FROM part WHERE p_size < 10 OR p_brand = 'Brand#12'", 42991},
		{"disjunction across a join", "tpch", "SELECT * FROM customer, orders WHERE o_custkey = c_custkey AND (c_mktsegment = 'BUILDING' AND c_nationkey < 5 AND o_orderpriority = '5-LOW' OR c_mktsegment = 'MACHINERY' AND c_nationkey > 20 AND o_orderpriority = '2-HIGH')", 21836},
		{"foreign key", "tpch", "SELECT * FROM orders, customer WHERE o_custkey = c_custkey AND c_mktsegment = 'BUILDING'", 303959},
		{"composite key", "tpch", "SELECT * FROM lineitem, partsupp WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey", 6001215},
		{"semi join", "tpch", "SELECT * FROM customer WHERE c_custkey IN (SELECT o_custkey FROM orders)", 99996},
		{"anti join", "tpch", "SELECT * FROM customer WHERE NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)", 50004},
		{"left join", "tpch", "SELECT * FROM customer LEFT JOIN orders ON o_custkey = c_custkey", 1550004},
		{"years of a date", "tpch", "SELECT DISTINCT extract(year FROM o_orderdate) FROM orders", 7},
		{"key and its attributes", "tpch", "SELECT DISTINCT c_custkey, c_name, n_name FROM customer, nation WHERE c_nationkey = n_nationkey", 150000},
		{"union", "tpch", "SELECT c_name FROM customer UNION ALL SELECT s_name FROM supplier", 160000},
		{"NULLs", "tpcds", "SELECT * FROM store_sales WHERE ss_store_sk IS NULL", 130034},
		{"amounts lean to zero", "tpcds", "SELECT * FROM store_returns WHERE sr_return_amt < 1000", 195757},
		{"year of a wide calendar", "tpcds", "SELECT * FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk AND d_year = 2000", 553861},
		{"month of a wide calendar", "tpcds", "SELECT * FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk AND d_moy = 8", 294246},
		{"month picked by a subquery", "tpcds", "SELECT * FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk AND d_month_seq = (SELECT d_month_seq FROM date_dim WHERE d_date = date '2000-08-01')", 59760},
		{"years of the sales", "tpcds", "SELECT DISTINCT d_year FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk", 6},
		{"sales and their returns", "tpcds", "SELECT * FROM store_sales, store_returns WHERE ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number", 287514},
		{"addresses of the sales", "tpcds", "SELECT 1 FROM store_sales, customer, customer_address WHERE c_customer_sk = ss_customer_sk AND ca_address_sk = c_current_addr_sk AND ca_state IN ('KY', 'GA', 'NM')", 270747},
		{"customers of a quarter", "tpcds", "SELECT DISTINCT ss_customer_sk FROM store_sales, date_dim WHERE d_date_sk = ss_sold_date_sk AND d_year = 2001 AND d_moy BETWEEN 4 AND 6", 6708},
		{"rollup", "tpcds", "SELECT count(*) FROM item GROUP BY ROLLUP (i_category, i_item_id)", 16862},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := optimize(t, catalogs[c.benchmark], c.sql).Root.Logical.Rows
			assert.LessOrEqual(t, max(got/c.rows, c.rows/got), 1.5, "estimated %.0f rows of %.0f", got, c.rows)
		})
	}
}

func TestALeftJoinOnAKeyKeepsItsRowCount(t *testing.T) {
	const sales = `(SELECT d_year y, %[1]s_item_sk i, %[1]s_%[2]s c, count(*) n FROM %[3]s, date_dim
		WHERE %[1]s_sold_date_sk = d_date_sk AND d_year = 2000 GROUP BY 1, 2, 3)`
	cat := benchmarkCatalog(t, "tpcds")
	store, mail := fmt.Sprintf(sales, "ss", "customer_sk", "store_sales"), fmt.Sprintf(sales, "cs", "bill_customer_sk", "catalog_sales")
	alone := optimize(t, cat, "SELECT * FROM "+store+" a").Root.Logical.Rows
	joined := optimize(t, cat, "SELECT * FROM "+store+" a LEFT JOIN "+mail+" b USING (y, i, c)").Root.Logical.Rows
	assert.InEpsilon(t, alone, joined, 1e-6)
}

func TestDefaultsWithoutStatistics(t *testing.T) {
	cat, err := frontend.ParseSchema("", `
		CREATE TABLE parent (id int PRIMARY KEY, name text);
		CREATE TABLE child (parent int, amount int, note text)`)
	require.NoError(t, err)
	for sql, rows := range map[string]float64{
		"SELECT * FROM child":                                 1e6,
		"SELECT * FROM parent WHERE id = 7":                   1,
		"SELECT * FROM child WHERE amount = 7":                1e4,
		"SELECT * FROM child WHERE amount > 7":                1e6 / 3,
		"SELECT DISTINCT note FROM child":                     1e5,
		"SELECT * FROM child JOIN parent ON id = parent":      1e6,
		"SELECT * FROM child LEFT JOIN parent ON id = parent": 1e6,
		"SELECT sum(amount) FROM child":                       1,
		"SELECT * FROM child LIMIT 10":                        10,
	} {
		assert.InEpsilon(t, rows, optimize(t, cat, sql).Root.Logical.Rows, 0.01, sql)
	}
}

// eachBenchmarkQuery visits all of TPC-H and every tenth query of TPC-DS.
func eachBenchmarkQuery(t *testing.T, visit func(t *testing.T, cat *catalog.Catalog, sql string)) {
	t.Helper()
	for name, stride := range map[string]int{"tpch": 1, "tpcds": 10} {
		cat := benchmarkCatalog(t, name)
		queries, err := builtin.Queries(name)
		require.NoError(t, err)
		for i := 0; i < len(queries); i += stride {
			t.Run(queries[i].Name, func(t *testing.T) { visit(t, cat, queries[i].SQL) })
		}
	}
}

// requireOneEstimate checks that every order of each group's joins gives its estimate.
func requireOneEstimate(t *testing.T, estimator search.Estimator, r *weir.Result) {
	t.Helper()
	for _, g := range r.Search.Memo.Groups() {
		want := g.Logical()
		require.True(t, want.Rows >= 1 && !math.IsInf(want.Bytes(), 0), "%s has %v rows", g.ID(), want.Rows)
		for _, e := range g.Exprs() {
			if _, ok := e.Op.(*plan.Join); ok && e.Rule == "EnumerateJoins" {
				got := estimator.Estimate(e.Op, want, memo.Logicals(nil, e.Inputs))
				require.Equal(t, math.Float64bits(want.Rows), math.Float64bits(got.Rows), "%s: %v and %v", g.ID(), want.Rows, got.Rows)
			}
		}
	}
}

func TestEstimatesDoNotDependOnJoinOrder(t *testing.T) {
	eachBenchmarkQuery(t, func(t *testing.T, cat *catalog.Catalog, sql string) {
		requireOneEstimate(t, estimate.New(settings.Default()), optimize(t, cat, sql))
	})
}

// nudged multiplies every estimate by a hair more than 1.
type nudged struct{ search.Estimator }

func (n nudged) Estimate(op plan.Operator, out *props.Logical, inputs []*props.Logical) props.Estimate {
	e := n.Estimator.Estimate(op, out, inputs)
	e.Rows *= 1 + 1e-9
	return e
}

func TestCorrectingRowsKeepsAllElse(t *testing.T) {
	eachBenchmarkQuery(t, func(t *testing.T, cat *catalog.Catalog, sql string) {
		o := weir.New(settings.Default())
		o.Estimator = nudged{o.Estimator}
		plain, wrapped := optimize(t, cat, sql), optimizeWith(t, o, cat, sql)
		assert.InEpsilon(t, plain.Plan.Cost, wrapped.Plan.Cost, 1e-5)
		assert.InEpsilon(t, plain.Root.Logical.Rows, wrapped.Root.Logical.Rows, 1e-5)
	})
}

func BenchmarkPlanning(b *testing.B) {
	for _, name := range builtin.Names() {
		queries, err := builtin.Queries(name)
		require.NoError(b, err)
		full, basic := benchmarkCatalog(b, name), benchmarkCatalog(b, name)
		for i, t := range basic.Tables {
			basic.Tables[i] = t.Basic()
		}
		for i, cat := range []*catalog.Catalog{basic, full} {
			pass := func(b *testing.B) {
				for _, q := range queries {
					optimize(b, cat, q.SQL)
				}
			}
			b.Run(name+[]string{"/basic", "/full"}[i], func(b *testing.B) {
				pass(b) // unpacks the samples
				for b.Loop() {
					pass(b)
				}
			})
		}
	}
}

func TestALongerJoinWithFewHitsKeepsWhatThePairShowed(t *testing.T) {
	cat, err := builtin.Catalog("tpcds")
	require.NoError(t, err)
	r := optimize(t, cat, "SELECT 1 FROM customer, customer_address, customer_demographics "+
		"WHERE c_current_addr_sk = ca_address_sk AND cd_demo_sk = c_current_cdemo_sk AND ca_state IN ('KY', 'GA', 'NM')")
	require.InEpsilon(t, 9460, r.Root.Logical.Rows, 0.2)
}
