package dataset

import (
	"context"
	"fmt"
	"slices"
	"strconv"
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
	losses := map[string]string{} // by the column's name in lower case
	for _, schema := range schemas {
		if err := s.inspect(ctx, schema, from.want, losses); err != nil {
			return err
		}
	}
	if err := s.read(ctx, from, func(options string) string { return readParquet(from.files, options) }); err != nil {
		return err
	}
	for i, c := range s.columns {
		if slices.ContainsFunc(s.columns[:i], func(earlier sourceColumn) bool { return sameName(earlier.name, c.name) }) {
			return fmt.Errorf("two columns differ only in the spaces around the name %q", c.name)
		}
		s.columns[i].loss = losses[strings.ToLower(c.name)]
	}
	if len(schemas) > 1 {
		for _, schema := range schemas {
			if err := s.checkMerge(ctx, from, schema); err != nil {
				return err
			}
		}
	}
	return s.warnOfPandasTypes(ctx, from.files[0])
}

// schemas divides files into lists that have the same columns and types.
func (s *source) schemas(ctx context.Context, files []string) (schemas [][]string, err error) {
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT file_name, list((name, type, duckdb_type, precision, num_children) ORDER BY column_id)::varchar AS columns
		FROM parquet_schema([%s]) GROUP BY file_name ORDER BY min(file_name) OVER (PARTITION BY columns), file_name`, pathList(files)))
	for i, row := range rows {
		if i == 0 || row[1] != rows[i-1][1] {
			schemas = append(schemas, nil)
		}
		schemas[len(schemas)-1] = append(schemas[len(schemas)-1], row[0])
	}
	return schemas, err
}

// inspect checks the names in files of one schema, and notes the columns of which
// DuckDB rounds some value or member.
func (s *source) inspect(ctx context.Context, files []string, want *catalog.Table, losses map[string]string) error {
	// The nodes of the schema's tree are in preorder, so a column starts where the one before has no children left.
	nodes, err := queryStrings(ctx, s.db, fmt.Sprintf(`SELECT name, coalesce(num_children, 0), coalesce(type = 'INT96', false), coalesce(precision > %d, false)
		FROM parquet_schema(%s) WHERE column_id > 0 ORDER BY column_id`, catalog.MaxPrecision, pathList(files[:1])))
	if err != nil {
		return err
	}
	var names, tests []string
	left := 0
	for _, node := range nodes {
		column := left == 0
		if column {
			names, left = append(names, strings.TrimSpace(node[0])), 1
		}
		children, _ := strconv.Atoi(node[1])
		left += children - 1
		key := strings.ToLower(names[len(names)-1])
		if node[3] == "true" {
			losses[key] = fmt.Sprintf("has a decimal of more than %d digits, which can be read only as a double", catalog.MaxPrecision)
		} else if node[2] == "true" {
			finer := fmt.Sprintf(`regexp_matches(#%d::varchar, '''time'': ''[\d:]+\.\d{7}')`, len(names))
			if column {
				finer = fmt.Sprintf("nanosecond((#%d).time) %% 1000 <> 0", len(names))
			}
			tests = append(tests, fmt.Sprintf("any_value(%s) FILTER (%s)", duck.Literal(key), finer))
		}
	}
	if err := s.checkRepeats(names, want); err != nil || tests == nil {
		return err
	}
	// DuckDB reads INT96 as microseconds. As nanoseconds it would lose years after 2262.
	rows, err := queryStrings(ctx, s.db, fmt.Sprintf("SELECT unnest(list_distinct([%s])) FROM %s", strings.Join(tests, ", "), readParquet(files, "int96_as = 'struct', "+noKeys)))
	for _, row := range rows {
		losses[row[0]] = "has nanoseconds, which no type of a catalog holds"
	}
	return err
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
