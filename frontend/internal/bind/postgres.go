package bind

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// This file binds forms that PostgreSQL takes and DuckDB does not.

// postgresName returns what PostgreSQL calls an entry that is a call with no alias, or "".
func (it *item) postgresName() string {
	if it.alias {
		return ""
	}
	return lastWord(it.node.GetFuncCall().GetFuncname())
}

// byPostgresName returns the position of the one field that PostgreSQL would know by c, or -1.
// It is the last resort for a name, so it hides nothing.
func (b *binder) byPostgresName(fields []field, c columnName) int {
	has := func(f field) bool { return f.visibleFrom(c.table) && sameName(f.postgresName, c.name) }
	at := slices.IndexFunc(fields, has)
	if b.inTrino() || slices.ContainsFunc(fields[at+1:], has) {
		return -1
	}
	return at
}

// sees reports whether a bare name is that of a column or an alias, in the scope or around it.
func (b *binder) sees(sc *scope, name string) bool {
	for ; sc != nil; sc = sc.outer {
		if f, err := b.find(sc.fields, columnName{name: name}); f != nil || err != nil || sc.block.alias(name) != nil {
			return true
		}
	}
	return false
}

// makeInterval binds a call whose arguments may have names.
func (b *binder) makeInterval(sc *scope, nodes []*pg.Node) (*plan.Scalar, error) {
	names := typing.IntervalParts()
	args := make([]*plan.Scalar, max(len(names), len(nodes)))
	for at, n := range nodes {
		if named := n.GetNamedArgExpr(); named != nil {
			at, n = slices.Index(names, named.Name), named.Arg
		}
		if at < 0 || args[at] != nil {
			return nil, errors.New("make_interval takes each of these once: " + strings.Join(names, ", "))
		}
		args[at] = b.expr(sc, n)
	}
	return typing.Call("make_interval", args...)
}

// eitherWay binds BETWEEN SYMMETRIC.
func (b *binder) eitherWay(sc *scope, value *pg.Node, bounds []*pg.Node) (*plan.Scalar, error) {
	s, one, other := b.reusable(sc, b.expr(sc, value), 3), b.reusable(sc, b.expr(sc, bounds[0]), 1), b.reusable(sc, b.expr(sc, bounds[1]), 1)
	up, err := typing.Between(s, one, other)
	if err != nil {
		return nil, err
	}
	down, err := typing.Between(s, other, one)
	if err != nil {
		return nil, err
	}
	return plan.AnyOf(up, down), nil
}

// withEach binds ANY or ALL over the elements of a literal array, as a test of each.
func (b *binder) withEach(sc *scope, name string, e *pg.A_Expr, elements []*pg.Node) (_ *plan.Scalar, err error) {
	value := b.reusable(sc, b.expr(sc, e.Lexpr), len(elements))
	tests := b.exprs(sc, elements)
	for i, element := range tests {
		if value.Type.Numeric() && elements[i].GetAConst().GetSval() != nil && strings.Contains(element.Value, ".") {
			// A string would be rounded to the value's type.
			if element, err = typing.Number(element.Value); err != nil {
				return nil, err
			}
		}
		switch {
		case typing.Opposite(plan.Func(name)) != "":
			tests[i], err = typing.Compare(plan.Func(name), value, element)
		case strings.Contains(name, "~~") && strings.Contains(element.Value, `\`):
			err = errors.New(`a backslash in a pattern of LIKE ANY or ALL is not supported, since it is an escape only in PostgreSQL; write each LIKE with ESCAPE`)
		default:
			tests[i], err = matching(strings.TrimPrefix(name, "!"), false, value, element)
			tests[i] = negatedIf(name[0] == '!', tests[i])
		}
		if err != nil {
			return nil, err
		}
	}
	switch all := e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL; {
	case len(tests) == 0:
		return plan.Bool(all), nil
	case all:
		return plan.AllOf(tests...), nil
	}
	return plan.AnyOf(tests...), nil
}

var (
	arrayElement = regexp.MustCompile(`(?s)^\s*(?:"((?:[^"\\]|\\.)*)"|([^"\\{},\s](?:[^"\\{},]*[^"\\{},\s])?))\s*([,}])`)
	arrayEscape  = regexp.MustCompile(`(?s)\\(.)`)
)

// isArrayText reports whether n is a string that starts as PostgreSQL's arrays do.
func isArrayText(n *pg.Node) bool { return strings.HasPrefix(n.GetAConst().GetSval().GetSval(), "{") }

// arrayOfText binds a literal such as '{1,2}' as an array of the given type.
func (b *binder) arrayOfText(sc *scope, n *pg.Node, typ catalog.Type) (*plan.Scalar, error) {
	elements, err := arrayText(n)
	if err != nil {
		return nil, err
	}
	texts := b.exprs(sc, elements)
	for i := range texts {
		if texts[i], err = typing.Cast(texts[i], typ.Elem()); err != nil {
			return nil, err
		}
	}
	array, err := typing.Array(texts...)
	if err != nil {
		return nil, err
	}
	return typing.Cast(array, typ)
}

// operands binds the sides of an operator. A literal such as '{1,2}' takes the type of an array beside it.
func (b *binder) operands(sc *scope, left, right *pg.Node) (l, r *plan.Scalar, err error) {
	switch l, r = b.expr(sc, left), b.expr(sc, right); {
	case l.Type.Kind == catalog.Array && isArrayText(right):
		r, err = b.arrayOfText(sc, right, l.Type)
	case r.Type.Kind == catalog.Array && isArrayText(left):
		l, err = b.arrayOfText(sc, left, r.Type)
	}
	return l, r, err
}

// existence returns the subquery of EXISTS with a constant for a select list that is empty,
// or that is * beside GROUP BY, as the standard has it.
func (b *binder) existence(query *pg.Node) *pg.Node {
	s := query.GetSelectStmt()
	named := func(key *pg.Node) bool {
		return key.GetAConst() == nil && key.GetGroupingSet() == nil && key.GetRowExpr() == nil && !b.isAll(key, 1)
	}
	star := len(s.GetTargetList()) == 1 && first(s.TargetList[0].GetResTarget().GetVal().GetColumnRef().GetFields()).GetAStar() != nil
	grouped := star && len(s.GroupClause) > 0 && !slices.ContainsFunc(s.GroupClause, func(key *pg.Node) bool { return !named(key) })
	if len(s.GetFromClause()) == 0 || len(s.TargetList) > 0 && !grouped || len(s.DistinctClause)+len(s.SortClause) > 0 {
		return query
	}
	s = proto.CloneOf(s)
	s.TargetList = []*pg.Node{pg.MakeResTargetNodeWithVal(pg.MakeAConstIntNode(1, location(query)), location(query))}
	return asNode(s)
}

// arrayText returns the elements of a literal such as '{a,"b c",NULL}'.
func arrayText(n *pg.Node) (elements []*pg.Node, err error) {
	text, at := n.GetAConst().GetSval().Sval, location(n)
	for rest := text[1:]; text != "{}" && (rest != "" || elements == nil); {
		m := arrayElement.FindStringSubmatch(rest)
		if m == nil || (m[3] == "}") != (m[0] == rest) {
			return nil, fmt.Errorf("'%.40s' is not an array of one dimension; write it with ARRAY[...]", text)
		}
		element := pg.MakeAConstStrNode(arrayEscape.ReplaceAllString(m[1], "$1")+m[2], at)
		if strings.EqualFold(m[2], "null") {
			element.GetAConst().Val = nil
		}
		elements, rest = append(elements, element), rest[len(m[0]):]
	}
	return elements, nil
}
