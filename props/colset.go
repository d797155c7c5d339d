package props

import (
	"encoding/binary"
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

const (
	inlineCols = 128
	// scratchBytes is how much of a set's high part is worked on without allocating.
	scratchBytes = 1536
)

// ColSet is an immutable set of columns. The zero value is empty, and sets
// compare with ==.
type ColSet struct {
	// first and second hold the ids below inlineCols. With no more than four words
	// in all, and no array, the compiler keeps a set in registers.
	first, second uint64
	// high holds the ids from inlineCols up, in little-endian words of which the
	// last is not zero. It is a string so that the set stays comparable.
	high string
}

// Cols returns the set of the given columns.
func Cols(cols ...ColID) ColSet { return ColSet{}.With(cols...) }

// Has reports whether c is in the set.
func (s ColSet) Has(c ColID) bool {
	if c < inlineCols {
		return (s.first>>uint(c)|s.second>>uint(c-64))&1 != 0
	}
	at := int(c-inlineCols) >> 3
	return at < len(s.high) && s.high[at]&(1<<(c&7)) != 0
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
	var highest ColID
	for _, c := range cols {
		if c < inlineCols {
			s.first, s.second = s.first|1<<uint(c), s.second|1<<uint(c-64)
		} else if !s.Has(c) {
			highest = max(highest, c)
		}
	}
	if highest != 0 {
		s.high = withHigh(s.high, cols, highest)
	}
	return s
}

// withHigh returns a high part with cols added, of which highest is the last new one.
func withHigh(high string, cols []ColID, highest ColID) string {
	out := append(make([]byte, 0, scratchBytes), high...)
	out = append(out, make([]byte, max(0, int((highest-inlineCols)>>6+1)*8-len(high)))...)
	for _, c := range cols {
		if c >= inlineCols {
			out[(c-inlineCols)>>3] |= 1 << (c & 7)
		}
	}
	return string(out)
}

// Without returns the set with cols removed.
func (s ColSet) Without(cols ...ColID) ColSet { return s.Minus(Cols(cols...)) }

// Union returns the columns in either set.
func (s ColSet) Union(t ColSet) ColSet {
	s.first, s.second = s.first|t.first, s.second|t.second
	if len(s.high) < len(t.high) {
		s.high, t.high = t.high, s.high
	}
	if t.high != "" {
		s.high = combine(s.high, t.high, func(a, b uint64) uint64 { return a | b })
	}
	return s
}

// Intersect returns the columns in both sets.
func (s ColSet) Intersect(t ColSet) ColSet {
	s.first, s.second = s.first&t.first, s.second&t.second
	if s.high = s.high[:min(len(s.high), len(t.high))]; s.high != "" {
		s.high = combine(s.high, t.high, func(a, b uint64) uint64 { return a & b })
	}
	return s
}

// Minus returns the columns of s that are not in t.
func (s ColSet) Minus(t ColSet) ColSet {
	s.first, s.second = s.first&^t.first, s.second&^t.second
	if s.high != "" && t.high != "" {
		s.high = combine(s.high, t.high, func(a, b uint64) uint64 { return a &^ b })
	}
	return s
}

// word returns the word at byte i of a set's high part.
func word(high string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(high[i : i+8])) }

// combine applies op to the words that a and b both have, and keeps the rest of
// a. It allocates only if that is not the start of a.
func combine(a, b string, op func(a, b uint64) uint64) string {
	i, both := 0, min(len(a), len(b))
	for i < both && op(word(a, i), word(b, i)) == word(a, i) {
		i += 8
	}
	if i < both {
		out := append(make([]byte, 0, scratchBytes), a...)
		for ; i < both; i += 8 {
			binary.LittleEndian.PutUint64(out[i:], op(word(a, i), word(b, i)))
		}
		a = string(out)
	}
	for a != "" && word(a, len(a)-8) == 0 {
		a = a[:len(a)-8]
	}
	return a
}

// Intersects reports whether the sets share a column.
func (s ColSet) Intersects(t ColSet) bool {
	if s.first&t.first|s.second&t.second != 0 {
		return true
	}
	for i := 0; i < min(len(s.high), len(t.high)); i += 8 {
		if word(s.high, i)&word(t.high, i) != 0 {
			return true
		}
	}
	return false
}

// SubsetOf reports whether every column of s is in t.
func (s ColSet) SubsetOf(t ColSet) bool {
	if s.first&^t.first|s.second&^t.second != 0 || len(s.high) > len(t.high) {
		return false
	}
	for i := 0; i < len(s.high); i += 8 {
		if word(s.high, i)&^word(t.high, i) != 0 {
			return false
		}
	}
	return true
}

// Empty reports whether the set has no column.
func (s ColSet) Empty() bool { return s.first|s.second == 0 && s.high == "" }

// Len returns the number of columns.
func (s ColSet) Len() int {
	n := bits.OnesCount64(s.first) + bits.OnesCount64(s.second)
	for i := 0; i < len(s.high); i += 8 {
		n += bits.OnesCount64(word(s.high, i))
	}
	return n
}

// First returns the smallest column, or zero if the set is empty.
func (s ColSet) First() ColID {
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
			for w := word(s.high, i); w != 0; w &= w - 1 {
				if !yield(ColID(inlineCols + i<<3 + bits.TrailingZeros64(w))) {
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
