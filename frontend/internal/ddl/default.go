package ddl

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
)

var serial = regexp.MustCompile(`^(?:(?:small|big)?serial|serial[248])$`)

// hasDefault reports whether a column or a domain gets another value than NULL when it
// is left out: by its own constraints, or else as inherited or by its type.
func (r *reader) hasDefault(typ *pg.TypeName, constraints []*pg.Node, inherited bool) bool {
	for _, n := range constraints {
		switch c := n.GetConstraint(); c.GetContype() {
		case pg.ConstrType_CONSTR_DEFAULT:
			return !isNull(c.RawExpr)
		case pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_GENERATED:
			return true
		default:
		}
	}
	name := last(typ.GetNames())
	return inherited || serial.MatchString(name) || slices.Contains(r.defaulted, name)
}

// isNull reports whether an expression is missing or NULL, which pg_dump casts to the column's type.
func isNull(n *pg.Node) bool {
	return n == nil || n.GetAConst().GetIsnull() || n.GetTypeCast() != nil && isNull(n.GetTypeCast().Arg)
}

// dropDefaults applies a LIKE to the columns that it has copied. It takes their defaults only if
// asked to. Those of domains go with the type, and a column does not say whether it has one.
func (r *reader) dropDefaults(copied []catalog.Column, like *pg.TableLikeClause) {
	const defaults, generated, identity = 1 << 3, 1 << 4, 1 << 5
	if like.Options&(defaults|generated|identity) == 0 && len(r.defaulted) == 0 {
		for i := range copied {
			copied[i].HasDefault = false
		}
	}
}

// alterDefault applies a command that sets or drops a column's default, if cmd is one.
func (r *reader) alterDefault(table *pg.RangeVar, cmd *pg.AlterTableCmd) {
	kinds := []pg.AlterTableType{
		pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_AddIdentity, pg.AlterTableType_AT_DropIdentity, pg.AlterTableType_AT_DropExpression,
	}
	if !slices.Contains(kinds, cmd.GetSubtype()) {
		return
	}
	for _, o := range r.family(table) {
		if at := o.table.ColumnIndex(cmd.Name); at >= 0 {
			o.table.Columns[at].HasDefault = !isNull(cmd.Def)
		}
	}
}
