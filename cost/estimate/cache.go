package estimate

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/props"
)

// list holds a few results that were worth keeping. It is safe for concurrent
// use. Two callers may both add one result, which must then be the same.
type list[T any] struct{ head atomic.Pointer[entry[T]] }

type entry[T any] struct {
	value T
	next  *entry[T]
}

func (l *list[T]) find(is func(T) bool) (value T, ok bool) {
	for e := l.head.Load(); e != nil; e = e.next {
		if is(e.value) {
			return e.value, true
		}
	}
	return value, false
}

func (l *list[T]) add(value T) T {
	e := &entry[T]{value: value, next: l.head.Load()}
	for !l.head.CompareAndSwap(e.next, e) {
		e.next = l.head.Load()
	}
	return value
}

// byColumn holds a result for each of any number of columns, in a tree that branches on
// the bits of their ids. It is safe for concurrent use, as a list is.
type byColumn[T any] struct {
	root atomic.Pointer[columnEntry[T]]
}

type columnEntry[T any] struct {
	id    props.ColID
	value T
	below [2]byColumn[T]
}

// get returns the result for a column, and computes it if there is none.
func (b *byColumn[T]) get(id props.ColID, compute func() T) T {
	var made *columnEntry[T]
	for bits := id; ; {
		switch e := b.root.Load(); {
		case e != nil && e.id == id:
			return e.value
		case e != nil:
			b, bits = &e.below[bits&1], bits>>1
		case made == nil:
			made = &columnEntry[T]{id: id, value: compute()}
		default:
			b.root.CompareAndSwap(nil, made)
		}
	}
}

// leafCache is what has been worked out about a leaf with uneven columns or a
// sample. Thousands of groups share a few leaves, so each thing is done once.
type leafCache struct {
	alone    joined
	narrowed list[narrowedLeaf]
	distinct list[countedColumns]
	counted  list[countedExpression]
	filtered list[filteredLeaf]
	covered  list[coveredRange]
	agreed   list[agreed]

	mu      sync.Mutex
	classes map[uint64]*class
}

// renew gives a new or changed leaf a cache of its own, if it can use one.
func (l *leaf) renew() *leaf {
	l.cache, l.shaped = nil, l.sampled != nil || slices.ContainsFunc(l.columns, func(c column) bool { return c.shape != nil })
	if l.sampled != nil || l.inside != nil || l.shaped && slices.ContainsFunc(l.columns, func(c column) bool { return c.shape.uneven() }) {
		l.cache = &leafCache{alone: joined{leaf: l}}
	}
	return l
}

// alone returns the start of all joins of samples that begin with the leaf.
func (l *leaf) alone() *joined { return &l.cache.alone }
