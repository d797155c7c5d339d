package estimate

import "slices"

// refused returns the share of the tuples that a lookup is certain to drop: those of a hot
// value whose one row is in the leaf's sample, and fails its filters. On skewed data that may be
// nearly all, however few hits the other values have.
func (m *matching) refused() float64 {
	hot := max(0.01, 4/float32(len(m.key.own.Values)))
	sampled := m.leaf.sampled
	if sampled.passes == nil || !m.unique || m.before.before == nil {
		return 0
	}
	type tally struct{ tuples, weight float32 }
	tallies, all := make([]tally, len(m.key.own.Values)), float32(0)
	for _, t := range m.before.all() {
		own := &tallies[m.key.codes[m.key.other.Codes[t.rows[m.key.slot]]]]
		own.tuples, own.weight, all = own.tuples+1, own.weight+t.weight, all+t.weight
	}
	starts, rows := m.key.own.Index()
	var refused float32
	for code, own := range tallies {
		if code > 0 && own.tuples >= tellingHits && own.weight > hot*all && !slices.ContainsFunc(rows[starts[code]:starts[code+1]], sampled.has) {
			refused += own.weight / all
		}
	}
	return min(float64(refused), 1-1/float64(1+len(m.before.all())))
}
