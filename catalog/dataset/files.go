package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// fileFormat is how a data file is read. The empty one is not data.
type fileFormat string

const (
	csv     fileFormat = "CSV"
	parquet fileFormat = "Parquet"
)

func formatOf(path string) fileFormat {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv":
		return csv
	case ".parquet":
		return parquet
	}
	return ""
}

// stored is the data of one table on disk.
type stored struct {
	table string
	path  string   // a file, or a folder
	files []string // in a fixed order
}

// hidden reports whether a name is one that Hive, Spark or an editor keeps
// beside the data.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "~$")
}

// discover lists the tables in dir, by name.
func discover(dir string) ([]stored, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var tables []stored
	for _, e := range entries {
		if hidden(e.Name()) {
			continue
		}
		s := stored{table: e.Name(), path: filepath.Join(dir, e.Name())}
		if formatOf(s.table) != "" { // Spark writes a folder by the name of a file
			s.table = strings.TrimSuffix(s.table, filepath.Ext(s.table))
		}
		if s.files, err = dataFiles(s.path); err != nil {
			return nil, err
		}
		if len(s.files) > 0 {
			tables = append(tables, s)
		}
	}
	return tables, nil
}

// dataFiles lists the data files at or below path.
func dataFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		if formatOf(path) == "" {
			return nil, nil
		}
		return []string{path}, err
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name == ".":
		case hidden(e.Name()) && e.IsDir():
			return fs.SkipDir
		case !hidden(e.Name()) && !e.IsDir() && formatOf(name) != "":
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

// find returns the one place that holds a table, in any letter case.
func find(all []stored, dir, table string) (stored, error) {
	var found []stored
	for _, s := range all {
		if strings.EqualFold(s.table, table) {
			found = append(found, s)
		}
	}
	switch len(found) {
	case 0:
		return stored{}, fmt.Errorf("%s has no data for table %[2]q: expected %[2]s.csv, %[2]s.parquet or a folder %[2]s", dir, table)
	case 1:
		return found[0], nil
	}
	return stored{}, fmt.Errorf("both %s and %s hold table %q: keep one", found[0].path, found[1].path, table)
}

// format returns the format that all the files share.
func (s stored) format() (fileFormat, error) {
	format := formatOf(s.files[0])
	for _, f := range s.files {
		if formatOf(f) != format {
			return "", errors.New("holds both CSV and Parquet files")
		}
	}
	return format, nil
}

// partitioned reports whether the files are in key=value folders.
func (s stored) partitioned() bool {
	inside, _ := filepath.Split(strings.TrimPrefix(s.files[0], s.path))
	return strings.Contains(inside, "=")
}

// outerKeys returns the keys of key=value folders above a partitioned table,
// which DuckDB takes for columns too.
func (s stored) outerKeys() (keys []string) {
	for name := range strings.SplitSeq(filepath.ToSlash(s.path), "/") {
		if key, _, ok := strings.Cut(name, "="); ok && s.partitioned() {
			keys = append(keys, key)
		}
	}
	return keys
}
