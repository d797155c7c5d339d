// Command gen rewrites the catalogs and queries that package builtin embeds.
// Run it with go generate.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
)

func main() {
	for _, benchmark := range []string{"tpch", "tpcds"} {
		if err := writeQueries(context.Background(), benchmark); err != nil {
			log.Fatal(err)
		}
		if err := writeCatalog(context.Background(), benchmark); err != nil {
			log.Fatal(err)
		}
	}
}

func writeQueries(ctx context.Context, benchmark string) error {
	db, err := duck.Open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, "SELECT query_nr, query FROM "+benchmark+"_queries() ORDER BY query_nr")
	if err != nil {
		return err
	}
	defer rows.Close()
	out := fmt.Appendf(nil, "-- Generated from DuckDB's %s_queries(). See the package's documentation for credit.\n", benchmark)
	for rows.Next() {
		var number int
		var sql string
		if err := rows.Scan(&number, &sql); err != nil {
			return err
		}
		out = fmt.Appendf(out, "\n-- name: %s:q%02d\n%s\n", benchmark, number, strings.TrimSpace(sql))
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("data", benchmark+".sql"), out, 0o666)
}

func writeCatalog(ctx context.Context, benchmark string) error {
	dir, err := os.MkdirTemp("", "weir-gen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := dataset.Generate(ctx, benchmark, 1, dir, nil); err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(dir, dataset.CatalogFile))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("data", benchmark+".json"), data, 0o666)
}
