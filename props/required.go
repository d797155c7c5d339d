package props

import (
	"fmt"
	"slices"
	"strings"
)

// Property is a physical property defined outside this package. No built-in
// operator delivers one. A sort keeps them all, and a filter or a projection keeps
// those that are [Portable].
type Property interface {
	// Satisfies reports whether rows that have this property also have want.
	Satisfies(want Property, l *Logical) bool
	// Format prints the property. Two properties are the same requirement if
	// they print alike under a nil Namer.
	Format(names Namer) string
}

// Portable is a property that rows keep when some are dropped and the others stay
// where and in the order they were.
type Portable interface {
	Property
	// Cols returns the columns that must be kept too.
	Cols() ColSet
}

// Kept returns those of the properties that are portable and speak only of cols.
func Kept(properties []Property, cols ColSet) []Property {
	var kept []Property
	for _, p := range properties {
		if portable, ok := p.(Portable); ok && portable.Cols().SubsetOf(cols) {
			kept = append(kept, p)
		}
	}
	return kept
}

// Required is what an operator asks of an input. The zero value asks nothing.
type Required struct {
	Distribution
	// Bare asks for a plan with no enforcer on top. An exchange asks this of its
	// input, so that exchanges never stack.
	Bare bool
	// Order asks that each stream be sorted.
	Order Ordering
	// Grouped asks that rows equal on these columns be adjacent in their stream.
	Grouped []ColID
	// Extra asks for properties defined elsewhere.
	Extra []Property
	// Shared lists the shared subplans that have been computed for this input
	// to read. The search hands it down by itself.
	Shared []Shared
	// Filter, unless nil, is to be applied somewhere in the input. The search hands
	// it down by itself. It decides what a plan costs, never whether it is right.
	Filter *RuntimeFilter
	// Streams, unless nil, says how each worker's rows are divided among its
	// streams. The search sets it, and operators never see it.
	Streams *Streams
}

// Shared is a subplan whose rows stay where it computed them.
type Shared struct {
	ID SharedID
	// Stored says where the rows are, in terms of the subplan's own columns.
	Stored Distribution
	// Logical describes the rows.
	Logical *Logical
}

// Local reports whether r asks for anything besides a distribution.
func (r *Required) Local() bool { return len(r.Order)+len(r.Grouped)+len(r.Extra) > 0 }

// Canonicalize respells r for rows described by l, so that requirements with
// one meaning are more often equal. It never writes to r's slices.
func (r *Required) Canonicalize(l *Logical) {
	switch r.Kind {
	case Together:
		r.Keys = canonicalSet(r.Keys, l)
	case Exact, Skewed:
		r.Keys = representatives(r.Keys, l)
		if r.Nulls == NullsTogether && l.NotNull.HasAll(r.Keys) {
			r.Nulls = NullsAnywhere
		}
	default:
	}
	if len(r.Order) > 0 {
		r.Order = r.Order.simplify(l)
	}
	if len(r.Grouped) > 0 {
		r.Grouped = canonicalSet(r.Grouped, l)
	}
	if r.Filter != nil {
		r.Filter = r.Filter.On(representatives(r.Filter.Keys, l))
	}
	r.Shared = onlyRead(r.Shared, l.Reads)
}

// onlyRead returns those of the shared subplans that are read.
func onlyRead(list []Shared, read SharedSet) []Shared {
	for len(list) > 0 && !read.Has(list[0].ID) {
		list = list[1:]
	}
	for len(list) > 0 && !read.Has(list[len(list)-1].ID) {
		list = list[: len(list)-1 : len(list)-1]
	}
	for i := range list {
		if !read.Has(list[i].ID) {
			return slices.DeleteFunc(slices.Clone(list), func(s Shared) bool { return !read.Has(s.ID) })
		}
	}
	if len(list) == 0 {
		return nil
	}
	return list
}

// representatives returns cols with each replaced by its representative.
func representatives(cols []ColID, l *Logical) []ColID {
	if len(l.Equal) == 0 || !slices.ContainsFunc(cols, func(c ColID) bool { return l.Equal.Representative(c) != c }) {
		return cols
	}
	out := make([]ColID, len(cols))
	for i, c := range cols {
		out[i] = l.Equal.Representative(c)
	}
	return out
}

// canonicalSet returns the ascending representatives of the cols that vary.
func canonicalSet(cols []ColID, l *Logical) []ColID {
	cols = representatives(cols, l)
	for i, c := range cols {
		if l.Constant.Has(c) || i > 0 && c <= cols[i-1] {
			return Cols(cols...).Minus(l.Constant).List()
		}
	}
	return cols
}

// Equal reports whether the two requirements are spelt alike.
func (r *Required) Equal(s *Required) bool {
	return r.Bare == s.Bare && r.Distribution.Equal(s.Distribution) && r.Filter.Equal(s.Filter) && r.Streams.Equal(s.Streams) &&
		slices.Equal(r.Order, s.Order) && slices.Equal(r.Grouped, s.Grouped) &&
		slices.EqualFunc(r.Extra, s.Extra, func(a, b Property) bool { return a.Format(nil) == b.Format(nil) }) &&
		sameShared(r.Shared, s.Shared)
}

func sameShared(a, b []Shared) bool {
	// A list is handed down as it is, so most are one slice.
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) ||
		slices.EqualFunc(a, b, Shared.same)
}

// same reports whether it costs as much to read either. Two normal forms of one
// subplan may be estimated differently.
func (s Shared) same(t Shared) bool {
	return s.ID == t.ID && s.Stored.Equal(t.Stored) && (s.Logical == t.Logical || s.Logical != nil && t.Logical != nil && s.Logical.Rows == t.Logical.Rows)
}

// Weaker reports whether r asks strictly less than s, as the input of an
// enforcer must. It does if it has shed a filter, or is Bare, or has a looser kind
// of distribution, or has the same one and fewer other properties. No chain of
// ever weaker requirements is endless.
func (r *Required) Weaker(s *Required) bool {
	if r.Filter == nil && s.Filter != nil {
		return true
	}
	if r.Bare || s.Bare {
		return !s.Bare
	}
	if !r.Distribution.Equal(s.Distribution) {
		return r.Kind == Any && s.Kind != Any
	}
	return r.localCount() < s.localCount() || r.localCount() == s.localCount() && r.Streams == nil && s.Streams != nil
}

func (r *Required) localCount() int {
	return min(1, len(r.Order)) + min(1, len(r.Grouped)) + len(r.Extra)
}

// Format prints the requirement.
func (r *Required) Format(names Namer) string {
	parts := append([]string{r.Distribution.Format(names)}, formatLocal(r.Order, r.Grouped, r.Extra, names)...)
	if r.Streams != nil {
		parts = append(parts, r.Streams.Format(names))
	}
	if r.Filter != nil {
		parts = append(parts, r.Filter.Format(names))
	}
	for _, s := range r.Shared {
		parts = append(parts, fmt.Sprintf("given shared %d %s", s.ID, s.Stored.Format(names)))
	}
	if r.Bare {
		parts = append(parts, "no enforcer")
	}
	return strings.Join(parts, ", ")
}

func formatLocal(order Ordering, grouped []ColID, extra []Property, names Namer) []string {
	var parts []string
	if len(order) > 0 {
		parts = append(parts, fmt.Sprintf("sorted by (%s)", order.Format(names)))
	}
	if len(grouped) > 0 {
		parts = append(parts, fmt.Sprintf("grouped on {%s}", names.List(grouped)))
	}
	for _, p := range extra {
		parts = append(parts, p.Format(names))
	}
	return parts
}
