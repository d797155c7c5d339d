package typing

import (
	_ "embed" // for the signatures
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// signatures has a line for each of DuckDB's functions, in order of name:
//
//	substr scalar varchar,bigint,bigint>varchar varchar,bigint>varchar
//
// "other" is a type that the planner does not model, and "..." any further
// arguments. A test compares the file with DuckDB's catalog.
//
//go:embed signatures.txt
var signatures string

// function is a line of the signatures. The zero value is an unlisted function.
type function struct {
	name string
	// class is "scalar", "volatile" or "aggregate".
	class     string
	overloads string
}

// lookUp finds a function by binary search over the lines.
func lookUp(name string) function {
	for rest := signatures; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		line, after, _ := strings.Cut(rest[start:], "\n")
		var f function
		switch f.name, line, _ = strings.Cut(line, " "); {
		case f.name == name:
			f.class, f.overloads, _ = strings.Cut(line, " ")
			return f
		case f.name < name:
			rest = after
		default:
			rest = rest[:start]
		}
	}
	return function{}
}

// resolve returns the result of the overload that takes args with the cheapest
// casts, as the signatures spell it. It is "any" if unknown types leave it open.
func (f function) resolve(args []*plan.Scalar) (string, error) {
	open := slices.ContainsFunc(args, func(s *plan.Scalar) bool { return s.Type.Kind == catalog.Unknown && !s.Null })
	best, bestCost := "", math.MaxInt
	for overload := range strings.SplitSeq(f.overloads, " ") {
		params, result, _ := strings.Cut(overload, ">")
		cost, ok := overloadCost(params, args)
		switch {
		case !ok:
		case open && best != "" && best != result:
			return "any", nil
		case cost < bestCost:
			best, bestCost = result, cost
		}
	}
	if best == "" {
		return "", cannotTake(f.name, args)
	}
	return best, nil
}

func cannotTake(name string, args []*plan.Scalar) error {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = arg.Type.String()
	}
	return fmt.Errorf("%s cannot take the arguments (%s)", name, strings.Join(types, ", "))
}

func overloadCost(params string, args []*plan.Scalar) (int, bool) {
	total := 0
	for _, arg := range args {
		if params == "..." {
			break
		}
		var param string
		param, params, _ = strings.Cut(params, ",")
		cost, ok := castCost(arg, param)
		if !ok {
			return 0, false
		}
		total += cost
	}
	return total, params == "" || params == "..."
}

// kindOf returns the kind that a signature names, or Unknown.
func kindOf(name string) catalog.TypeKind {
	if name == "decimal" {
		return catalog.Decimal
	}
	for kind := catalog.Boolean; kind < catalog.State; kind++ {
		if kind != catalog.Decimal && kind.Type().String() == name {
			return kind
		}
	}
	return catalog.Unknown
}

// castCost ranks the implicit cast of s to a parameter, if there is one.
func castCost(s *plan.Scalar, param string) (int, bool) {
	const implicit, generic, unmodelled = 100, 200, 300
	from, to := s.Type, kindOf(param)
	switch {
	case param == "":
		return 0, false
	case param == "any":
		return generic, true
	case param == "other":
		return unmodelled, s.IsLiteral() || from.Kind == catalog.Unknown
	case from.Kind == to:
		return 0, true
	case isInteger(s) && to < from.Kind && fits(s, to.Type()):
		// Narrowing a literal is cheaper than widening a column.
		return implicit / 2, true
	}
	preferred := []catalog.TypeKind{catalog.BigInt, catalog.Integer, catalog.HugeInt, catalog.Double, catalog.Decimal, catalog.Timestamp}
	cost := slices.Index(preferred, to)
	if cost < 0 {
		cost = len(preferred)
	}
	return implicit + cost, from.Kind == catalog.Unknown || isString(s) || isInteger(s) && fits(s, to.Type()) ||
		from.Kind < to && (from.Numeric() && to.Type().Numeric() || isInstant(from) && isInstant(to.Type()))
}

// Listed reports whether DuckDB has a function or an operator of that name.
func Listed(name string) bool { return lookUp(name).name != "" }
