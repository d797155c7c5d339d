package explain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// order is a tree of joins over named tables.
type order struct {
	// left and right are nil in a leaf.
	left, right *order
	tables      []string
}

// String spells the order with every join in parentheses.
func (o *order) String() string {
	if o.left == nil {
		return o.tables[0]
	}
	return fmt.Sprintf("(%v, %v)", o.left, o.right)
}

// joins returns the joins of the tree, each after those below it.
func (o *order) joins() []*order {
	if o.left == nil {
		return nil
	}
	return slices.Concat(o.left.joins(), o.right.joins(), []*order{o})
}

// parseOrder reads the text of a [JoinOrder].
func parseOrder(text string) (*order, error) {
	// open holds the tree so far at each depth of parentheses.
	open := []*order{nil}
	add := func(next *order) {
		if top := open[len(open)-1]; top != nil {
			next = &order{top, next, slices.Concat(top.tables, next.tables)}
		}
		open[len(open)-1] = next
	}
	names := 0
	for _, token := range regexp.MustCompile(`"[^"]+"|[()]|[^\s(),]+`).FindAllString(text, -1) {
		switch token {
		case "(":
			open = append(open, nil)
		case ")":
			closed := open[len(open)-1]
			if open = open[:len(open)-1]; len(open) == 0 || closed == nil {
				return nil, errors.New("a ) closes nothing")
			}
			add(closed)
		default:
			if names++; names > maxMusts {
				return nil, fmt.Errorf("it may name at most %d tables", maxMusts)
			}
			add(&order{tables: []string{strings.Trim(token, `"`)}})
		}
	}
	switch {
	case len(open) > 1:
		return nil, errors.New("a ( is not closed")
	case names < 2:
		return nil, errors.New("it needs at least two tables, as in a,b,c or (a,b),(c,d)")
	}
	return open[0], nil
}
