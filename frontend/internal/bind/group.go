package bind

import (
	"cmp"
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// groupByClause is the clause of a scope in which keys are bound.
const groupByClause = "GROUP BY"

// groupBy binds the keys and sets of GROUP BY. HAVING alone makes one group.
func (b *binder) groupBy(sc *scope, s *pg.SelectStmt) {
	clause := b.groupClause(sc, s.GroupClause)
	if len(clause) == 0 && s.HavingClause == nil {
		return
	}
	blk := sc.block
	sc.stage = &blk.beforeGrouping
	sets := [][]int{nil}
	for _, n := range b.list(clause, "GROUP BY") {
		sets = b.product(n, sets, b.groupingSets(sc, n))
	}
	if len(sets) > 1 && len(blk.nullKeys) > 1 {
		b.failf(location(blk.nullKeys[1]), "grouping sets cannot tell two keys apart that are NULL and have no type; cast them")
	}
	if s.GroupDistinct {
		slices.SortStableFunc(sets, slices.Compare)
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	cols := make([]props.ColID, len(blk.keys))
	for i, key := range blk.keys {
		name := "expr"
		if at := slices.IndexFunc(blk.items, func(it *item) bool { return it.key == i }); at >= 0 {
			name = blk.items[at].columnName()
		}
		key = b.grouped(key)
		if cols[i] = b.materialize(sc, name, key); slices.Contains(cols[:i], cols[i]) {
			cols[i] = sc.stage.Compute(b.columns, name, key)
		}
	}
	blk.grouping = lower.NewGrouping(b.columns, cols, sets)
}

// product returns the union of each left set with each right one.
func (b *binder) product(n *pg.Node, left, right [][]int) [][]int {
	if !b.fewSets(n, len(left)*len(right)) {
		return [][]int{nil}
	}
	var out [][]int
	for _, l := range left {
		for _, r := range right {
			set := slices.Concat(l, r)
			slices.Sort(set)
			out = append(out, slices.Compact(set))
			b.terms += len(set) / 64
		}
	}
	return out
}

func (b *binder) fewSets(n *pg.Node, count int) bool {
	if count > maxGroupingSets {
		b.failf(location(n), "GROUP BY is past the limit of %d grouping sets", maxGroupingSets)
	}
	return b.err == nil
}

// groupingSets returns the sets that an element of GROUP BY stands for.
func (b *binder) groupingSets(sc *scope, n *pg.Node) [][]int {
	g := n.GetGroupingSet()
	if g == nil {
		return [][]int{b.groupKeys(sc, n)}
	}
	sets := [][]int{nil}
	if !b.descend(n) {
		return sets
	}
	defer b.ascend()
	if g.Kind == pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = nil
	}
	for _, element := range g.Content {
		switch g.Kind {
		case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], b.groupKeys(sc, element)))
		case pg.GroupingSetKind_GROUPING_SET_CUBE:
			sets = b.product(n, sets, [][]int{b.groupKeys(sc, element), nil})
		default:
			sets = append(sets, b.groupingSets(sc, element)...)
		}
		if !b.fewSets(n, len(sets)) {
			return [][]int{nil}
		}
	}
	return sets
}

// groupKeys binds a key or a parenthesised list of keys, and returns their positions.
func (b *binder) groupKeys(sc *scope, n *pg.Node) []int {
	blk := sc.block
	if row := n.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		var keys []int
		for _, arg := range b.list(row.Args, "GROUP BY") {
			keys = append(keys, b.groupKeys(sc, arg)...)
		}
		return keys
	}
	it := b.groupEntry(sc, n)
	var s *plan.Scalar
	switch {
	case it == nil:
		s = b.expr(sc, n)
	case it.key >= 0:
		return []int{it.key}
	default:
		s = b.entry(sc, it)
	}
	if s.Null && s.Type.Kind == catalog.Unknown && len(blk.nullKeys) < 2 && (it == nil || !it.alias) &&
		(blk.nullKeys == nil || !sameSyntax(n.ProtoReflect(), blk.nullKeys[0].ProtoReflect())) {
		blk.nullKeys = append(blk.nullKeys, n)
	}
	key := blk.keyOf(s)
	// Two entries that are spelt alike may be in different grouping sets.
	if key < 0 || it != nil && slices.ContainsFunc(blk.items, func(other *item) bool { return other.key == key }) {
		key, blk.keys = len(blk.keys), append(blk.keys, s)
	}
	if len(blk.keys) > maxListLength {
		b.failf(location(n), "GROUP BY is past the limit of %d items", maxListLength)
	}
	if it != nil {
		it.key = key
	}
	return []int{key}
}

// groupEntry returns the entry of the select list that a key names by ordinal
// or alias, or nil.
func (b *binder) groupEntry(sc *scope, n *pg.Node) *item {
	if at := b.ordinal(n, len(sc.block.items), "GROUP BY"); at >= 0 {
		return sc.block.items[at]
	}
	name := bareName(n)
	if f, _ := b.find(sc.fields, columnName{name: name}); name == "" || f != nil || b.inTrino() {
		return nil
	}
	return sc.block.alias(name)
}

// keyOf returns the position of the key that is spelt like s, or -1.
func (blk *block) keyOf(s *plan.Scalar) int {
	return slices.IndexFunc(blk.keys, func(key *plan.Scalar) bool { return blk.alike(s, key) })
}

// alike is [plan.Scalar.Equal], but takes the USING column of a full join for its COALESCE.
func (blk *block) alike(s, t *plan.Scalar) bool {
	switch {
	case len(blk.merged) == 0 || s.Col != 0 && t.Col != 0:
		return s.Equal(t)
	case blk.merged[s.Col] != nil || blk.merged[t.Col] != nil:
		return (s.Func == plan.Coalesce || t.Func == plan.Coalesce) && slices.EqualFunc(blk.choices(nil, s), blk.choices(nil, t), (*plan.Scalar).Equal)
	case s.Func == "":
		return s.Equal(t)
	}
	return s.Func == t.Func && s.Type == t.Type && slices.EqualFunc(s.Args, t.Args, blk.alike)
}

// choices appends the values of which s is the first that is not NULL.
func (blk *block) choices(list []*plan.Scalar, s *plan.Scalar) []*plan.Scalar {
	if s = cmp.Or(blk.merged[s.Col], s); s.Func != plan.Coalesce {
		return append(list, s)
	}
	for _, arg := range s.Args {
		list = blk.choices(list, arg)
	}
	return list
}

// prefersAlias reports whether an alias hides the column of the same name: in
// HAVING, if no key has the column or the keys are ALL.
func (blk *block) prefersAlias(sc *scope, col props.ColID) bool {
	return sc.grouped && sc.clause == "HAVING" && blk.grouping != nil &&
		(blk.byAll || !slices.ContainsFunc(blk.keys, func(key *plan.Scalar) bool {
			return key.Cols().Has(col) || blk.merged[col] != nil && blk.alike(key, plan.Col(col, blk.merged[col].Type))
		}))
}

// input returns a column of FROM that is named at a place in the scope. After
// grouping, one that the keys determine becomes a key too, as in PostgreSQL.
func (b *binder) input(sc *scope, from *lower.Source, at int32) *plan.Scalar {
	blk, s := sc.block, b.read(from)
	if !sc.grouped || s.Col == 0 || blk.ungrouped == s.Col {
		return s
	}
	if g := blk.grouping; g != nil && g.SetID == 0 && blk.groupsByKeyOf(from.Scan) && blk.keyOf(s) < 0 {
		g.Sets[0], g.Keys, blk.keys = append(g.Sets[0], len(g.Keys)), append(g.Keys, plan.Mapping{In: s.Col, Out: s.Col}), append(blk.keys, s)
	}
	if blk.inputs == nil {
		blk.inputs = map[props.ColID]int32{}
	}
	if blk.merged[s.Col] != nil && len(blk.keys) > 0 && blk.keyOf(s) < 0 {
		b.terms += len(blk.choices(nil, s)) // Lifting spells it out.
	}
	blk.inputs[s.Col] = at
	return s
}

// groupsByKeyOf reports whether the keys include the primary key of a scan, which may be nil.
func (blk *block) groupsByKeyOf(scan *plan.Scan) bool {
	if scan == nil {
		return false
	}
	for _, name := range scan.Table.PrimaryKey {
		if col := scan.Col(name); col == 0 || !slices.ContainsFunc(blk.keys, func(key *plan.Scalar) bool { return key.Col == col }) {
			return false
		}
	}
	return len(scan.Table.PrimaryKey) > 0
}

// lift rewrites an expression over the columns of FROM, which may be nil, to
// one over the keys of the grouping, if the scope comes after that.
func (sc *scope) lift(s *plan.Scalar) *plan.Scalar {
	blk := sc.block
	if !sc.grouped || s == nil || s.Constant() {
		return s
	}
	if key := blk.keyOf(s); key >= 0 {
		return plan.Col(blk.grouping.Keys[key].Out, s.Type)
	}
	for _, k := range blk.subqueries {
		if k.again != nil && k.value.Col == s.Col {
			return k.again(sc)
		}
	}
	if either := blk.merged[s.Col]; either != nil && len(blk.keys) > 0 {
		for col := range either.Cols().All() {
			blk.inputs[col] = blk.inputs[s.Col]
		}
		return sc.lift(either)
	}
	if _, ok := blk.inputs[s.Col]; ok && blk.ungrouped == 0 {
		blk.ungrouped = s.Col
	}
	var args []*plan.Scalar
	for i, arg := range s.Args {
		if lifted := sc.lift(arg); lifted != arg {
			if args == nil {
				args = slices.Clone(s.Args)
			}
			args[i] = lifted
		}
	}
	if args == nil {
		return s
	}
	return s.WithArgs(args...)
}

// liftEntry is lift for a whole entry of the select list, which matches a key
// even if it is a constant.
func (sc *scope) liftEntry(s *plan.Scalar) *plan.Scalar {
	if key := sc.block.keyOf(s); key >= 0 {
		return plan.Col(sc.block.grouping.Keys[key].Out, s.Type)
	}
	return sc.lift(s)
}

// checkGrouping refuses an aggregating block that uses a column of FROM as it is.
func (b *binder) checkGrouping(sc *scope) {
	blk := sc.block
	if b.checkUnknownCalls(blk); blk.grouping == nil {
		return
	}
	for _, it := range blk.items {
		if it.star != nil {
			sc.lift(b.entry(sc, it))
		}
	}
	if blk.ungrouped != 0 {
		b.failf(blk.inputs[blk.ungrouped], "column %q must be in GROUP BY or inside an aggregate function", b.columns.Get(blk.ungrouped).Name)
	}
}

// groupingMask binds GROUPING(keys).
func (b *binder) groupingMask(sc *scope, args []*pg.Node) (*plan.Scalar, error) {
	const maxArgs = 63
	blk := sc.block
	if owner := b.aggregating(*sc, args, nil); owner != nil {
		mask, err := b.groupingMask(owner, args)
		if err != nil {
			return nil, err
		}
		return sc.borrow(owner, mask), nil
	}
	if len(args) > maxArgs {
		return nil, errors.New("GROUPING takes up to 63 keys")
	}
	if !sc.grouped || len(blk.keys) == 0 {
		return nil, errors.New("GROUPING can be used only after GROUP BY")
	}
	raw := *sc
	raw.grouped, raw.clause = false, groupByClause
	keys := make([]int, len(args))
	for i, arg := range args {
		if it := blk.alias(bareName(arg)); it != nil && it.key >= 0 {
			keys[i] = it.key
		} else if keys[i] = blk.keyOf(b.expr(&raw, arg)); keys[i] < 0 {
			b.failf(location(arg), "an argument of GROUPING must be a key of GROUP BY")
		}
	}
	b.terms += 4 * len(blk.grouping.Sets)
	return blk.grouping.Mask(keys), nil
}
