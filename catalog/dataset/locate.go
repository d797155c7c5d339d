package dataset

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
	all, err := discover(dir)
	if err != nil {
		return Location{}, err
	}
	s, err := find(all, dir, table)
	if err != nil {
		return Location{}, err
	}
	format, err := s.format()
	return Location{Path: s.path, Files: s.files, CSV: format == csv}, err
}
