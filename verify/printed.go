package verify

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/weir/weir/verify/sim"
)

// This file is for text that spells an inexact number, as 'mean ' || avg(x) does.

var printedNumber = regexp.MustCompile(`-?\d+(\.\d+(e[-+]?\d+)?|e[-+]?\d+)`)

// differsInPrintedDigits reports whether got has other rows than the reference, but only by the
// last digits of such numbers.
func (o *Oracle) differsInPrintedDigits(got *sim.Answer) bool {
	want := o.want()
	compare := func(a, b []sim.Row) error {
		return sim.Compare(&sim.Answer{Columns: want.Columns, Rows: a}, &sim.Answer{Columns: want.Columns, Rows: b})
	}
	return compare(got.Rows, want.Rows) != nil && compare(o.withNumbersRead(got), o.withNumbersRead(want)) == nil
}

// withNumbersRead returns the rows of a with each inexact text as a list: the text around
// its fractions, and then their values.
func (o *Oracle) withNumbersRead(a *sim.Answer) []sim.Row {
	rows := make([]sim.Row, len(a.Rows))
	for i, row := range a.Rows {
		rows[i] = slices.Clone(row)
		for at, v := range row {
			if text, ok := v.(string); ok && o.lineage.ofResult(at)&inexact != 0 {
				rows[i][at] = numbersIn(text)
			}
		}
	}
	return rows
}

func numbersIn(text string) sim.Row {
	parts := sim.Row{printedNumber.ReplaceAllString(text, "\x00")}
	for _, number := range printedNumber.FindAllString(text, -1) {
		x, _ := strconv.ParseFloat(number, 64) // Past the range of a double it is an infinity.
		parts = append(parts, x)
	}
	return parts
}
