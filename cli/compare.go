package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/render"
)

func (a *app) compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare QUERY...",
		Short: "Set the memo's plan beside that of greedy AddExchanges",
		Long: `Set the memo's plan beside that of greedy AddExchanges.

Both planners get the same row estimates and the same cost model. For several
queries this prints a table and a summary; for one, where the plans differ.`,
		Example: "  explore compare tpch\n  explore compare tpch:q09 --workers 32",
		RunE:    a.action(a.compareAll),
	}
	a.takesQueries(cmd)
	a.outputFlags(cmd, formatJSON)
	return cmd
}

// comparison is the result of compare for one query.
type comparison struct {
	Query    string      `json:"query"`
	Memo     planFigures `json:"memo"`
	Greedy   planFigures `json:"greedy"`
	Complete bool        `json:"complete"`
}

type planFigures struct {
	Cost      float64 `json:"cost"`
	Exchanges int     `json:"exchanges"`
}

// figuresOf counts an exchange for each fragment that feeds another.
func figuresOf(p *fragmenter.Plan) planFigures {
	return planFigures{Cost: p.Cost, Exchanges: len(p.Fragments) - 1}
}

func (c comparison) costRatio() float64 {
	if c.Memo.Cost == c.Greedy.Cost {
		return 1 // even if both are free
	}
	return c.Memo.Cost / c.Greedy.Cost
}

func (a *app) compareAll(ctx context.Context, args []string) error {
	queries, err := a.queries(ctx, args)
	if err != nil {
		return err
	}
	t := newTable(a.out, queries, "memo cost", "greedy cost", "ratio", "memo exchanges", "greedy exchanges", "search")
	var all []comparison
	err = a.each(ctx, queries, func(q *query) error {
		memo, greedy, err := a.planBoth(ctx, q)
		if err != nil {
			return err
		}
		c := comparison{Query: q.name, Memo: figuresOf(memo), Greedy: figuresOf(greedy), Complete: memo.Complete}
		if a.format == formatJSON {
			return a.writeJSON(c)
		}
		all = append(all, c)
		t.row(c.Query, render.Number(c.Memo.Cost), render.Number(c.Greedy.Cost), fmt.Sprintf("%.2f", c.costRatio()),
			strconv.Itoa(c.Memo.Exchanges), strconv.Itoa(c.Greedy.Exchanges), searchState(c.Complete))
		if len(queries) > 1 {
			return nil
		}
		fmt.Fprintln(a.out)
		return render.Diff(a.out, render.Side{Name: plannerMemo, Plan: memo}, render.Side{Name: plannerGreedy, Plan: greedy})
	})
	if len(all) > 1 {
		summarizeComparisons(a.out, all)
	}
	return err
}

func (a *app) planBoth(ctx context.Context, q *query) (memo, greedy *fragmenter.Plan, err error) {
	searched, err := a.plan(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	bound, err := q.bind()
	if err != nil {
		return nil, nil, err
	}
	baseline, err := a.optimizer().Greedy(ctx, bound)
	if err != nil {
		return nil, nil, fmt.Errorf("greedy: %w", err)
	}
	baseline.Plan.Query = q.name
	return searched.Plan, baseline.Plan, nil
}

func summarizeComparisons(w io.Writer, all []comparison) {
	const rounding = 1e-9 // the planners add the same costs in different orders
	var costs ratios
	var cheaper, dearer, complete, memoExchanges, greedyExchanges int
	for _, c := range all {
		costs.add(c.Query, c.costRatio())
		if c.costRatio() < 1-rounding {
			cheaper++
		} else if c.costRatio() > 1+rounding {
			dearer++
		}
		if c.Complete {
			complete++
		}
		memoExchanges += c.Memo.Exchanges
		greedyExchanges += c.Greedy.Exchanges
	}
	fmt.Fprintf(w, "\nThe memo is cheaper on %d of %d queries, equal on %d and dearer on %d.\n", cheaper, len(all), len(all)-cheaper-dearer, dearer)
	fmt.Fprintf(w, "Memo cost / greedy cost: %v.\n", &costs)
	fmt.Fprintf(w, "Exchanges: %d against greedy's %d. The search was complete on %d.\n", memoExchanges, greedyExchanges, complete)
}
