// Package fuzz tests an optimizer on random queries.
//
// Each case has random tables, data, layouts, statistics, settings and SQL. It
// passes if a complete search costs no more than greedy's plan, and in one case of
// four the same as without pruning; and if the memo's plan, greedy's and a rare plan all pass the checker and give DuckDB's answer on simulated workers.
// The rare plan is by turns drawn from the whole memo, and the winner under
// distorted costs. One of the three also takes a trip through JSON. A failure is shrunk to a small case.
//
// To fuzz your own rules, enforcers or cost model, call [Test]:
//
//	func TestMyRule(t *testing.T) {
//		fuzz.Test(t, 200, func(s settings.Settings) *weir.Optimizer {
//			o := weir.New(s)
//			o.Rules = append(o.Rules, myRule)
//			return o
//		})
//	}
//
// This package needs cgo.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz/internal/draw"
)

// Options say which cases to run, and on what.
type Options struct {
	// Seed and a case's number decide the case. Numbers start at First.
	Seed         uint64
	First, Cases int
	// Set holds settings, each NAME=VALUE, that replace those drawn.
	Set []string
	// Unset names settings that keep their defaults in every case.
	Unset []string
	// Optimizer makes the optimizer under test. Nil means [weir.New].
	// Several goroutines may call it, and each uses its own results.
	Optimizer func(settings.Settings) *weir.Optimizer
	// WithoutGreedy leaves out greedy's plan, as for an operator that needs an enforcer
	// of your own, which greedy never adds.
	WithoutGreedy bool
	// Dry plans and checks, and runs nothing. It is ten times as fast, and cannot
	// see a wrong rule.
	Dry bool
	// MaxFailures ends the run once that many cases have failed. Zero never does.
	MaxFailures int
	// Progress, if set, is told how many cases are done, by one goroutine at a time.
	Progress func(done int)
}

// Report is the outcome of a run. Each case is counted as passed, disputed,
// unanswered or failed.
type Report struct {
	Cases  int `json:"cases"`
	Passed int `json:"passed"`
	// Disputed are the cases in which DuckDB's answer changes when its optimizer is
	// turned off, or IN, ANY and ALL are spelt with EXISTS, and every plan gives
	// the second answer.
	Disputed []int `json:"disputed"`
	// Unanswered are the cases in which DuckDB fails on the SQL, or is known to be
	// wrong. Their plans must give the answer of the bound query, if it has one.
	Unanswered []int      `json:"unanswered"`
	Failures   []*Failure `json:"failures"`

	// Compared counts the cases in which a complete search, which has no seed, was
	// held against greedy's plan.
	Compared int `json:"compared"`
	// Empty counts the cases whose answer has no row, and Plans the plans that ran.
	Empty int `json:"empty"`
	Plans int `json:"plans"`
	// Features counts the cases in which a plan had each kind of operator or exchange.
	Features map[string]int `json:"features"`
}

// T is the part of [testing.TB] that [Test] needs.
type T interface {
	Context() context.Context
	Helper()
	Fatal(args ...any)
}

// Test runs the first cases of seed 1, and fails t with the first that fails.
func Test(t T, cases int, optimizer func(settings.Settings) *weir.Optimizer) {
	t.Helper()
	report, err := Run(t.Context(), Options{Seed: 1, Cases: cases, Optimizer: optimizer, MaxFailures: 1})
	if err == nil && len(report.Failures) > 0 {
		err = report.Failures[0]
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Run runs cases on all processors. Failed cases are in the report, which depends
// on the options alone; an error means that the run itself failed, or was
// cancelled, and comes with the report so far.
func Run(ctx context.Context, opts Options) (*Report, error) {
	if opts.First < 0 || opts.Cases < 0 || opts.First+opts.Cases < 0 {
		return nil, fmt.Errorf("cannot run %d cases from number %d", opts.Cases, opts.First)
	}
	for _, name := range opts.Unset {
		if !slices.ContainsFunc(settings.Default().List(), func(s settings.Setting) bool { return s.Name == name }) {
			return nil, fmt.Errorf("unknown setting %q", name)
		}
	}
	if opts.Optimizer == nil {
		opts.Optimizer = weir.New
	}
	r := &runner{opts: opts, next: opts.First, waiting: map[int]*outcome{}}
	r.report = Report{Disputed: []int{}, Unanswered: []int{}, Failures: []*Failure{}, Features: map[string]int{}}
	group, groupCtx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error { return r.work(groupCtx) })
	}
	err := group.Wait()
	if errors.Is(err, errEnough) {
		err = nil
	}
	for _, f := range r.failed {
		failure, shrinkErr := f.shrink(ctx, opts)
		r.report.Failures, err = append(r.report.Failures, failure), cmp.Or(err, shrinkErr)
	}
	return &r.report, err
}

var errEnough = errors.New("enough cases have failed")

// runner deals cases out to goroutines, and counts their outcomes in order.
type runner struct {
	opts Options

	mu   sync.Mutex
	next int
	// waiting holds outcomes until those of all earlier cases are counted.
	waiting map[int]*outcome
	report  Report
	failed  []*outcome
}

func (r *runner) work(ctx context.Context) error {
	var b bench
	defer b.close()
	for from, to := r.take(); from < to; from, to = r.take() {
		for n := from; n < to; n++ {
			o, err := b.run(ctx, r.opts, n)
			if err == nil {
				err = r.record(o)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// take returns the next cases that share their data.
func (r *runner) take() (from, to int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	from = r.next
	r.next += min(draw.Run-from%draw.Run, r.opts.First+r.opts.Cases-from)
	return from, r.next
}

func (r *runner) record(o *outcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[o.number] = o
	if r.opts.Progress != nil {
		r.opts.Progress(r.report.Cases + len(r.waiting))
	}
	for r.opts.MaxFailures <= 0 || len(r.failed) < r.opts.MaxFailures {
		o := r.waiting[r.opts.First+r.report.Cases]
		if o == nil {
			return nil
		}
		delete(r.waiting, o.number)
		r.count(o)
	}
	return errEnough
}

func (r *runner) count(o *outcome) {
	report := &r.report
	report.Cases++
	report.Plans += o.plans
	switch {
	case o.fault != nil:
		r.failed = append(r.failed, o)
	case o.reference == disputed:
		report.Disputed = append(report.Disputed, o.number)
	case o.reference == unanswered:
		report.Unanswered = append(report.Unanswered, o.number)
	default:
		report.Passed++
	}
	if o.compared {
		report.Compared++
	}
	if o.empty {
		report.Empty++
	}
	for feature := range o.features {
		report.Features[feature]++
	}
}
