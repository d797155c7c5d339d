// Command quality measures the plans of a built-in benchmark: the rows that they
// move, beside real Presto's and the greedy baseline's, and the rows that their
// busiest worker processes, beside greedy's. From the root of the repository:
//
//	go run ./cmd/explore generate tpch --scale 1 data/tpch
//	go run ./internal/cmd/quality tpch data/tpch
//
// The figures are those of "explore run --profile" with default settings. Names
// such as q05 after the folder pick some of the queries.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/settings"
)

func main() {
	var b bench
	flag.StringVar(&b.cache, "cache", "", "keep results in `FOLDER`, and run only the plans that have changed")
	flag.BoolVar(&b.profile, "work", true, "count the rows of every operator, which is slower")
	presto := flag.String("presto", "testdata/presto/rows-moved.json", "read Presto's figures from `FILE`")
	flag.Parse()
	if err := run(context.Background(), &b, *presto, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, b *bench, prestoFile string, args []string) error {
	if len(args) < 2 {
		return errors.New("usage: quality [flags] tpch|tpcds DATA [QUERY...]")
	}
	queries, err := builtin.Queries(args[0])
	if err != nil {
		return err
	}
	presto, err := readPresto(prestoFile)
	if err != nil {
		return err
	}
	if err := b.open(ctx, args[1]); err != nil {
		return err
	}
	defer b.db.Close()

	r := report{out: os.Stdout}
	var failures []error
	for _, q := range queries {
		if _, name, _ := strings.Cut(q.Name, ":"); len(args) > 2 && !slices.Contains(args[2:], name) {
			continue
		}
		row, err := b.compare(ctx, q)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", q.Name, err))
			continue
		}
		row.presto = presto[q.Name]
		r.add(row)
	}
	r.summarize()
	return errors.Join(failures...)
}

// compare runs the plan that each planner makes of q.
func (b *bench) compare(ctx context.Context, q builtin.Query) (row, error) {
	r, optimizer := row{query: q.Name}, weir.New(settings.Default())
	logical, err := frontend.Parse(q.SQL, b.catalog)
	if err != nil {
		return r, err
	}
	best, err := optimizer.Optimize(ctx, logical)
	if err != nil {
		return r, err
	}
	baseline, err := optimizer.Greedy(ctx, logical)
	if err != nil {
		return r, err
	}
	if r.memo, err = b.measure(ctx, best.Plan); err != nil {
		return r, err
	}
	r.greedy, err = b.measure(ctx, baseline.Plan)
	return r, err
}
