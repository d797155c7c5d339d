package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// hasDefault reports whether a column has a default other than NULL, or is numbered or generated.
func hasDefault(def *pg.ColumnDef) bool {
	return strings.Contains(last(def.GetTypeName().GetNames()), "serial") || slices.ContainsFunc(def.Constraints, func(n *pg.Node) bool {
		kind := n.GetConstraint().GetContype()
		return kind == pg.ConstrType_CONSTR_DEFAULT && !isNull(n.GetConstraint().RawExpr) || kind == pg.ConstrType_CONSTR_IDENTITY || kind == pg.ConstrType_CONSTR_GENERATED
	})
}

// isNull reports whether an expression is missing or NULL, which pg_dump casts to the column's type.
func isNull(n *pg.Node) bool {
	return n == nil || n.GetAConst().GetIsnull() || n.GetTypeCast() != nil && isNull(n.GetTypeCast().Arg)
}

// alterDefault applies SET DEFAULT, DROP DEFAULT or ADD GENERATED, if the command is one and names a table's column.
func (r *reader) alterDefault(table *pg.RangeVar, cmd *pg.AlterTableCmd) {
	if cmd.GetSubtype() != pg.AlterTableType_AT_ColumnDefault && cmd.GetSubtype() != pg.AlterTableType_AT_AddIdentity {
		return
	}
	if t, err := r.table(table); err == nil && t.ColumnIndex(cmd.Name) >= 0 {
		t.Columns[t.ColumnIndex(cmd.Name)].HasDefault = !isNull(cmd.Def)
	}
}
