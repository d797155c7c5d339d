// Package memo stores many plans for one query in little space.
//
// A [Group] is one logical result. It holds every known [Expr] that computes
// that result: an [Operator] whose inputs are groups. Three joins in any order
// are, in part:
//
//	G1: Scan a    G4: Join G1 G2
//	G2: Scan b    G5: Join G2 G3
//	G3: Scan c    G6: Join G4 G3 | Join G1 G5
//
// Expressions are interned, so adding one twice finds the first. If it turns
// up in a second group, the two groups are one result and are merged.
//
// A [Goal] is a group with a physical requirement on it, and remembers what the
// search has learnt: its cheapest plan, that it has none, or that it has none
// under some cost.
//
// The package knows no SQL and no concrete operator. A [Memo] is not safe for
// concurrent use.
package memo
