package space

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/google/btree"
)

// ranker lists the plans of sets by cost, each only as far as it is asked to.
// The next plan of a set is one found before, with one input a rank dearer.
type ranker map[*set]*ranking

// ranking is the state of one set.
type ranking struct {
	// found are the cheapest plans, in order.
	found []ranked
	// frontier holds the candidates for the next, but for the successors of the
	// last one found.
	frontier *btree.BTreeG[ranked]
}

// ranked is a plan, as a part and the rank of each input.
type ranked struct {
	cost  float64
	part  int
	ranks []int
}

func cheaper(a, b ranked) bool {
	return cmp.Or(cmp.Compare(a.cost, b.cost), a.part-b.part, slices.Compare(a.ranks, b.ranks)) < 0
}

// at returns the plan of s at a rank, counted from 0, or nil if s has no more.
func (r ranker) at(s *set, rank int) *ranked {
	const degree = 8
	state := r[s]
	if state == nil {
		state = &ranking{frontier: btree.NewG(degree, cheaper)}
		for i, p := range s.parts {
			state.frontier.ReplaceOrInsert(ranked{p.least(), i, make([]int, len(p.inputs))})
		}
		r[s] = state
	}
	for len(state.found) <= rank {
		if len(state.found) > 0 {
			r.addSuccessors(s, state, state.found[len(state.found)-1])
		}
		next, ok := state.frontier.DeleteMin()
		if !ok {
			return nil
		}
		state.found = append(state.found, next)
	}
	return &state.found[rank]
}

// addSuccessors raises only the ranks that have none but zeros after them, so
// that each plan is the successor of just one other.
func (r ranker) addSuccessors(s *set, state *ranking, last ranked) {
	p := s.parts[last.part]
	for i, in := range slices.Backward(p.inputs) {
		if r.at(in, last.ranks[i]+1) != nil {
			next := ranked{0, last.part, slices.Clone(last.ranks)}
			next.ranks[i]++
			for k, rank := range next.ranks {
				next.cost += r.at(p.inputs[k], rank).cost
			}
			next.cost += p.choice.Cost
			state.frontier.ReplaceOrInsert(next)
		}
		if last.ranks[i] > 0 {
			return
		}
	}
}

// number returns the number in s of the plan at a rank.
func (r ranker) number(s *set, rank int) *big.Int {
	plan := r.at(s, rank)
	digits := make([]*big.Int, len(plan.ranks))
	for i, in := range s.parts[plan.part].inputs {
		digits[i] = r.number(in, plan.ranks[i])
	}
	return s.number(plan.part, digits)
}
