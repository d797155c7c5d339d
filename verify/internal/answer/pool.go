package answer

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// pool holds the rows of an answer, for the reference's rows to claim one by one.
type pool struct {
	// inexact marks the columns that hold floating-point numbers.
	inexact []bool
	// buckets are keyed by the exact values, and sorted by the others.
	buckets map[string][]*copies
	claimed []bool
	// claims are the entries claimed from since the last call of release.
	claims []*copies
}

// copies are the rows that have the very same values.
type copies struct {
	floats []float64
	// at are their positions, ascending. Those before next are claimed.
	at   []int
	next int
}

func newPool(rows []Row, inexact []bool) *pool {
	p := &pool{inexact: inexact, buckets: map[string][]*copies{}, claimed: make([]bool, len(rows))}
	for i, row := range rows {
		key, floats := p.split(row)
		p.buckets[key] = append(p.buckets[key], &copies{floats: floats, at: []int{i}})
	}
	for key, bucket := range p.buckets {
		slices.SortStableFunc(bucket, func(a, b *copies) int { return slices.Compare(a.floats, b.floats) })
		merged := bucket[:1]
		for _, c := range bucket[1:] {
			if last := merged[len(merged)-1]; slices.Compare(last.floats, c.floats) == 0 {
				last.at = append(last.at, c.at...)
			} else {
				merged = append(merged, c)
			}
		}
		p.buckets[key] = merged
	}
	return p
}

// split parts a row into its exact values, as text, and its inexact ones.
func (p *pool) split(row Row) (string, []float64) {
	var key strings.Builder
	var floats []float64
	for i, inexact := range p.inexact {
		if inexact {
			if x, ok := number(row[i]); ok {
				floats = append(floats, x)
				key.WriteByte(0)
				continue
			}
		}
		key.WriteString(spell(row[i]))
		key.WriteByte(0)
	}
	return key.String(), floats
}

// claim marks the first unclaimed row that matches row, if there is one.
func (p *pool) claim(row Row) bool {
	key, floats := p.split(row)
	var best *copies
	for _, c := range within(p.buckets[key], floats) {
		if c.next < len(c.at) && slices.EqualFunc(c.floats, floats, near) && (best == nil || c.at[c.next] < best.at[best.next]) {
			best = c
		}
	}
	if best == nil {
		return false
	}
	p.claimed[best.at[best.next]] = true
	best.next++
	p.claims = append(p.claims, best)
	return true
}

// within returns the part of a bucket whose first float is near that of floats.
func within(bucket []*copies, floats []float64) []*copies {
	if len(floats) == 0 {
		return bucket
	}
	side := func(i int) int {
		if near(bucket[i].floats[0], floats[0]) {
			return 0
		}
		return cmp.Compare(bucket[i].floats[0], floats[0])
	}
	from := sort.Search(len(bucket), func(i int) bool { return side(i) >= 0 })
	return bucket[from:sort.Search(len(bucket), func(i int) bool { return side(i) > 0 })]
}

// release takes back the recent claims on rows at position from or later.
func (p *pool) release(from int) {
	for _, c := range p.claims {
		if c.at[c.next-1] >= from {
			c.next--
			p.claimed[c.at[c.next]] = false
		}
	}
	p.claims = p.claims[:0]
}
