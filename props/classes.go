package props

import "slices"

// Classes are disjoint sets of equivalent columns. Two columns are equivalent
// when they have one type and, in every row, are equal or both NULL; so either
// may stand for the other in a hash or a sort. A value is never changed in
// place.
type Classes []ColSet

// Of returns the class of c, which holds at least c.
func (e Classes) Of(c ColID) ColSet {
	for i := range e {
		if e[i].Has(c) {
			return e[i]
		}
	}
	return Cols(c)
}

// Same reports whether a and b are one column or equivalent.
func (e Classes) Same(a, b ColID) bool {
	if a == b {
		return true
	}
	for i := range e {
		if e[i].Has(a) {
			return e[i].Has(b)
		}
	}
	return false
}

// Representative returns the smallest column equivalent to c.
func (e Classes) Representative(c ColID) ColID {
	for i := range e {
		if e[i].Has(c) {
			return e[i].First()
		}
	}
	return c
}

// Closure returns s and every column equivalent to one in s.
func (e Classes) Closure(s ColSet) ColSet {
	// A union for each class would copy a large set each time.
	more := make([]ColID, 0, 32)
	for i := range e {
		if !e[i].SubsetOf(s) && e[i].Intersects(s) {
			for c := range e[i].All() {
				more = append(more, c)
			}
		}
	}
	return s.With(more...)
}

// Equate returns the classes with those of each pair of columns joined.
func (e Classes) Equate(pairs ...[2]ColID) Classes {
	// The time that it takes is quadratic in the pairs of one batch.
	const batch = 16
	for at := 0; at < len(pairs); at += batch {
		e = e.equate(pairs[at:min(at+batch, len(pairs))])
	}
	return e
}

func (e Classes) equate(pairs [][2]ColID) Classes {
	named := make([]ColID, 0, 16)
	for _, p := range pairs {
		named = append(named, p[0], p[1])
	}
	// Each pair looks only among the classes that some pair meets, which go last.
	cols, out, met := Cols(named...), make(Classes, 0, len(e)+len(pairs)), make(Classes, 0, 8)
	for _, class := range e {
		if class.Intersects(cols) {
			met = append(met, class)
		} else {
			out = append(out, class)
		}
	}
	for _, p := range pairs {
		if p[0] == p[1] {
			continue
		}
		joined := Cols(p[0], p[1])
		for i := len(met) - 1; i >= 0; i-- {
			if met[i].Has(p[0]) || met[i].Has(p[1]) {
				joined = joined.Union(met[i])
				met = slices.Delete(met, i, i+1)
			}
		}
		met = append(met, joined)
	}
	return slices.Clip(append(out, met...))
}

// Restrict returns the classes over cols alone.
func (e Classes) Restrict(cols ColSet) Classes {
	var out Classes
	for i := range e {
		if class := e[i].Intersect(cols); class.Len() > 1 {
			out = append(out, class)
		}
	}
	return out
}

// Within returns c if it is in cols, else a column of cols equivalent to c,
// else zero.
func (e Classes) Within(c ColID, cols ColSet) ColID {
	if cols.Has(c) {
		return c
	}
	for i := range e {
		if e[i].Has(c) {
			return e[i].Intersect(cols).First()
		}
	}
	return 0
}
