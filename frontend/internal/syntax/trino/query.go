package trino

import pg "github.com/pganalyze/pg_query_go/v6"

func queryNode(s *pg.SelectStmt) *pg.Node { return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}} }

func newSelect() *pg.SelectStmt {
	return &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT}
}

// selectAll returns SELECT * FROM a table.
func selectAll(table *pg.Node, at int32) *pg.SelectStmt {
	s := newSelect()
	s.TargetList = []*pg.Node{pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, at), at)}
	s.FromClause = []*pg.Node{table}
	return s
}

func derivedTable(query *pg.Node, lateral bool) *pg.Node {
	return &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{Subquery: query, Lateral: lateral}}}
}

func (p *parser) query() *pg.SelectStmt {
	defer p.ascend()
	if !p.descend() {
		return newSelect()
	}
	at, with := p.here(), p.with()
	enclosed := p.is("(") && !p.isAt(p.brackets[p.at].closing+1, "union", "intersect", "except")
	s := p.union()
	if enclosed && (with != nil || p.isAt(p.at, "order", "offset", "limit", "fetch")) && !p.keepsOrder(s) {
		// The clauses outside the brackets see only the result of those inside.
		s = selectAll(derivedTable(queryNode(s), false), at)
	}
	if with != nil {
		s.WithClause = with
	}
	if p.is("order") {
		s.SortClause = p.orderBy()
	}
	p.limit(s)
	return s
}

// keepsOrder reports whether a query in brackets is all of the query around it
// but for a WITH, and so gives the result its order.
func (p *parser) keepsOrder(s *pg.SelectStmt) bool {
	return s.WithClause == nil && !p.isAt(p.at, "order", "offset", "limit", "fetch")
}

func (p *parser) subquery() *pg.Node {
	p.expect("(")
	defer p.expect(")")
	return queryNode(p.query())
}

func (p *parser) with() *pg.WithClause {
	at := p.here()
	if !p.accept("with") {
		return nil
	}
	if p.isAt(p.at, "function", "session") && p.peek(1).isName() {
		p.failf("WITH FUNCTION and WITH SESSION are not supported")
	}
	with := &pg.WithClause{Recursive: p.accept("recursive"), Location: at}
	with.Ctes = p.list(func() *pg.Node {
		cte := &pg.CommonTableExpr{Location: p.here(), Ctematerialized: pg.CTEMaterialize_CTEMaterializeDefault}
		if cte.Ctename = p.name(); p.is("(") {
			cte.Aliascolnames = p.names()
		}
		p.expect("as")
		cte.Ctequery = p.subquery()
		return &pg.Node{Node: &pg.Node_CommonTableExpr{CommonTableExpr: cte}}
	})
	return with
}

func (p *parser) union() *pg.SelectStmt {
	s := p.intersection()
	for {
		switch {
		case p.accept("union"):
			s = p.setOperation(pg.SetOperation_SETOP_UNION, s, p.intersection)
		case p.accept("except"):
			s = p.setOperation(pg.SetOperation_SETOP_EXCEPT, s, p.intersection)
		default:
			return s
		}
	}
}

func (p *parser) intersection() *pg.SelectStmt {
	s := p.queryPrimary()
	for p.accept("intersect") {
		s = p.setOperation(pg.SetOperation_SETOP_INTERSECT, s, p.queryPrimary)
	}
	return s
}

func (p *parser) setOperation(op pg.SetOperation, left *pg.SelectStmt, operand func() *pg.SelectStmt) *pg.SelectStmt {
	s := newSelect()
	s.Op, s.All, s.Larg = op, p.acceptOne("all", "distinct") == "all", left
	p.refuse("CORRESPONDING", "corresponding")
	s.Rarg = operand()
	return s
}

func (p *parser) queryPrimary() *pg.SelectStmt {
	switch at := p.here(); {
	case p.accept("select"):
		return p.selection()
	case p.accept("table"):
		return selectAll(&pg.Node{Node: &pg.Node_RangeVar{RangeVar: p.tableName()}}, at)
	case p.accept("values"):
		s := newSelect()
		s.ValuesLists = p.list(func() *pg.Node {
			value := p.expr()
			if row := value.GetRowExpr(); len(row.GetArgs()) > 1 { // The binder takes any lone row apart.
				return pg.MakeListNode(row.Args)
			}
			return pg.MakeListNode([]*pg.Node{value})
		})
		return s
	case p.is("("):
		return p.subquery().GetSelectStmt()
	}
	p.unexpected("a query")
	return newSelect()
}

func (p *parser) selection() *pg.SelectStmt {
	s := newSelect()
	if p.accept("distinct") {
		s.DistinctClause = []*pg.Node{{}}
	} else if !p.isAt(p.at+1, ",", ".", "from", "as") {
		p.accept("all")
	}
	s.TargetList = p.list(p.selectItem)
	if p.accept("from") {
		s.FromClause = p.list(p.relation)
	}
	if p.accept("where") {
		s.WhereClause = p.expr()
	}
	if p.accept("group") {
		p.expect("by")
		s.GroupDistinct = p.acceptOne("all", "distinct") == "distinct"
		s.GroupClause = p.list(p.groupingElement)
	}
	if p.accept("having") {
		s.HavingClause = p.expr()
	}
	if p.accept("window") {
		s.WindowClause = p.list(p.namedWindow)
	}
	return s
}

func (p *parser) selectItem() *pg.Node {
	at := p.here()
	if p.accept("*") {
		return pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, at), at)
	}
	value := p.expr()
	if ref := value.GetColumnRef(); ref != nil && p.accept(".", "*") {
		ref.Fields = append(ref.Fields, pg.MakeAStarNode())
		p.refuse("naming the columns of a *", "as")
		return pg.MakeResTargetNodeWithVal(value, at)
	}
	p.refuse(".* after an expression", ".", "*")
	return pg.MakeResTargetNodeWithNameAndVal(p.alias(), value, at)
}

// alias reads [AS] name, or returns "". Some words that start a clause are not reserved.
func (p *parser) alias() string {
	next := p.peek(1)
	count := next.kind == number || p.isAt(p.at+1, "?", "all")
	switch {
	case p.accept("as"):
	case !p.peek(0).isName(),
		p.isAt(p.at, "limit", "offset") && count,
		p.is("fetch") && p.isAt(p.at+1, "first", "next"),
		p.is("window") && next.isName() && p.isAt(p.at+2, "as"),
		p.is("tablesample") && p.isAt(p.at+1, "bernoulli", "system"):
		return ""
	}
	return p.typedName()
}

func groupingSet(kind pg.GroupingSetKind, content []*pg.Node, at int32) *pg.Node {
	return &pg.Node{Node: &pg.Node_GroupingSet{GroupingSet: &pg.GroupingSet{Kind: kind, Content: content, Location: at}}}
}

func (p *parser) groupingElement() *pg.Node {
	switch at := p.here(); {
	case p.accept("rollup"):
		return groupingSet(pg.GroupingSetKind_GROUPING_SET_ROLLUP, p.enclosed("(", ")", p.expr), at)
	case p.accept("cube"):
		return groupingSet(pg.GroupingSetKind_GROUPING_SET_CUBE, p.enclosed("(", ")", p.expr), at)
	case p.accept("grouping", "sets"):
		p.expect("(")
		defer p.expect(")")
		return groupingSet(pg.GroupingSetKind_GROUPING_SET_SETS, p.list(p.groupingKeys), at)
	}
	return p.groupingKeys()
}

func (p *parser) groupingKeys() *pg.Node {
	if at := p.here(); p.accept("(", ")") {
		return groupingSet(pg.GroupingSetKind_GROUPING_SET_EMPTY, nil, at)
	}
	return p.expr()
}

func (p *parser) orderBy() []*pg.Node {
	p.expect("order", "by")
	return p.list(func() *pg.Node {
		at, key := p.here(), p.expr()
		direction, nulls := pg.SortByDir_SORTBY_DEFAULT, pg.SortByNulls_SORTBY_NULLS_DEFAULT
		if p.acceptOne("asc", "desc") == "desc" {
			direction = pg.SortByDir_SORTBY_DESC
		}
		if p.accept("nulls") && p.expectOne("first", "last") == "first" {
			nulls = pg.SortByNulls_SORTBY_NULLS_FIRST
		}
		return pg.MakeSortByNode(key, direction, nulls, at)
	})
}

func (p *parser) limit(s *pg.SelectStmt) {
	if p.accept("offset") {
		s.LimitOffset = p.rowCount()
		p.acceptOne("row", "rows")
	}
	switch at := p.here(); {
	case p.accept("limit", "all"):
	case p.accept("limit"):
		s.LimitCount, s.LimitOption = p.rowCount(), pg.LimitOption_LIMIT_OPTION_COUNT
	case p.accept("fetch"):
		p.expectOne("first", "next")
		s.LimitCount, s.LimitOption = pg.MakeAConstIntNode(1, at), pg.LimitOption_LIMIT_OPTION_COUNT
		if !p.isAt(p.at, "row", "rows") {
			s.LimitCount = p.rowCount()
		}
		if p.expectOne("row", "rows"); !p.accept("with", "ties") {
			p.expect("only")
		} else if s.LimitOption = pg.LimitOption_LIMIT_OPTION_WITH_TIES; len(s.SortClause) == 0 {
			p.failf("WITH TIES needs an ORDER BY")
		}
	}
}

func (p *parser) rowCount() *pg.Node {
	if p.peek(0).kind != number && !p.is("?") {
		p.unexpected("a number of rows")
	}
	return p.primary()
}
