// Package fragmenter cuts a physical plan into the fragments that a cluster
// schedules.
//
// [Cut] makes a [Fragment] of the input of each remote exchange, and leaves a
// [RemoteSource] in the exchange's place. Fragments that stream rows to each
// other form a [Section]. A materialized exchange or a shared subplan ends a
// section: its rows go to a temporary table ([TempWrite], [TempFinish]) that
// later sections read ([TempScan]). Sections form a DAG, with section 0, which
// returns the result, last.
//
// [Reassign] and [TagGrouped] are Presto's passes for bucketed tables. They are
// for trees that a greedy planner made; the memo decides both by cost.
//
// A [Finished] leaf carries a section that has run into a plan made again.
//
// A [Plan] is saved with [encoding/json] and loaded with [Read].
package fragmenter
