package cli

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

// table prints a row for each query as soon as it is known: the query's name,
// then cells aligned to the right under their headings.
type table struct {
	w         io.Writer
	nameWidth int
	headings  []string
	rows      int
}

func newTable(w io.Writer, queries []*query, headings ...string) *table {
	t := &table{w: w, nameWidth: len("query"), headings: headings}
	for _, q := range queries {
		t.nameWidth = max(t.nameWidth, utf8.RuneCountInString(q.name))
	}
	return t
}

func (t *table) row(name string, cells ...string) {
	if t.rows++; t.rows == 1 {
		t.line("query", t.headings)
	}
	t.line(name, cells)
}

func (t *table) line(name string, cells []string) {
	const narrowest = 8
	line := fmt.Sprintf("%-*s", t.nameWidth, name)
	for i, cell := range cells {
		line += fmt.Sprintf("  %*s", max(narrowest, len(t.headings[i])), cell)
	}
	fmt.Fprintln(t.w, strings.TrimRight(line, " "))
}

// ratios sums up one ratio for each query.
type ratios struct {
	count           int
	logSum          float64
	lowest, highest namedRatio
}

type namedRatio struct {
	query string
	value float64
}

func (r namedRatio) String() string { return fmt.Sprintf("%.2f on %s", r.value, r.query) }

// add takes a ratio in, unless it is zero, infinite or undefined.
func (r *ratios) add(query string, value float64) {
	if !(value > 0) || math.IsInf(value, 0) {
		return
	}
	if r.count == 0 || value < r.lowest.value {
		r.lowest = namedRatio{query, value}
	}
	if value > r.highest.value {
		r.highest = namedRatio{query, value}
	}
	r.count++
	r.logSum += math.Log(value)
}

func (r *ratios) String() string {
	if r.count == 0 {
		return "no figure"
	}
	return fmt.Sprintf("%.2f in the geometric mean of %d, from %v to %v",
		math.Exp(r.logSum/float64(r.count)), r.count, r.lowest, r.highest)
}

// searchState words whether a search was complete.
func searchState(complete bool) string {
	if complete {
		return "complete"
	}
	return "partial"
}
