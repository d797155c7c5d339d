package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// ReadShared lets a consumer read the rows that the producer stored:
//
//	Ref(copy)   =>   SharedScan
//
// The scan has a plan only below a With that computes the producer.
func readShared() Rule {
	return essential(On("ReadShared", func(c *Context, r *plan.Ref, _ []*memo.Group) {
		c.Emit(&plan.SharedScan{SharedRead: r.SharedRead})
	}))
}

// InlineShared drops the producer, so that every consumer runs its own copy:
//
//	With(producer, body)   =>   body
//
// That is wrong if the copies could differ. The body keeps a group of its own,
// under a projection that does nothing, since only it may read the producer.
func inlineShared() Rule {
	return essential(On("InlineShared", func(c *Context, w *plan.With, in []*memo.Group) {
		if !w.Once {
			c.Emit(&plan.Project{Pass: in[1].Logical().Cols}, in[1])
		}
	}))
}

// maxUsefulKeys bounds the ways of storing a producer that are tried, since
// the goals of its consumers are solved once for each.
const maxUsefulKeys = 2

// withUsefulKeys tells each With on which columns its consumers join and group.
func withUsefulKeys(n *plan.Node) *plan.Node {
	inputs := make([]*plan.Node, len(n.Inputs))
	for i, in := range n.Inputs {
		inputs[i] = withUsefulKeys(in)
	}
	op := n.Op
	if w, ok := op.(*plan.With); ok {
		told := *w
		told.Useful = usefulKeys(w.ID, inputs[1])
		op = &told
	}
	if op == n.Op && slices.Equal(inputs, n.Inputs) {
		return n
	}
	return &plan.Node{Op: op, Inputs: inputs, Logical: n.Logical}
}

// usefulKeys returns the producer's columns that body most often partitions
// on, alone and together.
func usefulKeys(id props.SharedID, body *plan.Node) [][]props.ColID {
	source := map[props.ColID]props.ColID{}
	for n := range body.All() {
		if r, ok := n.Op.(*plan.Ref); ok && r.ID == id {
			for _, c := range r.Cols {
				source[c.Out] = c.In
			}
		}
	}
	var seen []props.ColSet
	votes := map[props.ColSet]int{}
	vote := func(keys props.ColSet) {
		if votes[keys]++; votes[keys] == 1 {
			seen = append(seen, keys)
		}
	}
	for n := range body.All() {
		for _, keys := range partitionKeys(n.Op) {
			var together props.ColSet
			for _, c := range keys {
				if from, ok := source[c]; ok {
					together = together.With(from)
					vote(props.Cols(from))
				}
			}
			if together.Len() > 1 {
				vote(together)
			}
		}
	}
	// Among equals, more columns spread the rows better.
	slices.SortStableFunc(seen, func(a, b props.ColSet) int { return cmp.Or(votes[b]-votes[a], b.Len()-a.Len()) })
	var useful [][]props.ColID
	for _, keys := range seen[:min(len(seen), maxUsefulKeys)] {
		useful = append(useful, keys.List())
	}
	return useful
}

func partitionKeys(op plan.Operator) [][]props.ColID {
	switch op := op.(type) {
	case *plan.Join:
		return [][]props.ColID{op.KeyCols(0), op.KeyCols(1)}
	case *plan.Aggregate:
		return [][]props.ColID{op.Keys}
	case *plan.Window:
		return [][]props.ColID{op.Partition}
	}
	return nil
}
