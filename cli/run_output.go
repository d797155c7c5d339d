package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/verify/sim"
)

// write writes the result of a run as --format says.
func (r *runner) write(p *fragmenter.Plan, result *sim.Result) error {
	if r.format == formatJSON {
		return r.writeJSON(newRunReport(p, result))
	}
	if r.written++; r.written > 1 {
		fmt.Fprintln(r.out)
	}
	if r.format == formatCSV {
		writeCSV(r.out, result.Answer, r.raw)
		return nil
	}
	return newRunReport(p, result).writeText(r.out)
}

type runReport struct {
	Query     string           `json:"query"`
	Columns   []string         `json:"columns"`
	Rows      []sim.Row        `json:"rows"`
	RowsMoved int64            `json:"rows_moved"`
	Busiest   *int64           `json:"busiest_received,omitempty"`
	Exchanges []exchangeReport `json:"exchanges"`
	Operators []operatorReport `json:"operators,omitempty"`
	Work      []int64          `json:"rows_by_worker,omitempty"`
	Writers   []writerReport   `json:"writers,omitzero"`
}

type exchangeReport struct {
	Fragment  fragmenter.FragmentID `json:"fragment"`
	Output    string                `json:"output"`
	Estimated float64               `json:"estimated"`
	Actual    int64                 `json:"actual"`
	Moved     int64                 `json:"moved"`
}

type operatorReport struct {
	Fragment  fragmenter.FragmentID `json:"fragment"`
	Depth     int                   `json:"depth"`
	Operator  string                `json:"operator"`
	Estimated float64               `json:"estimated"`
	Actual    int64                 `json:"actual"`
	Busiest   int64                 `json:"busiest"`
}

func newRunReport(p *fragmenter.Plan, result *sim.Result) *runReport {
	r := &runReport{Query: p.Query, Columns: result.Columns, Rows: result.Rows, RowsMoved: result.RowsMoved, Exchanges: []exchangeReport{}, Work: result.Work}
	r.Writers = writersOf(result.Files)
	names := p.Namer()
	for _, e := range result.Exchanges {
		r.Exchanges = append(r.Exchanges, exchangeReport{e.From.ID, e.From.Output.Describe(names), e.Estimated, e.Sent, e.Received})
	}
	for _, m := range result.Messages {
		r.Exchanges = append(r.Exchanges, exchangeReport{m.From.ID, m.What, float64(m.Sent), m.Sent, m.Received})
	}
	if result.Operators != nil {
		r.Busiest = &result.BusiestReceived
	}
	for _, f := range p.Fragments {
		r.addOperators(result, f, f.Root, 0)
	}
	return r
}

func (r *runReport) addOperators(result *sim.Result, f *fragmenter.Fragment, n *plan.Node, depth int) {
	if rows, counted := result.Operators[n]; counted {
		name := n.Op.Name()
		if scan, ok := n.Op.(*plan.Scan); ok {
			name += " " + scan.Table.Name
		}
		r.Operators = append(r.Operators, operatorReport{f.ID, depth, name, n.Logical.Rows, rows.Total, rows.Busiest})
		depth++
	}
	for _, in := range n.Inputs {
		r.addOperators(result, f, in, depth)
	}
}

func (r *runReport) writeText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(cells ...string) {
		for i, cell := range cells {
			if strings.ContainsFunc(cell, unicode.IsControl) {
				cells[i] = strconv.Quote(cell)
			}
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	line(append([]string(nil), r.Columns...)...)
	for _, row := range r.Rows {
		line(cells(row, "NULL", func(s string) string { return s })...)
	}
	fmt.Fprintf(w, "\n%s: %s, %s moved\n", r.Query, english.Plural(len(r.Rows), "row", ""), humanize.Comma(r.RowsMoved))
	const figures = "%11s  %11s  %11s"
	count := func(x float64) string { return humanize.CommafWithDigits(x+0.5, 0) }
	for i, e := range r.Exchanges {
		if i == 0 {
			line("fragment", fmt.Sprintf(figures, "estimated", "actual", "moved"), "output")
		}
		line(fmt.Sprint(e.Fragment), fmt.Sprintf(figures, count(e.Estimated), humanize.Comma(e.Actual), humanize.Comma(e.Moved)), e.Output)
	}
	for i, o := range r.Operators {
		if i == 0 {
			line()
			line("fragment", fmt.Sprintf(figures, "estimated", "actual", "busiest"), "operator")
		}
		line(fmt.Sprint(o.Fragment), fmt.Sprintf(figures, count(o.Estimated), humanize.Comma(o.Actual), humanize.Comma(o.Busiest)), strings.Repeat("  ", o.Depth)+o.Operator)
	}
	writeWriters(line, r.Writers)
	if len(r.Work) > 0 {
		fmt.Fprintf(w, "\nrows processed on the busiest worker: %s\n", humanize.Comma(slices.Max(r.Work)))
		fmt.Fprintf(w, "rows received by the busiest worker of each exchange: %s\n", humanize.Comma(*r.Busiest))
	}
	return w.Flush()
}

var (
	formula      = regexp.MustCompile(`^(\s*[-=+@]|[\t\r])`)
	signedNumber = regexp.MustCompile(`^[-+](\d*\.?\d+([eE][-+]?\d+)?|[iI]nfinity)$`)
)

// writeCSV writes NULL as nothing and the empty string as "", as DuckDB and
// PostgreSQL do. Package csv cannot tell the two apart. Unless raw is set, text
// that a spreadsheet would run as a formula gets an apostrophe first.
func writeCSV(w io.Writer, a *sim.Answer, raw bool) {
	quote := func(s string) string {
		if !raw && formula.MatchString(s) && !signedNumber.MatchString(s) {
			s = "'" + s
		}
		if s == "" || s == `\N` || strings.ContainsAny(s, ",;|\t\"\r\n") || s != strings.TrimSpace(s) {
			return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		}
		return s
	}
	headings := make(sim.Row, len(a.Columns))
	for i, name := range a.Columns {
		headings[i] = name
	}
	for _, row := range append([]sim.Row{headings}, a.Rows...) {
		fmt.Fprintln(w, strings.Join(cells(row, "", quote), ","))
	}
}

// cells spells a row's values: text as it is, and all else as in JSON.
func cells(row sim.Row, null string, quote func(string) string) []string {
	out := make([]string, len(row))
	for i, v := range row {
		switch v := v.(type) {
		case nil:
			out[i] = null
		case string:
			out[i] = quote(v)
		case json.Number:
			out[i] = string(v)
		default:
			list, _ := sim.Row{v}.MarshalJSON() // every value of a row has a form in JSON
			out[i] = quote(strings.Trim(string(list[1:len(list)-1]), `"`))
		}
	}
	return out
}
