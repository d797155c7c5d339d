package rules

import (
	"slices"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// sourcePath is the way from the input of a top-N down to the rows that have its first sort keys.
// Each row at its top comes of one row of the source, whichever others there are.
type sourcePath struct {
	steps  []pathStep
	source *memo.Group
	keys   []*plan.Scalar
}

// pathStep is an expression that is left by one of its inputs, with the sort keys as its output spells them.
type pathStep struct {
	*memo.Expr
	side int
	keys []*plan.Scalar
}

// drops reports whether some rows of the step's input may come to nothing.
func (s pathStep) drops() bool {
	j, joins := s.Op.(*plan.Join)
	_, filters := s.Op.(*plan.Filter)
	return filters || joins && j.Kind != plan.Left && j.Kind != plan.Mark
}

// sortedSource follows the first sort key down to the input of the lowest join. It keeps the further
// keys as long as that input has them, and must keep one after those of the partition. It passes one
// aggregate, unless rows are dropped above that or its keys do not tell the rows of the input apart.
func sortedSource(g *memo.Group, keys []*plan.Scalar, partition int) (found sourcePath) {
	var steps []pathStep
	var groups props.ColSet
	for len(keys) > partition && size(keys) <= maxKeySize {
		step := pathStep{Expr: written(g), keys: keys}
		switch op := step.Op.(type) {
		case *plan.Project:
			keys = inlined(op, keys)
		case *plan.Filter:
		case *plan.Aggregate:
			if op.Step != plan.Whole || len(op.Keys) == 0 || !groups.Empty() || slices.ContainsFunc(steps, pathStep.drops) {
				return found
			}
			groups, keys = op.GroupKeys(), sortKeysBelow(op, keys)
		case *plan.Join:
			if op.Reducer {
				return sourcePath{}
			}
			if op.Kind == plan.Inner && !keys[0].Cols().SubsetOf(step.Inputs[0].Logical().Cols) {
				step.side = 1
			}
			in := step.Inputs[step.side]
			if keys = comparableOn(keys, in); len(keys) <= partition || !op.Kind.Outputs(0) || op.Kind.Pads(0) {
				return found
			}
			if groups.Empty() || in.Logical().Unique(groups) {
				found = sourcePath{append(steps, step), in, keys}
			}
		default:
			return found
		}
		steps, g = append(steps, step), step.Inputs[step.side]
	}
	return found
}

// comparableOn returns the first sort keys that can be compared on the rows of g, up to one that can fail.
func comparableOn(keys []*plan.Scalar, g *memo.Group) []*plan.Scalar {
	for i, key := range keys {
		if key.Constant() || !sortsAsCompared(key.Type) || !key.Cols().SubsetOf(g.Logical().Cols) {
			return keys[:i]
		}
		if key.CanFail() {
			return keys[:i+1]
		}
	}
	return keys
}

// pilotTop returns the position of the highest step that may leave fewer rows than it reads.
func (p sourcePath) pilotTop() int {
	return slices.IndexFunc(p.steps, func(s pathStep) bool {
		_, groups := s.Op.(*plan.Aggregate)
		return groups || s.drops()
	})
}

// repeatable reports whether a second run of a pilot's steps has as many rows, with the same keys.
// The results of an aggregate at its top may differ, but not the groups.
func (p sourcePath) repeatable() bool {
	top := p.steps[p.pilotTop()]
	rows, groups := top.Group(), props.ColSet{}
	if a, ok := top.Op.(*plan.Aggregate); ok {
		rows, groups = top.Inputs[0], a.GroupKeys()
	}
	return !variesIn(rows, groups) && !variesIn(p.source, plan.ColsOf(p.keys))
}

// over returns the steps from one position on, over other rows than the source's.
func (p sourcePath) over(c *Context, rows *memo.Group, from int) *memo.Group {
	for _, step := range slices.Backward(p.steps[from:]) {
		inputs := slices.Clone(step.Inputs)
		inputs[step.side] = rows
		rows = c.Add(step.Op, inputs...)
	}
	return rows
}
