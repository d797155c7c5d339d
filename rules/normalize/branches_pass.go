package normalize

import (
	"slices"
	"strconv"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// pass is the one aggregation of a family, as it is built.
type pass struct {
	*Context
	in *plan.Node
	// names lead from the columns of the branches' scans to those of in, and from those
	// of their aggregates to the pass's.
	names, results renaming
	// keys are expressions over in, and keyCols the columns of the groups that have them.
	keys    []*plan.Scalar
	keyCols []props.ColID
	sets    []props.ColSet
	calls   []plan.AggCall
}

// inOnePass returns the rows of a family's branches, in new columns of the types of like. It returns nil if it cannot.
func (c *Context) inOnePass(family []*branch, like []props.ColID) (*plan.Node, []props.ColID) {
	p := &pass{Context: c, names: renaming{}, results: renaming{}}
	if p.in = c.joinedScans(each(family, func(b *branch) *block { return b.block }), p.names); p.in == nil {
		return nil, nil
	}
	var own []*plan.Scalar
	p.in, own = filterByAny(p.in, each(family, func(b *branch) []*plan.Scalar { return each(b.terms, p.names.scalar) }))
	for i, b := range family {
		p.add(b, own[i])
	}
	if p.mayFailUnasked(family) {
		return nil, nil
	}
	rows, number := p.numbered(family)
	byBranch := func(t catalog.Type, of func(*branch) *plan.Scalar) *plan.Scalar {
		var arms []*plan.Scalar
		last := p.results.scalar(of(family[len(family)-1]))
		for i, b := range family {
			if value := p.results.scalar(of(b)); !value.Equal(last) {
				arms = append(arms, plan.Test(plan.Eq, number, ordinal(i)), value)
			}
		}
		if arms == nil {
			return last
		}
		return plan.Call(plan.Case, t, append(arms, last)...)
	}
	if slices.ContainsFunc(family, func(b *branch) bool { return len(b.having) > 0 }) {
		rows = filter(rows, byBranch(catalog.Boolean.Type(), func(b *branch) *plan.Scalar { return plan.AllOf(b.having...) }))
	}
	items, cols := make([]plan.Item, len(like)), make([]props.ColID, len(like))
	for i, col := range like {
		cols[i] = c.Columns.Add(c.Columns.Get(col))
		items[i] = plan.Item{Col: cols[i], Expr: byBranch(c.Columns.Get(col).Type, func(b *branch) *plan.Scalar { return b.values[i] })}
	}
	return project(rows, props.ColSet{}, items), cols
}

func ordinal(i int) *plan.Scalar { return plan.Literal(strconv.Itoa(i), catalog.Integer.Type()) }

// add gives the pass the keys and calls of a branch, which reads the rows that pass own.
func (p *pass) add(b *branch, own *plan.Scalar) {
	var set props.ColSet
	for i, col := range b.op.Keys {
		key := p.names.scalar(b.keys[i])
		at := slices.IndexFunc(p.keys, key.Equal)
		if at < 0 {
			at, p.keys, p.keyCols = len(p.keys), append(p.keys, key), append(p.keyCols, p.Columns.Add(p.Columns.Get(col)))
		}
		set, p.results[col] = set.With(p.keyCols[at]), p.keyCols[at]
	}
	if b.set = slices.Index(p.sets, set); b.set < 0 {
		b.set, p.sets = len(p.sets), append(p.sets, set)
	}
	for _, call := range b.calls {
		call.Args, call.Filter = each(call.Args, p.names.scalar), allOf(own, p.names.scalar(call.Filter))
		p.results[call.Col] = p.once(call)
	}
	if own != nil && !set.Empty() {
		rows := p.once(plan.AggCall{Col: p.Columns.New("rows", catalog.BigInt.Type()), Func: "count", Filter: own, Type: catalog.BigInt.Type()})
		b.having = append(b.having, plan.Test(plan.Gt, p.Columns.Ref(rows), plan.Int(0)))
	}
}

// once adds a call unless the pass has its like, and returns the column of its result.
func (p *pass) once(call plan.AggCall) props.ColID {
	same := func(other plan.AggCall) bool {
		return call.Func == other.Func && call.Declared == other.Declared && call.Distinct == other.Distinct &&
			call.Filter.Equal(other.Filter) && slices.EqualFunc(call.Args, other.Args, (*plan.Scalar).Equal)
	}
	if at := slices.IndexFunc(p.calls, same); at >= 0 {
		return p.calls[at].Col
	}
	p.calls = append(p.calls, call)
	return call.Col
}

// mayFailUnasked reports whether a call could overflow in a set for which no branch has it.
func (p *pass) mayFailUnasked(family []*branch) bool {
	asked := make([]props.ColSet, len(p.sets))
	for _, b := range family {
		asked[b.set] = asked[b.set].With(each(b.calls, func(call plan.AggCall) props.ColID { return p.results[call.Col] })...)
	}
	return slices.ContainsFunc(those(p.calls, mayOverflow), func(call plan.AggCall) bool {
		return slices.ContainsFunc(asked, func(cols props.ColSet) bool { return !cols.Has(call.Col) })
	})
}

// numbered returns each group once for each branch of its set, and that branch's place in the family.
func (p *pass) numbered(family []*branch) (*plan.Node, *plan.Scalar) {
	groups, set := p.groups()
	if len(p.sets) == len(family) {
		return groups, set
	}
	number, wanted := p.Columns.New("branch", set.Type), p.Columns.New("set", set.Type)
	branches := &plan.Values{Cols: []props.ColID{number, wanted}}
	for i, b := range family {
		branches.Rows = append(branches.Rows, []*plan.Scalar{ordinal(i), ordinal(b.set)})
	}
	repeated := join{kind: plan.Inner, left: groups, right: plan.NewNode(branches)}
	if len(p.sets) > 1 {
		repeated.on = []*plan.Scalar{plan.Test(plan.Eq, set, p.Columns.Ref(wanted))}
	}
	return repeated.node(), p.Columns.Ref(number)
}

// groups returns the aggregation, and the place of a group's set.
func (p *pass) groups() (*plan.Node, *plan.Scalar) {
	a := &plan.Aggregate{Keys: p.keyCols, Calls: p.calls}
	if len(p.sets) == 1 {
		items := make([]plan.Item, len(p.keys))
		for i, key := range p.keys {
			items[i] = plan.Item{Col: p.keyCols[i], Expr: key}
		}
		return plan.NewNode(a, extend(p.in, items...)), ordinal(0)
	}
	in, e := p.in, &plan.Expand{Sets: p.sets, SetID: p.Columns.New("set", catalog.Integer.Type()), Pass: (&plan.Aggregate{Calls: p.calls}).Uses()}
	for i, key := range p.keys {
		var col props.ColID
		in, col = p.column(in, key)
		e.Keys = append(e.Keys, plan.Mapping{In: col, Out: p.keyCols[i]})
	}
	if slices.ContainsFunc(p.sets, props.ColSet.Empty) {
		e.Present = p.Columns.New("present", catalog.Boolean.Type())
		for i := range a.Calls {
			a.Calls[i].Filter = allOf(a.Calls[i].Filter, p.Columns.Ref(e.Present))
		}
	}
	a.Keys = append(a.Keys, e.SetID)
	return plan.NewNode(a, plan.NewNode(e, in)), p.Columns.Ref(e.SetID)
}
