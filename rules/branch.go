package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/joingraph"
)

// branch is a join's condition with one term in the place of an OR.
type branch struct {
	term *plan.Scalar
	// equal are the equalities of term that can be keys, and filter the rest of the condition.
	equal, filter []*plan.Scalar
	// tests has the term as a filter of an input, if it reads that alone.
	tests [2]*plan.Filter
	// padded is set if its left rows count without a match too.
	padded bool
}

// branches returns those into which j over some inputs can be split, or nil.
func (c *Context) branches(j *plan.Join, in []*memo.Group) []branch {
	if keyed := keyedBranches(j, in[0].Logical().Cols, in[1].Logical().Cols); keyed != nil {
		return keyed
	}
	if j.Kind != plan.Inner || len(j.Keys) == 0 || slices.ContainsFunc(in, func(g *memo.Group) bool { _, ok := written(g).Op.(*plan.Join); return ok }) {
		return nil
	}
	for i, s := range j.Filter {
		if sided := c.sidedBranches(s, in, slices.Concat(j.Filter[:i], j.Filter[i+1:])); sided != nil {
			return sided
		}
	}
	return nil
}

// branchesAbove returns the left join of two relations that e is, and the branches into which a filter above splits it, or nil.
func (c *Context) branchesAbove(f *plan.Filter, e *memo.Expr) (*plan.Join, []branch) {
	j, ok := e.Op.(*plan.Join)
	if !ok || j.Kind != plan.Left || len(j.Keys) == 0 || len(f.Conjuncts) != 1 || slices.ContainsFunc(e.Inputs, hasJoin) {
		return nil, nil
	}
	branches := c.sidedBranches(f.Conjuncts[0], e.Inputs, j.Filter)
	if branches == nil || branches[1].term.RejectsNulls().Empty() {
		return nil, nil
	}
	branches[0].padded = true
	return j, branches
}

// sidedBranches returns a branch for each input, if s is an OR whose terms read one
// input each and are estimated to keep few of its rows.
func (c *Context) sidedBranches(s *plan.Scalar, in []*memo.Group, rest []*plan.Scalar) []branch {
	const few = 0.25
	if s.Func != plan.Or {
		return nil
	}
	var terms [2][]*plan.Scalar
	for _, term := range s.Args {
		side := slices.IndexFunc(in, func(g *memo.Group) bool { return term.Cols().SubsetOf(g.Logical().Cols) })
		if side < 0 {
			return nil
		}
		terms[side] = append(terms[side], term)
	}
	branches := make([]branch, len(in))
	for side, g := range in {
		term := plan.AnyOf(terms[side]...)
		test := &plan.Filter{Conjuncts: plan.Conjuncts(term)}
		if terms[side] == nil || estimate(c, test, g.Logical()).Rows > few*g.Logical().Rows {
			return nil
		}
		branches[side] = branch{term: term, filter: rest}
		branches[side].tests[side] = test
	}
	return branches
}

// keyedBranches returns the branches of the first OR in j's filter of which every
// term has an equality between the inputs, or nil.
func keyedBranches(j *plan.Join, left, right props.ColSet) []branch {
	isKey := func(s *plan.Scalar) bool {
		_, _, ok := across(s, left, right)
		return ok && mayBeKey(s)
	}
	for i, s := range j.Filter {
		terms := keyedTerms(s, isKey)
		if terms == nil {
			continue
		}
		branches := make([]branch, len(terms))
		for k, term := range terms {
			branches[k] = branch{term: term, filter: slices.Concat(j.Filter[:i], j.Filter[i+1:])}
			for _, s := range plan.Conjuncts(term) {
				if b := &branches[k]; isKey(s) {
					b.equal = append(b.equal, s)
				} else {
					b.filter = append(b.filter, s)
				}
			}
		}
		return branches
	}
	return nil
}

// maySplit reports whether a condition of g has branches in some order of the joins.
func maySplit(g *joingraph.Graph) bool {
	spans := func(term *plan.Scalar) bool {
		for i := range g.All().All() {
			if term.Cols().SubsetOf(g.Relation(i).Cols) {
				return false
			}
		}
		return true
	}
	return g.HasCondition(func(s *plan.Scalar) bool {
		return keyedTerms(s, mayBeKey) != nil || s.Func == plan.Or && !slices.ContainsFunc(s.Args, spans)
	})
}

// mayBeKey reports whether s is an equality of two expressions over columns.
func mayBeKey(s *plan.Scalar) bool {
	return (s.Func == plan.Eq || s.Func == plan.NotDistinct) && !s.Args[0].Cols().Empty() && !s.Args[1].Cols().Empty()
}

// keyedTerms returns the few terms of an OR or an IN if each has a key, or else nil.
func keyedTerms(s *plan.Scalar, isKey func(*plan.Scalar) bool) []*plan.Scalar {
	if s.Func != plan.Or && s.Func != plan.In || len(s.Args) > maxBranches {
		return nil
	}
	terms := alternatives(s)
	if len(terms) < 2 || slices.ContainsFunc(terms, func(term *plan.Scalar) bool { return !slices.ContainsFunc(plan.Conjuncts(term), isKey) }) {
		return nil
	}
	return terms
}

// alternatives returns the terms of an OR, or the equalities that an IN stands for.
func alternatives(s *plan.Scalar) []*plan.Scalar {
	if s.Func == plan.Or {
		return s.Args
	}
	var terms []*plan.Scalar
	for i, item := range s.Args[1:] {
		if !slices.ContainsFunc(s.Args[1:1+min(i, maxBranches)], item.Equal) {
			terms = append(terms, plan.Test(plan.Eq, s.Args[0], item))
		}
	}
	return terms
}
