package dataset

import (
	"cmp"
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

// compression matches the end of a compressed file's name. In pandas' t.parquet.gzip it is of the pages.
var compression = regexp.MustCompile(`(?i)\.(gz|gzip|zst|bz2)$`)

// splitExtension returns a name without its extensions, and the one before any of compression, in lower case.
func splitExtension(name string) (stem, ext string) {
	name = compression.ReplaceAllString(name, "")
	ext = filepath.Ext(name)
	return strings.TrimSuffix(name, ext), strings.ToLower(ext)
}

// formatByName returns the format that a file's extension tells.
func formatByName(name string) fileFormat {
	switch _, ext := splitExtension(name); ext {
	case ".csv", ".tsv", ".tab", ".psv", ".tbl":
		return csv
	case ".parquet", ".parq", ".pq":
		return parquet
	}
	return ""
}

// mayBeCSV reports whether Excel, dsdgen, Hive or Redshift names its text so. Notes are named so too.
func mayBeCSV(name string) bool {
	_, ext := splitExtension(name)
	return ext == "" && !strings.HasSuffix(name, "~") || ext == ".txt" || ext == ".dat"
}

// formatOf goes by a file's name, or else by Parquet's first bytes: Hive and
// Trino write files with no extension.
func formatOf(path string) fileFormat {
	if format := formatByName(path); format != "" {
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
	// evident is set if some file is known to be CSV or Parquet. Otherwise only a
	// catalog can tell that this is a table.
	evident bool
	// written is set if a writer has left its mark, as it does even for no rows.
	written bool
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
var notes = regexp.MustCompile(`(?i)^readme|^((licen[cs]e|notice)(\.txt)?|thumbs\.db|desktop\.ini|catalog\.json)$|(\.(md|crc|sql|csv\.metadata)|:Zone\.Identifier|_\$folder\$)$`)

// tableFormat names the format whose log is at path, or returns "". Such a log
// says which of the files are current.
func tableFormat(path string) string {
	switch name := filepath.Base(path); {
	case name == "_delta_log":
		return "Delta Lake"
	case strings.HasPrefix(name, ".hoodie"):
		return "Hudi"
	case name == "_spark_metadata":
		return "Spark streaming"
	case strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json"):
		return "Iceberg"
	case strings.HasPrefix(name, "ducklake-") && strings.HasSuffix(name, "-delete.parquet"):
		return "DuckLake"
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

// discover divides what is in dir into tables, and other things that may hold rows.
func discover(dir string) (tables, others []stored, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		s := stored{table: e.Name(), path: filepath.Join(dir, e.Name())}
		if format := tableFormat(s.path); format != "" {
			return nil, nil, fmt.Errorf("%s: %w", dir, errLogged(format))
		}
		if hidden(e.Name()) {
			continue
		}
		s.collect(s.path)
		// Spark writes a folder by the name of a file.
		if formatByName(s.path) != "" || !s.evident && slices.Equal(s.files, []string{s.path}) {
			s.table, _ = splitExtension(s.table)
		}
		if s.evident {
			tables = append(tables, s)
		} else if s.files != nil || s.written || s.unreadable != nil {
			others = append(others, s)
		}
	}
	return tables, others, nil
}

func errLogged(format string) error {
	return fmt.Errorf("is a table of %s, whose log is not read, so its files may hold deleted rows: export it as plain Parquet", format)
}

// collect adds the files at or below path, and follows links.
func (s *stored) collect(path string) {
	info, err := os.Stat(path)
	switch named := formatByName(path) != ""; {
	case err != nil:
		s.evident, s.unreadable = s.evident || named, err
	case info.IsDir():
		s.collectFolder(path)
	case path != s.path && info.Size() == 0: // a task that had no rows
		s.written = true
	case named, info.Mode().IsRegular() && formatOf(path) != "":
		s.evident, s.files = true, append(s.files, path)
	case info.Mode().IsRegular() && !notes.MatchString(info.Name()):
		s.files = append(s.files, path)
	}
}

func (s *stored) collectFolder(dir string) {
	entries, err := os.ReadDir(dir)
	if name := supersedes(entries); name != "" {
		err = fmt.Errorf("is a Hive ACID table, in which %s deletes or replaces rows of other files: export it as plain Parquet", name)
	}
	s.unreadable = cmp.Or(s.unreadable, err, checkCommits(dir, entries))
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if format := tableFormat(path); format != "" {
			s.unreadable = errLogged(format)
		} else if !hidden(e.Name()) {
			s.collect(path)
		}
		s.written = s.written || e.Name() == "_SUCCESS"
	}
}

// Files returns the data files of every table that [Analyze] finds in the folder dir.
func Files(dir string) ([]string, error) {
	all, _, err := discover(dir)
	var files []string
	for _, s := range all {
		files = append(files, s.files...)
	}
	return files, err
}

// find returns the one place that holds a table, in any letter case, from the first list that has any.
func find(dir, table string, lists ...[]stored) (stored, error) {
	for _, list := range lists {
		found := slices.DeleteFunc(slices.Clone(list), func(s stored) bool { return !strings.EqualFold(s.table, table) })
		if len(found) > 1 {
			return stored{}, fmt.Errorf("both %s and %s hold table %q: keep one", found[0].path, found[1].path, table)
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return stored{}, fmt.Errorf("%s has no data for table %[2]q: expected %[2]s.csv, %[2]s.parquet or a folder %[2]s", dir, table)
}

// format returns the format that all the files share, if they make one table.
func (s stored) format() (format fileFormat, err error) {
	if s.unreadable != nil {
		return "", s.unreadable
	}
	for _, f := range s.files {
		own := formatOf(f)
		if own == "" && (s.evident || !mayBeCSV(f)) {
			return "", fmt.Errorf("%s is neither Parquet nor named .csv or .csv.gz: convert it, or start its name with _ to leave it out", cmp.Or(s.relative(f), filepath.Base(f)))
		} else if own = cmp.Or(own, csv); own != cmp.Or(format, own) {
			return "", errors.New("holds both CSV and Parquet files")
		}
		format = own
	}
	return format, s.checkFolders()
}

// relative returns the path of one of the files from the table's folder.
func (s stored) relative(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(file, s.path), string(os.PathSeparator))
}
