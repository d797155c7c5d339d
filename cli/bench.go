package cli

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

func (a *app) benchCommand() *cobra.Command {
	var repeats int
	cmd := &cobra.Command{
		Use:   "bench QUERY...",
		Short: "Time planning, beside DuckDB's",
		Long: `Time planning, beside DuckDB's EXPLAIN (FORMAT JSON) of the same query.

Each figure is the median of the repeats, after one that is not counted. The two
planners take turns, and every repeat starts from the SQL text with a new
optimizer. DuckDB plans against the tables of --data. Without it, DuckDB gets
small tables that span the catalog's ranges, since empty ones would let it skip
most of its work.`,
		Example: "  explore bench tpch\n  explore bench tpcds --data data --repeats 9",
		RunE: a.action(func(ctx context.Context, args []string) error {
			if repeats < 1 {
				return usagef("--repeats must be at least 1")
			}
			return a.benchAll(ctx, args, repeats)
		}),
	}
	cmd.Flags().IntVar(&repeats, "repeats", 5, "time each query `N` times")
	a.takesQueries(cmd)
	a.plannerFlag(cmd)
	a.outputFlags(cmd, formatJSON)
	return cmd
}

// timing is the result of bench for one query.
type timing struct {
	Query      string  `json:"query"`
	OptimizeMS float64 `json:"optimize_ms"`
	TotalMS    float64 `json:"total_ms"`
	// DuckDBMS is nil if DuckDB cannot plan the query.
	DuckDBMS   *float64 `json:"duckdb_ms"`
	AllocBytes uint64   `json:"alloc_bytes"`
	Complete   bool     `json:"complete"`
}

func (a *app) benchAll(ctx context.Context, args []string, repeats int) error {
	queries, err := a.queries(ctx, args)
	if err != nil {
		return err
	}
	peer := &duckPlanner{dataDir: a.dataDir, read: a.loadTable}
	defer peer.close()
	t := newTable(a.out, queries, "optimize ms", "total ms", "DuckDB ms", "ratio", "allocated", "search")
	var all []timing
	err = a.each(ctx, queries, func(q *query) error {
		m, err := a.bench(ctx, q, peer, repeats)
		if err != nil {
			return err
		}
		if a.format == formatJSON {
			return a.writeJSON(m)
		}
		all = append(all, m)
		theirs, ratio := "-", "-"
		if m.DuckDBMS != nil {
			theirs, ratio = fmt.Sprintf("%.2f", *m.DuckDBMS), fmt.Sprintf("%.2f", m.TotalMS / *m.DuckDBMS)
		}
		t.row(m.Query, fmt.Sprintf("%.2f", m.OptimizeMS), fmt.Sprintf("%.2f", m.TotalMS), theirs, ratio,
			humanize.Bytes(m.AllocBytes), searchState(m.Complete))
		return nil
	})
	if len(all) > 1 {
		summarizeTimings(a.out, all)
	}
	return err
}

func (a *app) bench(ctx context.Context, q *query, peer *duckPlanner, repeats int) (timing, error) {
	first, err := a.plan(ctx, q)
	if err != nil {
		return timing{}, err
	}
	if err := peer.prepare(ctx, q); err != nil {
		return timing{}, err
	}
	_, refusal := peer.explain(ctx, q)
	if refusal != nil && ctx.Err() == nil {
		a.warnf("%s: no figure for DuckDB: %v", q.name, refusal)
	}
	var optimize, total, theirs []time.Duration
	for range repeats {
		s, err := a.timePlanning(ctx, q)
		if err != nil {
			return timing{}, err
		}
		optimize, total = append(optimize, s.optimize), append(total, s.total)
		if refusal == nil {
			took, err := peer.explain(ctx, q)
			if err != nil {
				return timing{}, err
			}
			theirs = append(theirs, took)
		}
	}
	allocated, err := a.countBytes(ctx, q)
	if err != nil {
		return timing{}, err
	}
	m := timing{
		Query: q.name, OptimizeMS: milliseconds(median(optimize)), TotalMS: milliseconds(median(total)),
		AllocBytes: allocated, Complete: first.Plan.Complete,
	}
	if refusal == nil {
		m.DuckDBMS = new(milliseconds(median(theirs)))
	}
	return m, nil
}

// planningSample is one repeat, from SQL text to fragments.
type planningSample struct{ optimize, total time.Duration }

// countBytes returns what planning allocates. It is a run apart, because reading the
// count stops the world and empties the allocator's caches.
func (a *app) countBytes(ctx context.Context, q *query) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := a.timePlanning(ctx, q)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, err
}

func (a *app) timePlanning(ctx context.Context, q *query) (planningSample, error) {
	start := time.Now()
	bound, err := q.bind()
	if err != nil {
		return planningSample{}, err
	}
	binding := time.Since(start)
	_, err = a.optimize(ctx, a.optimizer(), bound)
	total := time.Since(start)
	return planningSample{optimize: total - binding, total: total}, err
}

func median(values []time.Duration) time.Duration {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func summarizeTimings(w io.Writer, all []timing) {
	var times ratios
	var sum float64
	complete, hungriest := 0, all[0]
	for _, m := range all {
		if m.DuckDBMS != nil {
			times.add(m.Query, m.TotalMS / *m.DuckDBMS)
		}
		if m.Complete {
			complete++
		}
		if m.AllocBytes > hungriest.AllocBytes {
			hungriest = m
		}
		sum += m.TotalMS
	}
	fmt.Fprintf(w, "\nTotal time / DuckDB's: %v.\n", &times)
	fmt.Fprintf(w, "%d queries take %.1f ms in all. The search was complete on %d.\n", len(all), sum, complete)
	fmt.Fprintf(w, "Most allocated: %s on %s.\n", humanize.Bytes(hungriest.AllocBytes), hungriest.Query)
}
