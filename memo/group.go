package memo

import (
	"fmt"

	"github.com/weir/weir/props"
)

// GroupID numbers the groups of a memo from 1, in the order they were made.
type GroupID int32

// String prints the id as G1.
func (id GroupID) String() string { return fmt.Sprintf("G%d", int32(id)) }

// Group is a set of expressions that return the same rows.
type Group struct {
	id GroupID
	// mergedInto is set once the group has been found equal to another.
	mergedInto *Group
	logical    props.Logical
	exprs      []*Expr
	// users are the expressions that have it as an input, until the memo is sealed.
	users []*Expr
	goals []*Goal
	// hashes are those of the first few goals.
	hashes []uint32
	// placed are the goals that ask for a place alone, without and with Bare.
	placed [6]*Goal
}

// ID returns the group's id.
func (g *Group) ID() GroupID { return g.Current().id }

// Logical returns what is true of the group's rows. Do not change it.
func (g *Group) Logical() *props.Logical { return &g.Current().logical }

// Exprs returns the group's expressions, oldest first. Do not change the slice.
func (g *Group) Exprs() []*Expr { return g.Current().exprs }

// Goals returns the requirements that have been made of the group, oldest first.
func (g *Group) Goals() []*Goal { return g.Current().goals }

// Current returns the group that g has been merged into, or g.
func (g *Group) Current() *Group {
	for g.mergedInto != nil {
		g = g.mergedInto
	}
	return g
}

// ExprID numbers the expressions of a memo from 0, in the order they were made.
type ExprID int32

// Expr is an operator over groups. Do not change its fields.
type Expr struct {
	Op     Operator
	Inputs []*Group
	// Rule names the rule that made the expression. It is empty for the query's own.
	Rule string

	id      ExprID
	version Version
	group   *Group
	hash    uint64
	// next chains the expressions with one hash.
	next *Expr
}

// ID returns the expression's id.
func (e *Expr) ID() ExprID { return e.id }

// Group returns the group that holds e, or nil if a merge showed e to be a duplicate.
func (e *Expr) Group() *Group { return e.group }

// Version returns the memo's version when e was added, or its group last merged.
func (e *Expr) Version() Version { return e.version }

// Version counts the changes to a memo.
type Version int32
