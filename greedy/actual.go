package greedy

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// actual holds Presto's actual properties of a plan. Its constants are those of
// the node's logical properties. The zero value is rows spread in no known way.
//
// It knows less than [props.Delivered] on purpose: one partitioning at most,
// and none on the padded side of an outer join.
type actual struct {
	single bool
	// nodes is the partitioning among the workers.
	nodes partitioning
	// streams is the partitioning among all streams of all workers. An exchange
	// gives one, but a bucketed table does not: a bucket has several splits.
	streams partitioning
	// order is the one local property that can spare an exchange.
	order props.Ordering
}

// partitioning is a function of ordered keys. It is unknown if it has no keys.
// A key that is constant and no longer a column is [props.FixedKey].
type partitioning struct {
	// function is nil for the system hash.
	function *props.Bucketing
	// connector owns the function, if that is a table's.
	connector catalog.Connector
	keys      []props.ColID
}

func (p partitioning) known() bool { return len(p.keys) > 0 }

// on reports whether rows that are described by l and agree on cols are in one
// partition.
func (p partitioning) on(cols []props.ColID, l *props.Logical) bool {
	return p.known() && l.Closure(props.Cols(cols...)).With(props.FixedKey).HasAll(p.keys)
}

// translate returns the same function of other columns. It is unknown unless
// to finds a column for every key.
func (p partitioning) translate(to func(props.ColID) (props.ColID, bool)) partitioning {
	keys := make([]props.ColID, len(p.keys))
	for i, c := range p.keys {
		var ok bool
		if keys[i], ok = to(c); !ok {
			return partitioning{}
		}
	}
	p.keys = keys
	return p
}

// across moves a partitioning of rows described by l from the columns in from
// to those at the same positions in to.
func (p partitioning) across(l *props.Logical, from, to []props.ColID) partitioning {
	return p.translate(func(c props.ColID) (props.ColID, bool) {
		i := slices.IndexFunc(from, func(f props.ColID) bool { return l.Equal.Same(f, c) })
		if i < 0 {
			return 0, false
		}
		return to[i], true
	})
}

// together reports whether rows that agree on cols share a node.
func (in placed) together(cols []props.ColID) bool {
	return in.single || in.nodes.on(cols, in.node.Logical)
}

// sortedBy reports whether each stream is in the wanted order.
func (in placed) sortedBy(want props.Ordering) bool {
	return (&props.Delivered{Order: in.order}).SortedBy(want, in.node.Logical)
}

// above returns the properties left after an operator that passes some of the
// plan's columns on and renames others.
func (in placed) above(pass props.ColSet, renamed []plan.Mapping) actual {
	l := in.node.Logical
	survivor := func(c props.ColID) (props.ColID, bool) {
		if kept := l.Equal.Within(c, pass); kept != 0 {
			return kept, true
		}
		if i := slices.IndexFunc(renamed, func(m plan.Mapping) bool { return l.Equal.Same(m.In, c) }); i >= 0 {
			return renamed[i].Out, true
		}
		return props.FixedKey, c == props.FixedKey || l.Constant.Has(c)
	}
	out := actual{single: in.single, nodes: in.nodes.translate(survivor), streams: in.streams.translate(survivor)}
	for _, key := range in.order {
		var ok bool
		if key.Col, ok = survivor(key.Col); !ok {
			break
		}
		if key.Col != props.FixedKey {
			out.order = append(out.order, key)
		}
	}
	return out
}

// unordered returns the properties without the order.
func (a actual) unordered() actual {
	a.order = nil
	return a
}
