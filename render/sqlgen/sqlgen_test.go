//go:build cgo

package sqlgen_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify/sim"
)

const traps = "../../testdata/traps"

func openTraps(t *testing.T) (*sql.DB, *catalog.Catalog) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(traps, "catalog.json"))
	require.NoError(t, err)
	cat, err := catalog.Parse(data)
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, dataset.Load(t.Context(), db, filepath.Join(traps, "data"), cat.Tables...))
	return db, cat
}

// requireMeans checks that q, written as SQL, has the answer of text.
func requireMeans(t *testing.T, db *sql.DB, q *plan.Query, text string) {
	t.Helper()
	want, err := sim.Query(t.Context(), db, text)
	require.NoError(t, err)
	got, err := sim.Evaluate(t.Context(), db, q)
	require.NoError(t, err)
	require.NoError(t, sim.Compare(got, want))
}

// TestText shows the SQL for each query, and checks that it means the same.
func TestText(t *testing.T) {
	db, cat := openTraps(t)
	datadriven.RunTest(t, "testdata/duckdb", func(t *testing.T, d *datadriven.TestData) string {
		q, err := frontend.Parse(d.Input, cat)
		require.NoError(t, err)
		requireMeans(t, db, q, d.Input)
		text, err := sqlgen.DuckDB.Tree(q.Root, q.Columns)
		require.NoError(t, err)
		return text
	})
}

func TestTrapsKeepTheirMeaning(t *testing.T) {
	db, cat := openTraps(t)
	paths, err := filepath.Glob(filepath.Join(traps, "cases", "*.sql"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			q, err := frontend.Parse(string(text), cat)
			require.NoError(t, err)
			requireMeans(t, db, q, string(text))
		})
	}
}

// inSteps returns n with each aggregation in three steps. The first sees each
// row of table a apart.
func inSteps(t *testing.T, n *plan.Node, columns *plan.Columns) *plan.Node {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = inSteps(t, in, columns)
	}
	whole, ok := n.Op.(*plan.Aggregate)
	if !ok {
		return plan.NewNode(n.Op, inputs...)
	}
	partial, final, ok := whole.Split(columns)
	require.True(t, ok)
	intermediate, final, ok := final.Split(columns.Clone())
	require.True(t, ok)
	partial.Keys = inputs[0].Logical.Cols.List()
	return plan.NewNode(final, plan.NewNode(intermediate, plan.NewNode(partial, inputs[0])))
}

func TestStepsGiveTheWholeAnswer(t *testing.T) {
	db, cat := openTraps(t)
	const calls = `count(*), count(v) FILTER (WHERE k > 20), sum(v), min(s), bool_or(v > 90), avg(v), avg(v * 0.01),
		stddev_samp(v), stddev_pop(v + 1e6), var_samp(v) FILTER (WHERE k = 3), var_pop(0.1::double)`
	for _, text := range []string{
		"SELECT j, " + calls + " FROM a GROUP BY j",
		"SELECT id, " + calls + " FROM a GROUP BY id",
		"SELECT " + calls + " FROM a WHERE id < 0",
	} {
		q, err := frontend.Parse(text, cat)
		require.NoError(t, err)
		q.Root = inSteps(t, q.Root, q.Columns)
		requireMeans(t, db, q, text)
	}
}

// sample is an operator from outside.
type sample struct{ err error }

func (*sample) Name() string                             { return "Sample" }
func (*sample) Derive(in []*props.Logical) props.Logical { return *in[0] }

func (s *sample) SQL(_ sqlgen.Dialect, inputs []string) (string, error) {
	return "SELECT * FROM (" + inputs[0] + ") WHERE " + sqlgen.Column(1) + " % 10 = 0", s.err
}

type mute struct{ plan.Operator }

func TestOperatorFromOutside(t *testing.T) {
	db, cat := openTraps(t)
	over := func(op plan.Operator) *plan.Query {
		columns := &plan.Columns{}
		scan, err := plan.NewScan(columns, cat.Table("a"), "id")
		require.NoError(t, err)
		out := &plan.Output{Cols: []props.ColID{1}, Names: []string{"id"}}
		return &plan.Query{Root: plan.NewNode(out, plan.NewNode(op, plan.NewNode(scan))), Columns: columns}
	}
	requireMeans(t, db, over(&sample{}), "SELECT id FROM a WHERE id % 10 = 0")

	_, err := sqlgen.DuckDB.Query(over(&sample{err: errors.New("no such dialect")}))
	require.EqualError(t, err, "operator Sample: no such dialect")
	_, err = sqlgen.DuckDB.Query(over(mute{&sample{}}))
	require.ErrorContains(t, err, "Sample has no SQL")
}

func TestTextStaysText(t *testing.T) {
	db, _ := openTraps(t)
	const name, value = `x"; DROP TABLE a; --`, `it's \ '); --`
	table := &catalog.Table{Name: name, Columns: []catalog.Column{{Name: name, Type: catalog.Varchar.Type()}}}
	require.NoError(t, dataset.Create(t.Context(), db, table))
	_, err := db.ExecContext(t.Context(), "INSERT INTO "+duck.Ident(name)+" VALUES (?), ('other')", value)
	require.NoError(t, err)
	q, err := frontend.Parse("SELECT * FROM "+duck.Ident(name)+" WHERE "+duck.Ident(name)+" = "+duck.Literal(value), &catalog.Catalog{Tables: []*catalog.Table{table}})
	require.NoError(t, err)

	got, err := sim.Evaluate(t.Context(), db, q)
	require.NoError(t, err)
	require.Equal(t, &sim.Answer{Columns: []string{name}, Rows: []sim.Row{{value}}}, got)

	text, err := sqlgen.DuckDB.Scalar(plan.Call(`f("); --`, catalog.Type{}))
	require.NoError(t, err)
	require.Equal(t, `"f(""); --"()`, text)
	_, err = sqlgen.DuckDB.Scalar(plan.Literal("a\x00b", catalog.Varchar.Type()))
	require.ErrorContains(t, err, "NUL")
}
