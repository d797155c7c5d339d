// Package search finds the cheapest physical plan in a memo, top down, as
// Graefe's Cascades framework does.
//
// [Run] works in two phases. Exploration fires each [Rule] on each match of
// its [Pattern] until the memo stops growing; all merging of groups happens
// here. Costing then solves the root's goal. To solve a goal, it asks each
// [Physical] expression of the group and each [Enforcer] what they would need
// of their inputs, solves those goals in turn, and keeps the cheapest sum:
//
//	G3 together on {a}
//	    HashJoin   over  G1 hash(a), G2 hash(b)       40 + 90 + 30
//	    HashJoin   over  G1 together on {a}, G2 replicated   55 + 90 + 80
//	    Exchange   over  G3 any, no enforcer          120 + 75
//
// A step's price depends only on what its goal and its inputs' goals state
// (see [Step]), so one winner for each goal is exactly optimal. Branch and
// bound skips what cannot win and never changes the winner's cost.
//
// The budget counts work, not time, so one input always gives one plan. Past
// the budget, the search finishes with the first plans it finds and reports
// itself incomplete.
//
// The package knows no SQL and no concrete operator.
package search
