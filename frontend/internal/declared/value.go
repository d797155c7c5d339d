package declared

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// kind says what the text of a type's values is good for. Later kinds allow more.
type kind uint8

const (
	// opaque text can only be passed on.
	opaque kind = iota
	jsonb
	citext
	// canonical text is equal where the values are, though a literal may be spelt otherwise.
	canonical
	enum
	// padded is char(n), which is loaded without its padding and is then text.
	padded
)

var kinds = map[string]kind{
	"char": padded, "citext": citext, "jsonb": jsonb,
	"money": canonical, "inet": canonical, "cidr": canonical, "macaddr": canonical, "macaddr8": canonical,
	"bit": canonical, "varbit": canonical, "oid": canonical, "ltree": canonical,
}

// value describes an expression that comes from a declared type. Nil describes any other.
type value struct {
	// origin names the column or the literal.
	origin string
	typ    *catalog.DeclaredType
	kind   kind
	// mixed is set if some rows may have a value of another type, and held if the
	// query has put the value in an array or a row.
	mixed, held bool
	// err is set if the expression cannot be given its meaning.
	err error
}

func newValue(origin string, typ *catalog.DeclaredType) *value {
	v := &value{origin: origin, typ: typ, kind: kinds[typ.Name[strings.LastIndexByte(typ.Name, '.')+1:]]}
	if len(typ.Labels) > 0 {
		v.kind = enum
	}
	return v
}

func columnValue(table *catalog.Table, c *catalog.Column) *value {
	if c.Declared == nil {
		return nil
	}
	v := newValue(fmt.Sprintf("column %q of table %q", c.Name, table.Name), c.Declared)
	if c.Type.Kind != catalog.Unknown && (c.Type.Kind != catalog.Varchar || v.kind != padded) {
		return nil
	}
	return v
}

// plain reports whether the value behaves as its catalog type says.
func (v *value) plain() bool { return v == nil || v.kind == padded }

// refuse returns the value of a use that cannot be given its meaning.
func (v *value) refuse(use string) *value {
	if v.err != nil {
		return v
	}
	advice := "if its text is what you mean, cast it to text"
	switch {
	case v.kind == enum:
		advice = "order its own labels with <, ORDER BY, min or max, outside any array or row; or, " + advice
	case v.kind == citext:
		advice = "use lower() of it to ignore case, or cast it to text"
	case v.kind == jsonb:
		advice = "take out text with ->>, or cast it to text"
	case v.typ.Name == "money":
		advice = "export it as numeric, and declare it so"
	case v.typ.Name == "inet":
		advice = "if its text is what you mean, declare it as text"
	case v.typ.Name == "numeric":
		advice = "declare it with at most 38 digits, or cast it to double"
	case v.kind == opaque && !strings.HasSuffix(v.typ.Name, "[]"):
		advice += "; if it is an enum or a domain, add its definition to the schema"
	}
	out := *v
	out.err = fmt.Errorf("%s has the type %s, for which %s is not supported: %s", v.origin, v.typ.Name, use, advice)
	return &out
}

// grouped returns the refusal of a use that needs equal values to have equal text, or nil.
func (v *value) grouped(use string) *value {
	if v.plain() || v.err == nil && (v.kind == enum || v.kind == canonical && !v.mixed) {
		return nil
	}
	return v.refuse(use)
}

// holding returns the value of an array or a row that has v in it.
func (v *value) holding() *value {
	if v.plain() {
		return nil
	}
	out := *v
	out.held = true
	return &out
}

func (t *tracer) of(s *plan.Scalar) *value {
	if s != nil && s.Col != 0 {
		return t.cols[s.Col]
	}
	return t.scalars[s]
}

// constant returns the literal that s is wherever it is not NULL, or nil.
func (t *tracer) constant(s *plan.Scalar) *plan.Scalar {
	switch {
	case s.IsLiteral():
		return s
	case s.Func == plan.Cast && s.Type.Kind == catalog.Unknown:
		return t.constant(s.Args[0])
	}
	return t.constants[s.Col]
}

// either returns the value of an expression that may be any of several. The type
// that allows least decides.
func (t *tracer) either(list ...*plan.Scalar) *value {
	var least *value
	for _, s := range list {
		if v := t.of(s); v != nil && v.err != nil {
			return v
		} else if v != nil && (least == nil || v.kind < least.kind) {
			least = v
		}
	}
	if least == nil {
		return nil
	}
	out := *least
	for _, s := range list {
		switch v, literal := t.of(s), t.constant(s); {
		case literal != nil && (literal.Null || out.kind == enum):
			out.mixed = out.mixed || !literal.Null && !slices.Contains(out.typ.Labels, literal.Value)
		case out.kind == padded && literal != nil:
			out.mixed = out.mixed || strings.HasSuffix(literal.Value, " ")
		case out.kind == padded:
			out.mixed = out.mixed || v == nil || v.mixed
		case v.plain() || literal != nil:
			out.mixed = true
		default:
			out.mixed = out.mixed || v.mixed || v.typ.Name != out.typ.Name || !slices.Equal(v.typ.Labels, out.typ.Labels)
			out.held = out.held || v.held
		}
	}
	return &out
}
