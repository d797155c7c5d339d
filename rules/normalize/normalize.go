package normalize

import (
	"context"
	"errors"
	"fmt"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

// Rule is a named rewrite of a whole plan. Most are made with [On].
type Rule struct {
	Name string
	// Rewrite returns a plan with the same rows and columns as root, or root
	// itself. It builds new nodes and changes none.
	Rewrite func(c *Context, root *plan.Node) (*plan.Node, error)
}

// Context is what a rule works with.
type Context struct {
	// Columns hands out the ids of new columns.
	Columns  *plan.Columns
	Settings settings.Settings

	ctx context.Context
}

// Err returns an error once the caller has cancelled the work.
func (c *Context) Err() error { return c.ctx.Err() }

// Rules returns the built-in rules, in the order in which they run.
func Rules() []Rule { return nil }

// Run applies each rule once, in order. It returns a new query, with its own
// clone of q.Columns, and leaves q untouched.
func Run(ctx context.Context, q *plan.Query, s settings.Settings, rules []Rule) (*plan.Query, error) {
	c, root := &Context{Columns: q.Columns.Clone(), Settings: s, ctx: ctx}, q.Root
	for _, rule := range rules {
		next, err := rule.Rewrite(c, root)
		if err == nil && next == nil {
			err = errors.New("it returned no plan")
		}
		if err != nil {
			return nil, fmt.Errorf("rewrite %s: %w", rule.Name, err)
		}
		root = next
	}
	return &plan.Query{Root: root, Columns: c.Columns}, nil
}
