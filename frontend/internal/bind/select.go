package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// block is the state of one SELECT. Its operators, from the bottom:
//
//	FROM, WHERE, beforeGrouping, grouping, HAVING, beforeWindows, windows,
//	QUALIFY, UNNEST, the select list and ORDER BY keys, DISTINCT
type block struct {
	items []*item
	// outer are the columns of enclosing queries that the block's expressions read.
	outer props.ColSet

	// outermost is set if every entry is in the query's result, and so is evaluated.
	outermost bool
	// sortsDistinct is set if ORDER BY has an expression that must be found among DISTINCT entries.
	sortsDistinct bool

	// markers tell, for each table of FROM, the rows that it has.
	markers map[string]*lower.Marker

	beforeGrouping lower.Stage
	// grouping is set once the block is known to aggregate.
	grouping *lower.Grouping
	keys     []*plan.Scalar
	// nullKeys are the first two keys that are NULL without a type, which all look alike.
	nullKeys []*pg.Node
	// byAll is set under GROUP BY ALL.
	byAll bool
	// subqueries are those in the keys, unless they are volatile.
	subqueries []*keySubquery
	// merged has the COALESCE behind each USING column of a full join.
	merged map[props.ColID]*plan.Scalar
	// inputs are the columns of FROM that are named after grouping, and where.
	inputs map[props.ColID]int32
	// ungrouped is the first of those to be used outside any key or aggregate.
	ungrouped props.ColID

	beforeWindows lower.Stage
	windows       lower.Windows
	windowDefs    []*pg.Node
	windowCalls   int

	// unnested are the arrays of the select list's UNNEST calls.
	unnested []plan.Item
	unknown  []unknownCall
}

// item is an entry of the select list: an expression, or one column of a *.
type item struct {
	name  string
	alias bool
	node  *pg.Node
	// star is the column behind an entry of a *, and table has it.
	star  *lower.Source
	table string
	// key is the position of the grouping key that names this entry, or -1.
	key int
	// value is nil until the entry is bound.
	value *plan.Scalar
	// busy is set while it is being bound, when its alias means nothing.
	busy bool
	// column, unless nil, holds the value in a stage that uses the alias.
	column *plan.Scalar
	stage  *lower.Stage
}

func newBlock() *block { return &block{} }

// scope returns the place of a clause, with a stage of its own.
func (blk *block) scope(env environment, fields []field, clause string) *scope {
	return &scope{environment: env, block: blk, fields: fields, clause: clause, stage: &lower.Stage{}, aliases: true}
}

func (b *binder) selection(env environment, s *pg.SelectStmt) relation {
	blk := newBlock()
	blk.outermost = b.depth == 1
	blk.sortsDistinct = len(s.DistinctClause) > 0 && slices.ContainsFunc(s.SortClause, func(n *pg.Node) bool {
		return n.GetSortBy().Node.GetAConst() == nil && bareName(n.GetSortBy().Node) == ""
	})
	windows, qualified := b.withoutQualify(s.WindowClause)
	blk.windowDefs = b.windowDefs(windows)
	from := b.from(env, blk, s.FromClause)
	blk.items = b.items(from.fields, s)

	where := blk.scope(env, from.fields, "WHERE")
	whereCondition := b.clauseCondition(where, s.WhereClause)
	b.groupBy(blk.scope(env, from.fields, groupByClause), s)

	list := blk.scope(env, from.fields, "SELECT")
	list.grouped, list.windows = true, true
	r := relation{fields: b.outputs(list)}

	having := blk.scope(env, from.fields, "HAVING")
	having.grouped = true
	havingCondition := having.lift(b.clauseCondition(having, s.HavingClause))

	qualify := b.qualify(list, qualified)

	list.clause = "ORDER BY"
	order := b.sortTargets(list, r.fields, b.orderClause(s.SortClause, len(r.fields)))
	distinct := b.distinct(list, r.fields, order, s.DistinctClause)
	b.checkGrouping(list)
	if b.err != nil {
		return nothing()
	}

	node := lower.Filter(where.stage.Over(from.node), whereCondition)
	if blk.grouping != nil {
		node = blk.grouping.Over(b.columns, blk.beforeGrouping.Over(node))
	}
	node = lower.Filter(having.stage.Over(node), havingCondition)
	node = list.stage.Over(blk.expanded(qualify(blk.windows.Over(blk.beforeWindows.Over(node)))))
	r.node, r.order = distinct(node), ordering(order)
	r.node = lower.Trim(r.node, r.order, r.sources())
	return r
}

// items lists the entries of the select list, with each * spelt out.
func (b *binder) items(fields []field, s *pg.SelectStmt) []*item {
	var items []*item
	for i, n := range b.list(s.TargetList, "the select list") {
		target := n.GetResTarget()
		ref := target.Val.GetColumnRef()
		switch {
		case b.changesStar(n):
		case target.Name != "":
			items = append(items, &item{name: b.spelt(target.Name, target.Location), alias: true, node: target.Val, key: -1})
		case ref != nil && nameOf(ref).name == "":
			items = append(items, b.changedStar(fields, target.Val, s.TargetList[i+1:])...)
		case b.inTrino():
			items = append(items, &item{name: trinoHeading(target.Val, len(items)), node: target.Val, key: -1})
		default:
			items = append(items, &item{name: b.heading(fields, target.Val), node: target.Val, key: -1})
		}
		if b.terms += 1 + len(target.Name)/64; len(items) > maxListLength {
			b.failf(target.Location, "the select list is past the limit of %d items", maxListLength)
			return nil
		}
	}
	if len(items) == 0 {
		b.failf(location(first(s.FromClause)), "the select list is empty")
	}
	return items
}

// entry binds an entry of the select list in a scope. Each call binds it anew.
func (b *binder) entry(sc *scope, it *item) *plan.Scalar {
	switch {
	case it.key >= 0 && sc.grouped && sc.block.grouping != nil:
		return b.columns.Ref(sc.block.grouping.Keys[it.key].Out)
	case it.star != nil:
		return b.input(sc, it.star, it.node.GetColumnRef().Location)
	}
	enclosing := sc.item
	sc.item, it.busy = it, true
	s := b.expr(sc, it.node)
	sc.item, it.busy = enclosing, false
	return s
}

// nameFor returns the name of the column that holds n: its alias if it is an
// entry of the select list.
func (sc *scope) nameFor(n *pg.Node, otherwise string) string {
	if sc.item != nil && sc.item.node == n && sc.item.alias {
		return sc.item.name
	}
	return otherwise
}

// alias returns the last entry with that alias, or nil.
func (blk *block) alias(name string) *item {
	for _, it := range slices.Backward(blk.items) {
		if it.alias && !it.busy && sameName(it.name, name) {
			return it
		}
	}
	return nil
}

// outputs binds the select list. Each field gets a column of its own.
func (b *binder) outputs(sc *scope) []field {
	fields := make([]field, len(sc.block.items))
	stars := map[*lower.Source]bool{}
	var taken props.ColSet
	for i, it := range sc.block.items {
		fields[i].name, fields[i].postgresName = it.name, it.postgresName()
		if it.star != nil && sc.block.grouping == nil && len(stars) == i && !stars[it.star] {
			// A leading * passes its columns on without reading them.
			fields[i].source, stars[it.star] = it.star, true
			continue
		}
		it.value = sc.liftEntry(b.entry(sc, it))
		col := it.value.Col
		if col == 0 || sc.block.outer.Has(col) || taken.Has(col) || slices.ContainsFunc(fields[:len(stars)], func(f field) bool { return f.source.ID == col }) {
			col = sc.stage.Compute(b.columns, it.columnName(), it.value)
		}
		taken = taken.With(col)
		fields[i].source = lower.Holding(col, it.value)
	}
	return fields
}

// columnName returns a short name for the column that holds the entry.
func (it *item) columnName() string {
	if it.alias || it.node.GetColumnRef() != nil {
		return it.name
	}
	return "expr"
}

// distinct binds DISTINCT or DISTINCT ON, and returns what it does to the rows.
func (b *binder) distinct(sc *scope, fields []field, order []sortTarget, clause []*pg.Node) func(*plan.Node) *plan.Node {
	var keys []props.ColID
	switch {
	case len(clause) == 0 || b.err != nil:
		return func(n *plan.Node) *plan.Node { return n }
	case clause[0].GetNode() != nil:
		sc.clause = "DISTINCT ON"
		for _, n := range b.list(clause, sc.clause) {
			col, _ := b.target(sc, fields, n)
			keys = append(keys, col)
		}
		return func(n *plan.Node) *plan.Node {
			n, number := lower.RowNumber(b.columns, n, lower.Unique(keys), ordering(order))
			return lower.Filter(n, plan.Test(plan.Eq, b.columns.Ref(number), plan.Int(1)))
		}
	}
	for i, f := range fields {
		if keys = append(keys, b.id(f.source)); sc.block.items[i].value == nil {
			sc.block.items[i].value = b.read(f.source)
		}
	}
	for _, t := range order {
		if t.value != nil && !sc.block.selects(t.value) {
			b.failf(location(t.node), "with SELECT DISTINCT, ORDER BY can use only what is in the select list")
		}
		keys = append(keys, t.key.Col)
	}
	if alike := b.groupedColumns(keys); alike != nil {
		return func(n *plan.Node) *plan.Node { return alike.firstOfEach(b.columns, n) }
	}
	return func(n *plan.Node) *plan.Node {
		return lower.Distinct(lower.Table{Node: n, Cols: lower.Unique(keys)}).Node
	}
}

// selects reports whether the select list determines the value of s.
func (blk *block) selects(s *plan.Scalar) bool {
	values := make([]*plan.Scalar, len(blk.items))
	for i, it := range blk.items {
		values[i] = it.value
	}
	return determines(values, blk.outer, s)
}

// determines reports whether s is a function of some values and of outer columns.
func determines(values []*plan.Scalar, outer props.ColSet, s *plan.Scalar) bool {
	switch {
	case s.Volatile:
		return false
	case s.Cols().SubsetOf(outer) || slices.ContainsFunc(values, s.Equal):
		return true
	}
	return s.Col == 0 && !slices.ContainsFunc(s.Args, func(arg *plan.Scalar) bool { return !determines(values, outer, arg) })
}
