package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/syntax"
)

func (b *binder) star(fields []field, n *pg.Node) []*item {
	c := nameOf(n.GetColumnRef())
	var items []*item
	if b.inTrino() && len(n.GetColumnRef().Fields) > 2 {
		if items = b.rowStar(fields, n.GetColumnRef()); items != nil {
			return items
		}
	}
	for _, f := range fields {
		if f.visibleFrom(c.table) && (!f.joined || c.table == "" || !b.inTrino()) {
			items = append(items, &item{name: f.name, node: n, table: f.table, star: f.source, key: -1})
		}
	}
	if b.terms += len(fields) / 4; len(items) == 0 && b.inTrino() {
		items = b.rowStar(fields, n.GetColumnRef())
	}
	switch {
	case len(items) > 0:
	case c.table == "":
		b.failf(location(n), "* needs a table in FROM")
	default:
		b.failf(location(n), "%v", unknownColumn(newBlock().scope(environment{}, fields, ""), c))
	}
	return items
}

// changesStar reports whether an entry of the select list stands for the EXCLUDE, REPLACE or RENAME of a *.
func (b *binder) changesStar(n *pg.Node) bool {
	form := b.sql.Form(n.GetResTarget().Location)
	return form == syntax.Exclude || form == syntax.Replace || form == syntax.Rename
}

// changedStar is star, with the changes that start the entries after it.
func (b *binder) changedStar(fields []field, n *pg.Node, after []*pg.Node) []*item {
	items := b.star(fields, n)
	for ; len(after) > 0 && b.changesStar(after[0]); after = after[1:] {
		clause := after[0].GetResTarget()
		list := clause.Val.GetSubLink().GetSubselect().GetSelectStmt()
		bare := &pg.SelectStmt{TargetList: list.GetTargetList(), LimitOption: list.GetLimitOption(), Op: list.GetOp()}
		if clause.Name != "" || len(bare.TargetList) == 0 || !sameSyntax(list.ProtoReflect(), bare.ProtoReflect()) {
			b.failf(clause.Location, "EXCLUDE, REPLACE and RENAME take a list in brackets, and nothing else")
			return nil
		}
		for _, entry := range b.list(list.TargetList, "the list after *") {
			b.terms += len(items) / 64
			items = b.changeStar(fields, items, b.sql.Form(clause.Location), entry.GetResTarget())
		}
	}
	return items
}

// changeStar applies one entry of a clause to the items of a *.
func (b *binder) changeStar(fields []field, items []*item, form syntax.Form, entry *pg.ResTarget) []*item {
	c := columnName{name: entry.Name}
	if ref := entry.Val.GetColumnRef(); form != syntax.Replace {
		if c.name = ""; ref != nil {
			c = nameOf(ref)
		}
	}
	named := func(it *item) bool {
		return !it.alias && sameName(it.name, c.name) && (c.table == "" || sameName(it.table, c.table))
	}
	at := slices.IndexFunc(items, named)
	switch {
	case c.name == "" || (entry.Name == "") != (form == syntax.Exclude):
		b.failf(entry.Location, "the forms are EXCLUDE (column), REPLACE (expression AS column) and RENAME (column AS name)")
	case c.table != "" && slices.ContainsFunc(fields, func(f field) bool { return f.hidden && sameName(f.name, c.name) }):
		b.failf(entry.Location, "%q is a column of USING, so name it without a table", c.name)
	case at < 0:
		b.failf(entry.Location, "* has no column %q, or it is named twice", c)
	case form == syntax.Exclude:
		return slices.DeleteFunc(items, named)
	case slices.ContainsFunc(items[at+1:], named):
		b.failf(entry.Location, "* has two columns called %q", c)
	case form == syntax.Replace:
		items[at] = &item{name: b.spelt(entry.Name, entry.Location), alias: true, node: entry.Val, key: -1}
	default:
		items[at].name, items[at].alias = b.spelt(entry.Name, entry.Location), true
	}
	return items
}
