package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/render"
	"github.com/weir/weir/verify/sim"
)

// replanReport is one pause of an adaptive run.
type replanReport struct {
	Table     fragmenter.TableID `json:"table"`
	Estimated float64            `json:"estimated"`
	Actual    int64              `json:"actual"`
	Changed   bool               `json:"changed"`
}

// runAdaptive runs a plan a section at a time, and plans the rest again after each.
func (r *runner) runAdaptive(ctx context.Context, first *weir.Result) error {
	opts, err := r.prepare(ctx, first.Plan)
	if err != nil {
		return err
	}
	run, err := sim.RunAdaptive(ctx, r.db.DB, first, opts)
	if err != nil {
		return err
	}
	if r.format == formatJSON {
		report := struct {
			*runReport
			Replans []replanReport   `json:"replans"`
			Plan    *fragmenter.Plan `json:"plan"`
		}{newRunReport(run.Plan, run.Result), []replanReport{}, run.Plan}
		for _, p := range run.Replans {
			report.Replans = append(report.Replans, replanReport{p.Table, p.Estimated, p.Actual, p.Changed})
		}
		return r.writeJSON(report)
	}
	if err := r.write(run.Plan, run.Result); err != nil || r.format == formatCSV {
		return err
	}
	return writeReplans(r.out, run)
}

// writeReplans says what each pause found, and prints the last plan if it is new.
func writeReplans(w io.Writer, run *sim.Adapted) error {
	fmt.Fprintln(w)
	if len(run.Replans) == 0 {
		fmt.Fprintln(w, "The plan has one section, so there was no point at which to plan again.")
	}
	changed := false
	for _, p := range run.Replans {
		verdict := "the plan stays"
		if p.Changed {
			verdict, changed = "the plan changes", true
		}
		fmt.Fprintf(w, "Table %d has %s rows, for an estimate of %s: %s\n", p.Table, humanize.Comma(p.Actual), render.Number(p.Estimated), verdict)
	}
	if !changed {
		return nil
	}
	fmt.Fprintln(w)
	return render.Text(w, run.Plan)
}
