package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Compare returns nil if got has the same rows as want, and else an error that
// shows a difference. Headings and types do not count, and floating-point
// numbers may differ by rounding. If got has SortKeys, its rows must also be in
// the order of want's, except among rows whose keys tie.
//
// A query can have several right answers, as when LIMIT cuts through a tie.
// Compare knows nothing of that.
func Compare(got, want *Answer) error {
	if len(got.Columns) != len(want.Columns) {
		return fmt.Errorf("got %d columns, want %d", len(got.Columns), len(want.Columns))
	}
	extra, missing := unmatched(got.Rows, want.Rows, want.Slack)
	if len(extra)+len(missing) > 0 {
		return fmt.Errorf("got %d rows, want %d%s%s", len(got.Rows), len(want.Rows), examples("unexpected", extra), examples("missing", missing))
	}
	for start, end := 0, 0; start < len(got.SortKeys); start = end {
		for end++; end < len(got.SortKeys) && ties(got.SortKeys[start], got.SortKeys[end]); {
			end++
		}
		if extra, missing := unmatched(got.Rows[start:end], want.Rows[start:end], want.Slack); len(extra) > 0 {
			return fmt.Errorf("the rows are out of order from row %d: got %v, want %v", start+1, extra[0], missing[0])
		}
	}
	return nil
}

func examples(what string, rows []Row) string {
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf("; %d %s, such as %v", len(rows), what, rows[0])
}

// ties reports whether two rows with these sort keys may come in either order.
// Rounding can put either of two close numbers first, whatever the later keys.
func ties(a, b Row) bool {
	for i := range a {
		if !same(a[i], b[i]) {
			return false
		}
		if tolerance(a[i]) > 0 {
			return true
		}
	}
	return true
}

// unmatched pairs off equal rows, and returns those left over on each side.
func unmatched(got, want []Row, slack []float64) (extra, missing []Row) {
	inexact := inexactColumns(got, want)
	// Rows can match only within a class: those alike in the exact columns.
	type class struct{ got, want []Row }
	var classes []*class
	byKey := map[string]*class{}
	classOf := func(r Row) *class {
		key := exactKey(r, inexact)
		if byKey[key] == nil {
			byKey[key] = &class{}
			classes = append(classes, byKey[key])
		}
		return byKey[key]
	}
	for _, r := range got {
		c := classOf(r)
		c.got = append(c.got, r)
	}
	for _, r := range want {
		c := classOf(r)
		c.want = append(c.want, r)
	}
	for _, c := range classes {
		e, m := pairOff(c.got, c.want, inexact, slack)
		extra, missing = append(extra, e...), append(missing, m...)
	}
	return extra, missing
}

// pairOff matches rows by their inexact columns. Sorted, a row's match is the
// next on the other side, or close to it.
func pairOff(got, want []Row, inexact []int, slack []float64) (extra, missing []Row) {
	const lookahead = 1000
	byValue := func(a, b Row) int {
		for _, i := range inexact {
			if c := compareNumbers(a[i], b[i]); c != 0 {
				return c
			}
		}
		return 0
	}
	slices.SortStableFunc(got, byValue)
	slices.SortStableFunc(want, byValue)
	for _, r := range got {
		i := slices.IndexFunc(want[:min(len(want), lookahead)], func(w Row) bool { return sameRow(r, w, slack) })
		if i < 0 {
			extra = append(extra, r)
			continue
		}
		copy(want[1:i+1], want[:i])
		want = want[1:]
	}
	return extra, want
}

// compareNumbers orders two values that are alike but for their numbers. Low digits are
// left out, so that rounding seldom decides.
func compareNumbers(a, b any) int {
	if inA := parts(a); inA != nil {
		return slices.CompareFunc(inA, parts(b), compareNumbers)
	}
	x, _ := approximate(a)
	y, _ := approximate(b)
	return cmp.Compare(float32(x), float32(y))
}

// parts returns the elements of a list, or the names and values of a struct or a map.
func parts(v any) (list Row) {
	switch v := v.(type) {
	case Row:
		return v
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			list = append(list, name, v[name])
		}
	}
	return list
}

func holdsFloat(v any) bool { return tolerance(v) > 0 || slices.ContainsFunc(parts(v), holdsFloat) }

// inexactColumns returns the columns that hold floating-point numbers.
func inexactColumns(tables ...[]Row) []int {
	var inexact []int
	for _, r := range slices.Concat(tables...) {
		for i, v := range r {
			if !slices.Contains(inexact, i) && holdsFloat(v) {
				inexact = append(inexact, i)
			}
		}
	}
	slices.Sort(inexact)
	return inexact
}

// exactKey spells all of a row but the numbers in its inexact columns.
func exactKey(r Row, inexact []int) string {
	var key strings.Builder
	for i, v := range r {
		spell(&key, v, !slices.Contains(inexact, i))
	}
	return key.String()
}

func spell(key *strings.Builder, v any, numbers bool) {
	switch v := v.(type) {
	case Row, map[string]any:
		for _, part := range parts(v) {
			spell(key, part, numbers)
		}
	case json.Number:
		if numbers {
			fmt.Fprint(key, plainNumber(v))
		}
	case float32, float64:
	default:
		fmt.Fprint(key, v)
	}
	key.WriteByte(0)
}

func sameRow(a, b Row, slack []float64) bool {
	for i := range min(len(a), len(b)) {
		x, xOK := a[i].(float64)
		y, yOK := b[i].(float64)
		if near := xOK && yOK && i < len(slack) && math.Abs(x-y) <= slack[i]; !near && !same(a[i], b[i]) {
			return false
		}
	}
	return len(a) == len(b)
}

// same reports whether two values are equal but for rounding. NULL is NULL.
func same(a, b any) bool {
	if within := max(tolerance(a), tolerance(b)); within > 0 {
		x, xOK := approximate(a)
		y, yOK := approximate(b)
		if math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x) || math.IsNaN(y) {
			return xOK && yOK && cmp.Compare(x, y) == 0
		}
		return xOK && yOK && math.Abs(x-y) <= within*max(1, math.Abs(x), math.Abs(y))
	}
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && plainNumber(a) == plainNumber(b)
	case Row:
		b, ok := b.(Row)
		return ok && slices.EqualFunc(a, b, same)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, same)
	}
	return a == b
}

// tolerance returns the error allowed in v: relative, but absolute below 1,
// where a sum may have cancelled.
func tolerance(v any) float64 {
	switch v.(type) {
	case float32:
		return 1e-5
	case float64:
		return 1e-9
	}
	return 0
}

func approximate(v any) (float64, bool) {
	switch v := v.(type) {
	case float32:
		return float64(v), true
	case float64:
		return v, true
	case json.Number:
		x, err := v.Float64()
		return x, err == nil
	}
	return 0, false
}
