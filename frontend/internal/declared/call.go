package declared

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// The functions that have the same result on a value as on its text, by what they do.
var (
	// printing ones join the text of any type.
	printing = strings.Fields("|| concat concat_ws string_agg listagg group_concat")
	// textual ones take citext as they take text.
	textual = strings.Fields("lower upper length len char_length character_length substring substr left right " +
		"trim ltrim rtrim lpad rpad reverse md5 starts_with ilike ilike_escape")
	// reading ones look into JSON.
	reading = strings.Fields("->> json_extract json_extract_string json_extract_scalar json_extract_path json_extract_path_text " +
		"json_array_length json_keys json_type json_exists json_value")
	// building ones make arrays and rows, and opening ones take them apart.
	building = strings.Fields("list_value $array row struct_pack list array_agg list_append array_append list_concat array_cat")
	opening  = strings.Fields("[] . array_extract list_extract struct_extract array_slice")
	// measuring ones make a number or text of an array.
	measuring = strings.Fields("len length array_length cardinality array_to_string")
)

// scalar returns s with the meaning of its declared types, and notes its value.
func (t *tracer) scalar(s *plan.Scalar) *plan.Scalar {
	if len(s.Args) == 0 {
		return s
	}
	args := make([]*plan.Scalar, len(s.Args))
	for i, arg := range s.Args {
		args[i] = t.scalar(arg)
	}
	var v *value
	if all := t.either(args...); all != nil && all.err != nil {
		v = all
	} else if all != nil {
		v = t.call(s, args, all)
	}
	if !slices.Equal(args, s.Args) {
		s = s.WithArgs(args...)
	}
	if v != nil {
		t.scalars[s] = v
	}
	return s
}

// call returns the value of s on args, which it may replace. all is that of any of them.
func (t *tracer) call(s *plan.Scalar, args []*plan.Scalar, all *value) *value {
	switch s.Func {
	case plan.IsNull:
		return nil
	case plan.Eq, plan.Ne, plan.NotDistinct, plan.In:
		if t.unpad(args); all.typ.Name == "inet" && !slices.ContainsFunc(args[1:], notAnAddress) {
			all = t.of(args[0])
		}
		return all.grouped("a test of equality")
	case plan.Lt, plan.Le, plan.Gt, plan.Ge:
		t.unpad(args)
		for i := range args {
			var refusal *value
			if args[i], refusal = t.ranked(args[i], all, "a comparison of order"); refusal != nil {
				return refusal
			}
		}
		return nil
	case plan.Case:
		// The last is the ELSE, and so is a result too.
		place := func(i int) int { return min(2*i+1, len(args)-1) }
		results := make([]*plan.Scalar, len(args)/2+1)
		for i := range results {
			results[i] = args[place(i)]
		}
		t.unpad(results)
		for i, result := range results {
			args[place(i)] = result
		}
		return t.either(results...)
	case plan.Coalesce:
		t.unpad(args)
		return t.either(args...)
	case plan.Try:
		return all
	case plan.Cast, plan.TryCast:
		return all.cast(s.Type)
	}
	if s.Declared != nil || !s.Func.Operator() && function.Lookup(string(s.Func)) == nil {
		return nil // Its meaning is the user's or the engine's.
	}
	return all.passedTo(s.Function(), s.Type)
}

// unpad takes the spaces off the end of the literals that a char(n) is compared or merged with.
func (t *tracer) unpad(args []*plan.Scalar) {
	v := t.either(slices.DeleteFunc(slices.Clone(args), (*plan.Scalar).IsLiteral)...)
	for i, s := range args {
		if v != nil && v.kind == padded && !v.mixed && s.IsLiteral() && strings.HasSuffix(s.Value, " ") {
			args[i] = plan.Literal(strings.TrimRight(s.Value, " "), s.Type)
		}
	}
}

// notAnAddress is false for a literal that spells an IPv4 address as PostgreSQL does.
func notAnAddress(s *plan.Scalar) bool {
	address, _ := netip.ParseAddr(s.Value)
	return !address.Is4()
}

func (v *value) cast(to catalog.Type) *value {
	text := to.Kind == catalog.Varchar || v.held && to.Elem().Kind == catalog.Varchar
	switch {
	case to.Kind == catalog.Unknown:
		return v
	case text && v.typ.Name != "inet": // As text, an inet gains its netmask.
		return nil
	case v.held && to.Nested():
		return v
	case v.kind != opaque && v.kind != canonical, to.Numeric() && (v.typ.Name == "numeric" || v.typ.Name == "oid"):
		return nil
	}
	return v.refuse("a cast to " + to.String())
}

// passedTo returns the value of a call of f, whose result has the given type.
func (v *value) passedTo(f *function.Function, result catalog.Type) *value {
	name := f.Bare()
	in := func(names []string) bool { return slices.Contains(names, name) }
	open := result.Holds(catalog.Unknown, catalog.JSON) || result.Nested()
	switch {
	case v.plain():
		return nil
	case in(building), v.held && (in(opening) || name == "||"):
		return v.holding()
	case v.held && in(measuring):
		return nil
	case v.held, name == "greatest", name == "least":
	case in(printing) && v.typ.Name != "inet", in(textual) && (v.kind == citext || v.kind == enum):
		return nil
	case name == "struct_extract" && v.kind == opaque: // It fails on text, so the file has a row.
		return nil
	case in(reading) && v.kind == jsonb:
		if open && name != "->>" {
			return v
		}
		return nil
	case v.kind == enum && f.Kind == function.Scalar:
		if open {
			return v.holding()
		}
		return nil
	}
	return v.refuse(strings.ToUpper(name))
}
