package trino

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// Target is the type of a cast.
type Target struct {
	catalog.Type
	// Length is set for varchar(n).
	Length *plan.Scalar
	// Try is set for TRY_CAST.
	Try bool
}

// typeWord matches a quoted name of a field, or a word with any numbers after it.
var typeWord = regexp.MustCompile(`"(?:[^"]|"")*"|([^\s(),]+)(?:\(([\d, ]+)\))?`)

// ParseTarget reads a type as the parser spells it.
func ParseTarget(text string) (target Target, err error) {
	types := strings.Fields("boolean tinyint smallint integer int bigint real double decimal varchar varbinary date time timestamp interval json uuid array map row")
	spelt := typeWord.ReplaceAllStringFunc(text, func(word string) string {
		m := typeWord.FindStringSubmatch(word)
		switch length, _ := strconv.ParseInt(m[2], 10, 32); {
		case word == "decimal":
			return "decimal(38,0)"
		case m[1] == "varchar" && m[2] != "" && word == text:
			target.Length = typing.Integer(length)
		case m[1] == "varchar" && m[2] != "":
			err = errors.New("varchar(n) inside a nested type is not supported; use varchar")
		case m[1] == "char":
			err = errors.New("char(n), which pads with spaces, is not supported; use varchar or rpad")
		case m[1] != "" && !slices.Contains(types, m[1]) && !strings.Contains(" with zone year to month day second ", " "+m[1]+" "):
			err = fmt.Errorf("the type %q is not Trino's, or is not supported%s", m[1], words.Hint(m[1], types))
		}
		return word
	})
	if err == nil {
		target.Type, err = catalog.ParseType(spelt)
	}
	return target, err
}

// TypeName spells a type as Trino does, but for the members of a nested one.
func TypeName(t catalog.Type) string {
	switch t.Kind {
	case catalog.Real:
		return "real"
	case catalog.Blob:
		return "varbinary"
	case catalog.Time, catalog.Timestamp:
		return fmt.Sprintf("%s(%d)", t, t.Digits())
	case catalog.TimestampTZ:
		return fmt.Sprintf("timestamp(%d) with time zone", t.Digits())
	case catalog.Interval:
		if t != catalog.YearToMonth() {
			return "interval day to second"
		}
	default:
	}
	return t.Detailed()
}

// untyped reports whether s is NULL or a parameter, which take any type.
func untyped(s *plan.Scalar) bool {
	return s.Type.Kind == catalog.Unknown && (s.Null || s.Func == plan.Parameter || len(s.Args) > 0 && s.Declared == nil && s.Cols().Empty())
}

var errUnknownType = errors.New("this value has a type that is not supported")

// Unify casts values to the type that holds them all, which it also returns.
func Unify(values ...*plan.Scalar) ([]*plan.Scalar, catalog.Type, error) {
	var t catalog.Type
	for _, s := range values {
		wider, ok := function.Widen(t, s.Type)
		if !ok {
			advice := "use a cast"
			if s.IsLiteral() && (t.Kind == catalog.Date || t.Kind == catalog.Timestamp) {
				advice = "put " + strings.ToUpper(t.String()) + " before the literal"
			}
			return nil, t, fmt.Errorf("%s and %s have no common type; %s", TypeName(t), TypeName(s.Type), advice)
		}
		t = wider
	}
	out := make([]*plan.Scalar, len(values))
	for i, s := range values {
		if s.Type.Kind == catalog.Unknown && !untyped(s) && t.Kind != catalog.Unknown {
			return nil, t, errUnknownType
		}
		out[i] = coerce(s, t)
	}
	return out, t, nil
}

// UnifyInTurn is [Unify] for the branches of a set operation, which Trino takes two at a
// time. That matters where a real comes first, and rounds the numbers before it.
func UnifyInTurn(values []*plan.Scalar) (_ []*plan.Scalar, err error) {
	values = slices.Clone(values)
	if at := slices.IndexFunc(values, func(s *plan.Scalar) bool { return s.Type.Kind == catalog.Double }); at > 1 {
		before, t, _ := Unify(values[:at]...) // Any error comes up again.
		if t.Kind == catalog.Real {
			copy(values, before)
		}
	}
	values, _, err = Unify(values...)
	return values, err
}

// inZonesOf returns the type to, with the zone that from has in each place where both have one.
func inZonesOf(from, to catalog.Type) catalog.Type {
	switch {
	case from.Kind == catalog.TimestampTZ && to.Kind == catalog.TimestampTZ:
		return to.InZone(from.Zone())
	case from.Kind != to.Kind || !to.Nested() || !to.Holds(catalog.TimestampTZ) || len(from.Fields()) != len(to.Fields()):
		return to
	}
	fields := to.Fields()
	for i, f := range from.Fields() {
		fields[i].Type = inZonesOf(f.Type, fields[i].Type)
	}
	return to.WithFields(fields...)
}

// coerce converts a value to a type that holds it, or leaves it if that is Unknown.
func coerce(s *plan.Scalar, t catalog.Type) *plan.Scalar {
	switch {
	case t.Kind == catalog.Unknown || s.Type == t:
		return s
	case s.IsLiteral() && !s.Null && t.HasClock() && s.Type.Kind == t.Kind:
		return plan.Literal(s.Value, t)
	case s.Func == function.TrinoPrefix+"$array" && t.Kind == catalog.Array:
		elements := make([]*plan.Scalar, len(s.Args))
		for i, element := range s.Args {
			elements[i] = coerce(element, t.Elem())
		}
		return plan.Call(s.Func, t, elements...)
	case s.Type.Holds(catalog.Row) && function.TrinoCasting(s.Type, t) == function.OwnCast:
		return own("$cast", t, s)
	}
	if cast, err := typing.Cast(s, t); err == nil {
		return cast
	}
	return plan.Call(plan.Cast, t, s)
}

// Result gives the value of an aggregate or window function the type that it has in Trino.
func Result(s *plan.Scalar, t catalog.Type) *plan.Scalar { return coerce(s, t) }

// plainText matches numbers, dates and timestamps that both engines read alike.
var plainText = regexp.MustCompile(`^(?:-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d{1,3})?)?)$`)

// Cast returns CAST(s AS to) or TRY_CAST(s AS to).
func Cast(s *plan.Scalar, to Target) (*plan.Scalar, error) {
	if to.Kind == catalog.Date || to.Kind == catalog.Time || to.Kind == catalog.Timestamp {
		s = localized(s)
	}
	to.Type = inZonesOf(s.Type, to.Type)
	casting, args := function.TrinoCasting(s.Type, to.Type), []*plan.Scalar{s}
	switch {
	case s.Type.Kind == catalog.Unknown && !untyped(s):
		return nil, errUnknownType
	case casting == function.NoCast:
		return nil, fmt.Errorf("cannot cast %s to %s", TypeName(s.Type), TypeName(to.Type))
	case to.Length != nil && !s.Null:
		args = append(args, to.Length)
	case casting == function.PlainCast && to.Try && !s.Null:
		return plan.Call(plan.TryCast, to.Type, s), nil
	case casting == function.PlainCast:
		return coerce(s, to.Type), nil
	case s.IsLiteral() && s.Type.Kind == catalog.Varchar:
		if literal := readLiteral(s.Value, to.Type); literal != nil {
			return literal, nil
		}
	}
	if to.Try {
		return own("$try_cast", to.Type, args...), nil
	}
	return own("$cast", to.Type, args...), nil
}

// readLiteral returns the value of a type that a text plainly spells, or nil.
// Estimates and partition pruning can use a literal, and not a cast.
func readLiteral(text string, t catalog.Type) *plan.Scalar {
	if t.Kind == catalog.TimestampTZ {
		if s, err := timestamp(text); err == nil && s.Type.Digits() <= t.Digits() {
			return coerce(s, t.InZone(s.Type.Zone()))
		}
	}
	_, fraction, pointed := strings.Cut(text, ".")
	switch {
	case !plainText.MatchString(text):
	case t.Numeric() && (!pointed || !t.Integral()), t.Kind == catalog.Date && !strings.Contains(text, " "), t.Kind == catalog.Timestamp && len(fraction) <= t.Digits():
		if s, err := typing.Cast(typing.String(text), t); err == nil && s.IsLiteral() {
			return s
		}
	}
	return nil
}
