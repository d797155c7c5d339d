package verify

import (
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify/sim"
)

// ranking says what the ORDER BY, LIMIT and OFFSET of a query leave open. It is
// read from the SQL, so that it owes nothing to the planner under test.
type ranking struct {
	// sql is the query with no OFFSET and a far larger LIMIT, and with a column
	// added for each sort key that is not one already.
	sql string
	// keys are the positions of the sort keys in the result of sql.
	keys []int
	// offset is the query's, and limit is that of sql.
	offset, limit int
	// cutApart is set if the result is in another order than its LIMIT. Then sql
	// keeps the LIMIT, and the rows that tie at the cut are unknown.
	cutApart bool
}

// maxTies is how many rows past a LIMIT are read in search of ties.
const maxTies = 200_000

// rank reads the ranking of a query that gave the answer want. It returns nil
// if the query has none of the three clauses.
func rank(query string, want *sim.Answer) (*ranking, error) {
	tree, err := pg.Parse(query)
	if err != nil {
		return nil, err
	}
	if len(tree.GetStmts()) != 1 {
		return nil, errors.New("not one statement")
	}
	s := tree.GetStmts()[0].GetStmt().GetSelectStmt()
	if len(s.GetSortClause()) == 0 && s.GetLimitCount() == nil && s.GetLimitOffset() == nil {
		return nil, nil
	}
	if offset := s.GetLimitOffset(); offset != nil && offset.GetAConst() == nil {
		return nil, errors.New("the OFFSET is no literal")
	}
	r := &ranking{offset: int(s.GetLimitOffset().GetAConst().GetIval().GetIval())}
	r.limit = r.offset + len(want.Rows) + maxTies
	s.LimitCount, s.LimitOffset, s.LimitOption = pg.MakeAConstIntNode(int64(r.limit), -1), nil, pg.LimitOption_LIMIT_OPTION_COUNT
	width := len(want.Columns)
	for _, item := range s.GetSortClause() {
		key := item.GetSortBy().GetNode()
		at := outputPosition(key, want.Columns, s.GetOp() != pg.SetOperation_SETOP_NONE)
		if at == ambiguous {
			return nil, errors.New("several columns have the name of a sort key")
		}
		if at < 0 {
			s.TargetList = append(s.TargetList, pg.MakeResTargetNodeWithVal(key, -1))
			at, width = width, width+1
		}
		r.keys = append(r.keys, at)
	}
	r.sql, err = pg.Deparse(tree)
	return r, err
}

// rankPlan is rank by the bound query.
func rankPlan(q *plan.Query, want *sim.Answer) (*ranking, error) {
	r := &ranking{}
	var order props.Ordering
	var widen func(*plan.Node) *plan.Node
	widen = func(n *plan.Node) *plan.Node {
		out := *n
		if limit, ok := n.Op.(*plan.Limit); ok {
			r.offset, order = int(limit.Offset), limit.Order
			r.limit = r.offset + len(want.Rows) + maxTies
			out.Op = &plan.Limit{Count: int64(r.limit), Order: order}
			return &out
		}
		last := len(n.Inputs) - 1
		out.Inputs = append(slices.Clone(n.Inputs[:last]), widen(n.Inputs[last]))
		return &out
	}
	wide := *q
	output, ok := q.Root.Op.(*plan.Output)
	if !ok {
		return nil, errors.New("the query has no output")
	}
	cut := limited(q.Root)
	if cut {
		wide.Root = widen(q.Root)
	} else if len(output.Order) == 0 {
		return nil, nil
	}
	if !cut || !slices.Equal(output.Order, order) {
		r, wide.Root = &ranking{cutApart: cut}, new(*q.Root)
	}
	keyed := *output
	for _, key := range output.Order {
		r.keys = append(r.keys, len(keyed.Cols))
		keyed.Cols, keyed.Names = append(slices.Clip(keyed.Cols), key.Col), append(slices.Clip(keyed.Names), "key")
	}
	wide.Root.Op = &keyed
	var err error
	r.sql, err = sqlgen.DuckDB.Query(&wide)
	return r, err
}

// ambiguous is the position of a name that several columns have. Which of them it
// means depends on their aliases, which the headings do not show.
const ambiguous = -2

// outputPosition returns the result column that a sort key names, or -1. After
// a set operation, a table's name before the column's is ignored.
func outputPosition(key *pg.Node, columns []string, setOperation bool) int {
	if n := key.GetAConst().GetIval(); n != nil {
		return int(n.GetIval()) - 1
	}
	name := key.GetColumnRef().GetFields()
	if len(name) == 0 || len(name) > 1 && !setOperation {
		return -1
	}
	named := func(c string) bool { return strings.EqualFold(c, name[len(name)-1].GetString_().GetSval()) }
	at := slices.IndexFunc(columns, named)
	if slices.ContainsFunc(columns[at+1:], named) {
		return ambiguous
	}
	return at
}
