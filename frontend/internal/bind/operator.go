package bind

import (
	"errors"
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

func (b *binder) operator(sc *scope, e *pg.A_Expr) (*plan.Scalar, error) {
	name := lastWord(e.Name)
	switch e.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		if e.Lexpr == nil {
			return prefix(name, b.expr(sc, e.Rexpr))
		}
		if b.sql.Form(e.Location) == syntax.IntegerDivision {
			name = "//"
		}
		if b.sql.Form(e.Location) == syntax.JSONArrow {
			return typing.Call("json_extract", b.expr(sc, e.Lexpr), b.expr(sc, e.Rexpr))
		}
		return b.infix(sc, name, e.Lexpr, e.Rexpr)
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		same, err := b.same(sc, e.Lexpr, e.Rexpr)
		return negatedIf(e.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT, same), err
	case pg.A_Expr_Kind_AEXPR_IN:
		in, err := b.inList(sc, e.Lexpr, e.Rexpr.GetList().GetItems())
		return negatedIf(name != "=", in), err
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.inArray(sc, name, e)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		within, err := b.between(sc, e.Lexpr, e.Rexpr.GetList().GetItems())
		return negatedIf(e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, within), err
	case pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		within, err := b.eitherWay(sc, e.Lexpr, e.Rexpr.GetList().GetItems())
		return negatedIf(e.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM, within), err
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return typing.NullIf(b.reusable(sc, b.expr(sc, e.Lexpr), 1), b.expr(sc, e.Rexpr))
	default:
		return nil, unsupported(strings.ToUpper(name))
	}
}

func prefix(name string, s *plan.Scalar) (*plan.Scalar, error) {
	switch name {
	case "-":
		return typing.Negate(s)
	case "+":
		if s.Type.Numeric() || s.Type.Kind == catalog.Unknown {
			return s, nil
		}
		return nil, fmt.Errorf("cannot compute +%s", s.Type)
	case "@":
		return typing.Call("abs", s)
	case "~":
		return typing.Call(name, s)
	}
	return nil, unsupported("the prefix operator " + name)
}

func (b *binder) infix(sc *scope, name string, left, right *pg.Node) (*plan.Scalar, error) {
	f := plan.Func(name)
	if name == "==" {
		f = plan.Eq
	}
	switch {
	case isRow(left) && isRow(right) && (f == plan.Eq || f == plan.Ne):
		same, err := b.same(sc, left, right)
		return negatedIf(f == plan.Ne, same), err
	case isRow(left) && isRow(right) && typing.Opposite(f) != "":
		return b.rowOrder(sc, f, b.row(sc, left), b.row(sc, right))
	case strings.HasPrefix(strings.TrimPrefix(name, "!"), "~"):
		match, err := b.match(sc, strings.TrimPrefix(name, "!"), left, right)
		return negatedIf(name[0] == '!', match), err
	case name == "->":
		return nil, errors.New("-> is a lambda only in a function that takes one; on JSON, put it in brackets, as in (j->'a'->>'b'), or use json_extract")
	}
	l, r, err := b.operands(sc, left, right)
	if err != nil {
		return nil, err
	}
	switch f {
	case plan.Eq, plan.Ne, plan.Lt, plan.Le, plan.Gt, plan.Ge:
		return typing.Compare(f, l, r)
	case plan.Add, plan.Sub, plan.Mul, plan.Div, plan.Mod:
		return typing.Arithmetic(f, l, r)
	case plan.Concat:
		return typing.Append(l, r)
	case "^":
		return typing.Call("pow", l, r)
	case "@>":
		return typing.Call("list_has_all", l, r)
	case "<@":
		return typing.Call("list_has_all", r, l)
	case "&&":
		return typing.Call("list_has_any", l, r)
	case "&", "|", "<<", ">>", "^@", "->>", "//":
		return typing.Call(name, l, r)
	}
	return nil, unsupported("the operator " + name)
}

// match binds LIKE (~~), ILIKE (~~*) and the regular expressions ~ and ~*. The
// parser wraps a pattern in a call if it has an ESCAPE, and spells SIMILAR TO
// as ~ with a wrapped pattern.
func (b *binder) match(sc *scope, name string, value, pattern *pg.Node) (*plan.Scalar, error) {
	nodes, similar := []*pg.Node{value, pattern}, false
	if call := pattern.GetFuncCall(); len(call.GetFuncname()) == 2 && len(call.Args) > 0 {
		if wrapper := lastWord(call.Funcname); wrapper == "like_escape" || wrapper == "similar_to_escape" {
			nodes = append(nodes[:1], call.Args...)
			similar = wrapper == "similar_to_escape"
		}
	}
	return matching(name, similar, b.exprs(sc, nodes)...)
}

// matching is match for a value, a pattern and perhaps an escape that are bound.
func matching(name string, similar bool, args ...*plan.Scalar) (*plan.Scalar, error) {
	switch escaped := len(args) > 2; {
	case name == "~~" && escaped:
		return typing.Call("like_escape", args...)
	case name == "~~":
		return typing.Match(plan.Like, args...)
	case name == "~~*" && escaped:
		return typing.Call("ilike_escape", args...)
	case name == "~~*":
		return typing.Match("ilike", args...)
	case name == "~" && escaped:
		return nil, unsupported("SIMILAR TO with ESCAPE")
	case similar:
		return typing.Call("regexp_full_match", args...)
	case name == "~":
		return typing.Call("regexp_matches", args...)
	case name == "~*":
		return typing.Call("regexp_matches", append(args, typing.String("i"))...)
	}
	return nil, unsupported("the operator " + name)
}

func isRow(n *pg.Node) bool { return n.GetRowExpr() != nil }

// row binds the members of a row value, or a single value.
func (b *binder) row(sc *scope, n *pg.Node) []*plan.Scalar {
	if row := n.GetRowExpr(); len(row.GetArgs()) > 0 {
		return b.exprs(sc, row.Args)
	}
	return []*plan.Scalar{b.expr(sc, n)}
}

// same binds IS NOT DISTINCT FROM. In DuckDB, = on two rows means that too.
func (b *binder) same(sc *scope, left, right *pg.Node) (*plan.Scalar, error) {
	return typing.Pairwise(plan.NotDistinct, b.row(sc, left), b.row(sc, right))
}

// rowOrder binds <, <=, > or >= on two rows. The first pair of values that
// differ decides, and NULL is the greatest value.
func (b *binder) rowOrder(sc *scope, f plan.Func, low, high []*plan.Scalar) (*plan.Scalar, error) {
	if f == plan.Gt || f == plan.Ge {
		low, high = high, low
	}
	if len(low) != len(high) {
		return nil, fmt.Errorf("cannot compare %d values with %d", len(low), len(high))
	}
	var args []*plan.Scalar
	for i := range low {
		less, err := typing.Compare(plan.Lt, b.reusable(sc, low[i], 1), b.reusable(sc, high[i], 2))
		if err != nil {
			return nil, err
		}
		differ := plan.Test(plan.Not, plan.Test(plan.NotDistinct, less.Args...))
		args = append(args, differ, plan.Test(plan.Coalesce, less, plan.Test(plan.IsNull, less.Args[1])))
	}
	return typing.Case(append(args, plan.Bool(f == plan.Le || f == plan.Ge))...)
}

func (b *binder) inList(sc *scope, value *pg.Node, list []*pg.Node) (*plan.Scalar, error) {
	if value.GetRowExpr() == nil {
		return typing.Compare(plan.In, append([]*plan.Scalar{b.expr(sc, value)}, b.exprs(sc, list)...)...)
	}
	left := b.row(sc, value)
	for i, s := range left {
		left[i] = b.reusable(sc, s, len(list))
	}
	terms := make([]*plan.Scalar, len(list))
	for i, n := range list {
		var err error
		if terms[i], err = typing.Pairwise(plan.NotDistinct, left, b.row(sc, n)); err != nil {
			return nil, err
		}
	}
	return plan.AnyOf(terms...), nil
}

// inArray binds ANY or ALL over an array. = ANY (ARRAY[...]) and <> ALL
// (ARRAY[...]), which is how PostgreSQL prints the IN lists of a view, are such lists.
func (b *binder) inArray(sc *scope, name string, e *pg.A_Expr) (*plan.Scalar, error) {
	array, all := e.Rexpr, e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL
	cast := array.GetTypeCast()
	if cast != nil {
		array = cast.Arg
	}
	elements := array.GetAArrayExpr().GetElements()
	if isArrayText(array) {
		var err error
		if elements, err = arrayText(array); err != nil {
			return nil, err
		}
	}
	var list []*pg.Node
	for _, n := range elements {
		if cast != nil {
			element := &pg.TypeName{Names: cast.TypeName.Names, Typmods: cast.TypeName.Typmods, Location: cast.TypeName.Location}
			n = &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: n, TypeName: element}}}
		}
		list = append(list, n)
	}
	fractions := isArrayText(array) && strings.Contains(array.GetAConst().GetSval().GetSval(), ".")
	if len(list) == 0 || fractions || all && name != "<>" || !all && name != "=" {
		if isArrayText(array) || array.GetAArrayExpr() != nil && strings.Contains(name, "~") {
			return b.withEach(sc, name, e, list)
		}
		return b.expr(sc, overElements(e)), nil
	}
	in, err := b.inList(sc, e.Lexpr, list)
	return negatedIf(all, in), err
}

// overElements respells x op ANY (array) as x op ANY (SELECT * FROM UNNEST(array)), and likewise ALL.
func overElements(e *pg.A_Expr) *pg.Node {
	unnest := pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("unnest")}, []*pg.Node{e.Rexpr}, e.Location)
	from := &pg.RangeFunction{Functions: []*pg.Node{pg.MakeListNode([]*pg.Node{unnest})}}
	query := &pg.SelectStmt{
		Op:         pg.SetOperation_SETOP_NONE,
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, e.Location), e.Location)},
		FromClause: []*pg.Node{{Node: &pg.Node_RangeFunction{RangeFunction: from}}},
	}
	link := &pg.SubLink{SubLinkType: pg.SubLinkType_ANY_SUBLINK, Testexpr: e.Lexpr, OperName: e.Name, Subselect: asNode(query), Location: e.Location}
	if e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL {
		link.SubLinkType = pg.SubLinkType_ALL_SUBLINK
	}
	return &pg.Node{Node: &pg.Node_SubLink{SubLink: link}}
}

func (b *binder) between(sc *scope, value *pg.Node, bounds []*pg.Node) (*plan.Scalar, error) {
	s := b.reusable(sc, b.expr(sc, value), 1)
	return typing.Between(s, b.expr(sc, bounds[0]), b.expr(sc, bounds[1]))
}
