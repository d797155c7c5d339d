package dataset

import "fmt"

// Location is where the data of a table is, for another program to read.
type Location struct {
	// Path is a file or a folder, and Files are the data files at or below it.
	Path  string
	Files []string
	// CSV is set for CSV files. Otherwise they are Parquet.
	CSV bool
}

// Locate finds the data that [Load] would read for a table.
func Locate(dir, table string) (Location, error) {
	all, others, err := discover(dir)
	if err != nil {
		return Location{}, err
	}
	s, err := find(dir, table, all, others)
	if err != nil {
		return Location{}, err
	}
	format, err := s.format()
	if err == nil && s.files == nil {
		err = fmt.Errorf("%s has no data files", s.path)
	}
	return Location{Path: s.path, Files: s.files, CSV: format == csv}, err
}
