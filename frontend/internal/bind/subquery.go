package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// subLink binds a subquery in an expression.
func (b *binder) subLink(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	s, err := b.subqueryColumn(sc, n)
	return negatedIf(n.GetSubLink().SubLinkType == pg.SubLinkType_ALL_SUBLINK, s), err
}

// subqueryColumn returns the column with the result of a subquery, or for ALL its opposite.
func (b *binder) subqueryColumn(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	link := n.GetSubLink()
	if err := sc.outsideLambda("a subquery"); err != nil {
		return nil, err
	}
	if s := b.repeated(sc, n, func(k *keySubquery) bool { return b.spellsKey(sc, link.Testexpr, k.link.Testexpr) }); s != nil {
		return s, nil
	}
	volatiles, terms := b.volatiles, b.terms
	left := b.tested(sc, link)
	if s := b.repeated(sc, n, func(k *keySubquery) bool { return slices.EqualFunc(left, k.left, sc.block.alike) }); s != nil {
		return s, nil
	}
	s, err := b.applied(sc, n, slices.Clone(left))
	if err == nil && sc.clause == groupByClause && b.volatiles == volatiles {
		sc.block.subqueries = append(sc.block.subqueries, &keySubquery{link: link, left: left, value: s, terms: b.terms - terms})
	}
	return s, err
}

// keySubquery is a subquery in a key of GROUP BY. Where it is repeated it has the same
// value, so that an expression around it can match the key.
type keySubquery struct {
	link  *pg.SubLink
	left  []*plan.Scalar
	value *plan.Scalar
	// terms is what it counts against the limit on size.
	terms int
	// again binds its latest repetition over the groups, for a place where no key covers that.
	again func(*scope) *plan.Scalar
}

// repeated returns the value of the key's subquery that n repeats, or nil. sameTest
// compares what stands before IN, ANY or ALL.
func (b *binder) repeated(sc *scope, n *pg.Node, sameTest func(*keySubquery) bool) *plan.Scalar {
	if !sc.grouped && sc.clause != groupByClause {
		return nil
	}
	link := n.GetSubLink()
	b.terms += len(sc.block.subqueries) / 16
	for _, k := range slices.Backward(sc.block.subqueries) {
		if k.link.SubLinkType != link.SubLinkType || lastWord(k.link.OperName) != lastWord(link.OperName) ||
			!sameTest(k) || !b.spellsKey(sc, link.Subselect, k.link.Subselect) {
			continue
		}
		b.terms += k.terms
		k.again = func(sc *scope) *plan.Scalar {
			s, err := b.applied(sc, n, b.tested(sc, link))
			if err != nil {
				b.failf(location(n), "%v", err)
				return placeholder()
			}
			return s
		}
		return k.value
	}
	return nil
}

// spellsKey reports whether n, which may be nil, means in the scope what key does in
// GROUP BY. In Trino's ORDER BY, a name may be an output's.
func (b *binder) spellsKey(sc *scope, n, key *pg.Node) bool {
	if n == nil || key == nil {
		return n == key
	}
	output := func(ref *pg.ColumnRef) bool { return sc.trinoOutput(nameOf(ref)) != nil }
	return sameSyntax(n.ProtoReflect(), key.ProtoReflect()) && (!b.inTrino() || !syntaxHas(n.ProtoReflect(), output))
}

// tested binds what stands before IN, ANY or ALL.
func (b *binder) tested(sc *scope, link *pg.SubLink) []*plan.Scalar {
	if link.Testexpr == nil {
		return nil
	}
	return b.row(sc, link.Testexpr)
}

// applied is subqueryColumn by a new Apply in the scope's stage.
func (b *binder) applied(sc *scope, n *pg.Node, left []*plan.Scalar) (*plan.Scalar, error) {
	link := n.GetSubLink()
	for i, s := range left {
		left[i] = b.reusable(sc, sc.lift(s), 0)
	}
	enclosing := sc.reads
	sc.reads = props.ColSet{}
	var r relation
	switch link.SubLinkType {
	case pg.SubLinkType_ARRAY_SUBLINK:
		r = b.collected(b.statement(sc.inner(), link.Subselect))
	case pg.SubLinkType_EXISTS_SUBLINK:
		r = b.subquery(sc.inner(), b.existence(link.Subselect))
	default:
		r = b.subquery(sc.inner(), link.Subselect)
	}
	correlated, reads := !sc.reads.Empty(), sc.reads.Union(plan.ColsOf(left))
	sc.reads = sc.reads.Union(enclosing)

	apply := &plan.Apply{Kind: plan.Mark}
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		apply.Mark = b.columns.New(sc.nameFor(n, "exists"), catalog.Boolean.Type())
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		var err error
		if apply.Test, err = b.quantified(sc, link, left, r, correlated); err != nil {
			return nil, err
		}
		apply.Mark = b.columns.New("any", catalog.Boolean.Type())
	case pg.SubLinkType_EXPR_SUBLINK, pg.SubLinkType_ARRAY_SUBLINK:
		if len(r.fields) != 1 {
			return nil, fmt.Errorf("a subquery used as a value must have one column, not %d", len(r.fields))
		}
		result := b.id(r.fields[0].source)
		sc.stage.Apply(&plan.Apply{Kind: plan.Single}, r.node, reads, result)
		return b.columns.Ref(result), nil
	default:
		return nil, unsupported("this kind of subquery")
	}
	sc.stage.Apply(apply, r.node, reads, apply.Mark)
	return b.columns.Ref(apply.Mark), nil
}

// quantified returns the test of IN or ANY. That of ALL is the opposite one,
// for x < ALL (q) is NOT (x >= ANY (q)).
func (b *binder) quantified(sc *scope, link *pg.SubLink, left []*plan.Scalar, r relation, correlated bool) (*plan.Scalar, error) {
	f := plan.Eq
	if len(link.OperName) > 0 {
		f = plan.Func(lastWord(link.OperName))
	}
	if typing.Opposite(f) == "" {
		return nil, unsupported("the operator " + string(f) + " before ANY or ALL")
	}
	if link.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		f = typing.Opposite(f)
	}
	right := make([]*plan.Scalar, len(r.fields))
	for i, field := range r.fields {
		right[i] = b.read(field.source)
	}
	switch {
	case len(left) == 1 || f == plan.Eq:
		if b.inTrino() {
			return trinoQuantified(f, left, right, correlated || link.SubLinkType == pg.SubLinkType_ANY_SUBLINK && isConjunct(link, sc.condition))
		}
		return typing.Pairwise(f, left, right)
	case f == plan.Ne:
		equal, err := typing.Pairwise(plan.Eq, left, right)
		return negatedIf(true, equal), err
	}
	return b.rowOrder(sc, f, left, right)
}

// isConjunct reports whether a condition, which may be nil, is a subquery or an AND that has it.
func isConjunct(link *pg.SubLink, condition *pg.Node) bool {
	if and := condition.GetBoolExpr(); and.GetBoolop() == pg.BoolExprType_AND_EXPR {
		return slices.ContainsFunc(and.Args, func(term *pg.Node) bool { return isConjunct(link, term) })
	}
	return condition.GetSubLink() == link
}

// collected returns one row with the array of a query's one column, in its order.
func (b *binder) collected(r relation) relation {
	if len(r.fields) != 1 || b.err != nil {
		return r
	}
	call, _ := typing.Aggregate("list", b.columns.Ref(b.id(r.fields[0].source))) // which takes any value
	call.Col, call.Order = b.columns.New("list", call.Type), r.order
	array := plan.Item{Col: b.columns.New("array", call.Type)}
	array.Expr = plan.Call(plan.Coalesce, call.Type, b.columns.Ref(call.Col), plan.Call("list_value", call.Type))
	node := lower.Extend(lower.Draft(&plan.Aggregate{Calls: []plan.AggCall{call}}, r.node), array)
	r = named(lower.Table{Node: node, Cols: []props.ColID{array.Col}}, []string{"array"})
	return relation{node: lower.Trim(node, nil, r.sources()), fields: r.fields}
}
