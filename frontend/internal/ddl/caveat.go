package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
)

// This file notes the parts of a definition that a catalog cannot hold, and that
// would change an answer.

// byCodePoint are the collations that order text as Weir does, in lower case.
var byCodePoint = []string{"c", "posix", "binary", "ucs_basic", "pg_c_utf8", "c.utf8", "c.utf-8"}

// collation returns the name in a clause, or if that is nil, the one of a domain.
func (r *reader) collation(clause *pg.CollateClause, typ *pg.TypeName) string {
	switch {
	case clause != nil:
		return last(clause.Collname)
	case typ != nil:
		return r.collations[last(typ.Names)]
	}
	return ""
}

func (r *reader) noteCollation(t *catalog.Table, def *pg.ColumnDef) {
	if name := r.collation(def.CollClause, def.TypeName); name != "" && !slices.Contains(byCodePoint, strings.ToLower(name)) {
		t.Caveats = append(t.Caveats, fmt.Sprintf("column %q is compared and sorted by code point, not by its collation %q", def.Colname, name))
	}
}

// notePadding tells of an array of char(n), whose elements are loaded as they are.
func notePadding(t *catalog.Table, def *pg.ColumnDef) {
	if typ := def.TypeName; len(typ.GetArrayBounds()) > 0 && last(typ.Names) == "bpchar" {
		t.Caveats = append(t.Caveats, fmt.Sprintf("the spaces that pad the elements of column %q count when they are compared", def.Colname))
	}
}

// alterParents applies INHERIT and NO INHERIT.
func (r *reader) alterParents(table *pg.RangeVar, cmd *pg.AlterTableCmd) {
	child, name := r.find(table), cmd.GetDef().GetRangeVar()
	if child == nil || name == nil {
		return
	}
	if parent := r.find(name); cmd.Subtype == pg.AlterTableType_AT_AddInherit {
		child.parents = append(child.parents, parent)
	} else if cmd.Subtype == pg.AlterTableType_AT_DropInherit {
		child.parents = slices.DeleteFunc(child.parents, func(p *object) bool { return p == parent })
	}
}

// noteChildren tells of each table that others inherit from. Its file has their
// rows if a query was exported, and lacks them if the table was.
func (r *reader) noteChildren() {
	children := map[*object]*object{}
	for _, o := range r.objects {
		for _, parent := range o.parents {
			children[parent] = o
		}
	}
	for _, o := range r.objects {
		if child := children[o]; child != nil && o.table != nil {
			o.table.Caveats = append(o.table.Caveats, fmt.Sprintf("is read as all the rows of %q: those of tables that inherit from it, such as %q, are not added", o.name, child.name))
		}
	}
}
