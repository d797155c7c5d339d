package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lake"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// target is a table, and what a statement writes to each of its columns.
type target struct {
	table  *catalog.Table
	create bool
	input  *plan.Node
	values []*plan.Scalar
}

// writes reports whether a statement is INSERT or CREATE TABLE AS.
func writes(stmt *pg.Node) bool {
	return stmt.GetInsertStmt() != nil || stmt.GetCreateTableAsStmt().GetObjtype() == pg.ObjectType_OBJECT_TABLE
}

// write binds a statement that writes.
func (b *binder) write(stmt *pg.Node) *plan.Query {
	var t target
	if insert := stmt.GetInsertStmt(); insert != nil {
		t = b.insert(insert)
	} else {
		t = b.createTable(stmt.GetCreateTableAsStmt())
	}
	if b.err != nil {
		return nil
	}
	var stage lower.Stage
	cols := make([]props.ColID, len(t.values))
	for i, value := range t.values {
		if cols[i] = value.Col; value.Col == 0 {
			cols[i] = stage.Compute(b.columns, t.table.Columns[i].Name, value)
		}
	}
	input := b.withShared(lower.Keep(lower.Finish(stage.Over(t.input)), props.Cols(cols...)))
	if b.err != nil {
		return nil
	}
	q, err := plan.Write(b.columns, input, t.table, cols, t.create)
	if err != nil {
		b.failf(0, "%v", err)
	}
	return q
}

// stored returns the table or the view that a statement's target names.
func (b *binder) stored(ref *pg.RangeVar) (*catalog.Table, *catalog.View) {
	for _, name := range []string{ref.Catalogname + "." + ref.Schemaname + "." + ref.Relname, ref.Schemaname + "." + ref.Relname, ref.Relname} {
		if t, v := b.catalog.Table(name), b.catalog.View(name); t != nil || v != nil {
			return t, v
		}
	}
	return nil, nil
}

func (b *binder) insert(s *pg.InsertStmt) target {
	at := s.Relation.Location
	t, view := b.stored(s.Relation)
	switch {
	case s.OnConflictClause != nil || len(s.ReturningList) > 0 || s.SelectStmt == nil:
		b.failf(at, "ON CONFLICT, RETURNING and DEFAULT VALUES are not supported")
	case view != nil:
		b.failf(at, "%q is a view, and only a table can be written", view.Name)
	case t == nil:
		b.named(environment{}, s.Relation)
	}
	if b.err != nil {
		return target{}
	}
	inner := b.declare(environment{}, s.WithClause)
	r := b.subquery(inner, s.SelectStmt)
	b.bindProducers(inner.ctes, nil)
	positions := b.positions(t, s.Cols)
	if len(positions) != len(r.fields) {
		b.failf(location(s.SelectStmt), "the query has %d columns, but %d of table %q are written", len(r.fields), len(positions), t.Name)
	}
	if b.err != nil {
		return target{}
	}
	values := make([]*plan.Scalar, len(t.Columns))
	for i, position := range positions {
		values[position] = b.assign(b.read(r.fields[i].source), t.Columns[position], at)
	}
	for i, c := range t.Columns {
		if values[i] != nil {
			continue
		}
		if values[i] = plan.Null(c.Type); c.HasDefault {
			b.failf(at, "column %q has a default or is generated, which is not supported: list it, and give its value", c.Name)
		} else if c.NotNull {
			b.failf(at, "column %q is NOT NULL, so it must be written", c.Name)
		}
	}
	return target{table: t, input: r.node, values: values}
}

// positions finds the columns that an INSERT lists. No list means all.
func (b *binder) positions(t *catalog.Table, list []*pg.Node) []int {
	var all, listed []int
	var known []string
	for i, c := range t.Columns {
		all, known = append(all, i), append(known, c.Name)
	}
	if len(list) == 0 {
		return all
	}
	seen := map[int]bool{}
	for _, n := range list {
		item := n.GetResTarget()
		switch i := t.ColumnIndex(item.Name); {
		case i < 0:
			b.failf(item.Location, "table %q has no column %q%s", t.Name, item.Name, words.Hint(item.Name, known))
		case seen[i] || len(item.Indirection) > 0:
			b.failf(item.Location, "column %q must be written once, and whole", item.Name)
		default:
			listed, seen[i] = append(listed, i), true
		}
	}
	return listed
}

// assign converts a value for a column. Trino never converts to or from text unasked.
func (b *binder) assign(value *plan.Scalar, to catalog.Column, at int32) *plan.Scalar {
	if to.Type.Kind == catalog.Unknown {
		return value
	}
	from := value.Type
	alike := from.Kind == catalog.Unknown || from.Numeric() == to.Type.Numeric() && (from.Kind == catalog.Varchar) == (to.Type.Kind == catalog.Varchar)
	cast, err := typing.Cast(value, to.Type)
	if b.inTrino() {
		cast, err = trino.Cast(value, trino.Target{Type: to.Type})
	}
	if err != nil || !alike && b.sql.Dialect == syntax.Trino {
		b.failf(at, "column %q is %s, but the query gives %s", to.Name, to.Type, from)
		return value
	}
	return cast
}

func (b *binder) createTable(s *pg.CreateTableAsStmt) target {
	ref, names := s.Into.Rel, identifiers(s.Into.ColNames)
	schema := strings.TrimPrefix(ref.Catalogname+"."+ref.Schemaname, ".")
	t := target{table: &catalog.Table{Name: ref.Relname, Schema: schema}, create: true}
	old, view := b.stored(ref)
	if old != nil && ref.Schemaname != "" && old.Schema != "" && !strings.HasSuffix("."+old.Schema, "."+schema) {
		old, t.table.Name = nil, schema+"."+ref.Relname
	}
	if old != nil || view != nil {
		b.failf(ref.Location, "%q already exists; plan the statement under a new name", ref.Relname)
	}
	r := b.subquery(environment{}, s.Query)
	if len(names) > len(r.fields) || b.sql.Dialect == syntax.Trino && len(names) > 0 && len(names) < len(r.fields) {
		b.failf(ref.Location, "the query has %d columns, but %d are named", len(r.fields), len(names))
	}
	if b.err != nil {
		return target{}
	}
	for i, f := range r.fields {
		if i < len(names) {
			f.name = names[i]
		}
		value := b.read(f.source)
		t.values, t.table.Columns = append(t.values, value), append(t.table.Columns, catalog.Column{Name: f.name, Type: value.Type})
	}
	if t.input = r.node; s.Into.SkipData {
		t.input = lower.Filter(r.node, plan.Bool(false))
	}
	if err := lake.Apply(t.table, b.properties(s.Into.Options)); err != nil {
		b.failf(max(ref.Location, int32(err.Offset)), "%s", err.Cause)
	}
	return t
}

// properties reads the constants of a WITH clause.
func (b *binder) properties(options []*pg.Node) []lake.Property {
	var list []lake.Property
	for _, n := range options {
		option := n.GetDefElem()
		p, items := lake.Property{Name: option.Defname, Offset: int(option.Location)}, []*pg.Node{option.Arg}
		if array := option.Arg.GetAArrayExpr(); array != nil {
			items = array.Elements
		}
		for _, item := range items {
			p.Values = append(p.Values, propertyText(item))
		}
		list = append(list, p)
	}
	return list
}

// propertyText spells a string or a whole number. No layout is given by anything else.
func propertyText(n *pg.Node) string {
	switch c := n.GetAConst(); {
	case c.GetSval() != nil:
		return c.GetSval().Sval
	case c.GetIval() != nil:
		return strconv.Itoa(int(c.GetIval().Ival))
	case n.GetString_() != nil:
		return n.GetString_().Sval
	case n.GetInteger() != nil:
		return strconv.Itoa(int(n.GetInteger().Ival))
	}
	return "an expression"
}
