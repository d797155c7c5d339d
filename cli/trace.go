package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir/explain"
)

func (a *app) traceCommand() *cobra.Command {
	var summary bool
	var only []string
	cmd := &cobra.Command{
		Use:   "trace QUERY",
		Short: "Show the rules that fire, step by step, with counts and times",
		Example: `  explore trace tpch:q17
  explore trace tpch:q05 --summary
  explore trace tpch:q05 --rule EnumerateJoins`,
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.oneQuery(ctx, args, func(q *query) error {
				bound, err := q.bind()
				if err != nil {
					return err
				}
				t, err := explain.Record(ctx, a.optimizer(), bound)
				if err != nil {
					return err
				}
				other := func(rule string) bool {
					return len(only) > 0 && !slices.ContainsFunc(only, func(name string) bool { return strings.EqualFold(name, rule) })
				}
				t.Query = q.name
				t.Firings = slices.DeleteFunc(t.Firings, func(f explain.Firing) bool { return summary || other(f.Rule) })
				t.Rules = slices.DeleteFunc(t.Rules, func(r explain.Tally) bool { return other(r.Rule) })
				return a.writeAnswer(t)
			})
		}),
	}
	a.takesQueries(cmd)
	a.outputFlags(cmd, formatJSON)
	cmd.Flags().BoolVar(&summary, "summary", false, "show only the counts and times")
	a.rulesFlag(cmd, &only, "rule", "show only the rewrite, rule or enforcer `NAME`; repeatable")
	return cmd
}
