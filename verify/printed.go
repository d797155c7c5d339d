package verify

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/verify/sim"
)

// This file is for text that spells an inexact number, as 'mean ' || avg(x) does.

var printedNumber = regexp.MustCompile(`-?\d+\.\d+(e[-+]?\d+)?`)

// differsInPrintedDigits reports whether got would be right but for the last digits of such numbers.
func (o *Oracle) differsInPrintedDigits(ctx context.Context, got *sim.Answer) bool {
	// spelt gives the reference's text for that text itself, and for its shortened form.
	spelt := map[string]string{}
	for _, row := range o.Reference.Rows {
		for at, v := range row {
			if text, ok := v.(string); ok && o.lineage.ofResult(at)&inexact != 0 {
				spelt[shortened(text)], spelt[text] = text, text
			}
		}
	}
	if len(spelt) == 0 {
		return false
	}
	mended := *got
	mended.Rows = slices.Clone(got.Rows)
	for i, row := range mended.Rows {
		mended.Rows[i] = slices.Clone(row)
		for at, v := range row {
			text, _ := v.(string)
			if known, ok := spelt[shortened(text)]; ok && spelt[text] != text && o.lineage.ofResult(at)&inexact != 0 {
				mended.Rows[i][at] = known
			}
		}
	}
	return o.differences(ctx, &mended) == nil
}

// shortened returns a text with each number that has nearly all the digits of a double cut to ten.
// It is spelt as the double of that value would be, such as 1.125 or 2.0.
func shortened(text string) string {
	const long, kept = 15, 10
	return printedNumber.ReplaceAllStringFunc(text, func(number string) string {
		digits, _, _ := strings.Cut(number, "e")
		x, err := strconv.ParseFloat(number, 64)
		if err != nil || len(strings.Trim(strings.Replace(digits, ".", "", 1), "-0")) < long {
			return number
		}
		if number = strconv.FormatFloat(x, 'g', kept, 64); !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
		return number
	})
}
