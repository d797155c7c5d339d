package dataset

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// withFile is an option of DuckDB's readers, for a column with the path of each row's file.
const withFile = `, filename = 'the file'`

// noKeys keeps DuckDB from reading folders' names. It would take those above the
// table too, and pass over or cut short those with some characters.
const noKeys = "hive_partitioning = false"

// unescape decodes a key as Hive does, for which a stray % is itself.
func unescape(key string) string {
	if plain, err := url.PathUnescape(key); err == nil {
		return plain
	}
	return key
}

// keys returns those of the key=value folders between the table's own and a file,
// from the outermost in, as they are spelt.
func (s stored) keys(file string) (keys []string) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(s.relative(file))), "/") {
		if key, _, ok := strings.Cut(folder, "="); ok && key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// checkFolders fails unless each file has the same keys, each once, and no link repeats a file under the same values.
func (s stored) checkFolders() error {
	type place struct{ real, values string }
	seen := map[place]string{}
	var firstKeys []string
	for n, file := range s.files {
		keys, name := slices.Sorted(slices.Values(s.keys(file))), s.relative(file)
		if n == 0 {
			firstKeys = keys
		} else if !slices.Equal(keys, firstKeys) {
			return fmt.Errorf("%s and %s are not in key=value folders with the same keys: move one, or start its name with _ to leave it out", s.relative(s.files[0]), name)
		}
		for i, key := range keys {
			if hasName(keys[:i], key) {
				return fmt.Errorf("%s is in two folders with the key %q: rename one", name, key)
			}
		}
		real, err := filepath.EvalSymlinks(file)
		if err == nil {
			real, err = filepath.Abs(real)
		}
		if err != nil {
			return err
		}
		at := place{real, strings.Join(keyedFolder.FindAllString(filepath.ToSlash(name), -1), "")}
		if first, repeated := seen[at]; repeated {
			return fmt.Errorf("%s and %s are one file, whose rows would count twice: start the link's name with _ to leave it out", first, name)
		}
		seen[at] = name
	}
	return nil
}

var keyedFolder = regexp.MustCompile(`[^/]+=[^/]*/`)

// wantedOf returns the names of the catalog's columns that a file's folders do not give.
func (s stored) wantedOf(file string) (names []string) {
	if s.want == nil {
		return nil
	}
	keys := s.keys(file)
	for _, c := range s.want.Columns {
		if !slices.ContainsFunc(keys, func(key string) bool { return sameName(unescape(key), c.Name) }) {
			names = append(names, c.Name)
		}
	}
	return names
}

// folderValue returns SQL for a key's value in the path of each row's file.
func folderValue(key string) string {
	pattern := `(?s).*/` + regexp.QuoteMeta(key) + `=([^/]*)/`
	path := fmt.Sprintf(`replace("the file", %s, '/')`, duck.Literal(string(filepath.Separator)))
	return fmt.Sprintf(`nullif(url_decode(regexp_extract(%s, %s, 1)), '__HIVE_DEFAULT_PARTITION__')`, path, duck.Literal(pattern))
}

// read gives s the columns of the files and of their folders. The function
// reader returns a call of DuckDB's reader with more options.
func (s *source) read(ctx context.Context, from stored, reader func(options string) string) (err error) {
	s.relation = reader(noKeys)
	keys := from.keys(from.files[0])
	if s.columns, err = s.describe(ctx, s.relation); err != nil || keys == nil {
		return err
	}
	var selected []string
	for _, key := range slices.Sorted(slices.Values(keys)) {
		name := unescape(key)
		at := slices.IndexFunc(s.columns, func(c sourceColumn) bool { return sameName(c.name, name) })
		if at < 0 {
			at, s.columns = len(s.columns), append(s.columns, sourceColumn{name: strings.TrimSpace(name)})
		} else if err := s.checkKey(ctx, s.columns[at], folderValue(key), reader(noKeys+withFile)); err != nil {
			return err
		}
		c := &s.columns[at]
		*c = sourceColumn{name: c.name, sql: duck.Ident("the key " + key), typ: catalog.Varchar.Type(), stored: "VARCHAR", key: true, own: c.typ}
		selected = append(selected, folderValue(key)+" AS "+c.sql)
	}
	s.relation = fmt.Sprintf(`(SELECT * EXCLUDE ("the file"), %s FROM %s)`, strings.Join(selected, ", "), reader(noKeys+withFile))
	return nil
}

// partitionedBy returns the source's columns that come from key=value folders.
func (s stored) partitionedBy(src *source) (names []string) {
	for _, key := range s.keys(s.files[0]) {
		if c, err := src.column(unescape(key)); err == nil {
			names = append(names, c.name)
		}
	}
	return names
}

// checkKey fails if the files of a relation hold other values of c than their folders, which take their place.
func (s *source) checkKey(ctx context.Context, c sourceColumn, folder, relation string) error {
	if c.stored == `"NULL"` {
		return nil
	}
	same := "try(cast_to_type(folder, own)) = own"
	if s.text { // month=01 may hold 1
		same = "folder = trim(own) OR lower(folder) = TRY_CAST(own AS boolean)::varchar"
		for _, kind := range []catalog.TypeKind{catalog.Double, catalog.TimestampTZ} {
			as := func(v string) string {
				return s.convert(sourceColumn{sql: v, typ: c.typ, reading: reading{marks: decimalComma}}, kind.Type())
			}
			same += fmt.Sprintf(" OR %s = %s", as("folder"), as("own"))
		}
		same += " OR folder IS NULL AND " + s.value(sourceColumn{sql: "own"}, catalog.Double.Type()) + " IS NULL"
	}
	return s.firstFault(ctx, fmt.Sprintf(`SELECT concat('column ', %s, ' holds "', own, '" in a file whose folder says "', folder, '": rename the column or the folders')
		FROM (SELECT DISTINCT %s, %s FROM %s) AS pairs(own, folder) WHERE own::varchar <> '' AND (%s) IS NOT TRUE ORDER BY ALL`,
		duck.Literal(fmt.Sprintf("%q", c.name)), c.sql, folder, relation, same))
}

// keyType returns the type of a folder key: the one that Parquet files give it, or else
// the first that spells every value and keeps them apart. NA is a value, as no writer names a folder so for NULL.
func (s *source) keyType(ctx context.Context, c sourceColumn) (catalog.Type, error) {
	if !s.text && c.own.Kind != catalog.Unknown {
		return c.own, nil
	}
	var kind catalog.TypeKind
	var cases strings.Builder
	// 1e5 may be a code and 1.10 a version, and a double would round a long number.
	fmt.Fprintf(&cases, ` WHEN bool_or(regexp_full_match(%s, '(?i)[-+\d.]+e.*|-?(nan|inf.*)|[-+]?\d*\.\d+0'))
		OR bool_or(contains(%[1]s, '.')) AND bool_or(regexp_full_match(%[1]s, '[-+\d.]{17,}')) THEN %d`,
		c.sql, catalog.Varchar)
	for _, sp := range spellings {
		fmt.Fprintf(&cases, " WHEN bool_and(regexp_full_match(%s, %s)) AND count(DISTINCT %s) = count(*) THEN %d",
			c.sql, duck.Literal(sp.pattern), s.convert(c, sp.kind.Type()), sp.kind)
	}
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT CASE%s ELSE %d END FROM (SELECT DISTINCT %s FROM %s) WHERE %[3]s NOT IN ('', 'NULL', 'null')",
		&cases, catalog.Varchar, c.sql, s.relation)).Scan(&kind)
	return kind.Type(), err
}
