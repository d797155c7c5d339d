package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

func joinKind(t pg.JoinType) plan.JoinKind {
	switch t {
	case pg.JoinType_JOIN_LEFT:
		return plan.Left
	case pg.JoinType_JOIN_RIGHT:
		return plan.Right
	case pg.JoinType_JOIN_FULL:
		return plan.Full
	default:
		return plan.Inner
	}
}

func (b *binder) join(env environment, blk *block, j *pg.JoinExpr) relation {
	kind := joinKind(j.Jointype)
	form, leftItem := b.joinForm(j)
	b.checkJoin(j, leftItem)
	left := b.fromItem(env, blk, leftItem)
	right, lateral := b.beside(env, blk, left, j.Rarg)
	width := len(left.fields)
	sc := blk.scope(env, append(left.fields, right.fields...), "a join condition")
	condition := b.clauseCondition(sc, j.Quals)
	var merged []plan.Item
	if j.IsNatural || len(j.UsingClause) > 0 {
		condition, merged = b.using(sc, width, j)
	}

	node, ok := lower.Draft(&plan.Join{Kind: kind, Filter: plan.Conjuncts(condition)}, left.node, right.node), true
	switch {
	case form == syntax.Semi || form == syntax.Anti:
		return relation{node: b.matched(form, left.node, lower.Filter(sc.stage.Over(right.node), condition)), fields: sc.fields[:width]}
	case form == syntax.AsOf && (lateral || kind.Pads(0) || !sc.stage.Empty()):
		b.failf(location(j.Rarg), "an ASOF join can be inner or left, and have no subquery in its condition or lateral right side")
	case form == syntax.AsOf:
		node = lower.Draft(&plan.Apply{Kind: kind}, left.node, b.nearest(sc, right, condition, j))
	case lateral && kind.Pads(0):
		b.failf(location(j.Rarg), "the right side of a %s join cannot read its left side", strings.ToUpper(string(kind)))
	case lateral && right.expansion != nil && (kind == plan.Inner || len(plan.Conjuncts(condition)) == 0):
		node = lower.Filter(sc.stage.Over(right.expansion.over(left.node, kind == plan.Left)), condition)
	case lateral:
		node = lower.Draft(&plan.Apply{Kind: kind}, left.node, lower.Filter(sc.stage.Over(right.node), condition))
	case !sc.stage.Empty():
		node, ok = sc.stage.Join(kind, left.side(), right.side(), condition)
	}
	if !ok {
		b.failf(location(j.Quals), "the condition of a FULL join cannot have a subquery that reads both sides, or test a volatile value twice")
	}
	return relation{node: lower.Extend(node, merged...), fields: sc.fields}
}

// checkJoin refuses forms that would otherwise be misread. The grammar takes
// the POSITIONAL of "a POSITIONAL JOIN b" for an alias, and the SEMI of "a SEMI LEFT JOIN b".
func (b *binder) checkJoin(j *pg.JoinExpr, left *pg.Node) {
	alias := left.GetRangeVar().GetAlias().GetAliasname() + left.GetRangeSubselect().GetAlias().GetAliasname()
	if slices.Contains([]string{"semi", "anti", "asof", "positional"}, alias) {
		b.failf(location(j.Rarg), "this form of %s join is not supported", strings.ToUpper(alias))
	}
	if j.JoinUsingAlias != nil {
		b.failf(location(j.Rarg), "an alias after USING is not supported")
	}
}

func (r relation) side() lower.Side { return lower.Side{Node: r.node, Cols: lower.Used(r.sources())} }

// using binds USING or NATURAL. The scope's first width fields are the left
// side's. One field of each pair stays visible, in the left one's place.
func (b *binder) using(sc *scope, width int, j *pg.JoinExpr) (condition *plan.Scalar, merged []plan.Item) {
	kind := joinKind(j.Jointype)
	left, right := sc.fields[:width], sc.fields[width:]
	var terms []*plan.Scalar
	standIns := map[*lower.Source]*lower.Source{}
	for _, name := range b.usingNames(left, right, j) {
		l, r := b.usingField(left, name, "left", j), b.usingField(right, name, "right", j)
		if b.err != nil {
			return nil, nil
		}
		x, y := b.read(l.source), b.read(r.source)
		equal, both, err := b.joinColumns(x, y)
		if err != nil {
			b.failf(location(j.Rarg), "join column %q: %v", name, err)
			return nil, nil
		}
		terms, r.hidden, l.joined, r.joined = append(terms, equal), true, true, true
		standIn := func(value *plan.Scalar) props.ColID {
			merged = append(merged, plan.Item{Col: b.columns.New(l.name, value.Type), Expr: value})
			standIns[l.source] = &lower.Source{ID: merged[len(merged)-1].Col}
			return standIns[l.source].ID
		}
		switch widened := b.inTrino() && x.Type != y.Type; {
		case kind == plan.Full:
			either := plan.Call(plan.Coalesce, both[0].Type, both...)
			if sc.block.merged == nil {
				sc.block.merged = map[props.ColID]*plan.Scalar{}
			}
			sc.block.merged[standIn(either)] = either
		case kind == plan.Right && widened:
			standIn(both[1])
		case kind == plan.Right:
			standIns[l.source] = r.source
		case widened:
			standIn(both[0])
		}
	}
	if len(standIns) > 0 {
		sc.fields = withStandIns(sc.fields, standIns)
	}
	if b.inTrino() {
		joinColumnsFirst(sc.fields, identifiers(j.UsingClause))
	}
	return plan.AllOf(terms...), merged
}

// joinColumns returns the test of a pair of USING columns, and both in their common type.
func (b *binder) joinColumns(l, r *plan.Scalar) (equal *plan.Scalar, both []*plan.Scalar, err error) {
	if !b.inTrino() {
		if equal, err = typing.Compare(plan.Eq, l, r); err != nil {
			return nil, nil, err
		}
		return equal, equal.Args, nil
	}
	if both, _, err = trino.Unify(l, r); err == nil {
		equal, err = trino.Compare(plan.Eq, l, r)
	}
	return equal, both, err
}

// withStandIns returns the fields, with each that has a stand-in hidden behind that.
func withStandIns(fields []field, standIns map[*lower.Source]*lower.Source) []field {
	out := make([]field, 0, len(fields)+len(standIns))
	for _, f := range fields {
		if standIn := standIns[f.source]; standIn != nil && !f.hidden {
			out, f.hidden = append(out, field{name: f.name, source: standIn}), true
		}
		out = append(out, f)
	}
	return out
}

func (b *binder) usingNames(left, right []field, j *pg.JoinExpr) []string {
	var names []string
	for _, name := range identifiers(b.list(j.UsingClause, "USING")) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if !j.IsNatural {
		return names
	}
	for _, r := range right {
		if f, err := b.find(left, columnName{name: r.name}); !r.hidden && (f != nil || err != nil) {
			names = append(names, r.name)
		}
	}
	if len(names) == 0 {
		b.failf(location(j.Rarg), "the sides of a NATURAL join have no column in common")
	}
	return names
}

func (b *binder) usingField(fields []field, name, side string, j *pg.JoinExpr) *field {
	c := columnName{name: name}
	f, err := b.find(fields, c)
	if f == nil && err == nil {
		err = unknownColumn(newBlock().scope(environment{}, fields, ""), c)
	}
	if err != nil {
		b.failf(location(j.Rarg), "on the %s side of the join: %v", side, err)
	}
	return f
}
