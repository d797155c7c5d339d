package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/plan"
)

// qualifyClause is the clause of a scope in which QUALIFY is bound.
const qualifyClause = "QUALIFY"

// withoutQualify parts the entries of WINDOW from the condition of QUALIFY, which may be nil.
func (b *binder) withoutQualify(clause []*pg.Node) (windows []*pg.Node, condition *pg.Node) {
	if last := len(clause) - 1; last >= 0 {
		if def := clause[last].GetWindowDef(); b.sql.Form(def.Location) == syntax.Qualify {
			return clause[:last], def.PartitionClause[0]
		}
	}
	return clause, nil
}

// qualify binds the condition after the select list, and returns what it does to the windows' rows.
func (b *binder) qualify(list *scope, n *pg.Node) func(*plan.Node) *plan.Node {
	if n == nil || b.err != nil {
		return func(input *plan.Node) *plan.Node { return input }
	}
	sc := list.block.scope(list.environment, list.fields, qualifyClause)
	sc.grouped, sc.windows = true, true
	condition := sc.lift(b.clauseCondition(sc, n))
	if list.block.windowCalls == 0 {
		b.failf(location(n), "QUALIFY needs a window function, in it or in the select list")
	}
	return func(input *plan.Node) *plan.Node { return lower.Filter(sc.stage.Over(input), condition) }
}
