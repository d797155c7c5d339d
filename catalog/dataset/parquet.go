package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

func readParquet(files []string, options string) string {
	return fmt.Sprintf("read_parquet([%s], union_by_name = %t, %s)", pathList(files), len(files) > 1, options)
}

// openParquet makes s read the files.
func (s *source) openParquet(ctx context.Context, from stored) error {
	schemas, err := s.schemas(ctx, from.files)
	if err != nil {
		return err
	}
	long, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT DISTINCT name FROM parquet_schema([%s]) WHERE precision > %d", pathList(from.files), catalog.MaxPrecision))
	if err != nil {
		return err
	}
	var finer []string
	for _, schema := range schemas {
		names, err := s.nanosecondColumns(ctx, schema)
		if err != nil {
			return err
		}
		finer = append(finer, names...)
	}
	if err := s.read(ctx, from, func(options string) string { return readParquet(from.files, options) }); err != nil {
		return err
	}
	if err := s.guessKeys(ctx, from); err != nil {
		return err
	}
	for i, c := range s.columns {
		if len(schemas) > 1 && slices.ContainsFunc(s.columns[:i], func(earlier sourceColumn) bool { return sameName(earlier.name, c.name) }) {
			return fmt.Errorf("the files differ in the spaces around the name of column %q", c.name)
		}
		if c.typ.Kind == catalog.Double && hasName(slices.Concat(long...), c.name) {
			s.columns[i].loss = fmt.Sprintf("is a decimal of more than %d digits, which can be read only as a double", catalog.MaxPrecision)
		} else if hasName(finer, c.name) {
			s.columns[i].loss = "has nanoseconds, which no type of a catalog holds"
		}
	}
	if len(schemas) > 1 {
		for _, schema := range schemas {
			if err := s.checkMerge(ctx, from, schema.files); err != nil {
				return err
			}
		}
	}
	return s.warnOfPandasTypes(ctx, from.files[0])
}

// guessKeys asks DuckDB for the types of folder keys that no catalog gives.
func (s *source) guessKeys(ctx context.Context, from stored) error {
	if from.want != nil || from.keys(from.files[0]) == nil {
		return nil
	}
	guessed, err := s.describe(ctx, readParquet(from.files, "hive_partitioning = true"))
	for _, g := range guessed {
		if i := slices.IndexFunc(s.columns, func(c sourceColumn) bool { return c.sql == g.sql }); i >= 0 {
			s.columns[i].guess = g.typ
		}
	}
	return err
}

// parquetSchema is the files that have the same columns and types.
type parquetSchema struct {
	files []string
	int96 bool
}

func (s *source) schemas(ctx context.Context, files []string) (schemas []parquetSchema, err error) {
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT file_name, list((name, type, duckdb_type, num_children) ORDER BY column_id)::varchar AS columns,
		count(*) FILTER (type = 'INT96') > 0 FROM parquet_schema([%s]) GROUP BY file_name ORDER BY min(file_name) OVER (PARTITION BY columns), file_name`, pathList(files)))
	for i, row := range rows {
		if i == 0 || row[1] != rows[i-1][1] {
			schemas = append(schemas, parquetSchema{int96: row[2] == "true"})
		}
		last := &schemas[len(schemas)-1]
		last.files = append(last.files, row[0])
	}
	return schemas, err
}

// nanosecondColumns returns the INT96 timestamps that are finer than the
// microseconds that DuckDB reads. As nanoseconds it would lose years after 2262.
func (s *source) nanosecondColumns(ctx context.Context, schema parquetSchema) ([]string, error) {
	if !schema.int96 {
		return nil, nil
	}
	relation := readParquet(schema.files, "int96_as = 'struct', "+noKeys)
	columns, err := s.describe(ctx, relation)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range columns {
		if c.stored == `STRUCT(date DATE, "time" TIME_NS)` {
			names = append(names, fmt.Sprintf("any_value(%s) FILTER (nanosecond((%s).time) %% 1000 <> 0)", duck.Literal(c.name), c.sql))
		}
	}
	if names == nil {
		return nil, nil
	}
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT unnest(list_distinct([%s])) FROM %s", strings.Join(names, ", "), relation))
	return slices.Concat(rows...), err
}

// checkMerge fails if a value in files, which have one schema, changes when it gets the
// type that DuckDB has chosen for the table, unless the catalog omits it or has it rounded so.
func (s *source) checkMerge(ctx context.Context, from stored, files []string) error {
	file, part := from.relative(files[0]), readParquet(files, noKeys)
	columns, err := s.describe(ctx, part)
	if err != nil {
		return err
	}
	var cases strings.Builder
	for _, c := range columns {
		merged, err := s.column(c.name)
		if err != nil || merged.key || merged.stored == c.stored {
			continue
		}
		if from.want != nil && !slices.ContainsFunc(from.want.Columns, func(want catalog.Column) bool {
			rounded := want.Type.Floating() && (merged.typ == want.Type || merged.typ.Kind == catalog.Double)
			return sameName(want.Name, c.name) && !rounded
		}) {
			continue
		}
		types := fmt.Sprintf("column %q is %s in %s, but %s with the other files", c.name, c.stored, file, merged.stored)
		if merged.typ.Kind == catalog.Varchar && c.typ.Order() != merged.typ.Order() && c.typ.Kind != catalog.Unknown {
			s.warnf("%s, so it is taken as text", types)
		}
		there := fmt.Sprintf("TRY_CAST(%s AS %s)", c.sql, merged.stored)
		if merged.inNanoseconds() || merged.typ.Floating() && c.typ.Kind == catalog.Decimal { // A direct cast back may fail, or add digits.
			there += "::varchar"
		}
		fmt.Fprintf(&cases, " WHEN TRY_CAST(%s AS %s) IS DISTINCT FROM %s THEN %s || %[3]s::varchar || ': write them all with one type'",
			there, c.stored, c.sql, duck.Literal(types+", which would change "))
	}
	if cases.Len() == 0 {
		return nil
	}
	return s.firstFault(ctx, fmt.Sprintf("SELECT CASE%s END FROM %s", &cases, part))
}

// warnOfPandasTypes warns of durations and periods, for which Parquet has no type.
func (s *source) warnOfPandasTypes(ctx context.Context, file string) error {
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT coalesce(c->>'name', ''), c->>'numpy_type' AS type
		FROM (SELECT unnest(try(decode(value)::json->'$.columns[*]')) AS c FROM parquet_kv_metadata(%s) WHERE key = 'pandas')
		WHERE regexp_matches(type, '^(timedelta|duration|period)')`, pathList([]string{file})))
	for _, row := range rows {
		if c, err := s.column(row[0]); err == nil && c.typ.Integral() {
			s.warnf("column %q is pandas' %s, and is taken as the bare count of units that the file holds", row[0], row[1])
		}
	}
	return err
}
