// Package ddl reads a catalog from CREATE TABLE and CREATE VIEW statements.
package ddl

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/bind"
	"github.com/weir/weir/frontend/internal/lake"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/internal/words"
)

var (
	// clientText is a line for the psql client, such as \connect, or the rows of a COPY.
	clientText = regexp.MustCompile(`(?m)^\\[a-z]+\b.*$|^COPY .* FROM stdin;(?s:.*?)\n\\\.`)
	// atomicBody starts a function whose body has semicolons, up to an END.
	atomicBody = regexp.MustCompile(`(?is)^create\s+(or\s+replace\s+)?(function|procedure)\b.*\n\s*begin\s+atomic\b`)
	// command starts a statement, and definition is found in those that matter.
	// Any other may be of a newer PostgreSQL or another engine.
	command    = regexp.MustCompile(`(?i)^(create|alter|comment|grant|revoke|set|select|use|insert|analyze|pragma)\b`)
	definition = regexp.MustCompile(`(?i)\b(create|alter)\s+(\w+\s+){0,3}(table|view)\b|^create\s+\w+\s+\S+\s*\(`)
)

// object is a table or a view, and the schema that it is in.
type object struct {
	schema, name string
	table        *catalog.Table
	view         *catalog.View
	// parents are the tables that it inherits from.
	parents []*object
	// partitionOf is the table that it is a partition of.
	partitionOf *object
	// keyName is that of its primary key's constraint.
	keyName string
}

type reader struct {
	objects []*object
	// byName holds the objects of each name, in lower case.
	byName map[string][]*object
	// types are the domains, enums and other types that the script creates.
	types map[string]catalog.Type
	// declared are those of them that a catalog's type does not describe, by [bind.TypeName].
	declared map[string]*catalog.DeclaredType
	// collations are those of the domains.
	collations map[string]string
	// defaulted are the domains that have a default.
	defaulted []string
	// text is the statement being read, as typed.
	text   string
	parsed *syntax.Statement
}

// Read returns the tables and views that a script creates. It skips statements
// that change neither. The script is PostgreSQL's or DuckDB's, unless it looks
// like that of a lake's engine.
func Read(script string) (*catalog.Catalog, *syntax.Error) {
	if strings.HasPrefix(script, "PGDMP") {
		return nil, syntax.Errorf(0, "this is an archive of pg_dump: make SQL of it with pg_restore --schema-only -f FILE")
	}
	likeness := lake.Recognize(script)
	if likeness == lake.Likely {
		return lake.Read(script)
	}
	cat, err := readPostgres(script)
	if err != nil && likeness == lake.Possible {
		// The grammar that reads further is the script's.
		if cat, other := lake.Read(script); other == nil || other.Offset > err.Offset {
			return cat, other
		}
	}
	return cat, err
}

func readPostgres(script string) (*catalog.Catalog, *syntax.Error) {
	script = clientText.ReplaceAllStringFunc(script, func(line string) string { return strings.Repeat(" ", len(line)) })
	spans, err := syntax.Split(script)
	if err != nil {
		return nil, err
	}
	r := &reader{
		byName: map[string][]*object{}, types: map[string]catalog.Type{},
		declared: map[string]*catalog.DeclaredType{}, collations: map[string]string{},
	}
	inBody := false
	for _, span := range spans {
		r.text = script[span.Start:span.End]
		if inBody || atomicBody.MatchString(r.text) {
			inBody = !strings.EqualFold(strings.TrimSpace(r.text), "end")
			continue
		}
		stmt, err := syntax.Parse(r.text)
		if err != nil {
			stmt, err = syntax.Parse(syntax.OlderTable(r.text))
		}
		// A lone bracket ends a rule with several actions.
		if err != nil && (command.MatchString(r.text) && !definition.MatchString(r.text) || strings.TrimSpace(r.text) == ")") {
			continue
		}
		if err == nil {
			r.parsed = stmt
			err = stmt.Place(r.statement(stmt.Node))
		}
		if err != nil {
			err.Offset += span.Start
			return nil, err
		}
	}
	if len(r.objects) == 0 {
		return nil, syntax.Errorf(0, "there is no CREATE TABLE or CREATE VIEW statement")
	}
	r.noteChildren()
	return r.catalog(), nil
}

// catalog names each object without its schema, unless another schema has the
// same name. Then only the one in the default schema does.
func (r *reader) catalog() *catalog.Catalog {
	cat := &catalog.Catalog{}
	for _, o := range r.objects {
		name := o.name
		if len(r.byName[strings.ToLower(name)]) > 1 && o.schema != "" {
			name = o.schema + "." + name
		}
		if o.table != nil {
			o.table.Name, cat.Tables = name, append(cat.Tables, o.table)
		} else {
			o.view.Name, cat.Views = name, append(cat.Views, o.view)
		}
	}
	return cat
}

func (r *reader) statement(n *pg.Node) *syntax.Error {
	switch v := n.Node.(type) {
	case *pg.Node_CreateStmt:
		return r.createTable(v.CreateStmt)
	case *pg.Node_CreateForeignTableStmt:
		return r.createTable(v.CreateForeignTableStmt.BaseStmt)
	case *pg.Node_ViewStmt:
		return r.createView(v.ViewStmt.View, v.ViewStmt.Aliases, v.ViewStmt.Replace)
	case *pg.Node_CreateTableAsStmt:
		if s := v.CreateTableAsStmt; s.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return r.createView(s.Into.Rel, s.Into.ColNames, false)
		}
		return syntax.Errorf(0, "CREATE TABLE AS is not supported; list the columns, or create a view")
	case *pg.Node_AlterTableStmt:
		return r.alterTable(v.AlterTableStmt)
	case *pg.Node_RenameStmt:
		if s := v.RenameStmt; s.Relation == nil || r.find(s.Relation) == nil {
			return nil
		} else if o := r.find(s.Relation); s.RenameType != pg.ObjectType_OBJECT_TABCONSTRAINT {
			return syntax.Errorf(0, "RENAME is not supported; give the final schema")
		} else if s.Subname == o.keyName {
			o.keyName = s.Newname
		}
	case *pg.Node_CreateDomainStmt:
		s := v.CreateDomainStmt
		r.declare(s.Domainname, r.declaredType(s.TypeName))
		r.types[last(s.Domainname)], _ = r.typeOf(s.TypeName)
		r.collations[last(s.Domainname)] = r.collation(s.CollClause, s.TypeName)
		if r.hasDefault(s.TypeName, s.Constraints, false) {
			r.defaulted = append(r.defaulted, last(s.Domainname))
		}
	case *pg.Node_CreateEnumStmt:
		s := v.CreateEnumStmt
		r.declare(s.TypeName, &catalog.DeclaredType{Name: bind.TypeName(s.TypeName), Labels: identifiers(s.Vals)})
		r.types[last(s.TypeName)] = catalog.Type{}
	case *pg.Node_AlterEnumStmt:
		return r.alterEnum(v.AlterEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		r.types[v.CompositeTypeStmt.Typevar.Relname] = catalog.Type{}
	case *pg.Node_DropStmt:
		r.drop(v.DropStmt)
	}
	return nil
}

func schemaOf(name *pg.RangeVar) string {
	if name.Schemaname == "public" || name.Schemaname == "main" {
		return ""
	}
	return name.Schemaname
}

func (r *reader) find(name *pg.RangeVar) *object {
	for _, o := range r.byName[strings.ToLower(name.Relname)] {
		if o.schema == schemaOf(name) {
			return o
		}
	}
	return nil
}

func (r *reader) add(name *pg.RangeVar, o *object) *syntax.Error {
	if r.find(name) != nil {
		return syntax.Errorf(int(name.Location), "%q is created twice; names differ only if their letters do, whatever the case", name.Relname)
	}
	key := strings.ToLower(name.Relname)
	o.schema, o.name = schemaOf(name), name.Relname
	r.objects, r.byName[key] = append(r.objects, o), append(r.byName[key], o)
	return nil
}

func (r *reader) remove(name *pg.RangeVar) {
	if o := r.find(name); o != nil {
		key, is := strings.ToLower(name.Relname), func(p *object) bool { return p == o }
		r.objects, r.byName[key] = slices.DeleteFunc(r.objects, is), slices.DeleteFunc(r.byName[key], is)
	}
}

func (r *reader) drop(s *pg.DropStmt) {
	if s.RemoveType != pg.ObjectType_OBJECT_TABLE && s.RemoveType != pg.ObjectType_OBJECT_VIEW && s.RemoveType != pg.ObjectType_OBJECT_MATVIEW {
		return
	}
	for _, n := range s.Objects {
		parts := append([]string{""}, identifiers(n.GetList().GetItems())...)
		r.remove(&pg.RangeVar{Schemaname: parts[max(0, len(parts)-2)], Relname: parts[len(parts)-1]})
	}
}

func (r *reader) table(name *pg.RangeVar) (*catalog.Table, *syntax.Error) {
	if o := r.find(name); o != nil && o.table != nil {
		return o.table, nil
	}
	known := make([]string, len(r.objects))
	for i, o := range r.objects {
		known[i] = o.name
	}
	return nil, syntax.Errorf(int(name.Location), "unknown table %q%s", name.Relname, words.Hint(name.Relname, known))
}

func (r *reader) createView(name *pg.RangeVar, columns []*pg.Node, replace bool) *syntax.Error {
	sql, err := syntax.ViewQuery(r.text)
	if err != nil {
		return err
	}
	if o := r.find(name); replace && o != nil && o.view != nil {
		r.remove(name)
	}
	return r.add(name, &object{view: &catalog.View{Columns: identifiers(columns), SQL: sql}})
}

func identifiers(nodes []*pg.Node) []string {
	var out []string
	for _, n := range nodes {
		out = append(out, n.GetString_().GetSval())
	}
	return out
}

// last returns a name without its schema.
func last(names []*pg.Node) string { return names[len(names)-1].GetString_().GetSval() }
