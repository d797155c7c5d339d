// Package plantest plans queries over the trap tables, for tests.
//
// The tables have the columns id, k, j, v and s, and hundreds of millions of
// rows by their statistics. a and b are scattered. c, d and f are bucketed on k
// in 16, 8 and 6 buckets, and e on (k, j). r is small and replicated. [Catalog]
// adds three that are like c, and have no data: sa and sb with each bucket
// sorted by k, and six with 6 buckets.
package plantest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/render"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/check"
)

// The planners, and the settings under which joins are as written and partitioned.
const (
	Memo        = "memo"
	Greedy      = "greedy"
	Partitioned = "join_distribution_type=PARTITIONED join_reordering_strategy=NONE"
)

// Exhaustive reports whether the runs that take minutes are asked for. Call it
// inside a test: Go's test cache does not see a variable that is read earlier.
func Exhaustive() bool { return os.Getenv("WEIR_EXHAUSTIVE") != "" }

// Path returns the path of a file under the module's testdata.
func Path(name string) string {
	root, _ := os.Getwd() // A test runs in its package's folder.
	for root != filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	return filepath.Join(root, "testdata", name)
}

// Catalog returns a new copy of the tables.
func Catalog(t testing.TB) *catalog.Catalog {
	t.Helper()
	data, err := os.ReadFile(Path("traps/catalog-large.json"))
	require.NoError(t, err)
	tables, err := catalog.Parse(data)
	require.NoError(t, err)
	for _, name := range []string{"sa", "sb"} {
		sorted := *tables.Table("c")
		sorted.Name, sorted.Layout.SortedBy = name, []string{"k"}
		tables.Tables = append(tables.Tables, &sorted)
	}
	six := *tables.Table("c")
	six.Name, six.Layout.Buckets = "six", 6
	tables.Tables = append(tables.Tables, &six)
	return tables
}

// Settings returns the defaults, changed by NAME=VALUE pairs with spaces between.
func Settings(t testing.TB, pairs string) settings.Settings {
	t.Helper()
	s := settings.Default()
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		require.NoError(t, s.Set(name, value))
	}
	return s
}

// Result plans sql over tables, and requires that the plan passes the checker.
func Result(t testing.TB, tables *catalog.Catalog, planner, pairs, sql string) *weir.Result {
	t.Helper()
	q, err := frontend.Parse(sql, tables)
	require.NoError(t, err)
	o := weir.New(Settings(t, pairs))
	plan := o.Optimize
	if planner != Memo {
		require.Equal(t, Greedy, planner)
		plan = o.Greedy
	}
	r, err := plan(t.Context(), q)
	require.NoError(t, err)
	if err := check.Plan(r.Plan); err != nil {
		t.Fatalf("%v\n%s", err, Shape(t, r.Plan))
	}
	return r
}

// Plan is [Result] over [Catalog], for the fragments alone.
func Plan(t testing.TB, planner, pairs, sql string) *fragmenter.Plan {
	t.Helper()
	return Result(t, Catalog(t), planner, pairs, sql).Plan
}

// Shape returns a plan as text, without rows and costs.
func Shape(t testing.TB, p *fragmenter.Plan) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, render.Text(&text, p, render.ShapeOnly))
	return text.String()
}

// Golden runs a case whose command is the planner and whose arguments are settings.
func Golden(t *testing.T, d *datadriven.TestData) string {
	t.Helper()
	pairs := ""
	for _, arg := range d.CmdArgs {
		pairs += " " + arg.String()
	}
	// An empty line would end the expected text.
	return strings.ReplaceAll(Shape(t, Plan(t, d.Cmd, pairs, d.Input)), "\n\n", "\n")
}

// RangeJoins returns named joins by ranges, and gives a [Catalog] the bounds that they need to get bins.
func RangeJoins(tables *catalog.Catalog) map[string]string {
	for _, table := range []string{"a", "b"} {
		id := &tables.Table(table).Columns[0]
		id.Min, id.Max = "5", "500"
	}
	return map[string]string{
		"numbers": "SELECT a.id, b.id FROM a LEFT JOIN b ON a.id >= b.id AND (a.id < b.v OR b.v IS NULL)",
		"dates": `WITH d AS (SELECT id, date '1969-12-01' + CAST(id AS integer) AS since, date '1969-12-01' + CAST(v AS integer) AS until FROM b)
			SELECT a.id, d.id FROM (SELECT id, date '1969-12-01' + CAST(id AS integer) AS d FROM a) a JOIN d ON d BETWEEN since AND until`,
	}
}
