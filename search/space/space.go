package space

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/big"
	"math/rand"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/search"
)

// Space is the set of valid, distinct physical plans in a memo. It does not
// change once made, and is safe for concurrent use.
type Space struct {
	root *set
	// winner is the winning plan's place in root. It trades numbers with the
	// plan at place 0.
	winner   *big.Int
	complete bool
}

// New surveys the memo of a finished search. It takes time and memory in
// proportion to the goals and their choices, as a search without pruning does,
// and fails with [ErrTooLarge] past [MaxChoices].
func New(ctx context.Context, r *search.Result) (*Space, error) { return Within(ctx, r, MaxChoices) }

// Within is [New] with another limit on the choices that it surveys.
func Within(ctx context.Context, r *search.Result, limit int) (*Space, error) {
	b := newBuilder(ctx, r)
	b.limit = limit
	root := b.plansFor(r.Root)
	if b.err != nil {
		return nil, b.err
	}
	if root == nil {
		return nil, search.ErrNoPlan
	}
	// A search past its budget may settle for a plan that never reads what it shares.
	return &Space{root: root, winner: cmp.Or(finder{}.find(root, r.Plan), new(big.Int)), complete: r.Complete}, nil
}

// traded turns a plan's number into its place in the root set, and back.
func (s *Space) traded(n *big.Int) *big.Int {
	switch {
	case n.Sign() == 0:
		return new(big.Int).Set(s.winner)
	case n.Cmp(s.winner) == 0:
		return new(big.Int)
	}
	return new(big.Int).Set(n)
}

// Complete is false if the budget cut the search short. The space is then that
// of the expressions that the rules had time to add, and may hold plans cheaper
// than the winner.
func (s *Space) Complete() bool { return s.complete }

// Count returns the number of plans, which is at least one.
func (s *Space) Count() *big.Int { return new(big.Int).Set(&s.root.count) }

// Plan returns plan number n, with Delivered, Cost and Goal set on every node.
// The same query, catalog, settings and release give the same numbering.
func (s *Space) Plan(n *big.Int) (*memo.Node, error) {
	if n.Sign() < 0 || n.Cmp(&s.root.count) >= 0 {
		return nil, fmt.Errorf("there is no plan %v: they run from 0 to %v", n, new(big.Int).Sub(&s.root.count, big.NewInt(1)))
	}
	return s.root.plan(s.traded(n))
}

// Sample yields plan numbers without end, each drawn uniformly and on its own,
// so that one may come twice. Equal seeds give equal numbers.
func (s *Space) Sample(seed int64) iter.Seq[*big.Int] {
	return func(yield func(*big.Int) bool) {
		source := rand.New(rand.NewSource(seed))
		for {
			if !yield(new(big.Int).Rand(source, &s.root.count)) {
				return
			}
		}
	}
}

// Cheapest yields the number of every plan once, cheapest first. The work for
// each is in proportion to the size of a plan, not of the space.
func (s *Space) Cheapest() iter.Seq[*big.Int] {
	return func(yield func(*big.Int) bool) {
		// The winner of a complete search goes before the plans that tie with it.
		if s.complete && !yield(new(big.Int)) {
			return
		}
		r := newRanker(nil)
		for rank := 0; r.at(s.root, rank) != nil; rank++ {
			if n := s.traded(r.number(s.root, rank)); (n.Sign() != 0 || !s.complete) && !yield(n) {
				return
			}
		}
	}
}
