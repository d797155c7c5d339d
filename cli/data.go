package cli

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/trino"
)

func (a *app) generateCommand() *cobra.Command {
	var scale float64
	var force bool
	cmd := &cobra.Command{
		Use:     "generate tpch|tpcds DIR",
		Short:   "Write a benchmark's tables as Parquet, with their catalog",
		Example: "  explore generate tpch --scale 0.1 data\n  explore run tpch:q05 --data data",
		Args:    needs(2, 2, "a benchmark and a folder"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return builtin.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: a.action(func(ctx context.Context, args []string) error {
			benchmark, dir := args[0], args[1]
			if !isBenchmark(benchmark) {
				return usagef("unknown benchmark %q: expected tpch or tpcds", benchmark)
			}
			if !(scale >= dataset.MinScale && scale <= dataset.MaxScale) {
				return usagef("--scale must be from %v to %v, not %v", dataset.MinScale, dataset.MaxScale, scale)
			}
			if err := protectFolder(benchmark, dir, force); err != nil {
				return err
			}
			if err := dataset.Generate(ctx, benchmark, scale, dir, a.progress); err != nil {
				return err
			}
			a.bar.clear()
			fmt.Fprintf(a.stderr, "wrote %s at scale %v to %s\n", benchmark, scale, dir)
			return nil
		}),
	}
	cmd.Flags().Float64Var(&scale, "scale", 1, "scale factor `F`; 1 is about a gigabyte of raw data")
	cmd.Flags().BoolVar(&force, "force", false, "replace the catalog and the tables that DIR already holds")
	return cmd
}

// The values of --statistics.
const (
	statisticsFull  = "full"
	statisticsBasic = "basic"
)

func (a *app) analyzeCommand() *cobra.Command {
	var statistics string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "analyze DIR|URL",
		Short: "Print a catalog of the data in a folder, or of a schema on Trino",
		Long: `Print a catalog of the data in a folder, or of a schema on Trino.

Basic statistics are row counts and each column's distinct count, NULL fraction,
range and width. Full ones add common values, histograms and sampled rows, in at
most 256 KB a table. Those are your data: share the catalog as you would them.

A table is TABLE.csv, TABLE.parquet, or a folder TABLE of such files, which may
have Hive-style key=value folders inside. The catalog is JSON, and on one line
with --format json. Add primary keys and layouts to it by hand.

` + trinoHelp,
		Example:           "  explore analyze data -o data/catalog.json\n  explore analyze trino://ada@trino.example.com:8080/hive/sales -o sales.json",
		Args:              needs(1, 1, "a folder or a URL"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: a.action(func(ctx context.Context, args []string) error {
			cat, err := a.analyzeAny(ctx, args[0], statistics, timeout)
			if err != nil {
				return err
			}
			a.noteSamples(cat)
			if a.format == formatJSON {
				return a.writeJSON(cat)
			}
			_, err = cat.WriteTo(a.out)
			return err
		}),
	}
	cmd.Flags().Var(choice{&statistics, []string{statisticsBasic, statisticsFull}}, "statistics", "what to collect (default for a folder: full; for Trino: basic)")
	timeoutFlag(cmd, &timeout)
	a.outputFlags(cmd, formatJSON)
	return cmd
}

// analyzeAny makes a catalog of a folder or a URL. If statistics is empty, only a
// folder is sampled.
func (a *app) analyzeAny(ctx context.Context, source, statistics string, timeout time.Duration) (*catalog.Catalog, error) {
	switch {
	case trino.IsURL(source):
		client, err := connect(source, timeout)
		if err != nil {
			return nil, err
		}
		return a.analyzeTrino(ctx, client, trino.AnalyzeOptions{Sample: statistics == statisticsFull})
	case statistics == statisticsBasic:
		return a.analyze(ctx, source, dataset.Basic)
	}
	return a.analyze(ctx, source, dataset.Full)
}

// analyze makes a catalog of a folder, and prints the warnings.
func (a *app) analyze(ctx context.Context, dir string, level dataset.Statistics) (*catalog.Catalog, error) {
	if err := a.protectData(dir); err != nil {
		return nil, err
	}
	cat, warnings, err := dataset.AnalyzeWith(ctx, dir, level, a.progress)
	a.warnOfData(warnings)
	return cat, err
}

// loadTable reads a table of --data into db, and prints the warnings.
func (a *app) loadTable(ctx context.Context, db *sql.DB, t *catalog.Table) error {
	if err := a.protectTable(t.Name); err != nil {
		return err
	}
	warnings, err := dataset.LoadWithWarnings(ctx, db, a.dataDir, t)
	a.warnOfData(warnings)
	return err
}

// warnOfData prints each warning once, though a command may read a file several times.
func (a *app) warnOfData(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(a.dataWarnings, warning) {
			a.dataWarnings = append(a.dataWarnings, warning)
			a.warnf("%s", warning)
		}
	}
}

// noteSamples says so if a catalog that is to be printed holds rows of the data.
func (a *app) noteSamples(cat *catalog.Catalog) {
	if slices.ContainsFunc(cat.Tables, func(t *catalog.Table) bool { return t.Sample != nil }) {
		a.bar.clear()
		fmt.Fprintln(a.stderr, "note: the catalog holds sample rows and common values of your data; --statistics basic leaves them out")
	}
}
