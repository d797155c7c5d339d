package sim

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render"
)

// Adapted is what a run found that planned again after each section.
type Adapted struct {
	// Result speaks of the fragments and operators of the last plan.
	*Result
	// Plan is that plan. It holds every section that ran.
	Plan    *fragmenter.Plan
	Replans []Replan
}

// Replan is one pause between sections.
type Replan struct {
	// Table is the one just written, with its estimated and actual rows.
	Table     fragmenter.TableID
	Estimated float64
	Actual    int64
	// Plan is the plan from there on, and Changed is set if its operators or
	// exchanges are not those of the plan before.
	Plan    *fragmenter.Plan
	Changed bool
}

// replansPerSection bounds the pauses of a run by the sections that it began
// with, since a new plan may have new sections.
const replansPerSection = 4

// RunAdaptive executes r.Plan a section at a time, and after each plans the rest
// again by [weir.Result.Replan]. Of the sections that can start it runs the one
// expected to write least, which is the cheapest to learn from.
func RunAdaptive(ctx context.Context, db *sql.DB, r *weir.Result, opts Options) (*Adapted, error) {
	e, err := Start(ctx, db, opts)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	run := adaptive{Execution: e, finished: map[fragmenter.TableID]weir.Observed{}, ran: map[fragmenter.TableID]*fragmenter.Plan{}}
	for most := replansPerSection * len(r.Plan.Sections); ; {
		next := run.next(r.Plan)
		if err := e.Section(ctx, r.Plan, next.ID); err != nil {
			return nil, err
		}
		if next.ID == 0 {
			return &Adapted{Result: run.resultIn(r.Plan), Plan: r.Plan, Replans: run.replans}, nil
		}
		if run.ran[next.Table] = r.Plan; len(run.replans) < most {
			if r, err = run.replan(ctx, r, next.Table); err != nil {
				return nil, fmt.Errorf("planning again after table %d: %w", next.Table, err)
			}
		}
	}
}

type adaptive struct {
	*Execution
	finished map[fragmenter.TableID]weir.Observed
	// ran holds the plan by which each table was written.
	ran     map[fragmenter.TableID]*fragmenter.Plan
	replans []Replan
}

// next returns the section to run. Among equals it is the later one, which for a
// join is the build side.
func (a *adaptive) next(p *fragmenter.Plan) *fragmenter.Section {
	pending := func(id fragmenter.SectionID) bool { return a.ran[p.Sections[id].Table] == nil }
	var ready []*fragmenter.Section
	for _, s := range slices.Backward(p.Sections[1:]) {
		// A table that nothing reads would not be in the next plan.
		if pending(s.ID) && !slices.ContainsFunc(s.Needs, pending) && slices.Contains(p.Rerun(s.ID), 0) {
			ready = append(ready, s)
		}
	}
	if ready == nil {
		return p.Sections[0]
	}
	return slices.MinFunc(ready, func(s, t *fragmenter.Section) int {
		return cmp.Compare(p.Written(s.Table).Logical.Bytes(), p.Written(t.Table).Logical.Bytes())
	})
}

func (a *adaptive) replan(ctx context.Context, r *weir.Result, table fragmenter.TableID) (*weir.Result, error) {
	written := r.Plan.Written(table).Logical
	cols := slices.DeleteFunc(written.Cols.List(), func(c props.ColID) bool { return r.Plan.Columns.Get(c).Type.Kind == catalog.State })
	seen, err := a.Observe(ctx, table, props.Cols(cols...))
	if err != nil {
		return nil, err
	}
	observed := weir.Observed{Rows: float64(seen.Rows), Columns: map[props.ColID]weir.ObservedColumn{}}
	for c, counts := range seen.Columns {
		observed.Columns[c] = weir.ObservedColumn{Distinct: float64(counts.Distinct), Nulls: float64(counts.Nulls)}
	}
	a.finished[table] = observed
	again, err := r.Replan(ctx, a.finished)
	if err != nil {
		return nil, err
	}
	a.replans = append(a.replans, Replan{table, written.Rows, seen.Rows, again.Plan, shape(again.Plan) != shape(r.Plan)})
	return again, nil
}

func shape(p *fragmenter.Plan) string {
	var text strings.Builder
	bare := *p
	bare.Complete, bare.Warnings = true, nil
	_ = render.Text(&text, &bare, render.ShapeOnly) // a Builder never fails
	return text.String()
}

// resultIn returns the result with each fragment and operator that ran under an
// earlier plan replaced by its copy in last.
func (a *adaptive) resultIn(last *fragmenter.Plan) *Result {
	r := a.Result()
	copies := map[*fragmenter.Fragment]*fragmenter.Fragment{}
	for table, p := range a.ran {
		for i, id := range p.Writer(table).Fragments {
			copies[p.Fragments[id]] = last.Fragments[last.Writer(table).Fragments[i]]
		}
	}
	for i, exchange := range r.Exchanges {
		r.Exchanges[i].From = cmp.Or(copies[exchange.From], exchange.From)
	}
	for f, copied := range copies {
		moveRows(r.Operators, f.Root, copied.Root)
	}
	return r
}

func moveRows(counts map[*plan.Node]Rows, from, to *plan.Node) {
	if rows, ok := counts[from]; ok {
		delete(counts, from)
		counts[to] = rows
	}
	for i, in := range from.Inputs {
		moveRows(counts, in, to.Inputs[i])
	}
}
