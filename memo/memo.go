package memo

import (
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/dolthub/swiss"

	"github.com/weir/weir/internal/slab"
	"github.com/weir/weir/props"
)

// Estimate predicts the size of the output of op, whose other properties are in out.
type Estimate func(op Operator, out *props.Logical, inputs []*props.Logical) props.Estimate

// Memo is a set of groups.
type Memo struct {
	estimate Estimate
	groups   []*Group
	exprs    []*Expr
	version  Version
	sealed   bool

	seed     maphash.Seed
	interned *swiss.Map[uint64, *Expr]
	goals    *swiss.Map[uint64, *Goal]

	groupSlab slab.Slab[Group]
	exprSlab  slab.Slab[Expr]
	goalSlab  slab.Slab[Goal]
	exprRefs  slab.Slab[*Expr]
	groupRefs slab.Slab[*Group]
	goalRefs  slab.Slab[*Goal]
	hashSlab  slab.Slab[uint32]
	logicals  slab.Slab[*props.Logical]
}

// New returns an empty memo whose groups get their sizes from estimate.
func New(estimate Estimate) *Memo {
	const initialSize = 64
	return &Memo{
		estimate: estimate,
		seed:     maphash.MakeSeed(),
		interned: swiss.NewMap[uint64, *Expr](initialSize),
		goals:    swiss.NewMap[uint64, *Goal](0),
	}
}

// Groups returns the groups that have not been merged away, oldest first.
func (m *Memo) Groups() []*Group {
	return slices.DeleteFunc(slices.Clone(m.groups), func(g *Group) bool { return g.mergedInto != nil })
}

// Exprs returns every expression ever added, by id. Do not change the slice.
func (m *Memo) Exprs() []*Expr { return m.exprs }

// Version returns a number that grows with every new expression and merge.
func (m *Memo) Version() Version { return m.version }

// AddTree adds a plan and returns the group of its root.
func (m *Memo) AddTree(rule string, n *Node) *Group {
	inputs := make([]*Group, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = m.AddTree(rule, in)
	}
	return m.Add(rule, n.Op, inputs...)
}

// Add returns the group of op over inputs, which is new if the expression is.
func (m *Memo) Add(rule string, op Operator, inputs ...*Group) *Group {
	hash := m.hash(op, inputs)
	if known := m.find(hash, op, inputs); known != nil {
		return known.group
	}
	logicals := Logicals(m.logicals.Take(len(inputs))[:0], inputs)
	g := m.newGroup(op.Derive(logicals))
	g.logical.Estimate = m.estimate(op, &g.logical, logicals)
	m.insert(g, hash, rule, op, inputs)
	return g
}

// AddApart returns a new group of op over inputs, described by l. No later
// expression is taken for this one.
func (m *Memo) AddApart(l *props.Logical, rule string, op Operator, inputs ...*Group) *Group {
	g := m.newGroup(*l)
	m.insert(g, 0, rule, op, inputs)
	return g
}

func (m *Memo) newGroup(l props.Logical) *Group {
	g := m.groupSlab.New()
	g.id, g.logical = GroupID(len(m.groups)+1), l
	m.groups = append(m.groups, g)
	return g
}

// Seal ends merging, which would upset the goals. Groups that are later found
// equal stay apart, and each has the expression that showed it.
func (m *Memo) Seal() { m.sealed = true }

// AddTo adds op over inputs to g. If another group has that expression, the
// two groups are merged, unless the memo is sealed. A leaf merges only groups that know
// the same of their columns, since the other plans of one may not show what the other claims.
func (m *Memo) AddTo(g *Group, rule string, op Operator, inputs ...*Group) {
	g = g.Current()
	hash := m.hash(op, inputs)
	known := m.find(hash, op, inputs)
	switch {
	case known != nil && !m.sealed && (len(inputs) > 0 || knowTheSame(&g.logical, &known.group.logical)):
		m.Merge(g, known.group)
	case known == nil, known.group != g && !slices.ContainsFunc(g.exprs, func(e *Expr) bool { return e.is(op, inputs) }):
		m.insert(g, hash, rule, op, inputs)
	}
}

func knowTheSame(a, b *props.Logical) bool {
	return a.Constant == b.Constant && a.NotNull == b.NotNull && slices.Equal(a.Equal, b.Equal)
}

// Logicals appends the logical properties of groups to out.
func Logicals(out []*props.Logical, groups []*Group) []*props.Logical {
	for _, g := range groups {
		out = append(out, g.Logical())
	}
	return out
}

func (m *Memo) insert(g *Group, hash uint64, rule string, op Operator, inputs []*Group) {
	m.version++
	e := m.exprSlab.New()
	*e = Expr{Op: op, Inputs: m.groupRefs.Take(len(inputs)), Rule: rule, id: ExprID(len(m.exprs)), version: m.version, group: g}
	for i, in := range inputs {
		in = in.Current()
		if e.Inputs[i] = in; !m.sealed {
			in.users = m.exprRefs.Append(in.users, e)
		}
	}
	m.intern(hash, e)
	m.exprs = append(m.exprs, e)
	g.exprs = m.exprRefs.Append(g.exprs, e)
}

func (m *Memo) intern(hash uint64, e *Expr) {
	e.hash = hash
	e.next, _ = m.interned.Get(hash)
	m.interned.Put(hash, e)
}

func (m *Memo) find(hash uint64, op Operator, inputs []*Group) *Expr {
	e, _ := m.interned.Get(hash)
	for ; e != nil; e = e.next {
		if e.is(op, inputs) {
			return e
		}
	}
	return nil
}

func (e *Expr) is(op Operator, inputs []*Group) bool {
	return slices.EqualFunc(e.Inputs, inputs, func(a, b *Group) bool { return a == b.Current() }) && reflect.DeepEqual(e.Op, op)
}

// hash mixes an operator's name with its inputs, which nearly always tells
// expressions apart, so operators need no hash method. One that rules emit in
// several forms over the same inputs can spare the comparisons by having a Variant
// method. A leaf has no inputs and is told by its first column.
func (m *Memo) hash(op Operator, inputs []*Group) uint64 {
	h := maphash.String(m.seed, op.Name())
	if len(inputs) == 0 {
		return mix(h, uint64(op.Derive(nil).Cols.First()))
	}
	if variant, ok := op.(interface{ Variant() uint64 }); ok {
		h = mix(h, variant.Variant())
	}
	for _, in := range inputs {
		h = mix(h, uint64(in.ID()))
	}
	return h
}

func mix(h, x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h = (h ^ x) * odd
	return h ^ h>>32
}
