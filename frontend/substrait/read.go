package substrait

import (
	"cmp"
	"path"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
)

func (r *reader) read(read *pb.ReadRel) relation {
	schema := r.schema(read.BaseSchema)
	out := nothing()
	switch v := read.ReadType.(type) {
	case *pb.ReadRel_NamedTable_:
		out = r.scan(r.table(v.NamedTable.Names, schema), schema)
	case *pb.ReadRel_LocalFiles_:
		out = r.scan(r.table([]string{r.fileTable(v.LocalFiles.Items)}, schema), schema)
	case *pb.ReadRel_VirtualTable_:
		out = r.values(v.VirtualTable, schema)
	default:
		r.failf("a read of kind %s is not supported", chosen(read))
	}
	if read.Filter != nil {
		out = r.filter(out, read.Filter)
	}
	if read.Projection == nil {
		return out
	}
	all := out.fields
	out.fields = nil
	for _, item := range read.Projection.GetSelect().GetStructItems() {
		position := item.Field
		if r.byDuckDB && position == -1 {
			// DuckDB scans the row id when it needs no column.
			position = 0
		}
		if out.fields = append(out.fields, r.at(all, position)); item.Child != nil {
			r.failf("a projection of nested fields is not supported")
		}
	}
	if r.err != nil {
		return nothing()
	}
	return out
}

// schema returns the top-level columns of a schema.
func (r *reader) schema(s *pb.NamedStruct) []catalog.Column {
	types, names := s.GetStruct().GetTypes(), s.GetNames()
	if r.terms += len(types) / 4; !r.narrow(len(types), "fields") {
		return nil
	}
	if s.GetStruct() == nil && len(names) > 0 && r.narrow(len(names), "fields") {
		if r.ownSchemas {
			r.failf("the schema names its columns but gives no types, so the plan needs a catalog")
		}
		types = make([]*pb.Type, len(names))
	}
	columns := make([]catalog.Column, len(types))
	for i, t := range types {
		if len(names) < 1+nestedNames(t) || names[0] == "" {
			r.failf("the schema lacks a name for field %d", i)
			return nil
		}
		columns[i] = catalog.Column{Name: names[0], Type: r.typeOf(t), NotNull: detailsOf(t).GetNullability() == pb.Type_NULLABILITY_REQUIRED}
		names = names[1+nestedNames(t):]
	}
	return columns
}

// fileTable returns the name of the table that a file stands for, or the folder of several.
func (r *reader) fileTable(items []*pb.ReadRel_LocalFiles_FileOrFiles) string {
	var place string
	for i, item := range items {
		uri := cmp.Or(item.GetUriFile(), item.GetUriPath(), item.GetUriFolder(), item.GetUriPathGlob())
		if len(items) > 1 || item.GetUriPathGlob() != "" {
			uri = path.Dir(uri)
		}
		if item.Start != 0 || item.Length != 0 || i > 0 && uri != place {
			r.failf("a read of local files must name whole files of one folder")
		}
		place = uri
	}
	name, _, _ := strings.Cut(path.Base(place), ".")
	return name
}

// table finds a table by the longest end of its name that the catalog knows.
func (r *reader) table(name []string, schema []catalog.Column) *catalog.Table {
	const maxParts = 4
	if len(name) == 0 || name[len(name)-1] == "" || len(schema) == 0 {
		r.failf("a table needs a name and a schema")
		return nil
	}
	if r.ownSchemas {
		return r.ownTable(strings.Join(name, "."), schema)
	}
	for i := max(0, len(name)-maxParts); i < len(name); i++ {
		if t := r.catalog.Table(strings.Join(name[i:], ".")); t != nil {
			return t
		}
	}
	known := make([]string, len(r.catalog.Tables))
	for i, t := range r.catalog.Tables {
		known[i] = t.Name
	}
	r.failf("unknown table %q%s", strings.Join(name, "."), words.Hint(name[len(name)-1], known))
	return nil
}

// ownTable returns a table with the columns of every read of it so far.
func (r *reader) ownTable(name string, schema []catalog.Column) *catalog.Table {
	t := r.catalog.Table(name)
	if t == nil {
		t = &catalog.Table{Name: name}
		r.catalog.Tables = append(r.catalog.Tables, t)
	}
	for _, c := range schema {
		if t.ColumnIndex(c.Name) < 0 {
			t.Columns = append(t.Columns, c)
		}
	}
	return t
}

// scan reads the columns of a schema. They keep the catalog's types, unless
// the plan expects another sort of value, such as a date for a string.
func (r *reader) scan(t *catalog.Table, schema []catalog.Column) relation {
	if r.err != nil {
		return nothing()
	}
	op := &plan.Scan{Table: t}
	stored := make([]lower.Source, len(t.Columns))
	var fields []*lower.Source
	var casts lower.Stage
	for _, c := range schema {
		index := t.ColumnIndex(c.Name)
		if r.terms += len(t.Columns) / 64; index < 0 {
			r.failf("table %q has no column %q%s", t.Name, c.Name, words.Hint(c.Name, columnNames(t)))
			return nothing()
		}
		field := &stored[index]
		field.Scan, field.Index = op, index
		if have := t.Columns[index].Type; !r.serves(have, c.Type) {
			value, err := typing.Cast(field.Read(r.columns), c.Type)
			if err != nil {
				r.failf("column %q of table %q is %s in the catalog and %s in the plan", c.Name, t.Name, have, c.Type)
				return nothing()
			}
			field = &lower.Source{ID: casts.Compute(r.columns, c.Name, value)}
		}
		fields = append(fields, field)
	}
	return relation{node: casts.Over(lower.Draft(op)), fields: fields}
}

func (r *reader) serves(have, want catalog.Type) bool {
	if r.byDataFusion && have.Integral() && want.Numeric() { // Only the operands say how it divides.
		return want.Integral()
	}
	return have == want || have.Numeric() && want.Numeric() || have.Kind == catalog.Unknown || want.Kind == catalog.Unknown
}

func columnNames(t *catalog.Table) []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

func (r *reader) values(table *pb.ReadRel_VirtualTable, schema []catalog.Column) relation {
	values, sc := &plan.Values{}, newScope(nil)
	for _, row := range table.Values { //nolint:staticcheck // Older plans have only these.
		values.Rows = append(values.Rows, r.literals(row.Fields))
	}
	for _, row := range table.Expressions {
		values.Rows = append(values.Rows, r.exprs(sc, row.Fields))
	}
	if !sc.stage.Empty() {
		r.failf("a subquery in a virtual table is not supported")
	}
	// DuckDB gives no schema, and the first row must do.
	if len(schema) == 0 && len(values.Rows) > 0 {
		for _, value := range values.Rows[0] {
			schema = append(schema, catalog.Column{Name: "col", Type: value.Type})
		}
	}
	for _, row := range values.Rows {
		if len(row) != len(schema) {
			r.failf("a row has %d values, and the schema %d fields", len(row), len(schema))
			return nothing()
		}
		for i, c := range schema {
			row[i] = r.cast(row[i], c.Type)
		}
	}
	out := relation{node: lower.Draft(values)}
	for i, c := range schema {
		values.Cols = append(values.Cols, r.columns.New(c.Name, c.Type))
		hasValue := slices.ContainsFunc(values.Rows, func(row []*plan.Scalar) bool { return !row[i].Null })
		out.fields = append(out.fields, &lower.Source{ID: values.Cols[i], Null: c.Type.Kind == catalog.Unknown && !hasValue})
	}
	return out
}
