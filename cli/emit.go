package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/render/substrait"
	"github.com/weir/weir/settings"
)

// emitters returns the writer for each value of --to.
func (a *app) emitters() map[string]func(context.Context, *weir.Result) error {
	return map[string]func(context.Context, *weir.Result) error{
		"substrait": a.emitSubstrait,
		toSparkSQL:  a.emitSpark,
		toTrinoSQL:  a.emitTrino,
	}
}

func (a *app) emitCommand() *cobra.Command {
	var target string
	targets := slices.Sorted(maps.Keys(a.emitters()))
	cmd := &cobra.Command{
		Use:   "emit --to " + strings.Join(targets, "|") + " QUERY",
		Short: "Write the winning plan for another engine",
		Long:  "Write the winning plan for another engine.\n\nSubstrait is written as JSON, or in binary to a file whose name ends in .pb.\nSpark SQL is a script for spark-sql -f, and implies --target spark.\nTrino SQL is a script for trino -f, and implies --target trino.",
		Example: `  explore emit --to substrait tpch:q05 -o q05.json
  explore plan --catalog tpch q05.json
  explore emit --to spark-sql tpch:q05 --data data -o q05.sql
  explore emit --to trino-sql --dialect trino --catalog sales.json slow.sql`,
		Args: needs(1, 1, "one QUERY"),
		PreRun: func(*cobra.Command, []string) {
			switch target {
			case toSparkSQL:
				a.target = targetSpark
			case toTrinoSQL:
				a.target = targetTrino
			}
		},
		RunE: a.action(func(ctx context.Context, args []string) error {
			if target == "" {
				return usagef("emit needs --to %s", strings.Join(targets, " or "))
			}
			if assemble := a.newOptimizer; target == "substrait" {
				a.newOptimizer = func(s settings.Settings) *weir.Optimizer {
					o := assemble(s)
					substrait.Target(o)
					return o
				}
			}
			return a.oneQuery(ctx, args, func(q *query) error {
				if bound, err := q.bind(); err == nil && bound.Written() != nil {
					return errors.New("INSERT and CREATE TABLE AS cannot be emitted; give the query alone")
				}
				result, err := a.plan(ctx, q)
				if err != nil {
					return err
				}
				return a.emitters()[target](ctx, result)
			})
		}),
	}
	cmd.Flags().Var(choice{&target, targets}, "to", "what to write")
	completeFlag(cmd, "to", cobra.FixedCompletions(targets, cobra.ShellCompDirectiveNoFileComp))
	a.takesQueries(cmd)
	a.plannerFlag(cmd)
	a.outputFlags(cmd)
	return cmd
}

func (a *app) emitSubstrait(_ context.Context, result *weir.Result) error {
	encode := substrait.JSON
	if hasExtension(a.outputPath, ".pb") {
		encode = substrait.Binary
	}
	data, err := encode(result.Plan)
	if err == nil {
		_, err = a.out.Write(data)
	}
	return err
}

// writeScript prints the script for a query, and its notes as warnings.
func (a *app) writeScript(query, script string, notes []string) error {
	for _, note := range notes {
		a.warnf("%s: %s", query, note)
	}
	_, err := io.WriteString(a.out, script)
	return err
}
