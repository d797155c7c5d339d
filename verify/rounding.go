package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/verify/sim"
)

// rounding is how an answer moves when the last digits of the aggregated numbers do. That
// is far more than the usual tolerance where terms cancel, as in the variance of large,
// close numbers. It is measured apart for each class of rows: those that agree on the
// columns that no sum goes into, which in most queries is one row.
type rounding struct {
	classes map[string]*movement
	trials  int
	// reorders is set if those digits decide the order of the rows.
	reorders bool
}

// movement is that of each column in one class of rows.
type movement struct {
	// still are the rows without noise.
	still []sim.Row
	// slack is what is allowed, by [tight] and [loose].
	slack [2][]float64
	// firm are the numbers that no row moves to or from, in order. They get no slack.
	firm [][]float64
}

// The widths of slack: that of a right answer, and that which the noise might explain.
const tight, loose = 0, 1

// admitRounding returns nil if got differs from the reference by no more than rounding
// explains. Otherwise it returns fault, as undecided if the last digits decide the order
// of the rows, or make a value jump.
func (o *Oracle) admitRounding(ctx context.Context, got *sim.Answer, fault error) error {
	// Among many classes, some move far less than they can in any few trials.
	const batch, most = 4, 24
	want, r := o.want(), &o.rounding
	if len(got.Rows) != len(want.Rows) {
		return fault
	}
	tight, loose := o.within(tight), o.within(loose)
	for {
		if r.trials > 0 && tight(got.Rows, want.Rows) && !o.misread(want) && o.inOrder(ctx, got, want, tight) {
			return nil
		}
		if r.trials >= most {
			break
		}
		for range batch {
			if !o.tryRounding(ctx, want) {
				return fault
			}
		}
	}
	if loose(got.Rows, want.Rows) && !o.misread(want) && (r.reorders || o.inOrder(ctx, got, want, loose)) {
		return fmt.Errorf("%w: the answer turns on the last digits of an aggregate: %w", ErrUndecided, fault)
	}
	return fault
}

// tryRounding adds a trial to the oracle's rounding. It fails if the query has no sum to shake.
func (o *Oracle) tryRounding(ctx context.Context, want *sim.Answer) bool {
	r, shaken := &o.rounding, o.variant(ctx, shake)
	if shaken == nil || len(shaken.Columns) != len(want.Columns) {
		return false
	}
	if r.trials == 0 {
		// The movement is from the bound query's own answer. From the reference, a misreading
		// of the SQL would be its own tolerance.
		still, err := sim.Evaluate(ctx, o.db, o.query)
		if err != nil {
			return false
		}
		r.classes = map[string]*movement{}
		for class, rows := range o.classify(o.lineage.pin(still).Rows) {
			r.classes[class] = newMovement(rows)
		}
	}
	for class, rows := range o.classify(shaken.Rows) {
		if m := r.classes[class]; m != nil && len(rows) == len(m.still) {
			m.note(rows)
		}
	}
	near := o.within(loose)
	r.reorders = r.reorders || near(shaken.Rows, want.Rows) && !o.inOrder(ctx, shaken, want, near)
	r.trials++
	return true
}

// misread reports whether the reference lacks a firm number of the bound query's answer.
func (o *Oracle) misread(want *sim.Answer) bool {
	for class, rows := range o.classify(want.Rows) {
		if m := o.rounding.classes[class]; m != nil && !m.keepsFirm(rows, m.still) {
			return true
		}
	}
	return false
}

func newMovement(still []sim.Row) *movement {
	width := len(still[0])
	m := &movement{still: still, slack: [2][]float64{make([]float64, width), make([]float64, width)}}
	for c := range width {
		m.firm = append(m.firm, sortedFloats(still, c))
	}
	return m
}

// note widens m by one trial.
func (m *movement) note(shaken []sim.Row) {
	const margin, small = 10, 1e-3
	for c := range m.firm {
		before, after := sortedFloats(m.still, c), sortedFloats(shaken, c)
		for i := range min(len(before), len(after)) {
			moved := math.Abs(before[i] - after[i])
			m.slack[loose][c] = max(m.slack[loose][c], margin*moved)
			m.slack[tight][c] = max(m.slack[tight][c], moved, min(margin*moved, small*max(1, math.Abs(before[i]))))
		}
		m.firm[c] = slices.DeleteFunc(m.firm[c], func(x float64) bool { return occurrences(before, x) != occurrences(after, x) })
	}
}

// keepsFirm reports whether got has each firm number as often as want does.
func (m *movement) keepsFirm(got, want []sim.Row) bool {
	for c, firm := range m.firm {
		have, need := sortedFloats(got, c), sortedFloats(want, c)
		if slices.ContainsFunc(need, func(x float64) bool { return occurrences(firm, x) > 0 && occurrences(have, x) < occurrences(need, x) }) {
			return false
		}
	}
	return true
}

// within returns a test of whether rows are those wanted, but for one width of slack.
func (o *Oracle) within(width int) func(got, want []sim.Row) bool {
	return func(got, want []sim.Row) bool {
		gotten := o.classify(got)
		for class, rows := range o.classify(want) {
			wanted := answerOf(rows...)
			if m := o.rounding.classes[class]; m != nil {
				if wanted.Slack = m.slack[width]; !m.keepsFirm(gotten[class], rows) {
					return false
				}
			}
			if sim.Compare(&sim.Answer{Columns: wanted.Columns, Rows: gotten[class]}, wanted) != nil {
				return false
			}
		}
		return len(got) == len(want)
	}
}

// classify divides rows into the classes of a [rounding].
func (o *Oracle) classify(rows []sim.Row) map[string][]sim.Row {
	classes := map[string][]sim.Row{}
	for _, row := range rows {
		var class strings.Builder
		for at, v := range row {
			if o.lineage.ofResult(at)&summed == 0 {
				fmt.Fprint(&class, outline(v, o.lineage.ofResult(at)), "\x00")
			}
		}
		classes[class.String()] = append(classes[class.String()], row)
	}
	return classes
}

// outline returns what all spellings of a value with some play have in common.
func outline(v any, p play) any {
	switch v := v.(type) {
	case json.Number:
		x, _ := v.Float64() // Past the range of a double it is an infinity.
		return outline(x, p)
	case float64:
		if p&inexact != 0 {
			v = float64(float32(v))
		}
		return v + 0 // -0 + 0 is 0.
	case float32, sim.Row, map[string]any:
		return nil
	}
	return v
}

func sortedFloats(rows []sim.Row, column int) (values []float64) {
	for _, r := range rows {
		if x, ok := r[column].(float64); ok && !math.IsNaN(x) && !math.IsInf(x, 0) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	return values
}

// occurrences counts the sorted numbers that equal x, by the tolerance of [sim.Compare].
func occurrences(sorted []float64, x float64) int {
	tolerance := 1e-9 * max(1, math.Abs(x))
	from, _ := slices.BinarySearch(sorted, x-tolerance)
	to, _ := slices.BinarySearch(sorted, x+tolerance)
	return to - from
}
