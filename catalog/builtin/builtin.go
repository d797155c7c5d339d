// Package builtin holds the catalogs and queries of the TPC-H and TPC-DS
// benchmarks, ready to plan without any data and without cgo.
//
// The catalogs describe unbucketed tables at scale factor 1, as made by
// dataset.Generate. The queries are those of DuckDB's tpch and tpcds extensions
// (MIT licence, Stichting DuckDB Foundation), which derive from the
// specifications of the Transaction Processing Performance Council. TPC-H and
// TPC-DS are its trademarks, and figures measured with these files are not
// comparable to published TPC results.
package builtin

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

//go:generate go run ./internal/gen

//go:embed data
var files embed.FS

// Query is one query of a benchmark.
type Query struct {
	// Name is like "tpch:q05".
	Name string
	SQL  string
}

// Names returns the names of the benchmarks: "tpch" and "tpcds".
func Names() []string { return []string{"tpch", "tpcds"} }

// Catalog returns a new copy of a benchmark's catalog.
func Catalog(benchmark string) (*catalog.Catalog, error) {
	data, err := read(benchmark, ".json")
	if err != nil {
		return nil, err
	}
	return catalog.Parse(data)
}

// Queries returns a benchmark's queries, in order.
func Queries(benchmark string) ([]Query, error) {
	data, err := read(benchmark, ".sql")
	if err != nil {
		return nil, err
	}
	var queries []Query
	for _, part := range strings.Split(string(data), "-- name: ")[1:] {
		name, sql, _ := strings.Cut(part, "\n")
		queries = append(queries, Query{Name: name, SQL: strings.TrimSpace(sql) + "\n"})
	}
	return queries, nil
}

func read(benchmark, extension string) ([]byte, error) {
	name := strings.ToLower(benchmark)
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("unknown benchmark %q: expected %s", benchmark, strings.Join(Names(), " or "))
	}
	return files.ReadFile("data/" + name + extension)
}
