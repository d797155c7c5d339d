package frontend_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/sim"
)

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return string(data)
}

func sampleCatalog(tb testing.TB) *catalog.Catalog {
	tb.Helper()
	cat, err := frontend.ParseSchema("schema.sql", readFile(tb, "testdata/schema.sql"))
	require.NoError(tb, err)
	return cat
}

// database returns DuckDB after it has run the script.
func database(t *testing.T, script string) *sql.DB {
	t.Helper()
	db, err := duck.Open(t.Context(), duck.Option{Name: "threads", Value: "1"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), script)
	require.NoError(t, err)
	return db
}

// assertOneRow checks the only row of a bound query.
func assertOneRow(t *testing.T, db *sql.DB, cat *catalog.Catalog, query, want string) {
	t.Helper()
	q, err := frontend.Parse(query, cat)
	require.NoError(t, err, query)
	got, err := sim.Evaluate(t.Context(), db, q)
	require.NoError(t, err, query)
	require.Len(t, got.Rows, 1, query)
	assert.Equal(t, want, got.Rows[0].String(), query)
}

// sampleQueries returns the queries that Weir and DuckDB must answer alike.
func sampleQueries(tb testing.TB) []frontend.Statement {
	tb.Helper()
	files, err := filepath.Glob("testdata/answers/*.sql")
	require.NoError(tb, err)
	var all []frontend.Statement
	for _, file := range files {
		statements, err := frontend.Split(file, readFile(tb, file))
		require.NoError(tb, err)
		all = append(all, statements...)
	}
	return all
}

// duckTypes returns the types of DuckDB's result. Those that Weir does not model are unknown.
func duckTypes(t *testing.T, db *sql.DB, query string) ([]catalog.Type, error) {
	t.Helper()
	described, err := sim.Query(t.Context(), db, "DESCRIBE "+query)
	if err != nil {
		return nil, err
	}
	types := make([]catalog.Type, len(described.Rows))
	for i, row := range described.Rows {
		types[i], _ = catalog.ParseType(row[1].(string))
	}
	return types, nil
}

func outputOf(q *plan.Query) *plan.Output { return q.Root.Op.(*plan.Output) }

// assertTypes checks each type that the binder claims to know and DuckDB has settled.
func assertTypes(t *testing.T, want []catalog.Type, q *plan.Query, query string) {
	t.Helper()
	require.Len(t, outputOf(q).Cols, len(want), query)
	for i, c := range outputOf(q).Cols {
		if got := q.Columns.Get(c).Type; got.Kind != catalog.Unknown && want[i].Kind != catalog.Unknown && got != want[i] {
			t.Errorf("%s: column %d is %s, and in DuckDB %s", query, i+1, got, want[i])
		}
	}
}

func TestAnswersAndTypesAreDuckDBs(t *testing.T) {
	cat, db := sampleCatalog(t), database(t, readFile(t, "testdata/schema.sql"))
	for _, s := range sampleQueries(t) {
		want, err := sim.Query(t.Context(), db, s.SQL)
		if err != nil {
			t.Errorf("%s\nDuckDB: %v", s.SQL, err)
			continue
		}
		q, err := s.Parse(cat)
		if err != nil {
			t.Errorf("%s\n%v", s.SQL, err)
			continue
		}
		types, err := duckTypes(t, db, s.SQL)
		require.NoError(t, err)
		assertTypes(t, types, q, s.SQL)
		for i, name := range want.Columns {
			// An expression's heading is DuckDB's only where that is short and plain.
			if got := outputOf(q).Names[i]; got != name && !strings.ContainsAny(name, "('.") {
				t.Errorf("%s\ncolumn %d is called %s, and in DuckDB %s", s.SQL, i+1, got, name)
			}
		}
		got, err := sim.Evaluate(t.Context(), db, q)
		if err == nil {
			err = sim.Compare(got, want)
		}
		if err != nil {
			t.Errorf("%s\n%v", s.SQL, err)
		}
	}
}

// DuckDB would take the test for the arrow's key and fail, so PostgreSQL's reading is the only one.
func TestAnArrowBeforeATestIsAsIfBracketed(t *testing.T) {
	db := database(t, "SELECT 1")
	const from = ` from (values (1, '{"o": {"p": "2"}}'), (2, '{"o": {"p": "3"}}'), (3, '{}')) d(k, j)`
	for _, query := range []string{
		"select k" + from + " where ‹j->'o'->>'p'› = '2'",
		"select k" + from + " where k > 1 and ‹j->'o'->>'p'› in ('2', '3') or not ‹j->'o'› is not null",
		"select ‹j->'o'->>'p'› like '2%', ‹j->'o'->>'p'› not between '3' and '4', ‹j->'o'->>'p'› <> '2'" + from,
		"select count(*) filter (where ‹j->'o'->>'p'› >= '3')" + from,
		"select list_filter([j], lambda x: ‹x->'o'->>'p'› = '2')" + from,
	} {
		want, err := sim.Query(t.Context(), db, strings.NewReplacer("‹", "(", "›", ")").Replace(query))
		require.NoError(t, err, query)
		q, err := frontend.Parse(strings.NewReplacer("‹", "", "›", "").Replace(query), nil)
		require.NoError(t, err, query)
		got, err := sim.Evaluate(t.Context(), db, q)
		require.NoError(t, err, query)
		assert.NoError(t, sim.Compare(got, want), query)
	}
}
