// Package sql builds SELECT blocks from operators, for the writers of all dialects.
package sql

import "github.com/weir/weir/props"

// Block is one SELECT. Operators add to their input's block while SQL's order
// of evaluation allows, which keeps the text shallow.
type Block struct {
	// Stem is what the block is named after, in a dialect that names blocks.
	Stem string
	// Whole, if set, is the complete query, and only Cols counts besides.
	Whole string

	Cols props.ColSet
	// Stored spells the columns of a table, which From has under other names.
	Stored map[props.ColID]string
	// Computed holds the expressions of the Cols that From does not have.
	Computed    map[props.ColID]string
	From, Where []string
	// Joins is set if From is a run of joins that another can follow.
	Joins bool
	// Tail is what follows WHERE.
	Tail string
}

// Define has b compute column c.
func (b *Block) Define(c props.ColID, expr string) {
	if b.Computed == nil {
		b.Computed = map[props.ColID]string{}
	}
	b.Computed[c] = expr
}
