package bind

import (
	"errors"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
)

// inTrino reports whether the text being bound has Trino's meaning.
func (b *binder) inTrino() bool { return b.sql.Dialect == syntax.Trino }

// trinoScalar binds the expressions whose types or values are Trino's own, and
// leaves the others to scalar.
func (b *binder) trinoScalar(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	switch v := n.GetNode().(type) {
	case *pg.Node_AConst:
		if number := v.AConst.GetFval(); number != nil {
			return trino.Number(number.Fval)
		}
	case *pg.Node_AExpr:
		return b.trinoOperator(sc, v.AExpr)
	case *pg.Node_FuncCall:
		return b.trinoCall(sc, n)
	case *pg.Node_TypeCast:
		return b.trinoCast(sc, v.TypeCast)
	case *pg.Node_CaseExpr:
		return b.trinoCase(sc, v.CaseExpr)
	case *pg.Node_AArrayExpr:
		return trino.Call("$array", b.exprs(sc, v.AArrayExpr.Elements)...)
	case *pg.Node_RowExpr:
		return trino.Call("$row", b.exprs(sc, b.list(v.RowExpr.Args, "a row"))...)
	case *pg.Node_AIndirection:
		if index := v.AIndirection.Indirection[0].GetAIndices(); index != nil {
			return trino.Subscript(b.expr(sc, v.AIndirection.Arg), b.expr(sc, index.Uidx))
		}
	}
	return b.scalar(sc, n)
}

// compared binds a side of a comparison, which may be written some more times.
func (b *binder) compared(sc *scope, n *pg.Node, times int) *plan.Scalar {
	s := b.expr(sc, n)
	if trino.Repeats(s) {
		times = 2*times + 1
	}
	if times == 0 {
		return s
	}
	return b.reusable(sc, s, times)
}

func (b *binder) trinoOperator(sc *scope, e *pg.A_Expr) (*plan.Scalar, error) {
	list := e.Rexpr.GetList().GetItems()
	switch f := plan.Func(lastWord(e.Name)); {
	case e.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return trino.Compare(plan.NotDistinct, b.expr(sc, e.Lexpr), b.expr(sc, e.Rexpr))
	case e.Kind == pg.A_Expr_Kind_AEXPR_IN:
		value, candidates := b.expr(sc, e.Lexpr), b.exprs(sc, list)
		if slices.ContainsFunc(candidates, trino.Repeats) {
			value = b.reusable(sc, value, 2*len(list))
		}
		return trino.In(value, candidates)
	case e.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN:
		value := b.compared(sc, e.Lexpr, 1)
		above, err := trino.Compare(plan.Ge, value, b.compared(sc, list[0], 0))
		if err != nil {
			return nil, err
		}
		below, err := trino.Compare(plan.Le, value, b.compared(sc, list[1], 0))
		if err != nil {
			return nil, err
		}
		return plan.AllOf(above, below), nil
	case f == "->":
		return nil, errors.New("a lambda can only be an argument of a function that takes one")
	case e.Lexpr == nil && f == plan.Sub:
		return trino.Negate(b.expr(sc, e.Rexpr))
	case e.Lexpr == nil:
		return prefix(string(f), b.expr(sc, e.Rexpr))
	case f == plan.Concat:
		return trino.Call("concat", b.expr(sc, e.Lexpr), b.expr(sc, e.Rexpr))
	case typing.Opposite(f) != "":
		return trino.Compare(f, b.compared(sc, e.Lexpr, 0), b.compared(sc, e.Rexpr, 0))
	default:
		return trino.Arithmetic(f, b.expr(sc, e.Lexpr), b.expr(sc, e.Rexpr))
	}
}

func (b *binder) trinoCast(sc *scope, c *pg.TypeCast) (*plan.Scalar, error) {
	s, name := b.expr(sc, c.Arg), identifiers(c.TypeName.Names)[0]
	if c.Location < 0 {
		return trino.Literal(name, s.Value)
	}
	to, err := trino.ParseTarget(name)
	if err != nil {
		b.failf(c.TypeName.Location, "%v", err)
		return nil, err
	}
	to.Try = b.sql.IsTryCast(c.Location)
	return trino.Cast(s, to)
}

func (b *binder) trinoCase(sc *scope, e *pg.CaseExpr) (_ *plan.Scalar, err error) {
	var operand *plan.Scalar
	if e.Arg != nil {
		operand = b.compared(sc, e.Arg, len(e.Args))
	}
	tests, results := make([]*plan.Scalar, len(e.Args)), make([]*plan.Scalar, len(e.Args))
	for i, n := range e.Args {
		tests[i], results[i] = b.compared(sc, n.GetCaseWhen().Expr, 0), b.expr(sc, n.GetCaseWhen().Result)
	}
	if operand != nil {
		if tests, err = trino.EqualEach(operand, tests); err != nil {
			return nil, err
		}
	}
	var args []*plan.Scalar
	for i := range tests {
		args = append(args, tests[i], results[i])
	}
	if e.Defresult == nil {
		return trino.Case(append(args, placeholder())...)
	}
	return trino.Case(append(args, b.expr(sc, e.Defresult))...)
}

// trinoCall binds a call of one of Trino's functions. No other name passes, but the user's.
func (b *binder) trinoCall(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	c := n.GetFuncCall()
	name := lastWord(c.Funcname)
	if b.catalog.Function(name) != nil {
		return b.call(sc, n)
	}
	f, err := trino.Function(name)
	switch {
	case err != nil:
		return nil, err
	case c.AggStar && name != "count":
		return nil, fmt.Errorf("%s cannot take *", name)
	case ignoresNulls(c) && !f.Navigates:
		return nil, fmt.Errorf("%s cannot take IGNORE NULLS", name)
	case c.Over != nil:
		return b.window(sc, n, callee{Function: f, name: name})
	case f.Kind != function.Scalar || c.AggDistinct || c.AggFilter != nil || len(c.AggOrder) > 0:
		return b.aggregate(sc, n, callee{Function: f, name: name})
	case name == "try":
		return b.try(sc, c.Args)
	case name == "nullif" && len(c.Args) == 2:
		return trino.Call(name, b.compared(sc, c.Args[0], 1), b.compared(sc, c.Args[1], 0))
	}
	args, err := b.arguments(sc, f, c.Args)
	if err != nil || b.err != nil {
		return placeholder(), err
	}
	s, err := trino.Call(name, args...)
	if err == nil && s.Volatile {
		b.volatiles++
	}
	return s, err
}

// overRows returns the function that a call of an aggregate or window function
// is bound to, its arguments, and the type of the result if that is the dialect's to say.
func (b *binder) overRows(f callee, args []*plan.Scalar) (*function.Function, []*plan.Scalar, catalog.Type, error) {
	if !b.inTrino() || f.declared != nil {
		return f.Function, args, catalog.Type{}, nil
	}
	return trino.Callee(f.Function, args)
}
