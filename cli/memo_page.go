package cli

import (
	"cmp"
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/weir/weir/explain"
	"github.com/weir/weir/render/page"
)

const formatHTML = "html"

// pageFilter leaves to the page the bounds that no flag gave. To a flag zero
// means all, and to the page its own choice.
func pageFilter(cmd *cobra.Command, f explain.Filter) explain.Filter {
	for flag, bound := range map[string]*int{"limit": &f.MaxGoals, "losers": &f.MaxLosers} {
		if cmd.Flags().Changed(flag) {
			*bound = cmp.Or(*bound, math.MaxInt32)
		} else {
			*bound = 0
		}
	}
	return f
}

func (a *app) writePage(ctx context.Context, q *query, f explain.Filter) error {
	bound, err := q.bind()
	if err != nil {
		return err
	}
	return page.Write(ctx, a.out, a.optimizer(), bound, page.Options{Name: q.name, SQL: q.sql, Filter: f})
}
