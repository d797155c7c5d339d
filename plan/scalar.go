package plan

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/props"
)

// Func names an operator, which is one of the constants below, or else a
// function of the registry: see package function.
type Func string

// The functions that the planner models. The two sides of a comparison, and
// the arguments of In, have one type unless one is unknown.
const (
	And Func = "and" // two or more arguments
	Or  Func = "or"  // two or more arguments
	Not Func = "not"

	Eq          Func = "="
	Ne          Func = "<>"
	Lt          Func = "<"
	Le          Func = "<="
	Gt          Func = ">"
	Ge          Func = ">="
	NotDistinct Func = "is not distinct from"
	IsNull      Func = "is null"
	In          Func = "in"   // a value, then the list
	Like        Func = "like" // a value and a pattern, with no escape character

	Case     Func = "case" // pairs of condition and result, then the ELSE result
	Coalesce Func = "coalesce"
	Cast     Func = "cast"     // to the call's type
	TryCast  Func = "try_cast" // NULL where Cast would fail

	Add    Func = "+"
	Sub    Func = "-"
	Mul    Func = "*"
	Div    Func = "/" // never integer division
	Mod    Func = "%"
	Neg    Func = "negate"
	Concat Func = "||"

	Try       Func = "try"         // NULL where its argument would fail
	Field     Func = "."           // see [FieldOf]
	Lambda    Func = "=>"          // see [LambdaOf]
	Variable  Func = "lambda var"  // see [Var]
	Parameter Func = "query param" // a value to be given later; its argument is its number, from 1
)

// Scalar is an expression over one row: a column, a literal or a call. Make
// one with [Col], [Literal], [Null] or [Call], and do not change it afterwards.
type Scalar struct {
	Type catalog.Type `json:"type"`
	// Col is set in a column reference.
	Col props.ColID `json:"col,omitempty"`
	// Func and Args are set in a call.
	Func Func      `json:"func,omitempty"`
	Args []*Scalar `json:"args,omitempty"`
	// Value spells a literal so that CAST('value' AS type) gives it.
	Value string `json:"value,omitempty"`
	// Null is set in the literal NULL.
	Null bool `json:"null,omitempty"`
	// Volatile is set if evaluating the expression, or an argument, twice may
	// differ from evaluating it once. It must then be neither copied nor moved.
	Volatile bool `json:"volatile,omitempty"`
	// Declared is set in a call of a user's function.
	Declared *catalog.Function `json:"declared,omitempty"`
	// Retest is set in a condition whose [Lenient] form the rows have passed
	// already. It is there to raise its error, and drops no row.
	Retest bool `json:"retest,omitempty"`

	cols props.ColSet
	// free is the lowest level of a variable whose lambda is outside, or zero.
	free  int32
	fails bool
}

// Col returns a reference to a column of the given type.
func Col(c props.ColID, typ catalog.Type) *Scalar {
	return &Scalar{Type: typ, Col: c, cols: props.Cols(c)}
}

// Literal returns the value that CAST('value' AS typ) gives.
func Literal(value string, typ catalog.Type) *Scalar { return &Scalar{Type: typ, Value: value} }

// Null returns the NULL of a type.
func Null(typ catalog.Type) *Scalar { return &Scalar{Type: typ, Null: true} }

// Bool returns TRUE or FALSE.
func Bool(b bool) *Scalar { return Literal(strconv.FormatBool(b), catalog.Boolean.Type()) }

// Int returns a bigint literal.
func Int(n int64) *Scalar { return Literal(strconv.FormatInt(n, 10), catalog.BigInt.Type()) }

// Call returns f(args), whose result has the given type.
func Call(f Func, typ catalog.Type, args ...*Scalar) *Scalar {
	s := &Scalar{Type: typ, Func: f, Args: args}
	s.summarize()
	return s
}

// VolatileCall is [Call] for a function such as random.
func VolatileCall(f Func, typ catalog.Type, args ...*Scalar) *Scalar {
	s := &Scalar{Type: typ, Func: f, Args: args, Volatile: true}
	s.summarize()
	return s
}

// DeclaredCall is [Call] for a function of the user's. If that hides a built-in one, the
// call's Func is "declared.NAME", so that nothing takes it for the other.
func DeclaredCall(f *catalog.Function, args ...*Scalar) *Scalar {
	s := &Scalar{Type: f.Returns, Func: declaredFunc(f), Args: args, Volatile: f.Volatile, Declared: f}
	s.summarize()
	return s
}

// Test returns f(args) for a function whose result is boolean.
func Test(f Func, args ...*Scalar) *Scalar { return Call(f, catalog.Boolean.Type(), args...) }

func (s *Scalar) summarize() {
	for _, arg := range s.Args {
		s.cols = s.cols.Union(arg.cols)
		s.Volatile = s.Volatile || arg.Volatile
		s.fails = s.fails || arg.fails
	}
	s.findFree()
	// A lambda that reads no column is still called on the values of each row.
	s.fails = s.Func != Try && (s.Func == Lambda || !s.Constant()) && (s.fails || s.raises())
}

// IsLiteral reports whether s is a literal, NULL included.
func (s *Scalar) IsLiteral() bool { return s.Col == 0 && s.Func == "" }

// IsBool reports whether s is the literal TRUE or FALSE given.
func (s *Scalar) IsBool(b bool) bool {
	return s.IsLiteral() && s.Type.Kind == catalog.Boolean && s.Value == strconv.FormatBool(b)
}

// Count returns the value of a whole literal that is not negative and fits 32 bits. s may be nil.
func (s *Scalar) Count() (n int64, ok bool) {
	if s == nil || !s.Type.Integral() {
		return 0, false
	}
	if n, err := strconv.ParseInt(s.Value, 10, 32); err == nil && n >= 0 {
		return n, true
	}
	return 0, false
}

// Cols returns the columns that s reads. A nil expression reads none.
func (s *Scalar) Cols() props.ColSet {
	if s == nil {
		return props.ColSet{}
	}
	return s.cols
}

// Constant reports whether s has one value in all rows.
func (s *Scalar) Constant() bool { return !s.Volatile && s.cols.Empty() && s.Closed() }

// Equal reports whether the two expressions are spelt alike.
func (s *Scalar) Equal(t *Scalar) bool {
	if s == t || s == nil || t == nil {
		return s == t
	}
	return s.Col == t.Col && s.Func == t.Func && s.Type == t.Type && s.Value == t.Value && s.Null == t.Null &&
		slices.EqualFunc(s.Args, t.Args, (*Scalar).Equal)
}

// WithArgs returns the same call on other arguments.
func (s *Scalar) WithArgs(args ...*Scalar) *Scalar {
	out := &Scalar{Type: s.Type, Func: s.Func, Args: args, Volatile: s.Volatile, Declared: s.Declared, Retest: s.Retest}
	out.summarize()
	return out
}

// Substitute returns s with each column replaced by what with returns for it,
// or kept if that is nil. It returns s itself if nothing changes or s is nil.
func (s *Scalar) Substitute(with func(ref *Scalar) *Scalar) *Scalar {
	if s == nil || s.cols.Empty() {
		return s
	}
	if s.Col != 0 {
		if t := with(s); t != nil {
			return t
		}
		return s
	}
	var args []*Scalar
	for i, arg := range s.Args {
		if t := arg.Substitute(with); t != arg {
			if args == nil {
				args = slices.Clone(s.Args)
			}
			args[i] = t
		}
	}
	if args == nil {
		return s
	}
	return s.WithArgs(args...)
}

// Rename returns s with each column c replaced by to(c), of the same type.
func (s *Scalar) Rename(to func(props.ColID) props.ColID) *Scalar {
	return s.Substitute(func(ref *Scalar) *Scalar {
		if c := to(ref.Col); c != ref.Col {
			return Col(c, ref.Type)
		}
		return nil
	})
}

// UnmarshalJSON reads an expression.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	type fields Scalar
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	if slices.Contains(s.Args, nil) || !s.Func.takes(len(s.Args)) || !s.wellFormed() {
		return errors.New("an expression has the wrong number of arguments for " + strconv.Quote(string(s.Func)))
	}
	if s.Col != 0 {
		s.cols = props.Cols(s.Col)
	}
	s.summarize()
	return nil
}

// takes reports whether f can have n arguments.
func (f Func) takes(n int) bool {
	switch f {
	case "":
		return n == 0
	case Not, IsNull, Cast, TryCast, Neg, Try, Variable, Parameter:
		return n == 1
	case Eq, Ne, Lt, Le, Gt, Ge, NotDistinct, Like, Add, Sub, Mul, Div, Mod, Concat, Field:
		return n == 2
	case And, Or, In, Lambda:
		return n >= 2
	case Case:
		return n%2 == 1
	case Coalesce:
		return n >= 1
	}
	return true
}

// ColsOf returns the columns that any of the expressions reads.
func ColsOf(list []*Scalar) props.ColSet {
	var cols props.ColSet
	for _, s := range list {
		cols = cols.Union(s.Cols())
	}
	return cols
}

// AnyVolatile reports whether any of the expressions, which may be nil, is volatile.
func AnyVolatile(list ...*Scalar) bool {
	return slices.ContainsFunc(list, func(s *Scalar) bool { return s != nil && s.Volatile })
}
