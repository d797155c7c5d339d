package plan

import (
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan/function"
)

// Function returns the registry's entry for f. That of an operator, or of a name
// that the registry lacks, promises nothing.
func (f Func) Function() *function.Function { return f.entry(nil) }

func (f Func) entry(declared *catalog.Function) *function.Function {
	if declared != nil {
		return function.Declared(declared)
	}
	if entry := function.Lookup(string(f)); entry != nil {
		return entry
	}
	return &function.Function{Name: string(f)}
}

func declaredFunc(f *catalog.Function) Func {
	name := strings.ToLower(f.Name)
	if Func(name).Operator() || function.Lookup(name) != nil || function.Lookup(function.TrinoPrefix+name) != nil {
		return Func("declared." + name)
	}
	return Func(name)
}

// Function returns the entry of the function that s calls.
func (s *Scalar) Function() *function.Function { return s.Func.entry(s.Declared) }

// Function returns the entry of the aggregate function.
func (c *AggCall) Function() *function.Function { return c.Func.entry(c.Declared) }

// Function returns the entry of the window or aggregate function.
func (c *WindowCall) Function() *function.Function { return c.Func.entry(c.Declared) }

// Operator reports whether f is one of this package's constants, and so no
// function of the registry.
func (f Func) Operator() bool {
	switch f {
	case And, Or, Not, Eq, Ne, Lt, Le, Gt, Ge, NotDistinct, IsNull, In, Like, Case, Coalesce, Cast, TryCast,
		Add, Sub, Mul, Div, Mod, Neg, Concat, Try, Field, Lambda, Variable, Parameter:
		return true
	}
	return false
}

// Arguments describes expressions as the registry takes them.
func Arguments(list []*Scalar) []function.Arg {
	args := make([]function.Arg, len(list))
	for i, s := range list {
		args[i] = function.Arg{Type: s.Type, Literal: s.IsLiteral(), Null: s.Null, Value: s.Value}
		if s.Func == Lambda {
			args[i].Lambda, args[i].Null = len(s.Args)-1, s.Body().Null
		}
	}
	return args
}
