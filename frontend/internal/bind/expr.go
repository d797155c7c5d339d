package bind

import (
	"errors"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// placeholder is the expression that stands in after an error.
func placeholder() *plan.Scalar { return plan.Null(catalog.Type{}) }

func unsupported(construct string) error { return errors.New(construct + " is not supported") }

// expr binds an expression over the columns of FROM. After grouping, the
// caller lifts it.
func (b *binder) expr(sc *scope, n *pg.Node) *plan.Scalar {
	if b.terms++; !b.descend(n) {
		return placeholder()
	}
	defer b.ascend()
	scalar := (*binder).scalar
	if b.inTrino() {
		scalar = (*binder).trinoScalar
	}
	s, err := scalar(b, sc, n)
	if err != nil {
		b.failf(location(n), "%v", err)
		return placeholder()
	}
	if n.GetColumnRef() == nil && n.GetAArrayExpr() == nil && n.GetRowExpr() == nil && !s.Null && s.Type.Holds(catalog.Unknown) {
		b.opaque = true
	}
	return s
}

func (b *binder) exprs(sc *scope, nodes []*pg.Node) []*plan.Scalar {
	out := make([]*plan.Scalar, len(nodes))
	for i, n := range nodes {
		out[i] = b.expr(sc, n)
	}
	return out
}

// condition binds a boolean expression. It returns nil if there is none.
func (b *binder) condition(sc *scope, n *pg.Node) *plan.Scalar {
	if n == nil {
		return nil
	}
	condition := typing.Condition
	if b.inTrino() {
		condition = trino.Condition
	}
	s, err := condition(b.expr(sc, n))
	if err != nil {
		b.failf(location(n), "%v", err)
		return placeholder()
	}
	return s
}

// clauseCondition is condition for that of a WHERE, a HAVING or a join.
func (b *binder) clauseCondition(sc *scope, n *pg.Node) *plan.Scalar {
	sc.condition = n
	return b.condition(sc, n)
}

func (b *binder) scalar(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	switch v := n.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return b.column(sc, v.ColumnRef)
	case *pg.Node_AConst:
		b.terms += len(v.AConst.GetSval().GetSval()+v.AConst.GetFval().GetFval()) / 64
		return constant(v.AConst)
	case *pg.Node_AExpr:
		return b.operator(sc, v.AExpr)
	case *pg.Node_BoolExpr:
		return b.connective(sc, v.BoolExpr), nil
	case *pg.Node_FuncCall:
		return b.call(sc, n)
	case *pg.Node_TypeCast:
		return b.cast(sc, v.TypeCast)
	case *pg.Node_CaseExpr:
		return b.caseExpr(sc, v.CaseExpr)
	case *pg.Node_SubLink:
		return b.subLink(sc, n)
	case *pg.Node_NullTest:
		return negatedIf(v.NullTest.Nulltesttype == pg.NullTestType_IS_NOT_NULL, plan.Test(plan.IsNull, b.expr(sc, v.NullTest.Arg))), nil
	case *pg.Node_BooleanTest:
		return b.booleanTest(sc, v.BooleanTest), nil
	case *pg.Node_CoalesceExpr:
		return typing.Choose(plan.Coalesce, b.exprs(sc, v.CoalesceExpr.Args)...)
	case *pg.Node_MinMaxExpr:
		return typing.Call(minMaxName(v.MinMaxExpr), b.exprs(sc, v.MinMaxExpr.Args)...)
	case *pg.Node_GroupingFunc:
		return b.groupingMask(sc, v.GroupingFunc.Args)
	case *pg.Node_SqlvalueFunction:
		return clock(v.SqlvalueFunction.Op)
	case *pg.Node_AArrayExpr:
		return typing.Call("list_value", b.exprs(sc, v.AArrayExpr.Elements)...)
	case *pg.Node_ParamRef:
		if v.ParamRef.Number < 1 {
			return nil, errors.New("parameters are numbered from 1")
		}
		return plan.Call(plan.Parameter, catalog.Type{}, plan.Int(int64(v.ParamRef.Number))), nil
	case *pg.Node_RowExpr:
		return typing.Call("row", b.exprs(sc, v.RowExpr.Args)...)
	case *pg.Node_AIndirection:
		return b.indirection(sc, v.AIndirection)
	}
	return nil, unsupported(constructName(n))
}

func constructName(n *pg.Node) string {
	switch n.GetNode().(type) {
	case *pg.Node_CollateClause:
		return "COLLATE"
	case *pg.Node_NamedArgExpr:
		return "a named argument"
	case *pg.Node_SetToDefault:
		return "DEFAULT as a value"
	}
	return "the construct " + strings.TrimPrefix(fmt.Sprintf("%T", n.GetNode()), "*pg_query.Node_")
}

func constant(c *pg.A_Const) (*plan.Scalar, error) {
	switch v := c.Val.(type) {
	case nil:
		return plan.Null(catalog.Type{}), nil
	case *pg.A_Const_Ival:
		return typing.Integer(int64(v.Ival.Ival)), nil
	case *pg.A_Const_Fval:
		return typing.Number(v.Fval.Fval)
	case *pg.A_Const_Sval:
		return typing.String(v.Sval.Sval), nil
	case *pg.A_Const_Boolval:
		return plan.Bool(v.Boolval.Boolval), nil
	}
	return nil, unsupported("a bit string")
}

// negatedIf returns s or its negation. A nil s, from a failed step, stays nil.
func negatedIf(negate bool, s *plan.Scalar) *plan.Scalar {
	if negate && s != nil {
		return plan.Test(plan.Not, s)
	}
	return s
}

func (b *binder) connective(sc *scope, e *pg.BoolExpr) *plan.Scalar {
	terms := make([]*plan.Scalar, len(e.Args))
	for i, arg := range e.Args {
		terms[i] = b.condition(sc, arg)
	}
	switch e.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return plan.AllOf(terms...)
	case pg.BoolExprType_OR_EXPR:
		return plan.AnyOf(terms...)
	default:
		return plan.Test(plan.Not, terms[0])
	}
}

func (b *binder) booleanTest(sc *scope, t *pg.BooleanTest) *plan.Scalar {
	switch kind := t.Booltesttype; kind {
	case pg.BoolTestType_IS_TRUE, pg.BoolTestType_IS_NOT_TRUE:
		return negatedIf(kind == pg.BoolTestType_IS_NOT_TRUE, plan.Test(plan.NotDistinct, b.condition(sc, t.Arg), plan.Bool(true)))
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		return negatedIf(kind == pg.BoolTestType_IS_NOT_FALSE, plan.Test(plan.NotDistinct, b.condition(sc, t.Arg), plan.Bool(false)))
	default:
		return negatedIf(kind == pg.BoolTestType_IS_NOT_UNKNOWN, plan.Test(plan.IsNull, b.expr(sc, t.Arg)))
	}
}

func (b *binder) caseExpr(sc *scope, e *pg.CaseExpr) (*plan.Scalar, error) {
	var operand *plan.Scalar
	if e.Arg != nil {
		operand = b.reusable(sc, b.expr(sc, e.Arg), len(e.Args))
	}
	var args []*plan.Scalar
	for _, n := range e.Args {
		when := n.GetCaseWhen()
		test := b.expr(sc, when.Expr)
		if operand != nil {
			var err error
			if test, err = typing.Compare(plan.Eq, operand, test); err != nil {
				return nil, err
			}
		}
		args = append(args, test, b.expr(sc, when.Result))
	}
	if e.Defresult == nil {
		return typing.Case(append(args, plan.Null(catalog.Type{}))...)
	}
	return typing.Case(append(args, b.expr(sc, e.Defresult))...)
}

func minMaxName(e *pg.MinMaxExpr) string {
	if e.Op == pg.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}

// clock binds CURRENT_DATE and its kin.
func clock(op pg.SQLValueFunctionOp) (*plan.Scalar, error) {
	switch op {
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:
		return typing.Call("current_date")
	case pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:
		return typing.Call("now")
	case pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:
		return typing.Call("current_localtimestamp")
	case pg.SQLValueFunctionOp_SVFOP_LOCALTIME:
		return typing.Call("current_localtime")
	case pg.SQLValueFunctionOp_SVFOP_USER:
		return nil, errors.New(`USER is a keyword; a column of that name needs quotes: "user"`)
	default:
		return nil, unsupported(strings.TrimPrefix(op.String(), "SVFOP_"))
	}
}
