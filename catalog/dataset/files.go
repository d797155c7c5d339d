package dataset

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
)

// fileFormat is how a data file is read. The empty one is not data.
type fileFormat string

const (
	csv     fileFormat = "CSV"
	parquet fileFormat = "Parquet"
)

// splitName returns a file's name without its extensions, and the format that they tell.
func splitName(name string) (stem string, format fileFormat) {
	ext := filepath.Ext(name)
	stem = strings.TrimSuffix(name, ext)
	switch strings.ToLower(ext) {
	case ".csv", ".tsv", ".psv", ".tbl":
		return stem, csv
	case ".parquet", ".parq", ".pq":
		return stem, parquet
	case ".gz":
		if stem, format = splitName(stem); format == csv {
			return stem, csv
		}
	}
	return name, ""
}

// formatOf goes by a file's name, or else by Parquet's first bytes: Hive and
// Trino write files with no extension.
func formatOf(path string) fileFormat {
	if _, format := splitName(path); format != "" {
		return format
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	var magic [4]byte
	if _, err := io.ReadFull(f, magic[:]); err == nil && string(magic[:]) == "PAR1" {
		return parquet
	}
	return ""
}

// stored is the data of one table on disk.
type stored struct {
	table string
	path  string   // a file, or a folder
	files []string // in a fixed order
	// unreadable, if set, is why the files alone would not be the table's rows.
	unreadable error
	// want is the catalog's description of the table, if there is one.
	want *catalog.Table
}

// hidden reports whether a name is one that Hive, Spark or an editor keeps
// beside the data.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") || strings.HasPrefix(name, "~$")
}

// notes matches the files in a table's folder that are known to hold no rows.
var notes = regexp.MustCompile(`(?i)^(readme|licen[cs]e|notice|thumbs\.db$|desktop\.ini$|catalog\.json$)|\.(md|crc|sql)$`)

// tableFormat names the format whose log is at path, or returns "". Such a log
// says which of the files are current.
func tableFormat(path string) string {
	switch name := filepath.Base(path); {
	case name == "_delta_log":
		return "Delta Lake"
	case name == ".hoodie":
		return "Hudi"
	case name == "_spark_metadata":
		return "Spark streaming"
	case strings.HasSuffix(name, ".metadata.json"):
		return "Iceberg"
	}
	return ""
}

// hiveWrites matches a folder of a Hive ACID table, and its first and last write. A base has all from the start.
var hiveWrites = regexp.MustCompile(`^(?:base|(?:delete_)?delta_(\d{7}))_(\d{7})(?:_v?\d+)*$`)

// supersedes returns the name of a Hive ACID folder that deletes rows, or that spans the
// writes of another entry. Files from before the first write count as write 0.
func supersedes(entries []os.DirEntry) string {
	for _, e := range entries {
		own := hiveWrites.FindStringSubmatch(e.Name())
		spans := func(other os.DirEntry) bool {
			last := ""
			if writes := hiveWrites.FindStringSubmatch(other.Name()); writes != nil {
				last = writes[2]
			}
			return other != e && !hidden(other.Name()) && own[1] <= last && last <= own[2]
		}
		if own != nil && (strings.HasPrefix(own[0], "delete") || own[1] != own[2] && slices.ContainsFunc(entries, spans)) {
			return own[0]
		}
	}
	return ""
}

// discover lists the tables in dir, by name.
func discover(dir string) ([]stored, error) {
	tables, _, err := sortOut(dir)
	return tables, err
}

// sortOut divides what is in dir into tables, and the names of other things that may hold rows.
func sortOut(dir string) (tables []stored, others []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		s := stored{path: filepath.Join(dir, e.Name())}
		if format := tableFormat(s.path); format != "" {
			return nil, nil, fmt.Errorf("%s: %w", dir, errLogged(format))
		}
		if hidden(e.Name()) {
			continue
		}
		s.table, _ = splitName(e.Name()) // Spark writes a folder by the name of a file
		if err := s.collect(s.path); err != nil {
			return nil, nil, err
		}
		if len(s.files) > 0 {
			tables = append(tables, s)
		} else if s.unreadable != nil {
			others = append(others, e.Name())
		}
	}
	return tables, others, nil
}

func errLogged(format string) error {
	return fmt.Errorf("is a table of %s, whose log is not read, so its files may hold deleted rows: export it as plain Parquet", format)
}

// collect adds the data files at or below path, and follows links.
func (s *stored) collect(path string) error {
	info, err := os.Stat(path)
	switch _, named := splitName(path); {
	case err != nil && path == s.path && named == "":
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return s.collectFolder(path)
	case path != s.path && info.Size() == 0: // a task that had no rows
	case info.Mode().IsRegular() && formatOf(path) != "", named != "":
		s.files = append(s.files, path)
	case s.unreadable == nil && !notes.MatchString(info.Name()):
		s.unreadable = fmt.Errorf("%s is neither Parquet nor named .csv or .csv.gz: convert it, or start its name with _ to leave it out", path)
	}
	return nil
}

func (s *stored) collectFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if name := supersedes(entries); name != "" {
		s.unreadable = fmt.Errorf("is a Hive ACID table, in which %s deletes or replaces rows of other files: export it as plain Parquet", name)
	} else if err := checkCommits(dir, entries); err != nil {
		s.unreadable = err
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if format := tableFormat(path); format != "" {
			s.unreadable = errLogged(format)
		} else if !hidden(e.Name()) {
			if err := s.collect(path); err != nil {
				return err
			}
		}
	}
	return err
}

// Files returns the data files of every table in the folder dir.
func Files(dir string) ([]string, error) {
	all, err := discover(dir)
	var files []string
	for _, s := range all {
		files = append(files, s.files...)
	}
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

// format returns the format that all the files share, if they make one table.
func (s stored) format() (fileFormat, error) {
	format := formatOf(s.files[0])
	for _, f := range s.files {
		if formatOf(f) != format {
			return "", errors.New("holds both CSV and Parquet files")
		}
		if s.unreadable == nil && !slices.Equal(slices.Sorted(slices.Values(s.keys(f))), slices.Sorted(slices.Values(s.keys(s.files[0])))) {
			return "", fmt.Errorf("%s and %s are not in key=value folders with the same keys: move one, or start its name with _ to leave it out", s.relative(s.files[0]), s.relative(f))
		}
	}
	return format, s.unreadable
}

// relative returns the path of one of the files from the table's folder.
func (s stored) relative(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(file, s.path), string(os.PathSeparator))
}
