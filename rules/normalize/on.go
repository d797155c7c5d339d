package normalize

import (
	"cmp"
	"fmt"

	"github.com/weir/weir/plan"
)

// maxChain is how often a rule may rewrite what it has itself returned.
const maxChain = 10_000

// On returns a rule that offers each node whose operator is a T to rewrite,
// inputs first. To fire, rewrite returns another node with the same rows and
// columns; otherwise it returns nil or n. What it returns is offered to it in
// turn, so it must at some point stop firing.
func On[T plan.Operator](name string, rewrite func(c *Context, op T, n *plan.Node) *plan.Node) Rule {
	return Rule{Name: name, Rewrite: func(c *Context, root *plan.Node) (*plan.Node, error) {
		f := fixpoint{Context: c, done: map[*plan.Node]bool{}, rewrite: func(n *plan.Node) *plan.Node {
			if op, ok := n.Op.(T); ok {
				return rewrite(c, op, n)
			}
			return nil
		}}
		root = f.visit(root, 0)
		return root, f.err
	}}
}

// fixpoint applies a rewrite until it fires nowhere.
type fixpoint struct {
	*Context
	rewrite func(*plan.Node) *plan.Node
	done    map[*plan.Node]bool
	err     error
}

// visit rewrites n, which is the result of a chain of that many firings.
func (f *fixpoint) visit(n *plan.Node, chain int) *plan.Node {
	if f.err != nil || f.done[n] {
		return n
	}
	if chain > maxChain {
		f.err = fmt.Errorf("it does not end: it rewrote its own result %d times", maxChain)
		return n
	}
	n = mapInputs(n, func(in *plan.Node) *plan.Node { return f.visit(in, chain) })
	if f.err != nil {
		return n
	}
	next := f.rewrite(n)
	if next == nil || next == n {
		f.done[n] = true
		return n
	}
	if f.err = cmp.Or(f.sameColumns(n, next), f.Err()); f.err != nil {
		return n
	}
	return f.visit(next, chain+1)
}
