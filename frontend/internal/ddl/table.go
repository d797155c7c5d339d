package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/bind"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/internal/words"
)

func (r *reader) createTable(s *pg.CreateStmt) *syntax.Error {
	if s.IfNotExists && r.find(s.Relation) != nil {
		return nil
	}
	t := &catalog.Table{Name: s.Relation.Relname}
	o := &object{table: t}
	for _, parent := range s.InhRelations {
		if err := r.copyColumns(t, parent.GetRangeVar()); err != nil {
			return err
		}
		if s.Partbound == nil { // A partitioned table has no rows but its partitions', so its file has those.
			o.parents = append(o.parents, r.find(parent.GetRangeVar()))
		} else {
			o.partitionOf = r.find(parent.GetRangeVar())
		}
	}
	inherited := len(t.Columns)
	for _, n := range s.TableElts {
		var err *syntax.Error
		if like := n.GetTableLikeClause(); like != nil {
			own := len(t.Columns)
			err = r.copyColumns(t, like.Relation)
			r.dropDefaults(t.Columns[own:], like)
		} else if def := n.GetColumnDef(); def != nil {
			err = r.addColumn(o, def, inherited)
		}
		if err != nil {
			return err
		}
	}
	for _, n := range s.TableElts {
		if err := o.constrain(n.GetConstraint(), identifiers(n.GetConstraint().GetKeys())); err != nil {
			return err
		}
	}
	if len(t.Columns) == 0 {
		// No query can read such a table.
		return nil
	}
	return r.add(s.Relation, o)
}

func (r *reader) copyColumns(t *catalog.Table, from *pg.RangeVar) *syntax.Error {
	parent, err := r.table(from)
	if err != nil {
		return err
	}
	t.Caveats = append(t.Caveats, parent.Caveats...) // So far they are all of columns.
	for _, c := range parent.Columns {
		if t.ColumnIndex(c.Name) < 0 {
			t.Columns = append(t.Columns, c)
		}
	}
	return nil
}

// addColumn declares a column. It may repeat one of the first, inherited ones.
func (r *reader) addColumn(o *object, def *pg.ColumnDef, inherited int) *syntax.Error {
	t := o.table
	switch at := t.ColumnIndex(def.Colname); {
	case at >= inherited:
		return syntax.Errorf(int(def.Location), "table %q has two columns called %q", t.Name, def.Colname)
	case at < 0:
		typ, err := r.typeOf(def.TypeName)
		if err != nil {
			return err
		}
		t.Columns = append(t.Columns, catalog.Column{Name: def.Colname, Type: typ, Declared: r.declaredType(def.TypeName)})
		r.noteCollation(t, def)
		notePadding(t, def)
	}
	column := &t.Columns[t.ColumnIndex(def.Colname)]
	column.HasDefault = r.hasDefault(def.TypeName, def.Constraints, column.HasDefault)
	for _, n := range def.Constraints {
		if err := o.constrain(n.GetConstraint(), []string{def.Colname}); err != nil {
			return err
		}
	}
	return nil
}

// typeOf returns the type of a column. One that the planner does not model is
// Unknown, unless its name looks like a slip.
func (r *reader) typeOf(t *pg.TypeName) (catalog.Type, *syntax.Error) {
	if t == nil {
		return catalog.Type{}, nil
	}
	name := last(t.Names)
	if typ, ok := r.types[name]; ok {
		if len(t.ArrayBounds) > 0 {
			return catalog.Type{}, nil
		}
		return typ, nil
	}
	typ, err := bind.Type(t, r.parsed.Text)
	if err != nil && len(t.Names) == 1 {
		if hint := bind.TypeHint(name); hint != "" {
			return typ, syntax.Errorf(int(t.Location), "unknown type %q%s", name, hint)
		}
	}
	return typ, nil
}

// constrain applies PRIMARY KEY or NOT NULL to the named columns. It ignores
// any other constraint, and nil.
func (o *object) constrain(c *pg.Constraint, names []string) *syntax.Error {
	t, primary := o.table, c.GetContype() == pg.ConstrType_CONSTR_PRIMARY
	if !primary && c.GetContype() != pg.ConstrType_CONSTR_NOTNULL {
		return nil
	}
	if primary && len(t.PrimaryKey) > 0 {
		return syntax.Errorf(int(c.Location), "table %q has two primary keys", t.Name)
	} else if primary {
		o.keyName = cmp.Or(c.Conname, t.Name+"_pkey")
	}
	for _, name := range names {
		column, err := columnOf(t, name, c.Location)
		if err != nil {
			return err
		}
		if column.NotNull = true; primary && !slices.Contains(t.PrimaryKey, column.Name) {
			t.PrimaryKey = append(t.PrimaryKey, column.Name)
		}
	}
	return nil
}

func columnOf(t *catalog.Table, name string, at int32) (*catalog.Column, *syntax.Error) {
	if i := t.ColumnIndex(name); i >= 0 {
		return &t.Columns[i], nil
	}
	known := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		known[i] = c.Name
	}
	return nil, syntax.Errorf(int(at), "table %q has no column %q%s", t.Name, name, words.Hint(name, known))
}

func (r *reader) alterTable(s *pg.AlterTableStmt) *syntax.Error {
	for _, n := range s.Cmds {
		cmd := n.GetAlterTableCmd()
		r.alterParents(s.Relation, cmd)
		r.alterDefault(s.Relation, cmd)
		// With --clean, pg_dump drops constraints before it creates their tables.
		if !matters(cmd) || r.find(s.Relation) == nil && (s.MissingOk || cmd.Subtype == pg.AlterTableType_AT_DropConstraint) {
			continue
		}
		if _, err := r.table(s.Relation); err != nil {
			return err
		}
		for i, o := range r.family(s.Relation) {
			if err := r.alter(o, cmd, i > 0, s.Relation.Location); err != nil {
				return err
			}
		}
	}
	return nil
}

// family returns a table and, unless ONLY comes before its name, its partitions and those that inherit from it.
func (r *reader) family(name *pg.RangeVar) []*object {
	first := r.find(name)
	if first == nil || first.table == nil {
		return nil
	}
	family := []*object{first}
	for i := 0; name.Inh && i < len(family); i++ {
		for _, o := range r.objects {
			if (o.partitionOf == family[i] || slices.Contains(o.parents, family[i])) && !slices.Contains(family, o) {
				family = append(family, o)
			}
		}
	}
	return family
}

// matters reports whether a command changes what the catalog records.
func matters(cmd *pg.AlterTableCmd) bool {
	switch cmd.GetSubtype() {
	case pg.AlterTableType_AT_AddConstraint:
		return cmd.Def.GetConstraint().GetContype() == pg.ConstrType_CONSTR_PRIMARY
	case pg.AlterTableType_AT_AddColumn, pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull,
		pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType:
		return true
	default:
		return false
	}
}

// alter applies a command to a table, which may only inherit it. A key is not inherited.
func (r *reader) alter(o *object, cmd *pg.AlterTableCmd, inherits bool, at int32) *syntax.Error {
	switch t := o.table; cmd.Subtype {
	case pg.AlterTableType_AT_AddConstraint:
		if inherits {
			return nil
		}
		return o.constrain(cmd.Def.GetConstraint(), identifiers(cmd.Def.GetConstraint().Keys))
	case pg.AlterTableType_AT_DropConstraint:
		if cmd.Name == o.keyName {
			t.PrimaryKey = nil
		}
		return nil
	case pg.AlterTableType_AT_AddColumn:
		if def := cmd.Def.GetColumnDef(); !cmd.MissingOk && !inherits || t.ColumnIndex(def.Colname) < 0 {
			key := t.PrimaryKey
			if err := r.addColumn(o, def, 0); err != nil || !inherits {
				return err
			}
			t.PrimaryKey = key
		}
		return nil
	case pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull:
		column, err := columnOf(t, cmd.Name, at)
		if err == nil {
			column.NotNull = cmd.Subtype == pg.AlterTableType_AT_SetNotNull
		}
		return err
	default:
		return syntax.Errorf(int(at), "dropping a column or changing its type is not supported; give the final schema")
	}
}
