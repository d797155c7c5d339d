// Package render prints plans for people.
//
// [Text] and [DOT] show a plan that has been cut into fragments, [Tree] shows
// any operator tree, logical or physical, and [Diff] says where two plans for
// one query differ. Equal plans give equal bytes.
//
// An operator from another package appears by its Name, followed by its
// arguments if it is a [plan.Describer].
//
// # Joins
//
// A join's first input is its probe side and its second its build side. Its
// distribution is not stored in the plan, but read from where its inputs are:
//
//	partitioned       both sides come through a repartitioning exchange
//	probe in place    only the build side does
//	build in place    only the probe side does
//	co-located        neither does: both are read where they are stored
//	broadcast         an exchange copies the build side to every worker
//	replicated        every worker reads its own copy of the build side
//	single node       both sides are on one node
//
// # Columns
//
// A column goes by its name. Where several in one plan share a name they are
// told apart by their table, as in n1.name, or else by a number, as in sum_2.
package render
