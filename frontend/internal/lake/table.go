package lake

import (
	"strings"

	"github.com/weir/weir/catalog"
)

// columns reads the list after a table's name.
func (p *parser) columns(d *definition) {
	p.list("(", ")", func() {
		switch {
		case p.sees("primary key", "foreign key", "unique (", "check (") || p.is("constraint") && !p.seesColumn():
			p.constraint(d)
		case p.mysql && p.sees("key", "index", "unique", "fulltext", "spatial"):
			p.skipItem()
		case p.is("like") && !p.seesColumn():
			p.next()
			d.copyColumns(p.existing())
			if p.sees("including") {
				p.failf(p.token.start, "LIKE with INCLUDING PROPERTIES is not supported; give the table's own definition")
			}
			p.accept("excluding properties")
		default:
			p.column(d, p.name())
		}
	})
}

// seesColumn reports whether a word that may be a keyword has a type after it.
func (p *parser) seesColumn() bool {
	ahead := *p.scanner
	ahead.next()
	_, err := catalog.ParseType(ahead.token.text)
	return ahead.token.kind == word && err == nil
}

func (p *parser) column(d *definition, n name) {
	if d.table.ColumnIndex(n.text) >= 0 {
		p.failf(n.at, "table %q has two columns called %q", d.table.Name, n.text)
	}
	c := catalog.Column{Name: n.text}
	if p.mysql {
		c.Type = p.mysqlType()
	} else {
		if p.sees("char (") {
			c.Declared = &catalog.DeclaredType{Name: "char"}
		}
		c.Type, d.bounded[n.text] = p.columnType()
	}
	for {
		switch at := p.token.start; {
		case p.accept("not null"):
			// Hive can declare what it does not enforce.
			c.NotNull = !p.accept("disable")
		case p.accept("comment"):
			p.string()
		case p.accept("constraint"):
			p.name()
		case p.mysql && p.accept("primary key"):
			d.key = []name{n}
		case p.accept("auto_increment"):
			c.HasDefault = true
		case p.acceptAny("null", "default null", "enable", "disable", "validate", "novalidate", "rely", "norely", "unique", "primary key"):
		case p.accept("collate"):
			p.collation(at)
		case p.acceptAny("default", "generated", "as"):
			c.HasDefault = true
			p.skipItem()
		case p.acceptAny("with", "check", "references", "mask", "on update"):
			p.skipItem()
		default:
			d.table.Columns = append(d.table.Columns, c)
			return
		}
	}
}

// collation reads the name of one, in a clause that starts at an offset.
func (s *scanner) collation(at int) {
	if name := s.name().text; !strings.EqualFold(name, "utf8_binary") {
		s.failf(at, "the collation %s is not supported: Weir compares strings by their bytes", name)
	}
}

// constraint reads a constraint of the table. Only MySQL enforces a key, so
// another's counts only if it is marked RELY.
func (p *parser) constraint(d *definition) {
	if p.accept("constraint") {
		p.name()
	}
	if p.accept("primary key") {
		var key []name
		p.list("(", ")", func() {
			key = append(key, p.name())
			p.skipItem() // If the start of a value is unique, so is the whole.
		})
		for p.acceptAny("enable", "disable", "validate", "novalidate", "not enforced") {
		}
		if p.accept("rely") || p.mysql {
			d.key = key
		}
	}
	p.skipItem()
}

func (p *parser) names() (list []name) {
	p.list("(", ")", func() { list = append(list, p.name()) })
	return list
}

// clauses reads all that follows a table's columns.
func (p *parser) clauses(d *definition) {
	for !p.atEnd() {
		switch at := p.token.start; {
		case p.acceptAny("comment", "location", "row format serde", "stored as inputformat", "outputformat", "escaped by",
			"fields terminated by", "collection items terminated by", "map keys terminated by", "lines terminated by"):
			p.string()
		case p.acceptAny("row format delimited", "stored as directories", "cluster by auto", "cluster by none"):
		case p.accept("null defined as"):
			d.properties[hiveNull] = name{p.string(), at}
		case p.accept("default collation"):
			p.collation(at)
		case p.accept("stored as"):
			p.name()
		case p.acceptAny("using", "stored by"):
			d.provider = strings.ToLower(p.dotted())
		case p.acceptAny("tblproperties", "options", "with serdeproperties"):
			p.list("(", ")", func() { p.hiveProperty(d) })
		case p.accept("with"):
			p.list("(", ")", func() { p.trinoProperty(d) })
		case p.acceptAny("partitioned by spec", "partitioned by"):
			p.list("(", ")", func() { p.partition(d) })
		case p.accept("clustered by"):
			d.bucketedBy = p.names()
		case p.accept("sorted by"):
			p.list("(", ")", func() { d.sortedBy = append(d.sortedBy, p.sortKey()) })
		case p.accept("into"):
			d.buckets = name{p.next().text, at}
			p.expect("buckets")
		case p.acceptAny("skewed by", "on", "cluster by"):
			p.skipList()
		case p.sees("as"):
			p.failf(at, "CREATE TABLE AS is not supported in a catalog; list the columns, or create a view")
		default:
			p.expected("a clause of CREATE TABLE, or a semicolon")
		}
	}
}

// dotted reads a string, or words with dots between.
func (s *scanner) dotted() string {
	if s.isString() {
		return s.string()
	}
	text := s.name().text
	for s.accept(".") {
		text += "." + s.name().text
	}
	return text
}

func (p *parser) hiveProperty(d *definition) {
	key := strings.ToLower(p.dotted())
	if p.accept("="); p.token.kind != symbol {
		d.properties[key] = name{p.token.text, p.token.start}
	}
	p.skipItem()
}

func (p *parser) trinoProperty(d *definition) {
	key := p.name()
	p.expect("=")
	var values []name
	value := func() {
		at := p.token.start
		values = append(values, name{p.string(), at})
	}
	switch {
	case !listProperty(key.text):
		values = []name{{p.token.text, p.token.start}}
		p.skipItem()
	case p.accept("array"):
		p.list("[", "]", value)
	default:
		p.expected("ARRAY['name', ...]")
	}
	if err := d.set(key, values); err != nil {
		p.failf(err.Offset, "%s", err.Cause)
	}
}

// partition reads Hive's declaration of a column, the name of one, or a transform.
func (p *parser) partition(d *definition) {
	field := p.partitionField()
	if field.transform == "" && p.token.kind == word {
		p.column(d, field.column)
	}
	d.partitions = append(d.partitions, field)
}

// partitionField reads a name, or one of Iceberg's transforms. Trino writes
// bucket(id, 8), and the others bucket(8, id).
func (s *scanner) partitionField() partitionField {
	head := s.name()
	if !s.is("(") {
		return partitionField{column: s.path(head)}
	}
	field := partitionField{transform: strings.TrimSuffix(head.text, "s"), column: name{at: head.at}}
	s.list("(", ")", func() {
		number := s.token.kind == word && strings.Trim(s.token.text, "0123456789") == ""
		if arg := s.path(s.name()); number {
			field.size = arg
		} else {
			field.column = arg
		}
	})
	return field
}

// path reads the fields that may follow a column's name.
func (s *scanner) path(n name) name {
	for s.accept(".") {
		n.text += "." + s.name().text
	}
	return n
}

// sortKey reads a key with the engines' default: NULL is the least value.
func (s *scanner) sortKey() sortKey {
	k := sortKey{column: s.path(s.name())}
	s.accept("asc")
	k.descending = s.accept("desc")
	k.nullsFirst = s.accept("nulls first") || !s.accept("nulls last") && !k.descending
	return k
}
