package bind

import (
	"fmt"
	"math/big"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// statement binds a whole query.
func (b *binder) statement(env environment, n *pg.Node) relation {
	s := n.GetSelectStmt()
	switch {
	case s == nil:
		b.failf(location(n), "only queries, INSERT and CREATE TABLE AS can be planned")
	case s.IntoClause != nil:
		b.failf(s.IntoClause.Rel.GetLocation(), "SELECT INTO is not supported")
	case len(s.LockingClause) > 0:
		b.failf(location(n), "FOR UPDATE and FOR SHARE are not supported")
	}
	if b.relations++; !b.descend(n) {
		return nothing()
	}
	defer b.ascend()
	inner := b.declare(env, s.WithClause)
	r := b.body(inner, s)
	b.bindProducers(inner.ctes, env.ctes)
	return r
}

func asNode(s *pg.SelectStmt) *pg.Node { return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}} }

func (b *binder) body(env environment, s *pg.SelectStmt) relation {
	var r relation
	switch {
	case s.Op != pg.SetOperation_SETOP_NONE:
		r = b.sorted(env, b.setOperation(env, s), s)
	case len(s.ValuesLists) > 0:
		r = b.values(env, s.ValuesLists)
		for i := range r.fields {
			r.fields[i].postgresName = fmt.Sprint("column", i+1)
		}
		r = b.sorted(env, r, s)
	default:
		r = b.selection(env, s)
	}
	limit := &plan.Limit{Count: b.count(s.LimitCount, "LIMIT", plan.NoLimit), Offset: b.count(s.LimitOffset, "OFFSET", 0), Order: r.order}
	if s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES && limit.Count > 0 {
		r.node, limit.Count = b.withTies(r, limit), plan.NoLimit
	}
	if limit.Count != plan.NoLimit || limit.Offset > 0 {
		r.node = lower.Draft(limit, r.node)
	}
	return r
}

// withTies keeps the rows up to the last that a limit would, and its peers.
func (b *binder) withTies(r relation, limit *plan.Limit) *plan.Node {
	first := limit.PartialStep()
	if first == nil {
		return r.node
	}
	rank := plan.WindowCall{Col: b.columns.New("rank", catalog.BigInt.Type()), Func: "rank", Type: catalog.BigInt.Type()}
	ranked := lower.Draft(&plan.Window{Order: r.order, Calls: []plan.WindowCall{rank}}, r.node)
	return lower.Trim(lower.Filter(ranked, plan.Test(plan.Le, b.columns.Ref(rank.Col), plan.Int(first.Count))), r.order, r.sources())
}

// subquery binds a query whose order does not matter.
func (b *binder) subquery(env environment, n *pg.Node) relation {
	r := b.statement(env, n)
	if len(r.order) > 0 {
		r.order = nil
		r.node = lower.Trim(r.node, nil, r.sources())
	}
	return r
}

// count binds the number after LIMIT or OFFSET.
func (b *binder) count(n *pg.Node, clause string, absent int64) int64 {
	if n == nil {
		return absent
	}
	s := b.expr(newBlock().scope(environment{}, nil, clause), n)
	if s.Null {
		return absent
	}
	count := wholeNumber(s)
	if count == nil || !count.IsInt64() || count.Sign() < 0 {
		b.failf(location(n), "%s must be a constant whole number, zero or more", clause)
		return absent
	}
	return count.Int64()
}

// wholeNumber returns the value of sums and products of integers, or nil.
func wholeNumber(s *plan.Scalar) *big.Int {
	if s.IsLiteral() {
		n, _ := new(big.Int).SetString(s.Value, 10)
		return n
	}
	args := make([]*big.Int, len(s.Args))
	for i, arg := range s.Args {
		if args[i] = wholeNumber(arg); args[i] == nil {
			return nil
		}
	}
	switch {
	case s.Func == plan.Cast && s.Type.Integral():
		return args[0]
	case s.Func == plan.Add:
		return args[0].Add(args[0], args[1])
	case s.Func == plan.Sub:
		return args[0].Sub(args[0], args[1])
	case s.Func == plan.Mul:
		return args[0].Mul(args[0], args[1])
	}
	return nil
}

func named(t lower.Table, names []string) relation {
	r := relation{node: t.Node}
	for i, c := range t.Cols {
		r.fields = append(r.fields, field{name: names[i], source: &lower.Source{ID: c}})
	}
	return r
}

func (b *binder) values(env environment, lists []*pg.Node) relation {
	blk := newBlock()
	rows, stages := make([][]*plan.Scalar, len(lists)), make([]*lower.Stage, len(lists))
	for i, list := range lists {
		sc := blk.scope(env, nil, "VALUES")
		rows[i], stages[i] = b.exprs(sc, b.list(list.GetList().GetItems(), "a row of VALUES")), sc.stage
		if b.inTrino() {
			rows[i] = trinoRow(rows[i])
		}
		if len(rows[i]) != len(rows[0]) {
			b.failf(location(list), "this row of VALUES has %d columns, and the first has %d", len(rows[i]), len(rows[0]))
		}
	}
	if b.err != nil {
		return nothing()
	}
	names := make([]string, len(rows[0]))
	values := &plan.Values{Rows: rows}
	for c := range names {
		typ, err := b.unifyColumn(rows, c)
		if err != nil {
			items := lists[0].GetList().Items
			b.failf(location(items[min(c, len(items)-1)]), "column %d of VALUES: %v", c+1, err)
		}
		if names[c] = fmt.Sprint("col", c); b.inTrino() {
			names[c] = "_" + names[c]
		}
		values.Cols = append(values.Cols, b.columns.New(names[c], typ))
	}
	if !slices.ContainsFunc(stages, func(s *lower.Stage) bool { return !s.Empty() }) {
		return named(lower.Table{Node: lower.Draft(values), Cols: values.Cols}, names)
	}
	// Rows with subqueries are a union of one-row queries.
	tables := make([]lower.Table, len(rows))
	for i, row := range rows {
		if b.columns.Len() > maxColumns {
			b.tooLarge(lists[i], maxColumns, "columns")
			return nothing()
		}
		for c, value := range row {
			tables[i].Cols = append(tables[i].Cols, stages[i].Compute(b.columns, names[c], value))
		}
		tables[i].Node = stages[i].Over(lower.OneRow())
	}
	if len(tables) == 1 {
		return named(tables[0], names)
	}
	return named(lower.UnionAll(b.columns, names, tables), names)
}

// unifyColumn casts column c of the rows to one type.
func (b *binder) unifyColumn(rows [][]*plan.Scalar, c int) (typ catalog.Type, err error) {
	column := make([]*plan.Scalar, len(rows))
	for i, row := range rows {
		column[i] = row[c]
	}
	if b.inTrino() {
		column, typ, err = trino.Unify(column...)
	} else {
		column, typ, err = typing.Unify(typing.Choice, column...)
	}
	for i, value := range column {
		rows[i][c] = value
	}
	return typ, err
}
