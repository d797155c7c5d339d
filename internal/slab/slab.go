// Package slab allocates many small values that all live equally long.
package slab

import (
	"reflect"
	"slices"
)

// Blocks double from the smallest size to the largest, in bytes. Larger ones would
// leave more unused than they save in allocations.
const smallest, largest = 512, 16 << 10

// Slab hands out values from blocks, so that one allocation serves dozens. The
// zero value is ready to use.
type Slab[T any] struct {
	free  []T
	bytes int
}

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
	if len(s.free) < n {
		s.refill(n)
	}
	out := s.free[:n:n]
	s.free = s.free[n:]
	return out
}

// New returns a zero value.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Clone returns a copy of values.
func (s *Slab[T]) Clone(values []T) []T {
	out := s.Take(len(values))
	copy(out, values)
	return out
}

// Append is the built-in append for a slice that is nil or from this slab.
func (s *Slab[T]) Append(values []T, value T) []T { return append(s.Grow(values, 1), value) }

// Grow is [slices.Grow] for such a slice.
func (s *Slab[T]) Grow(values []T, n int) []T {
	if len(values)+n > cap(values) {
		const first = 4
		values = append(s.Take(max(first, 2*len(values), len(values)+n))[:0], values...)
	}
	return values
}

func (s *Slab[T]) refill(n int) {
	s.bytes = min(max(2*s.bytes, smallest), largest)
	block := slices.Grow([]T(nil), max(n, s.bytes/int(reflect.TypeFor[T]().Size())))
	s.free = block[:cap(block)]
}
