package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// sortTarget is a bound key of ORDER BY.
type sortTarget struct {
	key  props.SortKey
	node *pg.Node
	// value is nil if the key names an entry of the select list.
	value *plan.Scalar
}

// guardTargets keeps the keys of a call's ORDER BY that can fail from the rows that its FILTER,
// which may be nil, leaves out.
func (b *binder) guardTargets(sc *scope, targets []sortTarget, filter *plan.Scalar) []sortTarget {
	for i, t := range targets {
		if filter != nil && !filter.Volatile && t.value.CanFail() && !t.value.Constant() {
			guarded := plan.Call(plan.Case, t.value.Type, filter, t.value, plan.Null(t.value.Type))
			targets[i].key.Col = b.materialize(sc, "expr", b.grouped(guarded))
		}
	}
	return targets
}

// ordering returns the keys that decide something.
func ordering(targets []sortTarget) props.Ordering {
	var order props.Ordering
	for _, t := range targets {
		repeats := slices.ContainsFunc(order, func(k props.SortKey) bool { return k.Col == t.key.Col })
		if !repeats && (t.value == nil || !t.value.Constant()) {
			order = append(order, t.key)
		}
	}
	return order
}

// sortTargets binds an ORDER BY, in which names and ordinals mean the outputs.
// Windows and aggregates have none.
func (b *binder) sortTargets(sc *scope, outputs []field, clause []*pg.Node) []sortTarget {
	var targets []sortTarget
	for _, n := range b.list(clause, "ORDER BY") {
		by := n.GetSortBy()
		if by.SortbyDir == pg.SortByDir_SORTBY_USING {
			b.failf(by.Location, "ORDER BY USING is not supported")
		}
		t := sortTarget{node: by.Node}
		t.key.Col, t.value = b.target(sc, outputs, by.Node)
		t.key.Descending = by.SortbyDir == pg.SortByDir_SORTBY_DESC
		t.key.NullsFirst = by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST
		targets = append(targets, t)
	}
	return targets
}

// target returns the column for a key of ORDER BY or DISTINCT ON, and its
// expression unless it names one of the outputs.
func (b *binder) target(sc *scope, outputs []field, n *pg.Node) (props.ColID, *plan.Scalar) {
	if len(outputs) > 0 {
		at := b.ordinal(n, len(outputs), sc.clause)
		if name := bareName(n); name != "" {
			at = b.outputNamed(sc, outputs, name)
			if other := b.byPostgresName(outputs, columnName{name: name}); at < 0 && other >= 0 && !b.sees(sc, name) {
				at = other
			}
		}
		if at >= 0 {
			return b.id(outputs[at].source), nil
		}
	}
	s := sc.lift(b.expr(sc, n))
	return b.materialize(sc, "expr", b.grouped(s)), s
}

// outputNamed returns the position of the output with that name, or -1. An
// alias comes first. Several plain columns leave the choice to FROM.
func (b *binder) outputNamed(sc *scope, outputs []field, name string) int {
	if it := sc.block.alias(name); it != nil {
		return slices.Index(sc.block.items, it)
	}
	has := func(f field) bool { return sameName(f.name, name) }
	at := slices.IndexFunc(outputs, has)
	if at >= 0 && slices.ContainsFunc(outputs[at+1:], has) && len(sc.block.items) > 0 {
		return -1
	}
	return at
}

// ordinal returns the position in the select list that n spells, or -1.
func (b *binder) ordinal(n *pg.Node, items int, clause string) int {
	number := n.GetAConst().GetIval()
	if number == nil {
		return -1
	}
	if number.Ival < 1 || int(number.Ival) > items {
		b.failf(location(n), "%s %d is not in the select list, which has %d columns", clause, number.Ival, items)
		return -1
	}
	return int(number.Ival) - 1
}

// sorted binds the ORDER BY of a set operation or VALUES.
func (b *binder) sorted(env environment, r relation, s *pg.SelectStmt) relation {
	if len(s.SortClause) == 0 || b.err != nil {
		return r
	}
	clause := slices.Clone(b.orderClause(s.SortClause, len(r.fields)))
	for i, n := range b.list(clause, "ORDER BY") {
		by := n.GetSortBy()
		if name := bareName(by.Node); name != "" && slices.ContainsFunc(r.fields, func(f field) bool { return sameName(f.name, name) }) {
			continue
		}
		if at := b.branchEntry(s, by.Node); at >= 0 {
			clause[i] = byOrdinal(by, at)
		}
	}
	sc := newBlock().scope(env, r.fields, "ORDER BY")
	r.order = ordering(b.sortTargets(sc, r.fields, clause))
	r.node = sc.stage.Over(r.node)
	return r
}

// branchEntry returns the position at which a branch of a set operation
// selects the expression or alias n, or -1. Under BY NAME, a position means nothing.
func (b *binder) branchEntry(s *pg.SelectStmt, n *pg.Node) int {
	if b.terms++; n.GetAConst() != nil || b.terms > maxTerms || b.isByName(s) {
		return -1
	}
	if s.Larg != nil {
		if at := b.branchEntry(s.Larg, n); at >= 0 {
			return at
		}
		return b.branchEntry(s.Rarg, n)
	}
	var want columnName
	if ref := n.GetColumnRef(); ref != nil {
		want = nameOf(ref)
	}
	for i, entry := range s.TargetList {
		target := entry.GetResTarget()
		var have columnName
		if ref := target.Val.GetColumnRef(); ref != nil {
			if have = nameOf(ref); have.name == "" {
				break
			}
		}
		if want.name != "" && (have == want || want.table == "" && (have.name == want.name || target.Name == want.name)) ||
			n.GetColumnRef() == nil && sameSyntax(n.ProtoReflect(), target.Val.ProtoReflect()) {
			return i
		}
	}
	return -1
}
