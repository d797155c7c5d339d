package examples_test

import (
	"database/sql"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
)

// shop returns two small tables, and a catalog that takes them for huge.
func shop(t *testing.T) (*catalog.Catalog, *sql.DB) {
	t.Helper()
	cat, err := catalog.Parse([]byte(`{"format": 1, "tables": [
		{"name": "sales", "rows": 100000000, "primary_key": ["id"], "columns": [
			{"name": "id", "type": "bigint"},
			{"name": "buyer", "type": "bigint", "distinct": 10000000},
			{"name": "amount", "type": "bigint", "distinct": 1000, "min": 0, "max": 999}]},
		{"name": "buyers", "rows": 10000000, "primary_key": ["id"], "columns": [
			{"name": "id", "type": "bigint"},
			{"name": "region", "type": "bigint", "distinct": 1}]}]}`))
	require.NoError(t, err)
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE sales AS SELECT i AS id, i % 500 AS buyer, nullif(i * 7 % 1000, 14) AS amount FROM range(5000) r(i);
		CREATE TABLE buyers AS SELECT i AS id, i % 100 AS region FROM range(500) r(i)`)
	require.NoError(t, err)
	return cat, db
}

func parse(t *testing.T, text string, cat *catalog.Catalog) *plan.Query {
	t.Helper()
	q, err := frontend.Parse(text, cat)
	require.NoError(t, err)
	return q
}

func optimize(t *testing.T, o *weir.Optimizer, q *plan.Query) *fragmenter.Plan {
	t.Helper()
	result, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	return result.Plan
}

// routes returns how each fragment but the last sends its rows.
func routes(p *fragmenter.Plan) []plan.RouteKind {
	var kinds []plan.RouteKind
	for _, f := range p.Fragments[1:] {
		kinds = append(kinds, f.Output.Kind)
	}
	return kinds
}
