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
	var long, finer []string
	for _, schema := range schemas {
		names, err := s.nanosecondColumns(ctx, schema)
		if err != nil {
			return err
		}
		long, finer = append(long, schema.long...), append(finer, names...)
	}
	if err := s.read(ctx, from, func(options string) string { return readParquet(from.files, options) }); err != nil {
		return err
	}
	for i, c := range s.columns {
		if len(schemas) > 1 && slices.ContainsFunc(s.columns[:i], func(earlier sourceColumn) bool { return sameName(earlier.name, c.name) }) {
			return fmt.Errorf("the files differ in the spaces around the name of column %q", c.name)
		}
		if c.typ.Kind == catalog.Double && hasName(long, c.name) {
			s.columns[i].loss = fmt.Sprintf("is a decimal of more than %d digits, which can be read only as a double", catalog.MaxPrecision)
		} else if hasName(finer, c.name) {
			s.columns[i].loss = "has nanoseconds, which no type of a catalog holds"
		}
	}
	if len(schemas) > 1 {
		for _, schema := range schemas {
			if err := s.checkMerge(ctx, from.relative(schema.files[0]), readParquet(schema.files, noKeys)); err != nil {
				return err
			}
		}
	}
	return s.warnOfPandasTypes(ctx, from.files[0])
}

// parquetSchema is the files that have the same columns and types.
type parquetSchema struct {
	files []string
	int96 bool
	// long are the names of decimals with more digits than DuckDB's have.
	long []string
}

func (s *source) schemas(ctx context.Context, files []string) ([]parquetSchema, error) {
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT string_agg(file_name, chr(0) ORDER BY file_name) AS files, int96::varchar, long FROM (
		SELECT file_name, list((name, type, duckdb_type, num_children) ORDER BY column_id) AS columns, count(*) FILTER (type = 'INT96') > 0 AS int96,
			coalesce(string_agg(name, chr(0) ORDER BY column_id) FILTER (precision > %d), '') AS long
		FROM parquet_schema([%s]) GROUP BY file_name) GROUP BY columns, int96, long ORDER BY files`, catalog.MaxPrecision, pathList(files)))
	schemas := make([]parquetSchema, len(rows))
	for i, row := range rows {
		schemas[i] = parquetSchema{files: strings.Split(row[0], "\x00"), int96: row[1] == "true", long: strings.Split(row[2], "\x00")}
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

// checkMerge fails if a value in part, which is file and the others of its schema,
// changes when it gets the type that DuckDB has chosen for all the files.
func (s *source) checkMerge(ctx context.Context, file, part string) error {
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
		types := fmt.Sprintf("column %q is %s in %s, but %s with the other files", c.name, c.stored, file, merged.stored)
		if merged.typ.Kind == catalog.Varchar && c.typ.Order() != merged.typ.Order() && c.typ.Kind != catalog.Unknown {
			s.warnf("%s, so it is taken as text", types)
		}
		there := fmt.Sprintf("TRY_CAST(%s AS %s)", c.sql, merged.stored)
		if merged.inNanoseconds() { // Not all of these types can be cast back.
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
