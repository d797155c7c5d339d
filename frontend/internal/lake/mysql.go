package lake

import (
	"regexp"
	"slices"

	"github.com/weir/weir/catalog"
)

// This file has what mysqldump writes beyond Hive's grammar, whose quotes and comments it shares.

var (
	mysqlClause = regexp.MustCompile(`(?i)\)\s*engine\s*=\s*(innodb|myisam|aria)\b|(null|key|\w*int\w*|unsigned|\d\))\s+auto_increment\b`)
	// routines are the triggers and procedures for which a dump changes its delimiter.
	routines = regexp.MustCompile(`(?ms)^DELIMITER \S\S.*?^DELIMITER ;\r?$`)

	mysqlTypes = map[string]catalog.TypeKind{
		"mediumint": catalog.Integer, "year": catalog.SmallInt, "real": catalog.Double,
		"tinytext": catalog.Varchar, "mediumtext": catalog.Varchar, "longtext": catalog.Varchar, "enum": catalog.Varchar, "set": catalog.Varchar,
		"tinyblob": catalog.Blob, "mediumblob": catalog.Blob, "longblob": catalog.Blob, "bit": catalog.Unknown, "point": catalog.Unknown,
	}
)

// mysqlType reads a type, and the attributes that go with it.
func (p *parser) mysqlType() (typ catalog.Type) {
	ahead := *p.scanner
	if kind, own := mysqlTypes[ahead.name().text]; !own {
		typ, _ = p.columnType()
	} else if *p.scanner, typ = ahead, kind.Type(); p.is("(") {
		p.skipList()
	}
	if p.accept("unsigned") && typ.Integral() && typ.Kind < catalog.HugeInt {
		typ.Kind++
	}
	p.accept("zerofill")
	for p.acceptAny("character set", "collate") {
		p.name()
	}
	return typ
}

// mysqlOptions passes over a table's options. None changes its rows, but its collation changes their order.
func (p *parser) mysqlOptions(t *catalog.Table) {
	p.skipStatement()
	if slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.Type.Kind == catalog.Varchar }) {
		t.Caveats = []string{"text and enums are compared and sorted by code point, not as in MySQL, where letter case may not count"}
	}
}
