package props

import (
	"fmt"
	"slices"
	"strings"
)

// HotKeys lists the values of a partitioning's first key that are not hashed.
// Each is spelt as in [HeavyValue]. A value in both lists is hashed after all.
//
// Two inputs line up if each copies the values that the other spreads. That holds
// whatever the lists are, so one from stale statistics costs time and no row.
type HotKeys struct {
	// Spread values are dealt out evenly, and Copied ones go to every worker.
	Spread []string `json:"spread,omitempty"`
	Copied []string `json:"copied,omitempty"`
	// SpreadsNull and CopiesNull add NULL to those lists, for a key under which it matches itself.
	SpreadsNull bool `json:"spreads_null,omitempty"`
	CopiesNull  bool `json:"copies_null,omitempty"`
}

// CommonNulls is the part of a worker's even share of the rows from which NULL keys
// are worth keeping from it.
const CommonNulls = 0.2

// Equal reports whether two lists, which may be nil, are spelt alike.
func (h *HotKeys) Equal(g *HotKeys) bool {
	return h == g || h != nil && g != nil && slices.Equal(h.Spread, g.Spread) && slices.Equal(h.Copied, g.Copied) &&
		h.SpreadsNull == g.SpreadsNull && h.CopiesNull == g.CopiesNull
}

// Mirror returns the lists of the input that lines up with this one.
func (h *HotKeys) Mirror() *HotKeys {
	return &HotKeys{Spread: h.Copied, Copied: h.Spread, SpreadsNull: h.CopiesNull, CopiesNull: h.SpreadsNull}
}

// String prints the lists, and counts the values past the first few.
func (h *HotKeys) String() string {
	const shown = 3
	var parts []string
	for i, values := range [][]string{h.Spread, h.Copied} {
		if [...]bool{h.SpreadsNull, h.CopiesNull}[i] {
			values = append([]string{"NULL"}, values...)
		}
		if len(values) == 0 {
			continue
		}
		text := [...]string{"spreading ", "copying "}[i] + strings.Join(values[:min(len(values), shown)], ", ")
		if len(values) > shown {
			text += fmt.Sprintf(" and %d more", len(values)-shown)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// RowsWith returns the number of rows expected to hold a value: its share if it is
// heavy, and else the mean of those that are not.
func (e *Estimate) RowsWith(c ColID, value string) float64 {
	heavy, rest := e.Heavy(c), 1-e.NullFraction(c)
	for _, v := range heavy {
		if v.Value == value {
			return v.Share * e.Rows
		}
		rest -= v.Share
	}
	return max(0, rest) * e.Rows / max(1, e.Distinct([]ColID{c})-float64(len(heavy)))
}
