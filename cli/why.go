package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weir/weir/explain"
	"github.com/weir/weir/fragmenter"
)

func (a *app) whyCommand() *cobra.Command {
	var constraints []explain.Constraint
	cmd := &cobra.Command{
		Use:   "why QUERY",
		Short: "Say why each exchange is there, or why another plan lost",
		Long: `Say why each exchange is there, or why another plan lost.

Alone, it says for each exchange which operator needs what, where the rows were,
and what the best plan without it costs. With constraints, it finds the cheapest
plan that obeys them all and sets it beside the winner, or says why none is legal.`,
		Example: `  explore why tpch:q05
  explore why tpch:q05 --broadcast lineitem
  explore why tpch:q05 --shuffle l_suppkey --no-exchange 3
  explore why tpch:q05 --join-order '(nation,region),(customer,orders)'`,
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.oneQuery(ctx, args, func(q *query) error { return a.why(ctx, q, constraints) })
		}),
	}
	a.takesQueries(cmd)
	a.outputFlags(cmd, formatJSON)
	flags := cmd.Flags()
	flags.Func("broadcast", "broadcast this `TABLE`, or the join of several, as in a,b", func(list string) error {
		constraints = append(constraints, explain.Broadcast(commaList(list)...))
		return nil
	})
	flags.Func("shuffle", "have an exchange on just these `COLUMNS`", func(list string) error {
		constraints = append(constraints, explain.Shuffle(commaList(list)...))
		return nil
	})
	flags.Func("join-order", "join tables in this `ORDER`, as in a,b,c or (a,b),(c,d)", func(order string) error {
		constraints = append(constraints, explain.JoinOrder(order))
		return nil
	})
	flags.Func("no-exchange", "leave in place the rows that the winner's `FRAGMENT` sends", func(list string) error {
		for _, number := range commaList(list) {
			id, err := strconv.Atoi(number)
			if err != nil {
				return errors.New("expected the number of a fragment, as 'explore plan' prints it")
			}
			constraints = append(constraints, explain.NoExchange(fragmenter.FragmentID(id)))
		}
		return nil
	})
	return cmd
}

func (a *app) why(ctx context.Context, q *query, constraints []explain.Constraint) error {
	e, _, err := a.explainer(ctx, q)
	if err != nil {
		return err
	}
	if len(constraints) == 0 {
		exchanges, err := e.Exchanges(ctx)
		if err != nil {
			return err
		}
		return a.writeAnswer(exchanges)
	}
	answer, err := e.WhyNot(ctx, constraints...)
	if err != nil {
		return err
	}
	return a.writeAnswer(answer)
}
