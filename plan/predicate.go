package plan

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/props"
)

// Conjuncts returns the terms of an AND, nested ones too. TRUE has none.
func Conjuncts(s *Scalar) []*Scalar { return terms(nil, s, And, true) }

// Disjuncts returns the terms of an OR, nested ones too. FALSE has none.
func Disjuncts(s *Scalar) []*Scalar { return terms(nil, s, Or, false) }

func terms(out []*Scalar, s *Scalar, f Func, neutral bool) []*Scalar {
	if s == nil || s.IsBool(neutral) {
		return out
	}
	if s.Func != f {
		return append(out, s)
	}
	for _, arg := range s.Args {
		out = terms(out, arg, f, neutral)
	}
	return out
}

// AllOf returns the AND of any number of terms.
func AllOf(terms ...*Scalar) *Scalar { return connect(And, true, terms) }

// AnyOf returns the OR of any number of terms.
func AnyOf(terms ...*Scalar) *Scalar { return connect(Or, false, terms) }

func connect(f Func, neutral bool, terms []*Scalar) *Scalar {
	switch len(terms) {
	case 0:
		return Bool(neutral)
	case 1:
		return terms[0]
	}
	return Test(f, terms...)
}

// Equates returns the two columns of a = b or a IS NOT DISTINCT FROM b, if
// they have one known type, so that equal values hash alike.
func (s *Scalar) Equates() (a, b props.ColID, ok bool) {
	if s.Func != Eq && s.Func != NotDistinct {
		return 0, 0, false
	}
	l, r := s.Args[0], s.Args[1]
	return l.Col, r.Col, l.Col != 0 && r.Col != 0 && l.Col != r.Col && l.Type == r.Type && l.Type.Kind != catalog.Unknown
}

// Pins returns the column and value of column = constant or its null-safe form.
func (s *Scalar) Pins() (col props.ColID, value *Scalar, ok bool) {
	if s.Func != Eq && s.Func != NotDistinct {
		return 0, nil, false
	}
	l, r := s.Args[0], s.Args[1]
	if l.Col == 0 {
		l, r = r, l
	}
	return l.Col, r, l.Col != 0 && r.Constant() && l.Type == r.Type && l.Type.Kind != catalog.Unknown
}

// strict reports whether the call is NULL whenever an argument is.
func (s *Scalar) strict() bool {
	switch s.Func {
	case Not, Eq, Ne, Lt, Le, Gt, Ge, Like, Cast, TryCast, Add, Sub, Mul, Div, Mod, Neg, Try, Field:
		return true
	}
	return s.Func != "" && !s.Func.Operator() && s.Function().Strict
}

// NullOn returns columns of which any one being NULL makes s NULL.
func (s *Scalar) NullOn() props.ColSet {
	var cols props.ColSet
	switch {
	case s.Col != 0:
		return s.cols
	case s.Func == In:
		return s.Args[0].NullOn()
	case s.Func == Case:
		cols = s.cols
		for i, arg := range s.Args {
			if result := i%2 == 1 || i == len(s.Args)-1; result && !arg.Null && !cols.Empty() {
				cols = cols.Intersect(arg.NullOn())
			}
		}
	case s.strict():
		for _, arg := range s.Args {
			cols = cols.Union(arg.NullOn())
		}
	}
	return cols
}

// RejectsNulls returns columns that are not NULL in any row where s is true.
func (s *Scalar) RejectsNulls() props.ColSet {
	var cols props.ColSet
	switch {
	case s.Func == And:
		for _, arg := range s.Args {
			cols = cols.Union(arg.RejectsNulls())
		}
	case s.Func == Or:
		cols = s.cols
		for _, arg := range s.Args {
			cols = cols.Intersect(arg.RejectsNulls())
		}
	case s.Func == Not && s.Args[0].Func == IsNull:
		cols = s.Args[0].Args[0].NullOn()
	default:
		cols = s.NullOn()
	}
	return cols
}

// NeverNull reports whether s has a value in every row in which the columns
// notNull have one.
func (s *Scalar) NeverNull(notNull props.ColSet) bool {
	switch s.Func {
	case "":
		return notNull.Has(s.Col) || s.Col == 0 && !s.Null
	case IsNull, NotDistinct:
		return true
	case Coalesce:
		for _, arg := range s.Args {
			if arg.NeverNull(notNull) {
				return true
			}
		}
	case Case:
		for i, arg := range s.Args {
			if (i%2 == 1 || i == len(s.Args)-1) && !arg.NeverNull(notNull) {
				return false
			}
		}
		return true
	case And, Or, Not, Eq, Ne, Lt, Le, Gt, Ge, In, Like, Cast, Add, Sub, Mul, Neg:
		for _, arg := range s.Args {
			if !arg.NeverNull(notNull) {
				return false
			}
		}
		return true
	}
	return false
}

// assume adds to l what holds in the rows where all the conjuncts are true.
func assume(l *props.Logical, conjuncts []*Scalar) {
	equal := make([][2]props.ColID, 0, 4)
	for _, s := range conjuncts {
		l.NotNull = l.NotNull.Union(s.RejectsNulls().Intersect(l.Cols))
		l.Volatile = l.Volatile || s.Volatile
		l.Replicable = l.Replicable && !s.Volatile
		if !s.cols.SubsetOf(l.Cols) {
			continue
		}
		if a, b, ok := s.Equates(); ok {
			equal = append(equal, [2]props.ColID{a, b})
		} else if c, _, ok := s.Pins(); ok {
			l.Constant = l.Constant.With(c)
		} else if s.Func == IsNull && s.Args[0].Col != 0 {
			l.Constant = l.Constant.With(s.Args[0].Col)
		}
	}
	l.Equal = l.Equal.Equate(equal...)
	closeFacts(l)
}

// closeFacts extends what is known of a column to its equivalents.
func closeFacts(l *props.Logical) {
	l.NotNull = l.Equal.Closure(l.NotNull)
	l.Constant = l.Equal.Closure(l.Constant)
}
