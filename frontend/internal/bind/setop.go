package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/plan"
)

func (b *binder) setOperation(env environment, s *pg.SelectStmt) relation {
	operands := []*pg.SelectStmt{s.Larg, s.Rarg}
	byName := b.isByName(s)
	switch {
	case byName:
		operands[0] = s.Larg.Larg
	case s.Op == pg.SetOperation_SETOP_UNION && b.inTrino(): // Its types depend on the brackets.
		operands = append(b.unionOperands(nil, s.Larg, s.All), s.Rarg)
	case s.Op == pg.SetOperation_SETOP_UNION:
		operands = b.unionOperands(b.unionOperands(nil, s.Larg, s.All), s.Rarg, s.All)
	}
	var names []string
	var leftmost []field
	branches := make([]lower.Branch, len(operands))
	for i, operand := range operands {
		r := b.subquery(env, asNode(operand))
		if byName {
			r.fields, names = b.byName(r.fields, names, asNode(operand))
		}
		if branches[i].Node = r.node; i == 0 {
			leftmost = r.fields
		}
		for _, f := range r.fields {
			if branches[i].Values = append(branches[i].Values, b.read(f.source)); i == 0 && !byName {
				names = append(names, f.name)
			}
		}
		if len(r.fields) != len(names) {
			b.failf(location(asNode(operand)), "this branch of a set operation has %d columns, and the first has %d", len(r.fields), len(names))
		}
	}
	for len(branches[0].Values) < len(names) {
		branches[0].Values = append(branches[0].Values, plan.Null(catalog.Type{}))
	}
	if b.err != nil {
		return nothing()
	}
	if b.inTrino() {
		if err := unifyBranches(branches, s.Op != pg.SetOperation_SETOP_UNION || !s.All); err != nil {
			b.failf(location(asNode(s.Rarg)), "%v", err)
		}
	}
	tables, err := lower.Align(b.columns, names, branches)
	if err != nil {
		b.failf(location(asNode(s.Rarg)), "%v", err)
		return nothing()
	}
	r := named(b.combine(s, names, tables), names)
	for i, f := range leftmost {
		r.fields[i].postgresName = f.postgresName
	}
	return r
}

func (b *binder) combine(s *pg.SelectStmt, names []string, tables []lower.Table) lower.Table {
	switch {
	case s.Op == pg.SetOperation_SETOP_INTERSECT:
		return lower.Match(b.columns, plan.Semi, s.All, tables[0], tables[1])
	case s.Op == pg.SetOperation_SETOP_EXCEPT:
		return lower.Match(b.columns, plan.Anti, s.All, tables[0], tables[1])
	case s.All:
		return lower.UnionAll(b.columns, names, tables)
	}
	return lower.Distinct(lower.UnionAll(b.columns, names, tables))
}

// unionOperands appends the branches that s adds to a UNION or UNION ALL. A chain
// becomes one operator, so its links are no levels of nesting.
func (b *binder) unionOperands(out []*pg.SelectStmt, s *pg.SelectStmt, all bool) []*pg.SelectStmt {
	plain := s.WithClause == nil && s.LimitCount == nil && s.LimitOffset == nil && len(s.SortClause)+len(s.LockingClause) == 0
	if s.Op != pg.SetOperation_SETOP_UNION || all && !s.All || !plain || b.isByName(s) {
		return append(out, s)
	}
	return b.unionOperands(b.unionOperands(out, s.Larg, all), s.Rarg, all)
}

// isByName reports whether s stands for a UNION BY NAME.
func (b *binder) isByName(s *pg.SelectStmt) bool {
	table := first(s.GetLarg().GetRarg().GetFromClause()).GetRangeVar()
	return table != nil && b.sql.Form(table.Location) == syntax.ByName
}

// byName adds a branch's new names to those so far, and returns its fields in their order, with NULL for those it lacks.
func (b *binder) byName(fields []field, names []string, branch *pg.Node) ([]field, []string) {
	absent := field{source: &lower.Source{Null: true}}
	ordered := slices.Repeat([]field{absent}, len(names))
	b.terms += len(fields) * (len(fields) + len(names)) / 256
	for _, f := range fields {
		switch at := slices.IndexFunc(names, func(name string) bool { return sameName(name, f.name) }); {
		case at < 0:
			ordered, names = append(ordered, f), append(names, f.name)
		case ordered[at] == absent:
			ordered[at] = f
		default:
			b.failf(location(branch), "this branch of UNION BY NAME has two columns called %q", f.name)
		}
	}
	return ordered, names
}
