package memo

// slab hands out values from ever larger blocks. A memo's parts all live as
// long as it does, so one allocation can serve hundreds.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	const smallest, largest = 32, 1024
	if len(s.free) < n {
		s.size = min(max(2*s.size, smallest), largest)
		s.free = make([]T, max(n, s.size))
	}
	out := s.free[:n:n]
	s.free = s.free[n:]
	return out
}
