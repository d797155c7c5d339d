package page

import (
	"context"
	"fmt"

	"github.com/weir/weir"
	"github.com/weir/weir/explain"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render"
)

// data is all that the page's script is given.
type data struct {
	Query   string   `json:"query"`
	Workers int      `json:"workers"`
	Notes   []string `json:"notes"`
	Winner  *drawing `json:"winner"`
	// Greedy is nil if that planner failed, as it may on another package's operator.
	Greedy  *drawing `json:"greedy"`
	Memo    excerpt  `json:"memo"`
	Samples samples  `json:"samples"`
	// Exchanges say why the winner has each.
	Exchanges []explain.Exchange `json:"exchanges"`
}

func gather(ctx context.Context, o *weir.Optimizer, q *plan.Query, options Options) (*data, error) {
	winner, err := o.Optimize(ctx, q)
	if err != nil {
		return nil, err
	}
	explainer, err := explain.New(o, winner)
	if err != nil {
		return nil, err
	}
	described, err := explainer.Memo(ctx, bounded(options.Filter, winner.Search.Plan))
	if err != nil {
		return nil, err
	}
	d := &data{Query: options.Name, Workers: winner.Plan.Workers, Notes: render.LabelsOf(winner.Plan).Notes(), Memo: excerptOf(described)}
	links := linksTo(winner.Search.Memo, described)
	if greedy, err := o.Greedy(ctx, q); err != nil {
		d.Notes = append(d.Notes, fmt.Sprint("The greedy planner has no plan: ", err))
		d.Winner = draw(winner.Plan, winner.Plan, links)
	} else {
		d.Winner, d.Greedy = draw(winner.Plan, greedy.Plan, links), draw(greedy.Plan, winner.Plan, links)
	}
	// An incomplete search may have given way to greedy's plan, which has other exchanges.
	if winner.Plan.Fragments[0].Root.Goal == winner.Search.Root {
		exchanges, err := explainer.Exchanges(ctx)
		if err != nil {
			return nil, err
		}
		d.Exchanges = exchanges.List
	}
	if d.Samples, err = sample(ctx, winner, options); err != nil {
		return nil, err
	}
	return d, ctx.Err()
}
