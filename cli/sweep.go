package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/explain"
)

// sweepFlags say what to vary. Zero values are unset.
type sweepFlags struct {
	table    string
	from, to int64
}

func (a *app) sweepCommand() *cobra.Command {
	var f sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep QUERY",
		Short: "Vary the worker count or a table's size, and show where the winner changes",
		Example: `  explore sweep tpch:q05
  explore sweep tpch:q05 --from 2 --to 64
  explore sweep tpch:q03 --table customer --from 1K --to 10B`,
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.oneQuery(ctx, args, func(q *query) error { return a.sweep(ctx, q, f) })
		}),
	}
	a.takesQueries(cmd)
	a.outputFlags(cmd, formatJSON)
	flags := cmd.Flags()
	flags.StringVar(&f.table, "table", "", "vary the rows of `TABLE`, and not the workers")
	flags.Func("from", "start at `N`, such as 8 or 1.5M (default 1)", quantity(&f.from))
	flags.Func("to", "stop at `N` (default 1000 workers, or 10B rows)", quantity(&f.to))
	return cmd
}

// quantity reads a count as plans print it, such as 25, 1.5K, 6M, 12B or 4T.
func quantity(dest *int64) func(string) error {
	return func(text string) error {
		exponents := strings.NewReplacer("K", "e3", "M", "e6", "B", "e9", "T", "e12")
		n, err := strconv.ParseFloat(exponents.Replace(strings.ToUpper(text)), 64)
		if err != nil || !(n >= 1 && n <= 1e18) || n != math.Trunc(n) {
			return errors.New("expected a whole number from 1 to 1e18, such as 64, 1.5M or 10B")
		}
		*dest = int64(n)
		return nil
	}
}

func (a *app) sweep(ctx context.Context, q *query, f sweepFlags) error {
	const workers, rows = 1000, 10_000_000_000
	bound, err := q.bind()
	if err != nil {
		return err
	}
	var s *explain.Sweep
	if from := cmp.Or(f.from, 1); f.table == "" {
		s, err = explain.SweepWorkers(ctx, a.optimizerFor, a.settings, bound, int(from), int(cmp.Or(f.to, workers)))
	} else {
		s, err = explain.SweepRows(ctx, a.optimizer(), bound, f.table, from, cmp.Or(f.to, rows))
	}
	if err != nil {
		return err
	}
	s.Query = q.name
	return a.writeAnswer(s)
}
