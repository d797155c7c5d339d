package average

import (
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
)

// This file has DuckDB's SQL for an average. Exact numbers are divided as a fraction of whole
// numbers in its lowest terms, so the average of equal values is that value, however large their sum.

// Fraction returns a sum of values of type t and their count, as whole numbers if the values are exact.
// The fractions of parts can be added term by term.
func Fraction(sum, count string, t catalog.Type) (numerator, denominator string) {
	const mostPlaces = 24 // With more, the count might overflow.
	if t.Kind != catalog.Decimal || t.Scale > mostPlaces {
		return sum, count
	}
	return "CAST(replace(CAST(" + sum + " AS VARCHAR), '.', '') AS HUGEINT)", "(CAST(" + count + " AS HUGEINT) * 1" + strings.Repeat("0", int(t.Scale)) + ")"
}

// Quotient returns the value of a [Fraction].
func Quotient(numerator, denominator string) string {
	const (
		whole  = "CAST(%[1]s AS HUGEINT)"
		common = "gcd(" + whole + ", %[2]s)"
		exact  = "CAST(" + whole + " // " + common + " AS DOUBLE) / CAST(%[2]s // " + common + " AS DOUBLE)"
	)
	return fmt.Sprintf("CASE WHEN typeof(%[1]s) = 'HUGEINT' THEN "+exact+" ELSE CAST(%[1]s AS DOUBLE) / CAST(%[2]s AS DOUBLE) END", numerator, denominator)
}
