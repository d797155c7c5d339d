package cli

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// app is one run of the program. Each command is a method of it, in a file of
// its own; plan.go is the shortest.
type app struct {
	newOptimizer   func(settings.Settings) *weir.Optimizer
	stdin          io.Reader
	stdout, stderr io.Writer
	variants       map[string]func(*weir.Optimizer) error
	// args are the command line as given.
	args []string

	// The flags that commands share.
	catalogFlag string
	dialect     frontend.Dialect
	dataDir     string
	planner     string
	format      string
	outputPath  string
	settings    settings.Settings
	injection   injection
	hints       string
	disabled    []string
	target      string
	memoryLimit uint64

	// out takes a command's results, for standard output or the file of -o.
	out *bufio.Writer
	// started is set once the command line has been accepted.
	started bool
	bar     *progressBar
	// dataWarnings are those about data files that have been printed.
	dataWarnings []string
}

// action makes a cobra RunE of a command's body, which writes to a.out.
func (a *app) action(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		defer a.bar.clear()
		if a.target == targetSpark || a.target == targetTrino {
			if err := a.narrow(a.newOptimizer(a.settings)); err != nil {
				return err
			}
		}
		if err := a.protectData(a.dataDir); err != nil {
			return err
		}
		if err := a.readCardinalities(cmd.Context()); err != nil {
			return err
		}
		return a.withOutput(func() error {
			return guard(func() error { return body(cmd.Context(), args) })
		})
	}
}

// optimizer returns a new optimizer with the settings of the command line.
func (a *app) optimizer() *weir.Optimizer { return a.optimizerFor(a.settings) }

// optimize plans a bound query with the planner of --planner.
func (a *app) optimize(ctx context.Context, o *weir.Optimizer, bound *plan.Query) (*weir.Result, error) {
	if a.planner == plannerGreedy {
		return o.Greedy(ctx, bound)
	}
	return o.Optimize(ctx, bound)
}

// plan binds q, plans it as the flags say, and prints the plan's warnings.
func (a *app) plan(ctx context.Context, q *query) (*weir.Result, error) {
	bound, err := interruptible(ctx, q.bind)
	if err != nil {
		return nil, err
	}
	result, err := a.optimize(ctx, a.optimizer(), bound)
	if err != nil {
		return nil, err
	}
	a.adopt(q, result)
	return result, nil
}

// adopt names a plan after its query, and prints its warnings.
func (a *app) adopt(q *query, result *weir.Result) {
	result.Plan.Query = q.name
	if !result.Plan.Complete {
		a.warnf("%s: the search was cut short, so a cheaper plan may exist (search_budget is %d)", q.name, a.settings.Budget)
	}
	for _, warning := range result.Plan.Warnings {
		a.warnf("%s: %s", q.name, warning)
	}
}

// eachQuery is [app.each] over the queries that args name.
func (a *app) eachQuery(ctx context.Context, args []string, do func(*query) error) error {
	queries, err := a.queries(ctx, args)
	if err != nil {
		return err
	}
	return a.each(ctx, queries, do)
}

// oneQuery is [app.eachQuery] for a command that takes a single query.
func (a *app) oneQuery(ctx context.Context, args []string, do func(*query) error) error {
	queries, err := a.queries(ctx, args)
	if err != nil {
		return err
	}
	if len(queries) != 1 {
		return usagef("this command takes one query, but was given %d", len(queries))
	}
	return a.each(ctx, queries, do)
}

// each calls do for every query. A query that fails is reported, the others
// still run, and the result is errReported. To fail a query whose outcome it has
// written itself, do returns errReported.
func (a *app) each(ctx context.Context, queries []*query, do func(*query) error) error {
	var failed error
	for i, q := range queries {
		a.progress(q.name, i, len(queries))
		err := q.err
		if err == nil && q.bind != nil {
			err = guard(func() error { return a.inject(ctx, q, len(queries) == 1) })
		}
		if err == nil {
			err = a.pastLimit(guard(func() error { return do(q) }))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, misused := errors.AsType[usageError](err); misused {
			return err
		}
		if err != nil {
			failed = errReported
			a.reportFailure(q.name, err)
		}
		if err := a.out.Flush(); err != nil {
			return err
		}
	}
	return failed
}
