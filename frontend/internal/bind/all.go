package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/syntax"
)

// This file spells out GROUP BY ALL and ORDER BY ALL as ordinals.

// isAll reports whether a key stands for ALL, which must be the only one of its clause.
func (b *binder) isAll(key *pg.Node, keys int) bool {
	ref := key.GetColumnRef()
	all := ref != nil && b.sql.Form(ref.Location) == syntax.All
	if all && keys > 1 {
		b.failf(ref.Location, "ALL cannot stand beside other keys")
	}
	return all
}

// groupClause returns the keys of GROUP BY. Those of ALL are the entries that read a
// column of FROM and have no aggregate or window. It finds them by binding each on trial.
func (b *binder) groupClause(sc *scope, clause []*pg.Node) []*pg.Node {
	if !b.isAll(first(clause), len(clause)) {
		return clause
	}
	sc.block.byAll = true
	var keys []*pg.Node
	for i, it := range sc.block.items {
		blk := *sc.block
		trial := blk.scope(sc.environment, sc.fields, "SELECT")
		trial.grouped, trial.windows = true, true
		if trial.lift(b.entry(trial, it)); blk.ungrouped == 0 || blk.grouping != nil || blk.windowCalls > 0 {
			continue
		}
		for _, call := range blk.unknown {
			b.mayAggregate(call)
		}
		keys = append(keys, pg.MakeAConstIntNode(int64(i+1), location(it.node)))
	}
	return keys
}

// orderClause returns the keys of an ORDER BY over that many outputs.
func (b *binder) orderClause(clause []*pg.Node, outputs int) []*pg.Node {
	by := first(clause).GetSortBy()
	if !b.isAll(by.GetNode(), len(clause)) {
		return clause
	}
	keys := make([]*pg.Node, outputs)
	for i := range keys {
		keys[i] = byOrdinal(by, i)
	}
	return keys
}

// byOrdinal returns a key that sorts on the output at a position, in the direction of by.
func byOrdinal(by *pg.SortBy, at int) *pg.Node {
	return pg.MakeSortByNode(pg.MakeAConstIntNode(int64(at+1), location(by.Node)), by.SortbyDir, by.SortbyNulls, by.Location)
}
