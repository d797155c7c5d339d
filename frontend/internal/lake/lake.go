// Package lake reads the table definitions that Trino, Hive, Athena and Spark
// print, with their bucketing, sorting and partitioning.
//
// One grammar serves all four, since their clauses do not clash. Their strings
// do: a backslash is an escape to all but Trino. With a few more words it reads
// what mysqldump writes.
package lake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/internal/words"
)

var (
	literalOrComment = regexp.MustCompile(`(?s)'(?:[^'\n])*'|--[^\n]*|/\*.*?\*/`)
	hiveClause       = regexp.MustCompile(`(?i)\b(external\s+table|(partitioned|clustered)\s+by\s*(spec\s*)?\(|stored\s+as\s+\w|row\s+format\s+(serde|delimited)|tblproperties\s*\()` +
		`|\)\s*using\s+(parquet|orc|csv|json|avro|text|delta|iceberg|hudi|hive)\b`)
	trinoClause = regexp.MustCompile(`(?i)\)\s*(comment\s*(u&)?'+\s*)?with\s*\([^;]*?\b(format|location|external_location|partitioned_by|partitioning|bucketed_by|bucket_count|sorted_by)\s*=` +
		`|\bsecurity\s+(definer|invoker)\s+as\s*(\(|select\b|with\b|values\b)`)
	// pgDump starts a script whose comments, functions and rows may hold any text.
	pgDump = regexp.MustCompile(`^--\s+-- PostgreSQL database (cluster )?dump`)
	// sharedClause is what other engines have too, or nearly.
	sharedClause = regexp.MustCompile("(?i)`|\\s(array|map|row|struct)\\s*[(<]|\\bcomment\\s+['\"]|\\b(table|view)\\s+\\w+\\.\\w+\\.")
)

// withoutText cuts each string to a quote, and each comment to a space.
func withoutText(script string) string {
	return literalOrComment.ReplaceAllStringFunc(script, func(text string) string {
		if text[0] == '\'' {
			return "'"
		}
		return " "
	})
}

// Likeness says how much a script looks like these engines'.
type Likeness uint8

// The degrees of likeness.
const (
	Unlike Likeness = iota
	// Possible scripts have types, comments or names that other engines have too.
	Possible
	// Likely scripts have storage clauses.
	Likely
)

// Recognize looks for the engines' clauses outside a script's strings and comments.
func Recognize(script string) Likeness {
	if pgDump.MatchString(script) {
		return Unlike
	}
	switch bare := withoutText(unframe(script)); {
	case hiveClause.MatchString(bare) || trinoClause.MatchString(bare) || mysqlClause.MatchString(bare):
		return Likely
	case sharedClause.MatchString(bare):
		return Possible
	}
	return Unlike
}

// object is a table or a view, by its name with whatever catalog and schema it was given.
type object struct {
	path  []string
	table *catalog.Table
	view  *catalog.View
}

// script is what the statements so far have made.
type script struct {
	objects []*object
	// byName holds the objects of each last name, in lower case.
	byName map[string][]*object
	// schema is that of the last USE.
	schema []string
	// hive says that the script is in Hive's or Spark's language, at least in part.
	hive bool
	// mysql says that it is MySQL's, whose strings are like Hive's.
	mysql bool
}

// parser reads one statement. It changes the script only if that has no error.
type parser struct {
	*scanner
	*script
}

// Read returns the tables and views that a script creates. It skips statements
// that change neither.
func Read(text string) (*catalog.Catalog, *syntax.Error) {
	text = unframe(text)
	bare := withoutText(text)
	made := &script{byName: map[string][]*object{}, mysql: mysqlClause.MatchString(bare)}
	made.hive = made.mysql || hiveClause.MatchString(bare) || strings.Contains(bare, "`")
	for at := 0; at < len(text); {
		p := &parser{scanFrom(text, at, made.hive), made}
		if p.statement(); p.err != nil {
			// A file may hold the output of several engines.
			other := &parser{scanFrom(text, at, !made.hive), made}
			if other.statement(); other.err != nil {
				return nil, p.err
			}
			p = other
		}
		at = p.token.start
		if p.is(";") {
			at++
		}
	}
	if len(made.objects) == 0 {
		return nil, syntax.Errorf(0, "there is no CREATE TABLE or CREATE VIEW statement")
	}
	return made.catalog(), nil
}

func (p *parser) statement() {
	switch {
	case p.accept("create"):
		p.create()
	case p.acceptAny("drop table", "drop view", "drop materialized view"):
		p.accept("if exists")
		o := p.find(p.objectName())
		if p.skipStatement(); p.err == nil {
			p.remove(o)
		}
	case p.acceptAny("alter table", "alter view"):
		p.alter()
	case p.accept("use"):
		p.acceptAny("schema", "database", "catalog")
		schema := strings.Split(p.dotted(), ".")
		if p.skipStatement(); p.err == nil {
			p.schema = schema
		}
	case p.atEnd() || p.acceptAny("set", "reset", "msck", "repair", "call", "analyze", "insert", "load", "grant", "revoke", "comment", "show", "select",
		"refresh", "add", "drop", "alter", "describe", "truncate", "optimize", "lock", "unlock", "start", "commit"):
		p.skipStatement()
	default:
		p.expected("a statement such as CREATE TABLE")
	}
}

func (p *parser) create() {
	replace := p.accept("or replace")
	for p.acceptAny("external", "global", "temporary", "transactional", "managed", "materialized") {
	}
	isView := p.accept("view")
	if !isView && !p.accept("table") {
		if !p.acceptAny("database", "schema", "catalog", "function", "macro", "role", "index", "namespace") {
			p.expected("TABLE or VIEW")
		}
		p.skipStatement()
		return
	}
	mayExist, at := p.accept("if not exists"), p.token.start
	o := &object{path: p.objectName()}
	if isView {
		o.view = p.view(len(o.path) > 2)
	} else {
		o.table = p.table(o.path, at)
	}
	switch old := p.find(o.path); {
	case p.err != nil || old != nil && mayExist:
	case old != nil && !replace:
		p.failf(at, "%q is created twice", strings.Join(o.path, "."))
	default:
		p.remove(old)
		p.objects, p.byName[lastName(o.path)] = append(p.objects, o), append(p.byName[lastName(o.path)], o)
	}
}

func (p *parser) table(path []string, at int) *catalog.Table {
	last := len(path) - 1
	d := define(&catalog.Table{Name: path[last], Schema: strings.Join(path[:last], ".")})
	switch {
	case p.accept("like"):
		if from := p.existing(); from != nil {
			copied := *from
			copied.Name, copied.Schema, copied.Rows = d.table.Name, d.table.Schema, nil
			d.table = &copied
		}
	case p.is("("):
		p.columns(d)
	}
	if p.mysql {
		p.mysqlOptions(d.table)
	}
	if p.clauses(d); p.err == nil {
		p.err = d.finish(at)
	}
	return d.table
}

// view reads a view. Only Trino prints one with its catalog or its security.
func (p *parser) view(trino bool) *catalog.View {
	v := &catalog.View{}
	if p.is("(") {
		p.list("(", ")", func() {
			v.Columns = append(v.Columns, p.name().text)
			p.skipItem()
		})
	}
	for !p.accept("as") && p.err == nil {
		switch {
		case p.atEnd():
			p.expected("AS and a query")
		case p.is("("):
			p.skipList()
		default:
			trino = trino || p.is("security")
			p.next()
		}
	}
	start := p.token.start
	if p.atEnd() {
		p.expected("a query")
	}
	if p.skipStatement(); p.err != nil {
		return nil
	}
	if v.SQL = p.text[start:p.previous]; p.hive && (!trino || strings.Contains(v.SQL, "`")) {
		v.Dialect = "hive"
	} else {
		v.Dialect = "trino"
	}
	return v
}

// alter takes a new column, and refuses any other change to columns or layout.
func (p *parser) alter() {
	mayLack, at := p.accept("if exists"), p.token.start
	ahead := parser{new(*p.scanner), p.script}
	known := ahead.find(ahead.objectName()) != nil
	if ahead.accept("partition") {
		ahead.skipList()
	}
	switch {
	case !known && mayLack:
	case ahead.sees("add column", "add columns"):
		p.addColumns(p.existing(), at)
	default:
		for more := true; more; more = p.mysql && ahead.accept(",") {
			if ahead.sees("rename", "change", "modify", "drop primary key", "drop constraint", "replace", "drop column", "drop columns", "alter column", "clustered", "not clustered", "not sorted", "into", "as",
				"add column", "add partition field", "drop partition field", "set partition spec", "set properties partitioning", "set properties sorted_by", "write") {
				p.failf(ahead.token.start, "this ALTER changes columns or layout, which is not supported; give the final schema")
			}
			ahead.skipItem()
		}
	}
	p.skipStatement()
}

func (p *parser) addColumns(t *catalog.Table, at int) {
	if t == nil {
		return
	}
	// Hive's partition columns stay last.
	last := len(t.Columns)
	for last > 0 && slices.Contains(t.PartitionedBy, t.Columns[last-1].Name) {
		last--
	}
	d := define(&catalog.Table{Name: t.Name, Columns: slices.Clone(t.Columns)})
	if p.acceptAny("add columns", "add column"); p.is("(") {
		p.columns(d)
	} else {
		p.column(d, p.name())
	}
	if p.acceptAny("cascade", "restrict"); !p.atEnd() {
		p.failf(at, "this form of ADD COLUMN is not supported; give the final schema")
	}
	if p.err == nil {
		t.Columns = slices.Concat(t.Columns[:last], d.table.Columns[len(t.Columns):], t.Columns[last:])
	}
}

// objectName reads a name, and puts it in the current schema. Hive prints
// `schema.table` in one pair of quotes.
func (p *parser) objectName() []string {
	var path []string
	for more := true; more; more = p.accept(".") {
		if p.token.kind == backquoted {
			path = append(path, strings.Split(p.name().text, ".")...)
		} else {
			path = append(path, p.name().text)
		}
	}
	if len(path) == 1 {
		return slices.Concat(p.schema, path)
	}
	return path
}

// existing reads the name of a table that has been created.
func (p *parser) existing() *catalog.Table {
	at, path := p.token.start, p.objectName()
	if o := p.find(path); o != nil && o.table != nil {
		return o.table
	}
	var known []string
	for _, o := range p.objects {
		known = append(known, lastName(o.path))
	}
	p.failf(at, "unknown table %q%s", lastName(path), words.Hint(lastName(path), known))
	return nil
}

func lastName(path []string) string { return strings.ToLower(path[len(path)-1]) }

// suffix spells the last n parts of a name.
func suffix(path []string, n int) string {
	if len(path) == 1 && n > 1 {
		return "default." + path[0]
	}
	return strings.Join(path[max(0, len(path)-n):], ".")
}

// find returns the object of that name. A catalog counts where both names have one.
func (s *script) find(path []string) *object {
	for _, o := range s.byName[lastName(path)] {
		if n := max(2, min(len(path), len(o.path))); strings.EqualFold(suffix(o.path, n), suffix(path, n)) {
			return o
		}
	}
	return nil
}

func (s *script) remove(o *object) {
	if o != nil {
		key, is := lastName(o.path), func(other *object) bool { return other == o }
		s.objects, s.byName[key] = slices.DeleteFunc(s.objects, is), slices.DeleteFunc(s.byName[key], is)
	}
}

// catalog gives each object the shortest name that is its alone.
func (s *script) catalog() *catalog.Catalog {
	cat := &catalog.Catalog{}
	for _, o := range s.objects {
		n := 1
		for n < len(o.path) && slices.ContainsFunc(s.byName[lastName(o.path)], func(other *object) bool {
			return other != o && strings.EqualFold(suffix(other.path, n), suffix(o.path, n))
		}) {
			n++
		}
		if name := suffix(o.path, n); o.table != nil {
			o.table.Name, cat.Tables = name, append(cat.Tables, o.table)
		} else {
			o.view.Name, cat.Views = name, append(cat.Views, o.view)
		}
	}
	return cat
}
