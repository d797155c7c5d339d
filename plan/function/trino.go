package function

import (
	"slices"
	"strings"
)

// trinoFunctions returns Trino's functions, each named with [TrinoPrefix]. A
// name that starts with $ is an operator or a form of the grammar.
//
// Each has the signatures of Trino 434, and DuckDB text that gives Trino's
// answer or an error. One with no such text can be planned, and not run.
func trinoFunctions() []Function {
	var list trinoList
	list.operators()
	list.casts()
	list.mathematics()
	list.strings()
	list.binary()
	list.urls()
	list.regexps()
	list.dates()
	list.zones()
	list.dateFormats()
	list.json()
	list.arrays()
	list.maps()
	list.aggregates()
	list.windows()
	list.promises()
	return list
}

type trinoList []Function

// add lists a function under each of its names.
func (l *trinoList) add(names string, f Function) {
	for name := range strings.FieldsSeq(names) {
		entry := f
		// A lambda whose body is NULL is no NULL argument.
		entry.Strict = f.Strict && !f.TakesLambda()
		if entry.Name = TrinoPrefix + name; f.Resolve == nil {
			entry.Resolve = bySignatures(name, f.Signatures, nil)
		}
		*l = append(*l, entry)
	}
}

// total lists a scalar function that is NULL if an argument is, and never fails.
func (l *trinoList) total(names, signatures string, text Text) {
	l.add(names, Function{Signatures: signatures, Strict: true, Infallible: true, DuckDB: text})
}

// strict lists a scalar function that is NULL if an argument is, and may fail.
func (l *trinoList) strict(names, signatures string, text Text) {
	l.add(names, Function{Signatures: signatures, Strict: true, DuckDB: text})
}

// refined is strict with a refinement of the signatures.
func (l *trinoList) refined(names, signatures string, refine refinement, text Text) {
	for name := range strings.FieldsSeq(names) {
		l.add(name, Function{Signatures: signatures, Resolve: bySignatures(name, signatures, refine), Strict: true, DuckDB: text})
	}
}

// refinement settles what signatures cannot say, and reports whether the function takes the arguments.
type refinement func(args []Arg, s *Signature) bool

// bySignatures resolves a call so that times keep their digits and zones.
func bySignatures(name, signatures string, refine refinement) func([]Arg) (Signature, error) {
	plain := &Function{Name: name, Signatures: signatures}
	return func(args []Arg) (Signature, error) {
		s, err := plain.Bind(args)
		if err != nil {
			return s, err
		}
		for i, param := range s.Params {
			if param.HasClock() && param.Kind == args[i].Type.Kind {
				s.Params[i] = args[i].Type
			} else if param.HasClock() && args[i].Type.Digits() > param.Digits() {
				s.Params[i] = param.WithDigits(args[i].Type.Digits())
			}
		}
		if slices.ContainsFunc(args, Arg.open) || refine != nil && !refine(args, &s) {
			return s, CannotTake(name, args)
		}
		return s, nil
	}
}

// likeParam gives the result the type of a parameter.
func likeParam(i int) refinement {
	return func(_ []Arg, s *Signature) bool {
		s.Result = s.Params[i]
		return true
	}
}

// each spells a signature once for each of some types, which stand where it has #.
func each(signature string, types ...string) string {
	overloads := make([]string, len(types))
	for i, typ := range types {
		overloads[i] = strings.ReplaceAll(signature, "#", typ)
	}
	return strings.Join(overloads, "; ")
}
