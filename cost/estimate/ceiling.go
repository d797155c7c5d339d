package estimate

import "math"

// Ceiling implements [props.BoundedEstimates]. A join most often has the grain of
// its largest table, and a partial step cannot yield more groups than there are.
func (s *summary) Ceiling() float64 {
	if s.ceiling.Load() == 0 {
		s.ceiling.Store(math.Float64bits(s.findCeiling()))
	}
	return math.Float64frombits(s.ceiling.Load())
}

func (s *summary) findCeiling() float64 {
	most := 0.0
	for _, l := range s.leaves {
		most = max(most, l.population)
	}
	for _, p := range s.partials {
		groups := p.perGroup
		for _, key := range p.keys {
			groups *= max(1, p.input.values(key).Domain)
		}
		most = min(most, groups*max(1, s.rows/p.rows))
	}
	return most
}
