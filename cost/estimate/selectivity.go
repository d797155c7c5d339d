package estimate

import (
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// scope describes the columns that an expression reads.
type scope interface {
	values(props.ColID) column
}

// values makes a column the scope of an expression that reads no other.
func (c *column) values(props.ColID) column { return *c }

// narrow leaves in c the values that pass s, which reads no other column, and
// returns the share of the rows that pass. So predicates on one column combine.
func narrow(c *column, s *plan.Scalar) float64 {
	if s.Func == plan.And {
		share := 1.0
		for _, arg := range s.Args {
			share *= narrow(c, arg)
		}
		return share
	}
	if t, ok := asTest(s); ok && uncast(t.subject).Col != 0 {
		return t.apply(c)
	}
	share := selectivity(s, c)
	if c.shape != nil && !s.RejectsNulls().Empty() && (s.Func != plan.Not || s.Args[0].Func != plan.IsNull) {
		if test := valueTest(s); test != nil && (c.shape.rest == 0 || !onlyTests(s)) {
			return c.reshape(c.shape.passing(test, clampShare(share/max(c.present(), leastShare))))
		} else if test != nil {
			// The tests have read the histogram, but the common values that fail must go.
			part := c.shape.passing(test, 1)
			rest := max(0, min(c.shape.rest, share/max(c.present(), leastShare)*c.shape.total-(part.total-part.rest)))
			part.rest, part.restValues = rest, c.shape.restValues*rest/c.shape.rest
			return c.reshape(part.summed())
		}
	}
	switch {
	case s.Func == plan.IsNull && s.Args[0].Col != 0:
		c.keepValues(1)
		c.NullFraction, c.shape = 1, nil
	case !s.RejectsNulls().Empty() && c.present() > 0:
		c.keep(share / c.present())
	}
	return share
}

// onlyTests reports whether s is made of tests of a bare column.
func onlyTests(s *plan.Scalar) bool {
	if s.Func == plan.And || s.Func == plan.Or || s.Func == plan.Not {
		return !slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return !onlyTests(arg) })
	}
	t, ok := asTest(s)
	return ok && uncast(t.subject).Col != 0
}

// selectivity returns the share of the rows in which s is true.
func selectivity(s *plan.Scalar, in scope) float64 {
	if t, ok := asTest(s); ok {
		return t.share(in)
	}
	switch s.Func {
	case "":
		return truth(s, in)
	case plan.And:
		return conjunction(s.Args, in)
	case plan.Or:
		return disjunction(s, in)
	case plan.Not:
		return negation(s.Args[0], in)
	case plan.IsNull:
		return describe(s.Args[0], in).NullFraction
	case plan.Eq, plan.NotDistinct, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		return comparison(s.Func, describe(s.Args[0], in), describe(s.Args[1], in))
	case plan.In:
		return min(1, float64(len(s.Args)-1)/describe(s.Args[0], in).Distinct)
	case "isfinite":
		return 1 - describe(s.Args[0], in).NullFraction
	case plan.Coalesce:
		return selectivity(s.Args[0], in)
	case plan.Case:
		share := 0.0
		for _, b := range branches(s, in) {
			share += b.share * selectivity(b.result, in)
		}
		return clampShare(share)
	}
	if array, value, ok := near.Among(s); ok && !value.Cols().Empty() && !array.Cols().Empty() {
		// The elements are taken to be among the values, as those of a foreign key are.
		return min(unknownShare, catalog.UsualLength/describe(value, in).Domain)
	}
	return unknownShare
}

// truth is selectivity for a column or a literal.
func truth(s *plan.Scalar, in scope) float64 {
	switch {
	case s.Col != 0:
		return in.values(s.Col).truth
	case s.IsBool(true):
		return 1
	}
	return 0
}

func conjunction(terms []*plan.Scalar, in scope) float64 {
	var scratch [4]column
	tested, share := scratch[:0], 1.0
	for _, s := range terms {
		if s.Cols().Len() != 1 {
			share *= selectivity(s, in)
			continue
		}
		id, at := s.Cols().First(), 0
		for at < len(tested) && tested[at].id != id {
			at++
		}
		if at == len(tested) {
			tested = append(tested, in.values(id).named(id))
		}
		share *= narrow(&tested[at], s)
	}
	return share
}

// disjunction takes tests of one column to exclude each other, and any others
// to be independent.
func disjunction(s *plan.Scalar, in scope) float64 {
	sum, none := 0.0, 1.0
	for _, arg := range s.Args {
		share := selectivity(arg, in)
		sum, none = sum+share, none*(1-share)
	}
	if s.Cols().Len() == 1 && sum <= 1 {
		return sum
	}
	return 1 - none
}

// negation returns the share of the rows in which s is false, and not NULL.
func negation(s *plan.Scalar, in scope) float64 {
	known := presence(s, in)
	share := known - selectivity(s, in)
	if s.Func == plan.IsNull || s.IsLiteral() || s.Cols().Len() == 1 && in.values(s.Cols().First()).shape != nil && onlyTests(s) {
		return clampShare(share)
	}
	return max(share, known*leastUnmatched)
}

// presence returns the share of the rows in which no NULL column makes s NULL.
func presence(s *plan.Scalar, in scope) float64 {
	var share factor
	for id := range s.NullOn().All() {
		c := in.values(id)
		share += factorOf(c.present())
	}
	return share.value()
}

// comparison returns the share of the rows in which a f b, for two expressions
// that both vary.
func comparison(f plan.Func, a, b column) float64 {
	present, equal := a.present()*b.present(), max(1/max(a.Domain, b.Domain), leastEqual(a.aggregated, b.aggregated))
	switch f {
	case plan.NotDistinct:
		return present*equal + a.NullFraction*b.NullFraction
	case plan.Eq:
		return present * equal
	case plan.Ne:
		return present * max(1-equal, leastUnmatched)
	case plan.Gt, plan.Ge:
		a, b = b, a
	}
	alike := a.Bounded == b.Bounded && (!a.Bounded || a.Min == b.Min && a.Max == b.Max)
	switch with := outcomes(f)[1]; {
	case b.bound && b.place > 0 && alike:
		return present * a.clampToValues(b.place)
	case a.bound && a.place > 0 && alike:
		return present * b.clampToValues(1-a.place)
	case a.shape.placesText(b.shape):
		return present * max(a.shape.shareBeyond(b.shape.common[0].Value, false, with), 1/a.Domain)
	case b.shape.placesText(a.shape):
		return present * max(b.shape.shareBeyond(a.shape.common[0].Value, true, with), 1/b.Domain)
	case !a.Bounded || !b.Bounded:
		return present * rangeShare
	case b.Min == b.Max:
		return present * a.shareBeyond(b.Min, false, with)
	case a.Min == a.Max:
		return present * b.shareBeyond(a.Min, true, with)
	}
	return present * max(chanceBelow(&a, &b), leastUnmatched)
}

// clampToValues returns a share of the rows that takes in at least one value, and leaves out one.
func (c *column) clampToValues(share float64) float64 {
	return max(1/c.Domain, min(share, 1-1/c.Domain))
}

// shareBeyond returns the share of a bounded column's values that are above x or below it,
// with x or without.
func (c *column) shareBeyond(x float64, above, with bool) float64 {
	share := clampShare((c.position(x) + 0.5) / c.Domain)
	if c.shape != nil && c.shape.scale != stats.Text {
		share = c.shape.shareBeyond(stats.Value{Number: x}, above, with)
	} else if above {
		share = 1 - share
	}
	return max(share, min(1/c.Domain, leastUnmatched))
}

// chanceBelow returns the chance that a value of a is less than one of b.
func chanceBelow(a, b *column) float64 {
	const samples = 16
	sum := 0.0
	for i := range samples {
		x := b.Min + (b.Max-b.Min)*(float64(i)+0.5)/samples
		sum += clampShare((a.position(x) + 0.5) / a.Domain)
	}
	return sum / samples
}

// test is a predicate that compares one expression with constants.
type test struct {
	subject *plan.Scalar
	f       plan.Func
	against []*plan.Scalar
}

func asTest(s *plan.Scalar) (test, bool) {
	switch s.Func {
	case plan.Eq, plan.NotDistinct, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		if s.Args[0].Constant() {
			return test{s.Args[1], near.Mirrored(s.Func), s.Args[:1]}, true
		}
	case plan.In, plan.Like, "ilike":
	default:
		return test{}, false
	}
	if len(s.Args) < 2 {
		return test{}, false
	}
	return test{s.Args[0], s.Func, s.Args[1:]}, plan.ColsOf(s.Args[1:]).Empty()
}

// share returns that of the rows that pass. A default for NULL is tested apart.
func (t test) share(in scope) float64 {
	if s := uncast(t.subject); s.Func == plan.Coalesce && len(s.Args) == 2 && s.Args[1].Constant() {
		if passes, ok := constantValue(plan.Test(t.f, slices.Concat(s.Args[1:], t.against)...)); ok {
			c := describe(s.Args[0], in)
			nulls := c.NullFraction
			return min(1, nulls*passes.Number+t.apply(&c))
		}
	}
	subject := describe(t.subject, in)
	return t.apply(&subject)
}

// apply narrows c, which describes the subject, and returns the share of the
// rows that pass.
func (t test) apply(c *column) float64 {
	if holds, bound := outcomes(t.f), t.against[0]; infinite(bound.Value, bound.Type) && (holds[0] && bound.Value[0] != '-' || holds[2] && bound.Value[0] == '-') {
		return c.keep(1)
	}
	if t.subject.Type.HasDate() && c.Bounded && !t.against[0].IsLiteral() {
		t.against = slices.Concat([]*plan.Scalar{c.lookingBack(t.f, t.against[0])}, t.against[1:])
	}
	if c.aggregated != nil {
		if share, ok := t.applyToAggregate(c); ok {
			return share
		}
	}
	if c.shape != nil {
		if share, ok := t.applyToShape(c); ok {
			return share
		}
		c.shape = nil
	}
	switch t.f {
	case plan.Eq, plan.NotDistinct, plan.In:
		return t.pick(c)
	case plan.Ne:
		return c.keep(1 - 1/max(2, c.Distinct))
	case plan.Like, "ilike":
		pattern := t.against[0]
		if !pattern.IsLiteral() {
			return c.keep(unknownShare)
		}
		return c.keep(likeShare(pattern.Value))
	}
	bound := describe(t.against[0], c)
	switch {
	case !c.Bounded || !bound.Bounded:
		return c.keep(rangeShare)
	case t.f == plan.Lt || t.f == plan.Le:
		return c.keepBelow(bound.Min, t.f == plan.Le)
	}
	return c.keepAbove(bound.Min, t.f == plan.Ge)
}

// applyToShape is apply by the common values and the histogram. It fails if the
// constants cannot be computed.
func (t test) applyToShape(c *column) (share float64, ok bool) {
	s := c.shape
	values, ok := constantList(t.against, s.scale)
	if !ok || len(values) == 0 {
		return 0, false
	}
	v := values[0]
	switch t.f {
	case plan.Eq, plan.NotDistinct, plan.In:
		if c.Bounded && s.scale != stats.Text {
			values = slices.DeleteFunc(values, func(v stats.Value) bool { return v.Number < c.Min || v.Number > c.Max })
		}
		part := s.only(values)
		share = c.reshape(part)
		c.Distinct, c.guessed = max(1, part.values()), false
		c.Domain = c.Distinct
		return share, true
	case plan.Ne:
		part := *s
		if own, common := s.share(v); common {
			at := s.search(v, false)
			part.common = slices.Concat(s.common[:at], s.common[at+1:])
		} else {
			part.rest, part.restValues = max(0, s.rest-own), max(0, s.restValues-1)
		}
		return c.reshape(part.summed()), true
	case plan.Like, "ilike":
		match := matcher(t.f, v.Text)
		if match == nil || s.scale != stats.Text {
			return 0, false
		}
		return c.reshape(s.passing(func(v stats.Value) bool { return match(v.Text) }, likeShare(v.Text))), true
	}
	above := t.f == plan.Gt || t.f == plan.Ge
	if bounded := c.Bounded && s.scale != stats.Text; bounded && above {
		c.Min = min(c.Max, max(c.Min, v.Number))
	} else if bounded {
		c.Max = max(c.Min, min(c.Max, v.Number))
	}
	return c.reshape(s.beyond(v, above, t.f == plan.Le || t.f == plan.Ge)), true
}

// pick is apply for a list of values.
func (t test) pick(c *column) float64 {
	low, high, bounded := math.Inf(1), math.Inf(-1), true
	n := 0.0
	for _, s := range t.against {
		if s.Null {
			continue
		}
		v := describe(s, c)
		low, high, bounded = min(low, v.Min), max(high, v.Max), bounded && v.Bounded
		if !v.Bounded || !c.Bounded || v.Min >= c.Min && v.Min <= c.Max {
			n++
		}
	}
	if bounded && low <= high {
		c.Min, c.Max, c.Bounded = low, high, true
	}
	return c.keepValues(max(1, n))
}

// likeShare returns the share of the values that match a pattern. The first
// few letters of each fixed piece rule out most; the rest of a word follows
// from its start.
func likeShare(pattern string) float64 {
	const (
		perLetter      = 0.5
		tellingLetters = 4
	)
	if !strings.ContainsAny(pattern, "%_") {
		return 0
	}
	share := 1.0
	for piece := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return r == '%' || r == '_' }) {
		share *= math.Pow(perLetter, float64(min(len(piece), tellingLetters)))
	}
	return share
}
