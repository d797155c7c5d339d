package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/google/renameio/v2/maybe"

	"github.com/weir/weir/advise"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/render"
)

type adviceReport struct {
	*advise.Advice
	DDL struct {
		Trino string `json:"trino"`
		Spark string `json:"spark"`
	} `json:"ddl"`
	Moved *rowsMoved `json:"rows_moved,omitempty"`
}

// rowsMoved counts each query once, whatever its weight.
type rowsMoved struct {
	Before  int64        `json:"before"`
	After   int64        `json:"after"`
	Queries []queryMoved `json:"queries"`
}

type queryMoved struct {
	Query  string `json:"query"`
	Before int64  `json:"before"`
	After  int64  `json:"after"`
}

func newAdviceReport(advice *advise.Advice) (r *adviceReport, err error) {
	r = &adviceReport{Advice: advice}
	if r.DDL.Trino, err = advice.DDL(advise.Trino); err == nil {
		r.DDL.Spark, err = advice.DDL(advise.Spark)
	}
	return r, err
}

func (v *advisor) write(r *adviceReport) error {
	for _, warning := range r.Warnings {
		v.warnf("%s", warning)
	}
	if v.saveDir != "" {
		if err := r.save(v.saveDir); err != nil {
			return err
		}
	}
	if v.format == formatJSON {
		return v.writeJSON(r)
	}
	if err := r.writeText(v.out); err != nil {
		return err
	}
	switch {
	case v.saveDir != "":
		fmt.Fprintf(v.out, "\nWrote advised.json, trino.sql and spark.sql to %s.\n", v.saveDir)
	case len(r.Changes) == 0:
	case v.opts.Engine == advise.Trino:
		fmt.Fprintf(v.out, "\n-- Trino\n%s", r.DDL.Trino)
	case v.opts.Engine == advise.Spark:
		fmt.Fprintf(v.out, "\n-- Spark\n%s", r.DDL.Spark)
	default:
		fmt.Fprintf(v.out, "\n-- Trino\n%s\n-- Spark\n%s", r.DDL.Trino, r.DDL.Spark)
	}
	return nil
}

func (r *adviceReport) save(dir string) error {
	var cat bytes.Buffer
	if _, err := r.Catalog.WriteTo(&cat); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, withoutPath(err))
	}
	for _, file := range [][2]string{{"advised.json", cat.String()}, {"trino.sql", r.DDL.Trino}, {"spark.sql", r.DDL.Spark}} {
		path := filepath.Join(dir, file[0])
		if err := maybe.WriteFile(path, []byte(file[1]), 0o666); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
		}
	}
	return nil
}

func (r *adviceReport) writeText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	queries := english.Plural(len(r.Queries), "query", "queries")
	if len(r.Changes) == 0 {
		fmt.Fprintf(w, "No change makes the %s cheaper than %s.\n", queries, render.Number(r.CostBefore))
	} else {
		fmt.Fprintf(w, "With %s, the cost of the %s goes from %s to %s (%s).\n\n",
			english.Plural(len(r.Changes), "change", ""), queries, render.Number(r.CostBefore), render.Number(r.CostAfter), percent(r.CostBefore, r.CostAfter))
		fmt.Fprintln(w, "table\tlayout\tsaves\trewrites\tgain\tlose")
	}
	for _, c := range r.Changes {
		rewrites := "unknown"
		if c.Rewrites > 0 {
			rewrites = humanize.IBytes(uint64(c.Rewrites))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", printable(c.Table), printable(layoutText(c.To)), render.Number(c.Saves), rewrites, queryList(c.Gain), queryList(c.Lose))
	}
	if len(r.Changes) > 0 {
		fmt.Fprintln(w, "\nEach saving is what the workload would lose without that change alone.")
	}
	if dearer := slices.DeleteFunc(slices.Clone(r.Queries), func(e advise.Effect) bool { return e.After <= e.Before*(1+1e-9) }); len(dearer) > 0 {
		slices.SortStableFunc(dearer, func(a, b advise.Effect) int { return cmp.Compare(b.After/b.Before, a.After/a.Before) })
		fmt.Fprintf(w, "Dearer than before: %s.\n", queryList(dearer))
	}
	switch plans := humanize.Comma(int64(r.Plans)) + " " + english.PluralWord(r.Plans, "plan", ""); {
	case r.Optimal:
		fmt.Fprintf(w, "No other choice among the candidates is cheaper (%s).\n", plans)
	case r.Finished:
		fmt.Fprintf(w, "The search finished after %s. Not all were provably their query's cheapest, so neither is the advice.\n", plans)
	default:
		fmt.Fprintf(w, "The search stopped after %s, so a cheaper choice may exist; --effort searches further.\n", plans)
	}
	if len(r.Skipped) > 0 {
		fmt.Fprintf(w, "Left out: %s that cannot be planned.\n", english.Plural(len(r.Skipped), "query", "queries"))
	}
	if m := r.Moved; m != nil {
		fmt.Fprintln(w, "\nrows moved\tbefore\tafter")
		for _, q := range append(slices.Clip(m.Queries), queryMoved{"in all", m.Before, m.After}) {
			fmt.Fprintf(w, "%s\t%s\t%s\n", printable(q.Query), humanize.Comma(q.Before), humanize.Comma(q.After))
		}
	}
	return w.Flush()
}

func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func layoutText(l catalog.Layout) string {
	switch l.Kind {
	case catalog.Bucketed:
		return fmt.Sprintf("%d buckets on (%s)", l.Buckets, strings.Join(l.Columns, ", "))
	case catalog.Replicated:
		return "replicated"
	default:
		return "scattered"
	}
}

func percent(before, after float64) string {
	return fmt.Sprintf("%+.1f%%", 100*(after-before)/max(before, 1))
}

// queryList names the first few queries, each with its change.
func queryList(effects []advise.Effect) string {
	const shown = 3
	var parts []string
	for _, e := range effects[:min(shown, len(effects))] {
		parts = append(parts, printable(filepath.Base(e.Query))+" "+percent(e.Before, e.After))
	}
	if len(effects) > shown {
		parts = append(parts, fmt.Sprint(len(effects)-shown, " more"))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
