package function

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/catalog"
)

// listed is a line of [duckDBCatalog].
type listed struct{ name, overloads string }

// resolve types a call by DuckDB's rules. DuckDB casts the arguments itself.
func (l listed) resolve(args []Arg) (Signature, error) {
	result, ok := l.overload(args)
	if !ok {
		return Signature{}, CannotTake(l.name, args)
	}
	t := kindOf(result).Type()
	switch {
	case len(args) == 0:
		return Signature{Result: t}, nil
	case t.Kind == catalog.Decimal:
		t = decimalResult(l.name, args)
	case l.name == "date_part" && t.Kind == catalog.Double:
		t = datePartType(args[0])
	}
	return Signature{Result: aggregateType(l.name, args, t)}, nil
}

// overload returns the result of the overload that takes args with the cheapest
// casts, as the catalog spells it. It is "any" if unknown types leave it open.
func (l listed) overload(args []Arg) (string, bool) {
	open := slices.ContainsFunc(args, Arg.open)
	best, bestCost := "", math.MaxInt
	for overload := range strings.SplitSeq(l.overloads, " ") {
		params, result, _ := strings.Cut(overload, ">")
		cost, ok := overloadCost(params, args)
		switch {
		case !ok:
		case open && best != "" && best != result:
			return "any", true
		case cost < bestCost:
			best, bestCost = result, cost
		}
	}
	return best, best != ""
}

func overloadCost(params string, args []Arg) (int, bool) {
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

// kindOf returns the kind that the catalog names, or Unknown.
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

// castCost ranks the implicit cast of an argument to a parameter, if there is one.
func castCost(arg Arg, param string) (int, bool) {
	const implicit, generic, unmodelled = 100, 200, 300
	from, to := arg.Type, kindOf(param)
	switch {
	case param == "" || arg.Lambda > 0:
		return 0, false
	case param == "any":
		return generic, true
	case param == "other":
		return unmodelled, arg.Literal || from.Kind == catalog.Unknown || from.Kind > catalog.State
	case from.Kind == to || from.Kind == catalog.JSON && to == catalog.Varchar:
		return 0, true
	case to < from.Kind && arg.fitsInteger(to):
		// Narrowing a literal is cheaper than widening a column.
		return implicit / 2, true
	}
	preferred := []catalog.TypeKind{catalog.BigInt, catalog.Integer, catalog.HugeInt, catalog.Double, catalog.Decimal, catalog.Timestamp}
	cost := slices.Index(preferred, to)
	if cost < 0 {
		cost = len(preferred)
	}
	return implicit + cost, from.Kind == catalog.Unknown || arg.isString() ||
		from.Kind < to && (from.Numeric() && to.Type().Numeric() || from.HasDate() && to.Type().HasDate())
}

func (a Arg) isString() bool { return a.Literal && !a.Null && a.Type.Kind == catalog.Varchar }

// fitsInteger reports whether the argument is an integer literal that an integral kind holds.
func (a Arg) fitsInteger(kind catalog.TypeKind) bool {
	if !a.Literal || a.Type.Kind != catalog.Integer || !kind.Type().Integral() {
		return false
	}
	_, err := strconv.ParseInt(a.Value, 10, min(64, 8*int(kind.Type().Width())))
	return err == nil
}

func datePartType(part Arg) catalog.Type {
	if !part.isString() || slices.Contains([]string{"epoch", "julian", "jd"}, strings.ToLower(part.Value)) {
		return catalog.Double.Type()
	}
	return catalog.BigInt.Type()
}

// decimalResult returns the type of a function from a decimal to a decimal.
func decimalResult(name string, args []Arg) catalog.Type {
	t := args[0].Type
	if t.Kind != catalog.Decimal {
		return catalog.Type{}
	}
	switch name {
	case "abs", "approx_quantile", "reservoir_quantile", "mad":
		return t
	case "floor", "ceil", "round", "trunc":
		if len(args) == 1 {
			return catalog.DecimalType(int(t.Precision), 0)
		}
		if digits, err := strconv.Atoi(args[1].Value); err == nil {
			return catalog.DecimalType(int(t.Precision), min(digits, int(t.Scale)))
		}
	}
	return catalog.Type{}
}
