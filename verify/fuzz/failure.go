package fuzz

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/render"
	"github.com/weir/weir/verify/fuzz/internal/draw"
)

// Kind is a way in which a case can fail.
type Kind string

// The kinds of failure.
const (
	FailsToPlan Kind = "fails to plan"
	Unsound     Kind = "fails the checker"
	FailsToLoad Kind = "fails a trip through JSON"
	FailsToRun  Kind = "fails to run"
	WrongAnswer Kind = "gives a wrong answer"
	PrunedAway  Kind = "is cheaper without pruning"
	Dearer      Kind = "is dearer than greedy"
	Panics      Kind = "panics"
	Hangs       Kind = "hangs"
)

// Failure is a case that failed, shrunk to a small one that fails in the same way.
type Failure struct {
	Case  int    `json:"case"`
	Kind  Kind   `json:"kind"`
	Cause string `json:"cause"`

	Catalog *catalog.Catalog `json:"catalog"`
	// Data is a DuckDB script that makes the tables.
	Data string `json:"data"`
	SQL  string `json:"sql"`
	// Settings differ from the defaults, and each reads NAME=VALUE.
	Settings []string `json:"settings"`
	// Plan is the plan at fault, if one was made.
	Plan *fragmenter.Plan `json:"-"`
	// Replay is the command that finds and shrinks the case again. For another
	// optimizer than Weir's own, give the same figures to [Run].
	Replay string `json:"replay"`
}

// Error prints the whole case, as a txtar archive.
func (f *Failure) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "case %d %s: %s\nreplay: %s\n", f.Case, f.Kind, f.Cause, f.Replay)
	tables, _ := json.Marshal(f.Catalog) // A catalog that cannot be saved is left out.
	fmt.Fprintf(&b, "-- query.sql --\n%s\n-- settings --\n%s\n", f.SQL, strings.Join(f.Settings, " "))
	fmt.Fprintf(&b, "-- catalog.json --\n%s\n-- data.sql --\n%s", tables, f.Data)
	if f.Plan != nil {
		b.WriteString("-- plan --\n")
		_ = render.Text(&b, f.Plan) // A Builder takes every write.
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// shrink makes a small failure of an outcome. If it is cut short, it returns
// the smallest so far with the error.
func (o *outcome) shrink(ctx context.Context, opts Options) (*Failure, error) {
	var b bench
	defer b.close()
	// A fault that shows without running a plan shrinks much faster so.
	probe := newTest(opts, o.number, o.drawn)
	probe.dry = true
	err := b.test(ctx, probe)
	dry := probe.fault != nil && probe.fault.kind == o.fault.kind
	o.drawn.Shrink(func(c *draw.Case) bool {
		if err != nil || o.fault.kind == Hangs {
			return false
		}
		smaller := newTest(opts, o.number, c)
		smaller.dry = dry
		err = b.test(ctx, smaller)
		if err != nil || smaller.fault == nil || smaller.fault.kind != o.fault.kind || smaller.reference > o.reference {
			return false
		}
		o = &smaller.outcome
		return true
	})
	replay := fmt.Sprintf("explore fuzz --seed %d --first %d --cases 1", opts.Seed, o.number)
	for _, setting := range opts.Set {
		replay += " --set " + setting
	}
	if opts.Dry {
		replay += " --dry"
	}
	for _, name := range opts.Unset {
		replay += " --unset " + name
	}
	return &Failure{
		Case: o.number, Kind: o.fault.kind, Cause: o.fault.err.Error(),
		Catalog: o.drawn.Catalog(), Data: o.drawn.Data(), SQL: o.drawn.SQL(), Settings: o.drawn.Settings,
		Plan: o.fault.plan, Replay: replay,
	}, err
}
