package collect

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
)

// Counts lists some values of a column, each with the number of its rows.
type Counts struct {
	// Rows is the table's row count.
	Rows float64
	// Listed is the count from which every value is in the list. A rarer one is
	// there if its hash, as a share of the range of hashes, is below its count
	// divided by Listed.
	Listed float64
	// Sure is the count below which a count may be far off. It is zero if all
	// rows were counted.
	Sure   float64
	Values []Count
}

// Count is a value other than NULL.
type Count struct {
	Text string
	Rows float64
	// Hash is the same for equal values in all columns. Only [FindKeys] reads it.
	Hash uint64
}

const (
	// LongestValue is the most characters of a value that statistics keep.
	LongestValue = 120

	// fullDetail is the number of common values and of buckets, room permitting.
	fullDetail = 100
	// distributionShare is how much of the budget they may take from the sample.
	distributionShare = 0.25
)

// Distribute gives the columns of t their common values and histograms, from
// the counts of each.
func Distribute(t *catalog.Table, counts []Counts) error {
	basic, err := size(t.Basic())
	if err != nil {
		return err
	}
	room := float64(Budget - basic)
	// A table too wide for a sample of any use spends all its room here.
	if float64(len(t.Columns)*(columnOverhead+2*fewestRows)) < room*(1-distributionShare) {
		room *= distributionShare
	}
	sorted := make([][]counted, len(counts))
	for i := range counts {
		sorted[i] = ascending(t.Columns[i].Type.Order(), &counts[i])
	}
	for detail := fullDetail; ; {
		for i := range t.Columns {
			if t.Columns[i].Distribution, err = distribution(&t.Columns[i], &counts[i], sorted[i], detail); err != nil {
				return err
			}
		}
		total, err := size(t)
		if err != nil || float64(total-basic) <= room || detail == 0 {
			return err
		}
		detail = max(0, min(detail-1, int(float64(detail)*room/float64(total-basic))))
	}
}

// counted is a value with its own rows, and the rows that it stands for.
type counted struct {
	stats.Value
	rows, weight float64
}

// ascending returns the values that have a place on the scale, each once.
func ascending(scale stats.Scale, counts *Counts) []counted {
	var list, merged []counted
	for _, c := range counts.Values {
		if v, ok := scale.Parse(c.Text); ok {
			list = append(list, counted{v, c.Rows, max(c.Rows, counts.Listed)})
		}
	}
	slices.SortFunc(list, func(a, b counted) int {
		return cmp.Or(scale.Compare(a.Value, b.Value), strings.Compare(a.Text, b.Text), cmp.Compare(a.rows, b.rows))
	})
	for _, c := range list {
		if last := len(merged) - 1; last >= 0 && scale.Compare(merged[last].Value, c.Value) == 0 {
			merged[last].rows, merged[last].weight = merged[last].rows+c.rows, merged[last].weight+c.weight
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

func distribution(c *catalog.Column, counts *Counts, values []counted, detail int) (*stats.Distribution, error) {
	if len(values) == 0 || detail == 0 {
		return nil, nil
	}
	var common []string
	var shares []float64
	var rest []counted
	chosen := commonOf(c, counts, values, detail)
	for i, v := range values {
		if chosen[i] {
			common, shares = append(common, v.Text), append(shares, rounded(v.rows/counts.Rows))
		} else {
			rest = append(rest, v)
		}
	}
	if bulky(c) {
		// The bounds are the only sample of this column that LIKE can be tried on.
		detail *= 3
	}
	return stats.NewDistribution(c.Type.Order(), common, shares, bounds(rest, detail))
}

// commonOf picks the values to list: all if they are few, and otherwise those
// that stand out from the mean by more than chance.
func commonOf(c *catalog.Column, counts *Counts, values []counted, detail int) []bool {
	total, distinct := 0.0, float64(len(values))
	var order []int
	for i, v := range values {
		if total += v.weight; v.rows >= counts.Sure && len(v.Text) < LongestValue {
			order = append(order, i)
		}
	}
	if c.Distinct != nil {
		distinct = max(distinct, *c.Distinct)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b].rows, values[a].rows) })
	few, mean := distinct <= float64(2*detail), total/distinct
	chosen := make([]bool, len(values))
	for rank, i := range order {
		const deviations = 4
		if rows := values[i].rows; !few && (rank >= detail || rows < counts.Listed || rows <= mean+deviations*math.Sqrt(mean)) {
			break
		}
		chosen[i] = true
	}
	return chosen
}

// bounds divides ascending values into buckets of equal weight.
func bounds(values []counted, buckets int) []string {
	if len(values) == 0 {
		return nil
	}
	total := 0.0
	for _, v := range values {
		total += v.weight
	}
	buckets = max(1, min(buckets, int(total)-1))
	list, at, below := make([]string, buckets+1), 0, 0.0
	for i := range list {
		for at < len(values)-1 && below+values[at].weight <= total*float64(i)/float64(buckets) {
			below += values[at].weight
			at++
		}
		list[i] = values[at].Text
	}
	return list
}

// bulky reports whether a column has many long texts, which would crowd the
// rows out of a sample.
func bulky(c *catalog.Column) bool {
	const wide, many = 22, 40_000
	return c.Type.Kind == catalog.Varchar && c.Width != nil && c.Distinct != nil && *c.Width > wide && *c.Width**c.Distinct > many
}

func rounded(share float64) float64 {
	x, _ := strconv.ParseFloat(strconv.FormatFloat(share, 'g', 4, 64), 64)
	return min(1, x)
}
