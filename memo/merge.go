package memo

import (
	"cmp"
	"slices"
)

// Merge records that a and b return the same rows. The older group survives,
// with its properties. Expressions above the two may then turn out to be one,
// which merges their groups in turn. Merge only before any goal is made, or
// once the memo is sealed: a then gets the expressions of b.
func (m *Memo) Merge(a, b *Group) {
	if m.sealed {
		for _, e := range b.Exprs() {
			m.AddTo(a, e.Rule, e.Op, e.Inputs...)
		}
		return
	}
	for pending := [][2]*Group{{a, b}}; len(pending) > 0; {
		a, b = pending[0][0].Current(), pending[0][1].Current()
		pending = pending[1:]
		if a == b {
			continue
		}
		if a.id > b.id {
			a, b = b, a
		}
		pending = append(pending, m.absorb(a, b)...)
	}
}

// absorb moves all of b into a, and returns the pairs of groups that this
// shows to be equal.
func (m *Memo) absorb(a, b *Group) (equal [][2]*Group) {
	m.version++
	b.mergedInto = a
	a.exprs, b.exprs = append(a.exprs, b.exprs...), nil
	for _, e := range a.exprs {
		e.group, e.version = a, m.version
	}
	users := b.users
	a.users, b.users = append(a.users, users...), nil
	slices.SortFunc(users, func(x, y *Expr) int { return cmp.Compare(x.id, y.id) })
	for _, e := range users {
		if e.group == nil || !slices.Contains(e.Inputs, b) {
			continue
		}
		m.forget(e)
		for i, in := range e.Inputs {
			e.Inputs[i] = in.Current()
		}
		hash := m.hash(e.Op, e.Inputs)
		if twin := m.find(hash, e.Op, e.Inputs); twin != nil {
			equal = append(equal, [2]*Group{e.group, twin.group})
			e.group.exprs = slices.DeleteFunc(slices.Clone(e.group.exprs), func(x *Expr) bool { return x == e })
			e.group = nil
		} else {
			m.intern(hash, e)
		}
	}
	return equal
}

// forget takes e out of the table of interned expressions.
func (m *Memo) forget(e *Expr) {
	head, _ := m.interned.Get(e.hash)
	link := &head
	for *link != e {
		link = &(*link).next
	}
	*link = e.next
	m.interned.Put(e.hash, head)
}
