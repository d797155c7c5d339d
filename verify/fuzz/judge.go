package fuzz

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/fuzz/internal/draw"
	"github.com/weir/weir/verify/sim"
)

// patience is how long a case may take. Most take a thousandth of it.
const patience = 2 * time.Minute

// standing is how far DuckDB's answer to a case can be trusted.
type standing int

const (
	trusted standing = iota
	disputed
	unanswered
)

// outcome is what came of one case.
type outcome struct {
	number int
	drawn  *draw.Case
	// fault is nil if the case passed.
	fault     *fault
	reference standing
	empty     bool
	// compared is set if a complete search was held against greedy.
	compared bool
	plans    int
	features map[string]bool
}

// fault is why a case failed. Shrinking keeps to one kind.
type fault struct {
	kind Kind
	err  error
	plan *fragmenter.Plan
}

// test is a case under way.
type test struct {
	outcome
	sql, data string
	query     *plan.Query
	catalog   *catalog.Catalog
	settings  []string
	optimizer func(settings.Settings) *weir.Optimizer
	// others are the plans to try besides the two planners' own.
	others verify.Options
	// wantRows ends the test before it plans, if the answer is empty.
	wantRows bool
	// dry runs no plan, which is enough to show some kinds of fault.
	dry bool
}

func newTest(opts Options, n int, c *draw.Case) *test {
	// Running takes most of the time, so cases take turns at the rare plans.
	others := verify.Options{Sampled: n % 2, Perturbed: 1 - n%2, Adaptive: n%4 == 0, Seed: opts.Seed<<32 + uint64(n), WithoutGreedy: opts.WithoutGreedy}
	if opts.Dry {
		others.Sampled, others.Perturbed = 2, 1
	}
	return &test{
		outcome: outcome{number: n, drawn: c},
		sql:     c.SQL(), data: c.Data(), catalog: c.Catalog(), settings: c.Settings,
		optimizer: opts.Optimizer, others: others, dry: opts.Dry,
	}
}

// guarded runs the test, and makes faults of a panic and of a hang.
func (t *test) guarded(ctx context.Context, db *sql.DB, s settings.Settings) (f *fault) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			f = &fault{kind: Panics, err: fmt.Errorf("%v\n%s", cause, debug.Stack())}
		} else if ctx.Err() != nil {
			f = &fault{kind: Hangs, err: fmt.Errorf("no result after %v", patience)}
		}
	}()
	q, err := frontend.Parse(t.sql, t.catalog)
	if err != nil {
		return t.refused(ctx, err)
	}
	o := t.optimizer(s)
	t.query = q
	if t.dry {
		trials, err := verify.Check(ctx, q, o, t.others)
		f = t.inspect(ctx, o, trials, err)
	} else {
		f = t.run(ctx, db, q, o)
	}
	if f == nil && t.features != nil && t.number%writesEvery == 1 {
		f = t.write(ctx, db, q, o)
	}
	return f
}

// refused makes a fault of the frontend's error, unless DuckDB refuses the SQL too.
func (t *test) refused(ctx context.Context, err error) *fault {
	var fresh bench // It has no table that shrinking has dropped.
	defer fresh.close()
	if fresh.load(ctx, t.data) == nil {
		if _, refusal := sim.Query(ctx, fresh.db, t.sql); refusal != nil {
			t.reference = unanswered
			return nil
		}
	}
	return &fault{kind: FailsToPlan, err: err}
}

func (t *test) run(ctx context.Context, db *sql.DB, q *plan.Query, o *weir.Optimizer) *fault {
	reference := t.sql
	if t.drawn != nil {
		reference = t.drawn.ReferenceSQL()
	}
	oracle, err := verify.NewOracle(ctx, db, reference, q)
	if err != nil || oracle.Refusal != nil {
		return t.appeal(ctx, reference, q, o, nil)
	}
	if t.empty = len(oracle.Reference.Rows) == 0; t.empty && t.wantRows {
		return nil
	}
	f := t.judge(ctx, oracle, o)
	if f == nil || f.kind != WrongAnswer {
		return f
	}
	// DuckDB can lose a NULL in a correlated IN, ANY or ALL, and not in EXISTS.
	if t.drawn != nil && t.drawn.PlainSQL() != reference && t.appeal(ctx, t.drawn.PlainSQL(), q, o, f) == nil {
		return nil
	}
	return t.appeal(ctx, reference, q, o, f)
}

// appeal tries the case again, against DuckDB with its optimizer off. It follows
// a wrong answer, or else DuckDB's failure to give one.
func (t *test) appeal(ctx context.Context, text string, q *plan.Query, o *weir.Optimizer, wrong *fault) *fault {
	var plain bench
	defer plain.close()
	// The pragma holds for the one pooled connection, which the oracle uses first.
	err := plain.load(ctx, t.data+"PRAGMA disable_optimizer")
	var oracle *verify.Oracle
	if err == nil {
		oracle, err = verify.NewOracle(ctx, plain.db, text, q)
	}
	switch {
	case wrong != nil && (err != nil || oracle.Refusal != nil):
		return wrong
	case err != nil:
		t.reference = unanswered
		return nil
	}
	f := t.judge(ctx, oracle, o)
	if wrong != nil && f != nil {
		return f
	}
	if t.reference = disputed; oracle.Refusal != nil {
		t.reference = unanswered
	}
	return f
}

// judge makes the plans, and returns the first fault in them.
func (t *test) judge(ctx context.Context, oracle *verify.Oracle, o *weir.Optimizer) *fault {
	// A batch is faster, but a task at a time is how plans run on real data.
	oracle.Determinate, oracle.Run.Batch = true, t.number%25 != 24
	trials, err := verify.Query(ctx, oracle, o, t.others)
	t.plans = oracle.Runs()
	return t.inspect(ctx, o, trials, err)
}

// inspect returns the first fault in the trials, or in making them.
func (t *test) inspect(ctx context.Context, o *weir.Optimizer, trials []verify.Trial, err error) *fault {
	if err != nil {
		return &fault{kind: FailsToPlan, err: err}
	}
	if t.features == nil {
		t.features = map[string]bool{}
	}
	for i, trial := range trials {
		kind, err := kindOf(trial.Err), trial.Err
		if err == nil && i == t.number%len(trials) {
			kind, err = FailsToLoad, roundTrip(trial.Plan)
		}
		if err != nil {
			return &fault{kind, fmt.Errorf("%s: %w", trial.Name, err), trial.Plan}
		}
		addFeatures(t.features, trial.Plan)
	}
	return t.compareCosts(ctx, o, trials)
}

func kindOf(verdict error) Kind {
	switch {
	case errors.Is(verdict, verify.ErrUnsound):
		return Unsound
	case errors.Is(verdict, verify.ErrWrong), errors.Is(verdict, verify.ErrUndecided):
		return WrongAnswer
	}
	return FailsToRun
}
