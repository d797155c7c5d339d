package props

import (
	"encoding/binary"
	"slices"
)

// sparse is a set of columns whose size does not depend on how high their ids are. The ids
// are cut into runs of runCols, and each run with a member has a little-endian word: the
// number of the run, above a bit for each id. The words ascend, so a set has one spelling.
// It is a string so that sets compare with ==.
type sparse string

const (
	runCols = 44
	members = 1<<runCols - 1
	// scratchBytes is how much of a set is worked on without allocating.
	scratchBytes = 1024
)

// wordOf returns the word that holds c alone.
func wordOf(c ColID) uint64 { return uint64(uint32(c)/runCols)<<runCols | 1<<(uint32(c)%runCols) }

// word returns the word at byte i.
func (s sparse) word(i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+8])) }

// from returns s without the runs before that of w.
func (s sparse) from(w uint64) sparse {
	if s == "" || s.word(0)|members >= w {
		return s
	}
	return s[8*s.search(w&^members):]
}

// search returns how many words are below w, given that the first is.
func (s sparse) search(w uint64) int {
	// The answer is high if no run is missing.
	low, high := 1, min(len(s)/8, int(w>>runCols-s.word(0)>>runCols))
	for at := high - 1; low < high; at = (low + high) / 2 {
		if s.word(8*at) < w {
			low = at + 1
		} else {
			high = at
		}
	}
	return low
}

// shared returns the members of w that the first word of s has too.
func (s sparse) shared(w uint64) uint64 {
	if s == "" || s.word(0)^w > members {
		return 0
	}
	return s.word(0) & w & members
}

func (s sparse) has(c ColID) bool {
	w := wordOf(c)
	if s == "" || s.word(len(s)-8) < w&^members {
		return false
	}
	return s.from(w).shared(w) != 0
}

// sparseOf returns the set of the members of words, which it reorders.
func sparseOf(words []uint64) sparse {
	if !slices.IsSorted(words) {
		slices.Sort(words)
	}
	out := slices.Grow(make([]byte, 0, 64), 8*len(words))
	for i, w := range words {
		if i+1 < len(words) && words[i+1]^w <= members {
			words[i+1] |= w
		} else {
			out = binary.LittleEndian.AppendUint64(out, w)
		}
	}
	return sparse(out)
}

func (s sparse) intersects(t sparse) bool {
	if len(s) > len(t) {
		s, t = t, s
	}
	for ; s != "" && t != ""; s = s[8:] {
		if t = t.from(s.word(0)); t.shared(s.word(0)) != 0 {
			return true
		}
	}
	return false
}

func (s sparse) subsetOf(t sparse) bool {
	for ; s != ""; s, t = s[8:], t[8:] {
		w := s.word(0)
		if t = t.from(w); len(t) < len(s) || t.shared(w) != w&members {
			return false
		}
	}
	return true
}

func (s sparse) union(t sparse) sparse {
	if len(s) < len(t) {
		s, t = t, s
	}
	if t.subsetOf(s) {
		return s
	}
	out := slices.Grow(make([]byte, 0, scratchBytes), len(s)+len(t))
	for ; t != ""; t = t[8:] {
		w := t.word(0)
		if rest := s.from(w); len(rest) < len(s) {
			out, s = append(out, s[:len(s)-len(rest)]...), rest
		}
		if s != "" && s.word(0)^w <= members {
			w, s = w|s.word(0), s[8:]
		}
		out = binary.LittleEndian.AppendUint64(out, w)
	}
	return sparse(append(out, s...))
}

func (s sparse) intersect(t sparse) sparse {
	if len(s) > len(t) {
		s, t = t, s
	}
	if s.subsetOf(t) {
		return s
	}
	return s.those(t, true)
}

func (s sparse) minus(t sparse) sparse {
	if !s.intersects(t) {
		return s
	}
	return s.those(t, false)
}

// those returns the members of s that are in t, or those that are not.
func (s sparse) those(t sparse, in bool) sparse {
	out := slices.Grow(make([]byte, 0, scratchBytes), len(s))
	for i := 0; i < len(s); i += 8 {
		w := s.word(i)
		t = t.from(w)
		kept := t.shared(w)
		if !in {
			kept ^= w & members
		}
		if kept != 0 {
			out = binary.LittleEndian.AppendUint64(out, w&^members|kept)
		}
		if t != "" && t.word(0)^w <= members {
			t = t[8:]
		}
	}
	if start := s[:len(out)]; start == sparse(out) {
		return start
	}
	return sparse(out)
}
