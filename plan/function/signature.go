package function

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

// Arg is an argument of a call.
type Arg struct {
	// Type is that of the value or, for a lambda, of its body.
	Type catalog.Type `json:"type"`
	// Literal is set in a literal, which is Null or is spelt by Value.
	Literal bool   `json:"literal,omitempty"`
	Null    bool   `json:"null,omitempty"`
	Value   string `json:"value,omitempty"`
	// Lambda is the number of a lambda's parameters.
	Lambda int `json:"-"`

	// SQL is the argument as an operand, when a call is being written.
	SQL string `json:"-"`
	// Apply writes a lambda's body with the given text for its parameters.
	Apply func(params ...string) string `json:"-"`
}

// Signature is the types of one call.
type Signature struct {
	// Params are the types to which the arguments, or the bodies of lambdas, are
	// cast. An Unknown or missing one leaves its argument as it is.
	Params []catalog.Type
	Result catalog.Type
}

// Bind returns the types of a call with those arguments.
func (f *Function) Bind(args []Arg) (Signature, error) {
	if f.Resolve != nil {
		return f.Resolve(args)
	}
	m, ok := f.match(args)
	if !ok {
		return Signature{}, CannotTake(f.Bare(), args)
	}
	s := Signature{Params: make([]catalog.Type, len(args)), Result: m.instance(m.result)}
	for i := range args {
		s.Params[i] = m.instance(m.param(i).value())
	}
	return s, nil
}

// TakesLambda reports whether some overload has a lambda.
func (f *Function) TakesLambda() bool { return strings.Contains(f.Signatures, "lambda(") }

// LambdaParams returns the types of the parameters of argument i, a lambda.
// Lambdas whose bodies are not yet bound are given as NULL.
func (f *Function) LambdaParams(args []Arg, i int) ([]catalog.Type, error) {
	m, ok := f.match(args)
	if !ok {
		return nil, CannotTake(f.Bare(), args)
	}
	params := make([]catalog.Type, args[i].Lambda)
	for k := range params {
		params[k] = m.instance(m.param(i).members[k])
	}
	return params, nil
}

// CannotTake is the error for a call that fits no overload.
func CannotTake(name string, args []Arg) error {
	types := make([]string, len(args))
	for i, arg := range args {
		if types[i] = arg.Type.String(); arg.Lambda > 0 {
			types[i] = fmt.Sprintf("a lambda of %d", arg.Lambda)
		}
	}
	return fmt.Errorf("%s cannot take the arguments (%s)", name, strings.Join(types, ", "))
}

// pattern is a type in a signature.
type pattern struct {
	name    string
	members []pattern
}

func (p pattern) variable() bool { return len(p.name) == 1 }

// value returns the pattern of an argument's type, which for a lambda is its result.
func (p pattern) value() pattern {
	if p.name == "lambda" {
		return p.members[len(p.members)-1]
	}
	return p
}

// parsePatterns reads a list of patterns up to its closing bracket or the end.
func parsePatterns(text string) (list []pattern, rest string) {
	for rest = strings.TrimSpace(text); rest != "" && rest[0] != ')'; rest = strings.TrimLeft(rest, ", ") {
		end := strings.IndexAny(rest+")", "(),")
		p := pattern{name: strings.TrimSpace(rest[:end])}
		if rest = rest[end:]; p.name == "decimal" && strings.HasPrefix(rest, "(") {
			digits, after, _ := strings.Cut(rest, ")")
			p.name, rest = p.name+digits+")", after
		} else if strings.HasPrefix(rest, "(") {
			p.members, rest = parsePatterns(rest[1:])
		}
		list = append(list, p)
	}
	return list, strings.TrimPrefix(rest, ")")
}

// match is an overload, and what a call makes of its variables.
type match struct {
	params   []pattern
	result   pattern
	variadic bool
	bound    map[string]catalog.Type
	// open are the variables that stand for a type which the planner does not know.
	open  []string
	casts int
}

func (m *match) param(i int) pattern { return m.params[min(i, len(m.params)-1)] }

func (f *Function) match(args []Arg) (best *match, ok bool) {
	fewest := math.MaxInt
	for overload := range strings.SplitSeq(f.Signatures, ";") {
		if overload = strings.TrimSpace(overload); overload == "" {
			continue
		}
		params, rest := parsePatterns(strings.Replace(overload[1:], "...", "", 1))
		result, _ := parsePatterns(rest)
		m := &match{params: params, result: result[0], variadic: strings.Contains(overload, "..."), bound: map[string]catalog.Type{}}
		switch {
		case !m.takes(args):
		case best != nil && slices.ContainsFunc(args, Arg.open) && best.instance(best.result) != m.instance(m.result):
			best.result, fewest = pattern{name: "any"}, -1
		case m.casts < fewest:
			best, fewest = m, m.casts
		}
	}
	return best, best != nil
}

// open reports whether the argument has a type that the planner does not know.
func (a Arg) open() bool { return a.Type.Kind == catalog.Unknown && !a.Null }

func (m *match) takes(args []Arg) bool {
	if len(args) != len(m.params) && (!m.variadic || len(args) < len(m.params)-1) {
		return false
	}
	for i, arg := range args {
		p := m.param(i)
		if (p.name == "lambda") != (arg.Lambda > 0) || arg.Lambda > 0 && arg.Lambda != len(p.members)-1 || !m.unify(p.value(), arg.Type, arg.open()) {
			return false
		}
	}
	return true
}

func (m *match) unify(p pattern, t catalog.Type, open bool) bool {
	switch {
	case p.name == "any":
		return true
	case p.variable():
		wider, ok := Widen(m.bound[p.name], t)
		if m.bound[p.name] = wider; open {
			m.open = append(m.open, p.name)
		}
		return ok
	case t.Kind == catalog.Unknown:
		for _, member := range p.members {
			m.unify(member, t, open)
		}
		return true
	case p.name == "decimal" || p.name == "row" && p.members == nil:
		return strings.HasPrefix(t.String(), p.name)
	case p.members != nil:
		fields := t.Fields()
		ok := strings.HasPrefix(t.String(), p.name) && len(fields) == len(p.members)
		for i := 0; ok && i < len(fields); i++ {
			ok = m.unify(p.members[i], fields[i].Type, open)
		}
		return ok
	}
	want := m.instance(p)
	if t.HasClock() && t.Kind == want.Kind {
		return true
	}
	if t != want {
		m.casts++
	}
	wider, ok := Widen(t, want)
	return ok && (wider == want || wider.HasClock() && wider.Kind == want.Kind)
}

// instance returns the type that a pattern stands for in the call.
func (m *match) instance(p pattern) catalog.Type {
	switch {
	case p.name == "decimal" || m.isOpen(p):
		return catalog.Type{}
	case p.variable():
		return m.bound[p.name]
	case p.members == nil:
		t, _ := catalog.ParseType(p.name)
		return t
	}
	fields := make([]catalog.Field, len(p.members))
	for i, member := range p.members {
		fields[i].Type = m.instance(member)
	}
	kind := map[string]catalog.TypeKind{"array": catalog.Array, "map": catalog.Map, "row": catalog.Row}[p.name]
	return kind.Type().WithFields(fields...)
}

func (m *match) isOpen(p pattern) bool {
	return p.name == "any" || slices.Contains(m.open, p.name) || slices.ContainsFunc(p.members, m.isOpen)
}

// converts reports whether the argument may be cast to t without being asked.
func (a Arg) converts(t catalog.Type) bool {
	wider, ok := Widen(a.Type, t)
	return ok && (wider == t || t.Kind == catalog.Decimal && wider.Kind == t.Kind) || a.isString() || a.fitsInteger(t.Kind)
}

// Widen returns the type that holds the values of two types, as standard SQL
// has it. Unknown stands for NULL.
func Widen(a, b catalog.Type) (catalog.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == catalog.Unknown:
		return b, true
	case b.Kind == catalog.Decimal && a.Numeric():
		scale := int(max(a.Scale, b.Scale))
		return catalog.DecimalType(max(wholeDigits(a), wholeDigits(b))+scale, scale), true
	case a.Numeric() && b.Numeric():
		return b, true
	case a.HasDate() && b.HasDate() || a.Kind == catalog.Time && b.Kind == catalog.Time:
		if a.Zone() != b.Zone() {
			b = b.InZone(catalog.AnyZone)
		}
		return b.WithDigits(max(a.Digits(), b.Digits())), true
	}
	return WidenMembers(a, b, Widen)
}

// WidenMembers returns the nested type that holds two of one kind, given how to
// widen their members. A field keeps a name unless the other has another.
func WidenMembers(a, b catalog.Type, widen func(a, b catalog.Type) (catalog.Type, bool)) (catalog.Type, bool) {
	fields, others := a.Fields(), b.Fields()
	ok := a.Nested() && a.Kind == b.Kind && len(fields) == len(others)
	for i := 0; ok && i < len(fields); i++ {
		if name := others[i].Name; fields[i].Name == "" {
			fields[i].Name = name
		} else if name != "" && !strings.EqualFold(name, fields[i].Name) {
			return a, false
		}
		fields[i].Type, ok = widen(fields[i].Type, others[i].Type)
	}
	return a.WithFields(fields...), ok
}

func wholeDigits(t catalog.Type) int {
	if t.Kind == catalog.Decimal {
		return int(t.Precision - t.Scale)
	}
	return [...]int{catalog.TinyInt: 3, catalog.SmallInt: 5, catalog.Integer: 10, catalog.BigInt: 19, catalog.HugeInt: 38}[t.Kind]
}

// SafeDivisor reports whether the argument is a number by which any other can be divided.
func (a Arg) SafeDivisor() bool {
	n, ok := a.Type.Ordinal(a.Value)
	return a.Literal && ok && n != 0 && n != -1
}
