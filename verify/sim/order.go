package sim

import "github.com/weir/weir/props"

// sorted returns the rows in the given order if that is wanted, and else in none.
func (p *program) sorted(s stream, order props.Ordering, wanted bool) stream {
	if s.position = 0; !wanted || len(order) == 0 {
		return s
	}
	s, position := p.extend(s, "row_number()"+over(nil, order))
	s.position = position
	return s
}

// positioned shuffles rows that are in no order, so that no operator finds them
// sorted by luck.
func (p *program) positioned(s stream) stream {
	if s.position != 0 {
		return s
	}
	s, position := p.extend(s, "hash(row_number() OVER ())")
	s.position = position
	return s
}

// gather joins the lanes. With an order it merges them: it always takes the
// least of the rows that are next in their lanes. A row then leaves as if it
// had the highest key so far in its lane, which is its own if the lane is sorted.
func (p *program) gather(s stream, order props.Ordering) stream {
	switch {
	case s.lane == 0:
		return s
	case len(order) == 0:
		return s.mixed()
	}
	s, _, peak := p.peaks(s, order, true)
	merged := props.Ascending(peak, s.lane, s.position)
	return p.sorted(s.mixed(), merged, true)
}

// peaks adds two columns: the rank of each row in the given order, and the
// highest rank up to that row in its lane, or else in the lanes end to end.
func (p *program) peaks(s stream, order props.Ordering, byLane bool) (_ stream, rank, peak props.ColID) {
	s, rank = p.extend(p.positioned(s), "dense_rank()"+over(nil, order))
	window := over(s.mixed().within(), props.Ascending(s.within(s.position)...))
	if byLane {
		window = over(s.within(), props.Ascending(s.position))
	}
	s, peak = p.extend(s, "max("+column(rank)+")"+window)
	return s, rank, peak
}
