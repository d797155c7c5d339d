package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/internal/effort"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/render"
	"github.com/weir/weir/verify/truth"
)

func (a *app) estimateCommand() *cobra.Command {
	var withTruth bool
	cmd := &cobra.Command{
		Use:   "estimate QUERY...",
		Short: "Print the estimated size of a result, and how far estimates are off",
		Long: `Print the estimated size of a result, and where the estimate came from.

With --truth, count every connected sub-join on --data, and print its Q-error: the
factor by which its estimate misses. The plan is then priced under the true counts,
beside the plan that they lead to. --cardinalities reads the JSON that this writes.`,
		Example: `  explore estimate tpch:q05
  explore estimate tpch:q05 --truth --data data
  explore estimate tpch --truth --data data --format json -o true.json
  explore plan tpch:q05 --data data --cardinalities true.json`,
		RunE: a.action(func(ctx context.Context, args []string) error {
			if withTruth && a.dataDir == "" {
				return usagef("--truth needs data to count: give --data DIR ('explore generate' makes some)")
			}
			queries, err := a.queries(ctx, args)
			if err != nil {
				return err
			}
			e := estimator{app: a, table: newTable(a.out, queries, "rows", "bytes", "from")}
			if withTruth {
				if e.db, err = a.openDatabase(ctx); err != nil {
					return err
				}
				defer e.db.Close()
			}
			err = a.each(ctx, queries, func(q *query) error { return e.estimate(ctx, q) })
			if a.format == formatText && len(queries) > 1 && len(e.qErrors) > 0 {
				fmt.Fprintf(a.out, "All queries: %s\n", spread(e.qErrors))
			}
			return err
		}),
	}
	a.takesQueries(cmd)
	a.outputFlags(cmd, formatJSON)
	a.memoryFlag(cmd)
	cmd.Flags().BoolVar(&withTruth, "truth", false, "count every sub-join on --data, beside its estimate")
	return cmd
}

// estimator is one run of the estimate command.
type estimator struct {
	*app
	table *table
	// db is nil without --truth.
	db      *database
	qErrors []float64
}

type estimateJSON struct {
	Query  string  `json:"query"`
	Rows   float64 `json:"rows"`
	Bytes  float64 `json:"bytes"`
	Source string  `json:"source"`
	*truthJSON
}

type truthJSON struct {
	Cardinalities []truth.Count `json:"cardinalities"`
	// Cost is that of the chosen plan under the true counts, and BestCost that of
	// the plan that they lead to.
	Cost     float64 `json:"cost"`
	BestCost float64 `json:"best_cost"`
}

func (e *estimator) estimate(ctx context.Context, q *query) error {
	result, err := e.plan(ctx, q)
	if err != nil {
		return err
	}
	size := result.Root.Logical
	out := estimateJSON{Query: q.name, Rows: size.Rows, Bytes: size.Bytes(), Source: size.Source().String()}
	if e.db != nil {
		if out.truthJSON, err = e.truth(ctx, q, result); err != nil {
			return err
		}
	}
	switch {
	case e.format == formatJSON:
		return e.writeJSON(out)
	case e.db == nil:
		e.table.row(q.name, render.Number(out.Rows), render.Number(out.Bytes), out.Source)
		return nil
	}
	return e.writeTruth(out)
}

func (e *estimator) truth(ctx context.Context, q *query, chosen *weir.Result) (*truthJSON, error) {
	o := e.optimizer()
	bound, forms, err := normalForms(ctx, o, q)
	if err != nil {
		return nil, err
	}
	if bound.Unrunnable != "" {
		return nil, errors.New(bound.Unrunnable)
	}
	guess, _ := effort.Afford(o.Estimator, bound, o.Settings) // The plan has the warning.
	guess = constraint.Bind(bound.Hints, forms, guess).Estimator
	names, err := estimate.Inject(guess, forms, nil)
	if err == nil {
		err = e.db.load(ctx, forms[0].Root)
	}
	if err != nil {
		return nil, err
	}
	out := &truthJSON{}
	out.Cardinalities, err = truth.Counts(ctx, e.db.DB, names, forms[0], func(done, total int) { e.progress("counting "+q.name, done, total) })
	if err != nil {
		return nil, err
	}
	counts := make([]estimate.Cardinality, len(out.Cardinalities))
	for i, c := range out.Cardinalities {
		counts[i] = c.Cardinality
	}
	informed := *o
	if informed.Estimator, err = estimate.Inject(o.Estimator, forms, counts); err != nil {
		return nil, err
	}
	best, err := informed.Optimize(ctx, bound)
	if err != nil {
		return nil, err
	}
	known, _ := effort.Afford(informed.Estimator, bound, o.Settings)
	if out.Cost, err = truth.Reprice(chosen.Root, guess, known, o.Model); err != nil {
		return nil, err
	}
	out.BestCost, err = truth.Reprice(best.Root, constraint.Bind(bound.Hints, forms, known).Estimator, known, o.Model)
	return out, err
}

func (e *estimator) writeTruth(out estimateJSON) error {
	fmt.Fprintf(e.out, "%s: an estimated %s rows (%s)\n\n", out.Query, render.Number(out.Rows), out.Source)
	if len(out.Cardinalities) == 0 {
		_, err := fmt.Fprint(e.out, "It reads no table.\n\n")
		return err
	}
	w := tabwriter.NewWriter(e.out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, "true\testimated\tQ-error\tfrom\t  relations")
	var qErrors []float64
	for _, c := range out.Cardinalities {
		fmt.Fprintf(w, "%s\t%s\t%.2f\t%s\t  %s\n", render.Number(c.Rows), render.Number(c.Estimated), c.QError(), c.Source, strings.Join(c.Relations, ", "))
		qErrors = append(qErrors, c.QError())
	}
	if err := w.Flush(); err != nil {
		return err
	}
	e.qErrors = append(e.qErrors, qErrors...)
	_, err := fmt.Fprintf(e.out, "\n%s\nUnder the true counts the plan costs %s: %.2f times the %s of the plan that they lead to.\n\n",
		spread(qErrors), render.Number(out.Cost), out.Cost/cmp.Or(out.BestCost, 1), render.Number(out.BestCost))
	return err
}

// spread words the percentiles of Q-errors.
func spread(qErrors []float64) string {
	sorted := slices.Sorted(slices.Values(qErrors))
	at := func(share float64) float64 { return sorted[min(len(sorted)-1, int(share*float64(len(sorted))))] }
	return fmt.Sprintf("Q-error of %s: median %.2f, 90th percentile %.2f, 99th %.2f, worst %.2f.",
		words.Count(len(sorted), "estimate"), at(0.5), at(0.9), at(0.99), at(1))
}
