// Package quotient writes the SQL that divides a sum by a count. The last bit matters: a query may
// compare an average with one of the values, or with another copy of a CTE that is computed in another way.
package quotient

import (
	"fmt"
	"math"
	"strings"

	"github.com/weir/weir/catalog"
)

// Func names the scalar function that makes an average of a sum and a count. Only rules call it.
const Func = "weir.average"

// Fraction returns, for DuckDB, a sum of values of type t and their count, as whole numbers if the values
// are exact. The fractions of parts can be added term by term.
func Fraction(sum, count string, t catalog.Type) (numerator, denominator string) {
	const mostPlaces = 24 // With more, the count might overflow.
	if t.Kind != catalog.Decimal || t.Scale > mostPlaces {
		return sum, count
	}
	return "CAST(replace(CAST(" + sum + " AS VARCHAR), '.', '') AS HUGEINT)", "(CAST(" + count + " AS HUGEINT) * 1" + strings.Repeat("0", int(t.Scale)) + ")"
}

// Of returns the value of a [Fraction]. It is divided in its lowest terms, so the average of equal
// values is that value, however large their sum.
func Of(numerator, denominator string) string {
	const (
		whole  = "CAST(%[1]s AS HUGEINT)"
		common = "gcd(" + whole + ", %[2]s)"
		exact  = "CAST(" + whole + " // " + common + " AS DOUBLE) / CAST(%[2]s // " + common + " AS DOUBLE)"
	)
	return fmt.Sprintf("CASE WHEN typeof(%[1]s) = 'HUGEINT' THEN "+exact+" ELSE CAST(%[1]s AS DOUBLE) / CAST(%[2]s AS DOUBLE) END", numerator, denominator)
}

// Unit returns the factor that makes a decimal with few places whole, and 1 for any other type.
// Other engines multiply a sum and a count by it, so that their quotient is rounded once.
func Unit(t catalog.Type) int64 {
	const mostPlaces = 6
	if t.Kind != catalog.Decimal || t.Scale > mostPlaces {
		return 1
	}
	return int64(math.Pow10(int(t.Scale)))
}

// PortableFraction is [Fraction] for Spark and Trino.
func PortableFraction(sum, count string, t catalog.Type) (numerator, denominator string) {
	if unit := Unit(t); unit > 1 {
		return fmt.Sprint(sum, " * ", unit), fmt.Sprint(count, " * ", unit)
	}
	return sum, count
}

// Portable returns the value of a [PortableFraction].
func Portable(numerator, denominator string) string {
	return "(CAST(" + numerator + " AS DOUBLE) / CAST(NULLIF(" + denominator + ", 0) AS DOUBLE))"
}
