package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// LimitEarly takes the first rows of the preserved input before an outer join:
//
//	TopN n by a.x (a ⟕ b)   =>   TopN n by a.x (TopN n by a.x (a) ⟕ b)
//
// Each of those rows yields at least one, so no later row can be among the first.
// The limit enters the branches of a union, and passes as many left and mark joins as it can. It passes an aggregate that
// sorts on its keys, if those tell the rows of a apart: no group then has two of them.
//
// Sort keys after those that tell the rows of a apart may be of any table. Before an
// inner join that repeats the rows of a, it takes the first that have a match.
func limitEarly() Rule { return earlyLimitRule("LimitEarly", false) }

// LimitWithTies is LimitEarly where the sort keys of a leave ties for those of b to settle:
//
//	TopN n by a.x, b.y (a ⟕ b)   =>   TopN n by a.x, b.y (GroupLimit rank <= n by a.x (a) ⟕ b)
func limitWithTies() Rule { return earlyLimitRule("LimitWithTies", true) }

func earlyLimitRule(name string, ties bool) Rule {
	return On(name, func(c *Context, l *plan.Limit, in []*memo.Group) {
		first := l.PartialStep()
		if first == nil || ties && len(l.Order) < 2 {
			return
		}
		if g := (earlyLimit{Context: c, Limit: first, ties: ties}).below(in[0], sortKeys(c, l.Order), false); g != nil {
			c.Emit(l, g)
		}
	})
}

// earlyLimit is a limit on its way down a plan.
type earlyLimit struct {
	*Context
	*plan.Limit
	// grouped are the keys of the aggregate that it has passed, if any.
	grouped props.ColSet
	// ties lets it become a limit on ranks, and be nothing else.
	ties bool
	// ranks, if set, has the limit be one on a rank, within so many first keys.
	ranks     plan.Func
	partition int
}

// ranksEarly returns g with a limit on ranks below its left joins, or nil.
func ranksEarly(c *Context, limit *plan.GroupLimit, g *memo.Group) *memo.Group {
	order := slices.Concat(props.Ascending(limit.Partition...), limit.Order)
	l := earlyLimit{Context: c, Limit: &plan.Limit{Count: limit.Count, Order: order}, ties: true, ranks: limit.Func, partition: len(limit.Partition)}
	return l.below(g, sortKeys(c, order), false)
}

func sortKeys(c *Context, order props.Ordering) []*plan.Scalar {
	keys := make([]*plan.Scalar, len(order))
	for i, k := range order {
		keys[i] = c.Columns.Ref(k.Col)
	}
	return keys
}

// inlined returns sort keys on the output of p as those on its input.
func inlined(p *plan.Project, keys []*plan.Scalar) []*plan.Scalar {
	inner := make([]*plan.Scalar, len(keys))
	for i, key := range keys {
		inner[i] = p.Inline(key)
	}
	return inner
}

// limits reports whether op returns at most n rows by its count.
func limits(op plan.Operator, n int64) bool {
	l, ok := op.(*plan.Limit)
	return ok && !l.Partial && l.Count != plan.NoLimit && l.Count <= n
}

// below returns g with only the rows that come of the first ones of some input, in
// the order of keys. If it has passed a join, that input may be g itself. It
// returns nil if there is no such input, or it is limited already.
func (l earlyLimit) below(g *memo.Group, keys []*plan.Scalar, passed bool) *memo.Group {
	for _, e := range g.Exprs() {
		switch op := e.Op.(type) {
		case *plan.Limit:
			if limits(op, l.Count) {
				return nil
			}
		case *plan.GroupLimit:
			return nil
		case *plan.Aggregate:
			if inner := sortKeysBelow(op, keys); e == written(g) && !passed && !l.ties && l.grouped.Empty() && len(inner) == len(keys) && op.Step == plan.Whole && len(op.Keys) > 0 {
				l.grouped = op.GroupKeys()
				return l.over(op, l.below(e.Inputs[0], inner, false))
			}
		case *plan.Join:
			if next, own := l.within(keys, e.Inputs[0].Logical()); preserves(op, e.Inputs[0].Logical().Cols, own) {
				return l.over(op, next.below(e.Inputs[0], own, true), e.Inputs[1])
			}
		case *plan.UnionAll:
			if e == written(g) && !passed && !l.ties && l.grouped.Empty() {
				return l.inBranches(op, e.Inputs, keys)
			}
		case *plan.Project:
			if inner := inlined(op, keys); e == written(g) && !plan.AnyVolatile(inner...) && !slices.ContainsFunc(inner, (*plan.Scalar).Constant) && size(inner) <= maxKeySize {
				return l.over(op, l.below(e.Inputs[0], inner, passed))
			}
		}
	}
	// The order that ends with such a join may not have been built.
	if p := l.notes(g).part; p != nil && !p.region.graph.Inner() {
		r := p.region
		for split := range r.orders.Splits(p.set) {
			if j := r.graph.Join(split); preserves(j, r.graph.Cols(split.Left()), keys) {
				return l.over(j, l.below(r.part(l.Context, split.Left()).group, keys, true), r.part(l.Context, split.Right()).group)
			}
		}
	}
	if !passed {
		return l.matched(g, keys)
	}
	if g.Logical().AtMostOneRow() || l.ties && l.ranks == "" || !l.grouped.Empty() && !g.Logical().Unique(l.grouped) {
		return nil
	}
	return l.first(g, keys)
}

// inBranches returns a union with the limit in each branch that can take it early or has a [pilot], or nil if none can.
func (l earlyLimit) inBranches(u *plan.UnionAll, branches []*memo.Group, keys []*plan.Scalar) *memo.Group {
	inputs := slices.Clone(branches)
	for i, branch := range branches {
		own, inner := l, []*plan.Scalar{}
		own.Limit = &plan.Limit{Count: l.Count}
		for at, key := range keys {
			key = key.Rename(func(col props.ColID) props.ColID { return u.Down(i, []props.ColID{col})[0] })
			if !branch.Logical().Constant.Has(key.Col) {
				own.Order, inner = append(own.Order, l.Order[at]), append(inner, key)
			}
		}
		if early := own.below(branch, inner, false); early != nil {
			inputs[i] = early
		} else if _, ok := own.pilot(branch, inner); ok {
			inputs[i] = own.first(branch, inner)
		}
	}
	if slices.Equal(inputs, branches) {
		return nil
	}
	return l.Add(u, inputs...)
}

// matched returns the inner join that g was made for, with only the first rows of one input that
// have a match. It returns nil unless the join repeats those rows, and the keys are theirs.
func (l earlyLimit) matched(g *memo.Group, keys []*plan.Scalar) *memo.Group {
	e := written(g)
	j, ok := e.Op.(*plan.Join)
	if !ok || j.Kind != plan.Inner || l.ties || !l.grouped.Empty() || g.Logical().Volatile {
		return nil
	}
	for side, in := range e.Inputs {
		rows, semi := in.Logical(), *j
		if side == 1 {
			semi = *j.Mirror()
		}
		own := deciding(keys, rows)
		if !plan.ColsOf(own).SubsetOf(rows.Cols) || g.Logical().Rows < manyToMany*rows.Rows || rows.Rows < leastDropped || holdsLimit(in, l.Count) || varies(g) {
			continue
		}
		inputs := slices.Clone(e.Inputs)
		semi.Kind, semi.Omit = plan.Semi, props.ColSet{}
		inputs[side] = l.first(l.Add(&semi, in, e.Inputs[1-side]), own)
		return l.Add(j, inputs...)
	}
	return nil
}

// holdsLimit reports whether g was made for a limit of at most n rows, or a projection of one.
func holdsLimit(g *memo.Group, n int64) bool {
	_, g = underProjection(g)
	return limits(written(g).Op, n)
}

// within returns a limit for some rows, and its sort keys. If it has to leave out keys
// that settle ties, it keeps those ties.
func (l earlyLimit) within(keys []*plan.Scalar, rows *props.Logical) (earlyLimit, []*plan.Scalar) {
	if l.ranks == "" {
		keys = deciding(keys, rows)
	}
	foreign := slices.IndexFunc(keys, func(key *plan.Scalar) bool { return !key.Cols().SubsetOf(rows.Cols) })
	if !l.ties || foreign <= l.partition {
		return l, keys
	}
	if l.ranks != "dense_rank" {
		l.ranks = "rank"
	}
	return l, keys[:foreign]
}

// deciding returns the first sort keys if they tell some rows apart, and else all the keys.
func deciding(keys []*plan.Scalar, rows *props.Logical) []*plan.Scalar {
	var cols props.ColSet
	for i, key := range keys {
		if !key.Cols().SubsetOf(rows.Cols) {
			if i > 0 && rows.Unique(cols) {
				return keys[:i]
			}
			break
		}
		if key.Col != 0 {
			cols = cols.With(key.Col)
		}
	}
	return keys
}

// first returns the first rows of g, by as many sort keys as are given.
func (l earlyLimit) first(g *memo.Group, keys []*plan.Scalar) *memo.Group {
	var items []plan.Item
	var seen props.ColSet
	ranked, cols := &plan.GroupLimit{Count: l.Count, Func: l.ranks}, g.Logical().Cols
	for i, k := range l.Order[:len(keys)] {
		switch k.Col = computed(l.Context, keys[i], cols, &items); {
		case seen.Has(k.Col):
		case i < l.partition:
			ranked.Partition = append(ranked.Partition, k.Col)
		default:
			ranked.Order = append(ranked.Order, k)
		}
		seen = seen.With(k.Col)
	}
	var first plan.Operator = ranked
	if l.ranks == "" {
		first = &plan.Limit{Count: l.Count, Order: ranked.Order}
	}
	return projected(l.Context, l.Add(first, projected(l.Context, g, cols, items)), cols, nil)
}

// sortKeysBelow returns sort keys on the output of a as those on its input, up to one that reads
// a result that is not just some row's value of a column.
func sortKeysBelow(a *plan.Aggregate, keys []*plan.Scalar) (inner []*plan.Scalar) {
	for _, key := range keys {
		key = key.Substitute(func(ref *plan.Scalar) *plan.Scalar {
			at := slices.IndexFunc(a.Calls, func(call plan.AggCall) bool {
				return call.Col == ref.Col && call.Function().Selects && len(call.Args) == 1 && call.Args[0].Col != 0 && call.Filter == nil
			})
			if at < 0 {
				return nil
			}
			return a.Calls[at].Args[0]
		})
		if slices.ContainsFunc(a.Calls, func(call plan.AggCall) bool { return key.Cols().Has(call.Col) }) {
			break
		}
		inner = append(inner, key)
	}
	return inner
}

// preserves reports whether j returns every row of a left input that has the keys.
func preserves(j *plan.Join, left props.ColSet, keys []*plan.Scalar) bool {
	return (j.Kind == plan.Left || j.Kind == plan.Mark) && plan.ColsOf(keys).SubsetOf(left)
}

// over returns op over inputs, or nil if the first is nil.
func (l earlyLimit) over(op plan.Operator, inputs ...*memo.Group) *memo.Group {
	if inputs[0] == nil {
		return nil
	}
	return l.Add(op, inputs...)
}

// maxKeySize stops sort keys from doubling at each projection.
const maxKeySize = 256

func size(list []*plan.Scalar) int {
	n := len(list)
	for _, s := range list {
		n += size(s.Args)
	}
	return n
}
