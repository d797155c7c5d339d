package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/verify/sim"
)

// ties are all the right answers to a query with ORDER BY, LIMIT or OFFSET. Its
// sorted result is cut into runs of rows that may come in any order. An answer
// is right if it takes from each run as many rows as fall within the LIMIT.
type ties struct {
	runs []run
	// open is set if the last run may go on past the rows that were read.
	open bool
	// cutApart is the ranking's: the runs tell the order of the rows, but not which may come.
	cutApart bool
}

// run is a set of tied rows, of which an answer takes some.
type run struct {
	rows  []sim.Row
	takes int
}

// readTies runs the ranking's query. It fails unless the result admits the reference,
// which is DuckDB's own answer.
func (o *Oracle) readTies(ctx context.Context, r *ranking) (*ties, error) {
	all, err := sim.Query(ctx, o.db, r.sql)
	if err != nil {
		return nil, err
	}
	all, want, exact := o.lineage.pin(all), o.want(), o.lineage.exactKeys(len(r.keys))
	if len(all.Columns) < len(want.Columns) || slices.ContainsFunc(r.keys, func(key int) bool { return key >= len(all.Columns) }) {
		return nil, errors.New("a sort key is not a column of the result")
	}
	t, last := &ties{cutApart: r.cutApart}, r.offset+len(want.Rows)
	for start, end := 0, 0; start < min(last, len(all.Rows)); start = end {
		var rows []sim.Row
		for ; end < len(all.Rows) && (end == start || tied(all.Rows[start], all.Rows[end], r.keys, exact)); end++ {
			rows = append(rows, all.Rows[end][:len(want.Columns)])
		}
		if takes := min(end, last) - max(start, r.offset); takes > 0 {
			t.runs, t.open = append(t.runs, run{rows, takes}), end == r.limit
		}
	}
	if t.admit(want.Rows) != nil {
		return nil, errors.New("DuckDB does not give the same rows twice")
	}
	return t, nil
}

// tied reports whether two rows may change places. So they may if a
// floating-point key that is not exact tells them apart by rounding alone.
func tied(a, b sim.Row, keys []int, exact []bool) bool {
	for i, key := range keys {
		if !sameRow(a[key:key+1], b[key:key+1]) {
			return false
		}
		if differ[float64](a[key], b[key]) || differ[float32](a[key], b[key]) {
			return !exact[i]
		}
	}
	return true
}

// differ reports whether a and b are unequal numbers of type T. NaN equals NaN.
func differ[T float32 | float64](a, b any) bool {
	x, isX := a.(T)
	y, isY := b.(T)
	return isX && isY && cmp.Compare(x, y) != 0
}

// admit returns an error unless the rows, of the right number, are an answer.
func (t *ties) admit(rows []sim.Row) error {
	at := 0
	for i, r := range t.runs {
		if err := r.admit(rows[at : at+r.takes]); err != nil {
			if t.open && i == len(t.runs)-1 {
				return fmt.Errorf("%w: over %d rows tie at the LIMIT", ErrUndecided, maxTies)
			}
			return fmt.Errorf("from row %d, allowing for ties: %w", at+1, err)
		}
		at += r.takes
	}
	if at < len(rows) {
		return fmt.Errorf("got %d rows, want %d", len(rows), at)
	}
	return nil
}

// admit returns an error unless each of the rows is a different one of the run's.
func (r run) admit(rows []sim.Row) error {
	if len(rows) == len(r.rows) && len(rows) > 0 {
		return sim.Compare(answerOf(rows...), answerOf(r.rows...))
	}
	// Most rows are found by their spelling. The rest may differ by rounding.
	unfound := map[string]int{}
	for _, row := range rows {
		unfound[row.String()]++
	}
	found := func(row sim.Row) bool {
		spelt := row.String()
		unfound[spelt] = max(unfound[spelt], 0) - 1
		return unfound[spelt] >= 0
	}
	left := slices.DeleteFunc(slices.Clone(r.rows), found)
	for _, row := range rows {
		if !found(row) {
			continue
		}
		at := slices.IndexFunc(left, func(other sim.Row) bool { return sameRow(row, other) })
		if at < 0 {
			return fmt.Errorf("got %v, want one of %d rows such as %v", row, len(r.rows), left[0])
		}
		left = slices.Delete(left, at, at+1)
	}
	return nil
}

// answerOf makes an answer of one or more rows.
func answerOf(rows ...sim.Row) *sim.Answer {
	return &sim.Answer{Columns: make([]string, len(rows[0])), Rows: rows}
}

func sameRows(a, b []sim.Row) bool {
	return sim.Compare(&sim.Answer{Rows: a}, &sim.Answer{Rows: b}) == nil
}

func sameRow(a, b sim.Row) bool { return sim.Compare(answerOf(a), answerOf(b)) == nil }
