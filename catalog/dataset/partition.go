package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

// These options of DuckDB's readers say whether key=value folders give columns.
const (
	noKeys   = "hive_partitioning = false"
	textKeys = "hive_partitioning = true, hive_types_autocast = false"
)

// withFile is a further option, for a column with the path of each row's file.
const withFile = ", filename = 'the file'"

// keysOf returns the keys of the key=value folders in a path, from the outermost in.
func keysOf(folders string) (keys []string) {
	for folder := range strings.SplitSeq(filepath.ToSlash(folders), "/") {
		if key, _, ok := strings.Cut(folder, "="); ok && key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// keys returns those of the folders between the table's own and a file.
func (s stored) keys(file string) []string { return keysOf(filepath.Dir(s.relative(file))) }

// checkFolders fails for a key=value folder that DuckDB would take for an ordinary one.
func (s stored) checkFolders() error {
	for _, file := range s.files {
		for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(s.relative(file))), "/") {
			if key, value, ok := strings.Cut(folder, "="); ok && key != "" && strings.ContainsAny(key+value, "=?\n") {
				return fmt.Errorf("the folder %q has a second =, a ? or a line break: write those as %%3D, %%3F and %%0A", folder)
			}
		}
	}
	return nil
}

// wantedOf returns the names of the catalog's columns that a file's folders do not give.
func (s stored) wantedOf(file string) (names []string) {
	if s.want == nil {
		return nil
	}
	keys := s.keys(file)
	for _, c := range s.want.Columns {
		if !hasName(keys, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// partitionedBy returns the source's columns that come from key=value folders.
func (s stored) partitionedBy(src *source) (names []string) {
	for _, key := range s.keys(s.files[0]) {
		if c, err := src.column(key); err == nil && !slices.Contains(names, c.name) {
			names = append(names, c.name)
		}
	}
	return names
}

// read gives s the columns of the files and of their folders. The function
// reader returns a call of DuckDB's reader with more options.
func (s *source) read(ctx context.Context, from stored, reader func(options string) string) (err error) {
	s.relation = reader(noKeys)
	if s.columns, err = s.describe(ctx, s.relation); err != nil || from.keys(from.files[0]) == nil {
		return err
	}
	if err := from.checkFolders(); err != nil {
		return err
	}
	inFiles, keys := s.columns, from.keys(from.files[0])
	inFile := func(name string) bool {
		return slices.ContainsFunc(inFiles, func(c sourceColumn) bool { return sameName(c.name, name) })
	}
	s.relation = reader(textKeys)
	if s.columns, err = s.describe(ctx, s.relation); err != nil {
		return err
	}
	if !s.text { // DuckDB takes keys from the whole path, and CSV is read from copies.
		for _, outer := range keysOf(from.path) {
			if inFile(outer) || hasName(keys, outer) {
				return fmt.Errorf("the folder %s=... above the table would replace its column %[1]q: rename that folder", outer)
			}
			s.columns = slices.DeleteFunc(s.columns, func(c sourceColumn) bool { return sameName(c.name, outer) })
		}
	}
	for i, c := range s.columns {
		if s.columns[i].key = hasName(keys, c.name); s.columns[i].key && inFile(c.name) {
			if err := s.checkKey(ctx, c, reader); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkKey fails if the files hold other values of c than their folders, which
// DuckDB puts in their place.
func (s *source) checkKey(ctx context.Context, c sourceColumn, reader func(options string) string) error {
	values := func(options string) string {
		return fmt.Sprintf(`(SELECT DISTINCT "the file" AS file, %s AS v FROM %s)`, c.sql, reader(options+withFile))
	}
	same := "try(cast_to_type(folder.v, own.v)) = own.v"
	if s.text { // month=01 may hold 1
		same = "folder.v = trim(own.v) OR lower(folder.v) = TRY_CAST(own.v AS boolean)::varchar"
		for _, kind := range []catalog.TypeKind{catalog.Double, catalog.TimestampTZ} {
			as := func(v string) string { return s.convert(sourceColumn{sql: v, typ: c.typ}, kind.Type()) }
			same += fmt.Sprintf(" OR %s = %s", as("folder.v"), as("own.v"))
		}
		same += " OR folder.v IS NULL AND " + s.value(sourceColumn{sql: "own.v"}, catalog.Double.Type()) + " IS NULL"
	}
	return s.firstFault(ctx, fmt.Sprintf(`SELECT concat('column ', %s, ' holds "', own.v, '" in a file whose folder says "', folder.v, '": rename the column or the folders')
		FROM %s AS own JOIN %s AS folder USING (file) WHERE own.v::varchar <> '' AND (%s) IS NOT TRUE ORDER BY ALL`,
		duck.Literal(fmt.Sprintf("%q", c.name)), values(noKeys), values(textKeys), same))
}

// keyType returns the type of a folder key of Parquet files: DuckDB's guess, if that
// holds every value exactly.
func (s *source) keyType(ctx context.Context, c sourceColumn) (catalog.Type, error) {
	types := []catalog.Type{c.guess}
	if c.guess.Kind == catalog.Timestamp { // It would drop an offset.
		types = append(types, catalog.TimestampTZ.Type())
	}
	for _, t := range types {
		var exact bool
		err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT count(%s) = count(%s) FROM (SELECT DISTINCT %s FROM %s)",
			s.convert(c, t), s.value(c, t), c.sql, s.relation)).Scan(&exact)
		if exact || err != nil {
			return t, err
		}
	}
	return c.typ, nil
}
