package bind

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/declared"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
)

// bareFloat is the type FLOAT, which PostgreSQL reads as a double and DuckDB does not.
var bareFloat = regexp.MustCompile(`(?i)^float\b\s*($|[^(\s])`)

// Type returns the type that a name in the given SQL text means.
func Type(t *pg.TypeName, text string) (catalog.Type, error) {
	name := lastWord(t.GetNames())
	if t == nil || t.Setof || t.PctType {
		return catalog.Type{}, unsupported("this kind of type")
	}
	if at := int(t.Location); name == "float8" && at >= 0 && at < len(text) && bareFloat.MatchString(text[at:]) {
		name = "float"
	}
	if (name == "numeric" || name == "decimal") && len(t.Typmods) > 0 {
		modifiers := make([]string, len(t.Typmods))
		for i, m := range t.Typmods {
			modifiers[i] = strconv.Itoa(int(m.GetAConst().GetIval().GetIval()))
		}
		name = "decimal(" + strings.Join(modifiers, ",") + ")"
	}
	typ, err := catalog.ParseType(name + strings.Repeat("[]", len(t.ArrayBounds)))
	switch {
	case strings.HasPrefix(name, "decimal("):
		return typ, err
	case err != nil || typ.Holds(catalog.Unknown, catalog.State):
		return catalog.Type{}, fmt.Errorf("the type %q is not supported%s", name, TypeHint(name))
	}
	return typ, nil
}

// TypeName spells the name of a type, with its schema unless that is a default one.
func TypeName(names []*pg.Node) string {
	parts := identifiers(names[max(0, len(names)-2):])
	if len(parts) == 2 && slices.Contains([]string{"public", "main", "pg_catalog"}, parts[0]) {
		return parts[1]
	}
	return strings.Join(parts, ".")
}

// TypeHint suggests a type for a name that is none, or returns nothing if the
// name is far from any or is a type that the planner does not model.
func TypeHint(name string) string {
	const known = "boolean tinyint smallint integer int bigint hugeint decimal numeric real float double varchar text blob date timestamp timestamptz interval"
	const others = "array bit box bignum cidr citext cube enum inet line list lseg ltree map name oid path point row struct tid time timetz " +
		"timestamp_s timestamp_ms timestamp_ns uhugeint ubigint uint uinteger usmallint utinyint varbit variant varint xid"
	if slices.Contains(strings.Fields(others), name) {
		return ""
	}
	return words.Hint(name, strings.Fields(known))
}

func (b *binder) cast(sc *scope, c *pg.TypeCast) (*plan.Scalar, error) {
	s := b.expr(sc, c.Arg)
	typ, err := Type(c.TypeName, b.sql.Text)
	switch {
	case err != nil && c.Arg.GetAConst().GetSval() != nil && b.isCreatedType(c.TypeName):
		// PostgreSQL prints a value of an enum so: 'new'::public.status.
		return b.literals.Add(b.catalog, s, TypeName(c.TypeName.Names)+strings.Repeat("[]", len(c.TypeName.ArrayBounds))), nil
	case err != nil:
		b.failf(c.TypeName.Location, "%v", err)
		return nil, err
	case len(c.TypeName.Typmods) > 0 && typ.Holds(catalog.Time, catalog.Timestamp, catalog.TimestampTZ):
		return b.castToPrecision(s, typ, c)
	case b.sql.IsTryCast(c.Location):
		return plan.Call(plan.TryCast, typ, s), nil
	case typ.Kind == catalog.Array && isArrayText(c.Arg):
		return b.arrayOfText(sc, c.Arg, typ)
	case typ.Kind == catalog.Varchar && s.Type == typ && s.Cols().Intersects(b.padded) && lastWord(c.TypeName.Names) != "bpchar":
		// Beside text, unlike char(n), the spaces at the end of a literal count.
		return plan.Call(plan.Cast, typ, s), nil
	case typ.Kind == catalog.Interval && !s.Null:
		return interval(s, c.TypeName.Typmods)
	}
	if s, err = typing.Cast(s, typ); err == nil && s.IsLiteral() && !s.Null && typ.Kind == catalog.Integer {
		// A bare integer literal would adapt to a narrower operand; this must not.
		return plan.Call(plan.Cast, typ, s), nil
	}
	return s, err
}

// isCreatedType reports whether a name has a schema of the user's, or is that of some column's enum.
func (b *binder) isCreatedType(t *pg.TypeName) bool {
	if len(t.Names) == 2 {
		return identifiers(t.Names)[0] != "pg_catalog"
	}
	typ := declared.Type(b.catalog, lastWord(t.Names))
	return typ != nil && len(typ.Labels) > 0 && len(t.ArrayBounds) == 0
}

// castToPrecision binds a cast to a type such as timestamp(0). DuckDB rounds to
// seconds or milliseconds, whichever first holds that many digits.
func (b *binder) castToPrecision(s *plan.Scalar, typ catalog.Type, c *pg.TypeCast) (_ *plan.Scalar, err error) {
	const milli, micro = 3, 6
	if b.sql.IsTryCast(c.Location) {
		s = plan.Call(plan.TryCast, typ, s)
	} else if s, err = typing.Cast(s, typ); err != nil {
		return nil, err
	}
	switch digits := c.TypeName.Typmods[0].GetAConst().GetIval().GetIval(); {
	case digits == micro || digits > milli && digits < micro && typ.Kind == catalog.Timestamp:
		return s, nil
	case digits > micro || typ.Kind != catalog.Timestamp:
		return nil, unsupported(fmt.Sprintf("a cast to %s with a precision of %d", typ, digits))
	case digits == 0:
		return typing.Call("round_to_seconds", s)
	}
	return typing.Call("round_to_milliseconds", s)
}

// intervalUnit returns the unit that the parser's mask of fields names, or "".
func intervalUnit(mask int32) string {
	return map[int32]string{1 << 1: "month", 1 << 2: "year", 1 << 3: "day", 1 << 10: "hour", 1 << 11: "minute", 1 << 12: "second"}[mask]
}

var plainNumber = regexp.MustCompile(`^\s*\+?(-?\d+)(\.\d*)?\s*$`)

// interval binds interval '3 days' and interval '3' day.
func interval(s *plan.Scalar, modifiers []*pg.Node) (*plan.Scalar, error) {
	typ, number := catalog.Interval.Type(), plainNumber.FindStringSubmatch(s.Value)
	if len(modifiers) == 0 {
		if number != nil {
			// The grammar takes a unit that it does not know for an alias.
			return nil, errors.New("an INTERVAL needs a unit, as in interval '3' day or interval '1.5 days'")
		}
		return typing.Cast(s, typ)
	}
	unit := intervalUnit(modifiers[0].GetAConst().GetIval().GetIval())
	switch {
	case unit == "":
		return nil, unsupported("an INTERVAL with a precision or a range of units")
	case number == nil:
		return nil, fmt.Errorf("an INTERVAL with a unit needs a quoted number, as in interval '3' %s", unit)
	case unit == "second":
		number[1] += number[2]
	}
	return typing.Cast(typing.String(number[1]+" "+unit), typ)
}
