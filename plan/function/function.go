// Package function is the registry of functions: the one place that says what
// kind a function is, which types it takes, what the planner may assume of it,
// how an aggregate is done in steps, and how each back end spells a call.
//
// A plain name is DuckDB's function, and "trino.NAME" is Trino's. A call in a
// plan holds that name, so it keeps its meaning whatever it is emitted for.
// Users add functions as [catalog.Function] values, which [Declared] turns
// into entries. Comparisons, arithmetic, CASE and casts are not functions but
// operators of package plan.
package function

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
)

// Kind says how many rows a function reads and returns.
type Kind uint8

// The kinds of function.
const (
	// Scalar makes a value of one row.
	Scalar Kind = iota
	// Aggregate makes a value of a group or, with OVER, of a frame.
	Aggregate
	// Window needs OVER.
	Window
	// Table returns rows.
	Table
)

// Function is an entry of the registry, and must not be changed. The zero
// value of each trait promises nothing.
type Function struct {
	Name string
	Kind Kind

	// Signatures lists the overloads, of which the one that needs the fewest
	// casts is taken, and of those the first:
	//
	//	(varchar, bigint) varchar; (array(T), lambda(T, U)) array(U); (T, T...) T
	//
	// A capital letter is any one type. "any" takes anything as it is, and so do
	// "decimal" and "row" for their kinds. The last type in lambda() is its result.
	Signatures string
	// Resolve, if set, types a call in place of Signatures, which then only
	// gives the parameters of lambdas.
	Resolve func(args []Arg) (Signature, error)

	// Same, if set, returns the plain name of a function that means the same on
	// those arguments and that the planner knows more of, or "". A call is bound to that.
	Same func(args []Arg) string

	// Resembles names a plain function or operator whose results are mostly the
	// same, which is enough for an estimate.
	Resembles string

	// Volatile is set if two calls with the same arguments may differ.
	Volatile bool
	// Clock is set if the value is the time at which the query started.
	Clock bool
	// Infallible is set if no argument raises an error.
	Infallible bool
	// SafeFor, if set, reports whether a call with such arguments is infallible. There is at least one.
	SafeFor func(args []Arg) bool
	// Strict is set if a NULL in any argument makes a scalar function NULL.
	Strict bool
	// NeverNull is set if every result is a value.
	NeverNull bool

	// Length, if set, returns the length of the array that a call returns, if its arguments tell.
	Length func(args []Arg) (float64, bool)

	// Order is what the order of the rows means to an aggregate or window function.
	Order OrderUse
	// OnEmpty is an aggregate's result for no rows.
	OnEmpty Empty
	// SkipsNulls is set if a row whose first argument is NULL counts for nothing.
	SkipsNulls bool
	// IgnoresRepeats is set if DISTINCT makes no difference to a call with one argument.
	IgnoresRepeats bool
	// Selects is set if the result is one of the values of the first argument.
	Selects bool
	// Ranks is set in a window function that numbers a partition's rows from 1, so that
	// dropping some rows never gives another a higher number.
	Ranks bool
	// Navigates is set in a window function that can take IGNORE NULLS.
	Navigates bool
	// Steps says how an aggregate is computed from shares of its rows.
	Steps Steps

	// DuckDB, Spark and Trino write a call for each back end. Nil leaves it to
	// the emitter, which calls a function of its own engine by name.
	DuckDB, Spark, Trino Text
}

// OrderUse is how a result depends on the order in which rows arrive.
type OrderUse uint8

// The uses of order.
const (
	// Rounds is for floating-point arithmetic, whose last bits depend on it.
	Rounds OrderUse = iota
	// Ignores is for a count, a minimum or a rank.
	Ignores
	// Sums is Ignores for an exact argument, and otherwise Rounds.
	Sums
	// Averages is Sums, but the last bit may also depend on whether there are steps.
	Averages
	// Follows is for a list or a first value, which a total order settles.
	Follows
	// Samples is for a sketch, which no order settles.
	Samples
)

// Empty is what an aggregate makes of no rows.
type Empty uint8

// The results for no rows.
const (
	EmptyUnknown Empty = iota
	EmptyNull
	EmptyZero
)

// Steps says how an aggregate is computed in a partial and a final step.
type Steps struct {
	State State
	// Merge names the aggregate that merges states of kind [Result].
	Merge string
	// Grows is set if the state keeps every value, and so saves rows but no bytes.
	Grows bool
	// MaxArgs, unless zero, is the most arguments of a call that has steps.
	MaxArgs int
}

// State is what the partial step of an aggregate yields.
type State uint8

// The kinds of state.
const (
	// NoState is for an aggregate that needs all its rows in one place.
	NoState State = iota
	// Result is the function's own result on the share.
	Result
	// SumAndCount is the state of an average of numbers.
	SumAndCount
	// Internal is the engine's own state of each aggregate in the function's text.
	Internal
)

// TrinoPrefix starts the name of each of Trino's functions.
const TrinoPrefix = "trino."

// Bare returns the name by which the function's own engine calls it.
func (f *Function) Bare() string { return strings.TrimPrefix(f.Name, TrinoPrefix) }

// Lookup returns the built-in function of that name, or nil. For another
// spelling of a function, such as stddev, the entry has the usual name.
func Lookup(name string) *Function {
	if strings.HasPrefix(name, TrinoPrefix) {
		return trinoIndex()[name]
	}
	if name == quotient.Func {
		return averageOfParts()
	}
	return duckDBIndex().find(name)
}

var (
	duckDBIndex = sync.OnceValue(duckDBFunctions)
	trinoIndex  = sync.OnceValue(func() map[string]*Function {
		list := withIntegers(trinoFunctions())
		index := make(map[string]*Function, len(list))
		for i := range list {
			index[list[i].Name] = &list[i]
		}
		return index
	})
)

// Names returns the names that [Lookup] knows, in no order.
func Names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(duckDBIndex())), maps.Keys(trinoIndex()))
}

// Declared returns the entry for a function of the user's.
func Declared(d *catalog.Function) *Function {
	f := &Function{Name: strings.ToLower(d.Name), Volatile: d.Volatile, Infallible: d.NeverFails, Strict: d.Strict}
	if d.Aggregate {
		f.Kind, f.Strict, f.SkipsNulls = Aggregate, false, d.Strict
	}
	if d.Ordered {
		f.Order = Follows
	}
	if d.Mergeable {
		f.Steps.State = Internal
	}
	text := func(template string) Text {
		if template == "" {
			return nil
		}
		return Template("(" + template + ")")
	}
	f.DuckDB, f.Spark, f.Trino = text(d.DuckDB), text(d.Spark), text(d.Trino)
	f.Resolve = func(args []Arg) (Signature, error) {
		fits := d.Arguments == nil || len(args) == len(d.Arguments)
		for i, arg := range args {
			fits = fits && arg.Lambda == 0 && (d.Arguments == nil || d.Arguments[i].Kind == catalog.Unknown || arg.converts(d.Arguments[i]))
		}
		if !fits {
			return Signature{}, CannotTake(f.Name, args)
		}
		return Signature{Params: d.Arguments, Result: d.Returns}, nil
	}
	return f
}
