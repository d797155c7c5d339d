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
	// For each code, it adds up the weight of the tuples and their number.
	byCode := newTally(m.key.own)
	defer tallies.Put(byCode)
	var all float32
	var telling []uint16
	for _, t := range m.before.all() {
		code := m.key.codes[m.key.other.Codes[t.rows[m.key.slot]]]
		weight, tuples := &byCode.counts[code][0], &byCode.counts[code][1]
		if *weight, *tuples, all = *weight+t.weight, *tuples+1, all+t.weight; code > 0 && *tuples == tellingHits {
			telling = append(telling, code)
		}
	}
	slices.Sort(telling)
	starts, rows := m.key.own.Index()
	var refused float32
	for _, code := range telling {
		if weight := byCode.counts[code][0]; weight > hot*all && !slices.ContainsFunc(rows[starts[code]:starts[code+1]], sampled.has) {
			refused += weight / all
		}
	}
	return min(float64(refused), 1-1/float64(1+len(m.before.all())))
}
