package explain

import (
	"slices"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// rewritten is a run of a rewrite that returned a new tree.
type rewritten struct {
	tally         *Tally
	columns       *plan.Columns
	before, after *plan.Node
}

// firing lists the operators that one tree has and the other lacks.
func (r rewritten) firing() Firing {
	names := r.columns.Namer()
	before, _ := spellTree(nil, r.before, names)
	after, _ := spellTree(nil, r.after, names)
	d := differ(before, after, Step.alike)
	f := Firing{Rule: r.tally.Rule, Kind: Rewrite}
	for _, s := range d.Removed {
		f.Removed = append(f.Removed, s.Operator)
	}
	for _, s := range d.Added {
		f.Added = append(f.Added, s.Operator)
	}
	return f
}

// spellTree appends the operators of a tree, and returns its tables. Each is
// spelt with the tables of its inputs, so that one that moves reads differently.
func spellTree(out []Step, n *plan.Node, names props.Namer) (steps []Step, tables []string) {
	at := len(out)
	out = append(out, Step{})
	var inputs []string
	for _, in := range n.Inputs {
		var below []string
		out, below = spellTree(out, in, names)
		inputs, tables = append(inputs, braced(below)), append(tables, below...)
	}
	text := call(n.Op.Name(), plan.Describe(n.Op, names))
	if leaf := leafOf(n.Op, len(n.Inputs)); leaf != nil {
		text, tables = text+": "+names.List(n.Logical.Cols.List()), []string{leaf.name}
	} else {
		text += " over " + strings.Join(inputs, " and ")
	}
	out[at].Operator = text
	slices.Sort(tables)
	return out, tables
}
