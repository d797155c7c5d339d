package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Number spells a row count or a cost to three significant digits, as in 25,
// 1.5K, 6M, 12.3B and 4T.
func Number(x float64) string {
	if x = math.Round(x); x < 1000 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	scaled := x
	for _, unit := range "KMBT" {
		if scaled /= 1000; scaled < 999.5 {
			return fmt.Sprintf("%.3g%c", scaled, unit)
		}
	}
	return fmt.Sprintf("%.2g", x)
}

// rows spells an estimated row count with its unit.
func rows(x float64) string {
	if Number(x) == "1" {
		return "1 row"
	}
	return Number(x) + " rows"
}

// numbered names things by their ids, as in "section 1" and "sections 1, 2".
func numbered[T ~int](thing string, ids []T) string {
	if len(ids) != 1 {
		thing += "s"
	}
	parts := make([]string, len(ids))
	for i, id := range ids {
		parts[i] = strconv.Itoa(int(id))
	}
	return thing + " " + strings.Join(parts, ", ")
}
