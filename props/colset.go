package props

import (
	"encoding/json"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// ColID names a column throughout a query. Each reference to a table gets
// fresh ids. Ids start at 1; the zero value is no column.
type ColID int32

// MaxColID is the largest valid column id.
const MaxColID ColID = 1 << 20

const inlineCols = 128

// ColSet is an immutable set of columns. The zero value is empty, and sets
// compare with ==.
type ColSet struct {
	// first and second hold the ids below inlineCols. With no more than four words
	// in all, and no array, the compiler keeps a set in registers.
	first, second uint64
	// high holds the ids from inlineCols up.
	high sparse
}

// Cols returns the set of the given columns.
func Cols(cols ...ColID) ColSet { return ColSet{}.With(cols...) }

// Has reports whether c is in the set.
func (s ColSet) Has(c ColID) bool {
	if c < inlineCols {
		return (s.first>>uint(c)|s.second>>uint(c-64))&1 != 0
	}
	return s.high.has(c)
}

// HasAll reports whether every one of cols is in the set.
func (s ColSet) HasAll(cols []ColID) bool {
	for _, c := range cols {
		if !s.Has(c) {
			return false
		}
	}
	return true
}

// With returns the set with cols added.
func (s ColSet) With(cols ...ColID) ColSet {
	for i, c := range cols {
		if c >= inlineCols {
			return s.withHigh(cols[i:])
		}
		s.first, s.second = s.first|1<<uint(c), s.second|1<<uint(c-64)
	}
	return s
}

// withHigh is With for columns that may have high ids.
func (s ColSet) withHigh(cols []ColID) ColSet {
	words := make([]uint64, 0, 8)
	for _, c := range cols {
		if c < inlineCols {
			s.first, s.second = s.first|1<<uint(c), s.second|1<<uint(c-64)
		} else if w, last := wordOf(c), len(words)-1; last >= 0 && words[last]^w <= members {
			words[last] |= w
		} else if !s.high.has(c) {
			words = append(words, w)
		}
	}
	if len(words) > 0 {
		s.high = s.high.union(sparseOf(words))
	}
	return s
}

// Without returns the set with cols removed.
func (s ColSet) Without(cols ...ColID) ColSet { return s.Minus(Cols(cols...)) }

// Union returns the columns in either set.
func (s ColSet) Union(t ColSet) ColSet {
	s.first, s.second = s.first|t.first, s.second|t.second
	if t.high != "" {
		s.high = s.high.union(t.high)
	}
	return s
}

// Intersect returns the columns in both sets.
func (s ColSet) Intersect(t ColSet) ColSet {
	s.first, s.second = s.first&t.first, s.second&t.second
	if s.high != "" {
		s.high = s.high.intersect(t.high)
	}
	return s
}

// Minus returns the columns of s that are not in t.
func (s ColSet) Minus(t ColSet) ColSet {
	s.first, s.second = s.first&^t.first, s.second&^t.second
	if s.high != "" && t.high != "" {
		s.high = s.high.minus(t.high)
	}
	return s
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(t ColSet) bool {
	return s.first&t.first|s.second&t.second != 0 || s.high != "" && s.high.intersects(t.high)
}

// SubsetOf reports whether every column of s is in t.
func (s ColSet) SubsetOf(t ColSet) bool {
	return s.first&^t.first|s.second&^t.second == 0 && (s.high == "" || s.high.subsetOf(t.high))
}

// Empty reports whether the set has no column.
func (s ColSet) Empty() bool { return s.first|s.second == 0 && s.high == "" }

// Len returns the number of columns.
func (s ColSet) Len() int {
	n := bits.OnesCount64(s.first) + bits.OnesCount64(s.second)
	for i := 0; i < len(s.high); i += 8 {
		n += bits.OnesCount64(s.high.word(i) & members)
	}
	return n
}

// First returns the smallest column, or zero if the set is empty.
func (s ColSet) First() ColID {
	if s.first != 0 {
		return ColID(bits.TrailingZeros64(s.first))
	}
	for c := range s.All() {
		return c
	}
	return 0
}

// All yields the columns in ascending order.
func (s ColSet) All() iter.Seq[ColID] {
	return func(yield func(ColID) bool) {
		for i, w := range [...]uint64{s.first, s.second} {
			for ; w != 0; w &= w - 1 {
				if !yield(ColID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
		for i := 0; i < len(s.high); i += 8 {
			start := int(s.high.word(i)>>runCols) * runCols
			for w := s.high.word(i) & members; w != 0; w &= w - 1 {
				if !yield(ColID(start + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// List returns the columns in ascending order.
func (s ColSet) List() []ColID {
	return slices.AppendSeq(make([]ColID, 0, s.Len()), s.All())
}

// String prints the set as {1, 2, 3}.
func (s ColSet) String() string { return "{" + Namer(nil).List(s.List()) + "}" }

// MarshalJSON writes the set as an ascending array.
func (s ColSet) MarshalJSON() ([]byte, error) { return json.Marshal(s.List()) }

// UnmarshalJSON reads an array of column ids.
func (s *ColSet) UnmarshalJSON(data []byte) error {
	var cols []ColID
	if err := json.Unmarshal(data, &cols); err != nil {
		return err
	}
	*s = Cols(cols...)
	return nil
}

// UnmarshalJSON reads a column id and refuses one out of range.
func (c *ColID) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*int32)(c)); err != nil {
		return err
	}
	if *c < 0 || *c > MaxColID {
		return fmt.Errorf("column id %d is out of range", *c)
	}
	return nil
}

// Namer gives columns their display names. A nil Namer prints ids.
type Namer func(ColID) string

// Name returns the name of one column.
func (n Namer) Name(c ColID) string {
	switch {
	case c == FixedKey:
		return "<constant>"
	case n == nil:
		return fmt.Sprint(int32(c))
	}
	return n(c)
}

// List returns the names of cols, separated by commas.
func (n Namer) List(cols []ColID) string {
	names := make([]string, len(cols))
	for i, c := range cols {
		names[i] = n.Name(c)
	}
	return strings.Join(names, ", ")
}
