// Package plan defines scalar expressions and the built-in operators.
//
// A plan is a tree of [Node] values built with [NewNode]. Columns are named by
// query-wide ids from a [Columns] table, never by position. The two inputs of
// a join never output the same id, but an id may be defined again where the first
// is out of scope. A [Query] is a plan with its columns.
//
// Most operators are both logical and physical: they state what is true of
// their output (Derive), what they need of their inputs to meet a requirement
// (Require), and what they deliver (Deliver). [Join] and [Apply] are logical
// only; [HashJoin], [MergeJoin], [Exchange], [LocalExchange], [Sort] and
// [SharedScan] are physical only. Operators are used by pointer and never
// change once they are in a plan.
//
// The set of operators is open: see [memo.Operator] and [search.Physical].
package plan
