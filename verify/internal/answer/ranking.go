package answer

import (
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// ranking says what the ORDER BY, LIMIT and OFFSET of a query leave open. It is
// read from the SQL, so that it owes nothing to the planner under test.
type ranking struct {
	// sql is the query without LIMIT and OFFSET, and with a column added for each
	// sort key that is not one already. It is empty if there is no such clause.
	sql string
	// keys are the positions of the sort keys in the result of sql.
	keys   []int
	offset int
}

// rank reads the ranking of a query whose result has the given columns.
func rank(query string, columns []string) (ranking, error) {
	tree, err := pg.Parse(query)
	if err != nil {
		return ranking{}, err
	}
	if len(tree.GetStmts()) != 1 {
		return ranking{}, errors.New("not one statement")
	}
	s := tree.GetStmts()[0].GetStmt().GetSelectStmt()
	if len(s.GetSortClause()) == 0 && s.GetLimitCount() == nil && s.GetLimitOffset() == nil {
		return ranking{}, nil
	}
	r := ranking{offset: int(s.GetLimitOffset().GetAConst().GetIval().GetIval())}
	s.LimitCount, s.LimitOffset, s.LimitOption = nil, nil, pg.LimitOption_LIMIT_OPTION_DEFAULT
	width := len(columns)
	for _, item := range s.GetSortClause() {
		key := item.GetSortBy().GetNode()
		at := outputPosition(key, columns, s.GetOp() != pg.SetOperation_SETOP_NONE)
		if at < 0 {
			s.TargetList = append(s.TargetList, pg.MakeResTargetNodeWithVal(key, -1))
			at, width = width, width+1
		}
		r.keys = append(r.keys, at)
	}
	r.sql, err = pg.Deparse(tree)
	return r, err
}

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
	return slices.IndexFunc(columns, func(c string) bool { return strings.EqualFold(c, name[len(name)-1].GetString_().GetSval()) })
}

// tied reports whether two neighbours in the result of r.sql may change places.
// So they may if a floating-point key tells them apart by rounding alone.
func (r ranking) tied(a, b Row) bool {
	for _, key := range r.keys {
		if !same(a[key], b[key]) {
			return false
		}
		if floating(a[key]) && a[key] != b[key] {
			break
		}
	}
	return true
}
