package search

import (
	"fmt"

	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Rule adds other ways to compute what a pattern matches.
type Rule struct {
	// Name tells the rule from the others in traces and errors.
	Name    string
	Pattern Pattern
	// Apply is called once for each match. To fire, it calls [Context.Emit].
	// It must emit the same expressions if it is given the same match again.
	Apply func(c *Context, match Binding)
	// Essential rules run even past the budget, since no plan exists without them.
	Essential bool
	// TopDown rules see an expression before any other rule does, and before
	// those below it that came with it. Their pattern must have no inputs.
	TopDown bool
}

// Pattern describes the top of an expression. The zero value matches any
// group without looking into it.
type Pattern struct {
	// Accepts says whether an operator fits.
	Accepts func(memo.Operator) bool
	// Inputs are patterns for the first inputs.
	Inputs []Pattern
}

// Match returns the pattern of an operator of type T whose first inputs match inputs.
func Match[T memo.Operator](inputs ...Pattern) Pattern {
	return Pattern{Accepts: func(op memo.Operator) bool { _, ok := op.(T); return ok }, Inputs: inputs}
}

// Binding is one match of a pattern.
type Binding struct {
	// Expr is nil where the pattern was the zero value.
	*memo.Expr
	// Below holds the matches of the pattern's inputs.
	Below []Binding
}

// Context is what a rule uses to add to the memo.
type Context struct {
	s    *searcher
	rule *Rule
	// match is the top of the match, and group is where Emit adds.
	match *memo.Expr
	group *memo.Group
}

// Add returns the group of op over inputs, for use as an input of what the
// rule emits.
func (c *Context) Add(op memo.Operator, inputs ...*memo.Group) *memo.Group {
	return c.s.memo.Add(c.rule.Name, op, inputs...)
}

// AddTree is [Context.Add] for a whole plan.
func (c *Context) AddTree(n *memo.Node) *memo.Group { return c.s.memo.AddTree(c.rule.Name, n) }

// Group returns the group of the match.
func (c *Context) Group() *memo.Group { return c.group }

// Estimator returns the search's estimator, for a rule that sizes up a result
// before adding it.
func (c *Context) Estimator() Estimator { return c.s.config.Estimator }

// Emit says that op over inputs returns the same rows and columns as the match.
func (c *Context) Emit(op memo.Operator, inputs ...*memo.Group) { c.EmitInto(c.group, op, inputs...) }

// EmitInto says that op over inputs returns the same rows and columns as g.
func (c *Context) EmitInto(g *memo.Group, op memo.Operator, inputs ...*memo.Group) {
	c.s.logicals = memo.Logicals(c.s.logicals[:0], inputs)
	if c.keepsColumns(g, outputCols(op, c.s.logicals)) {
		c.s.memo.AddTo(g, c.rule.Name, op, inputs...)
	}
}

// Equate says that g returns the same rows and columns as the match, as the
// input of an operator that does nothing would.
func (c *Context) Equate(g *memo.Group) {
	if c.keepsColumns(c.group, g.Logical().Cols) {
		c.s.memo.Merge(c.group, g)
	}
}

// Remaining returns how much of the budget is left. An expression takes one unit.
func (c *Context) Remaining() int {
	if c.s.crowded() {
		return 0
	}
	return c.s.remaining()
}

// Truncated says that the rule left out alternatives to stay within the budget.
func (c *Context) Truncated() { c.s.meet("rule " + c.rule.Name + " left out alternatives") }

func (c *Context) keepsColumns(g *memo.Group, cols props.ColSet) bool {
	want := g.Logical().Cols
	if cols != want {
		c.s.fail(fmt.Errorf("rule %s changes the output columns from %s to %s", c.rule.Name, want, cols))
	}
	return cols == want
}

// outputCols returns op's output columns. An operator that rules emit in great
// numbers can spare the search its Derive by having an OutputCols method.
func outputCols(op memo.Operator, inputs []*props.Logical) props.ColSet {
	if quick, ok := op.(interface {
		OutputCols(inputs []*props.Logical) props.ColSet
	}); ok {
		return quick.OutputCols(inputs)
	}
	return op.Derive(inputs).Cols
}
