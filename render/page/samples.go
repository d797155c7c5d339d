package page

import (
	"cmp"
	"context"
	"errors"

	"github.com/weir/weir"
	"github.com/weir/weir/search/space"
)

const defaultSamples = 1000

// samples are plans drawn uniformly from the whole space.
type samples struct {
	// Count is the size of the space in decimal, or empty if it is too large to survey.
	Count string    `json:"count"`
	Costs []float64 `json:"costs"`
}

func sample(ctx context.Context, r *weir.Result, options Options) (samples, error) {
	all, err := space.New(ctx, r.Search)
	if errors.Is(err, space.ErrTooLarge) {
		return samples{}, nil
	} else if err != nil {
		return samples{}, err
	}
	s := samples{Count: all.Count().String()}
	for n := range all.Sample(options.Seed) {
		if len(s.Costs) >= cmp.Or(options.Samples, defaultSamples) || ctx.Err() != nil {
			break
		}
		root, err := all.Plan(n)
		if err != nil {
			return samples{}, err
		}
		// The cost is that of the fragments, as it is for the winner and for greedy.
		p, err := r.Cut(root)
		if err != nil {
			return samples{}, err
		}
		s.Costs = append(s.Costs, p.Cost)
	}
	return s, ctx.Err()
}
