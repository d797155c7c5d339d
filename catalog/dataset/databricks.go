package dataset

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	// commitMarker names the record that Databricks leaves of a finished write.
	commitMarker = regexp.MustCompile(`^_committed_(vacuum)?\d+$`)
	// writeID is the write that a data file's name says that it came from.
	writeID = regexp.MustCompile(`-tid-(\d+)-`)
)

// checkCommits fails if the markers of Databricks among a folder's entries, which are
// in order of name, show that one of its files is not part of the table.
func checkCommits(dir string, entries []os.DirEntry) error {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	has := func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if id := writeID.FindStringSubmatch(name); id != nil && !hidden(name) && has("_started_"+id[1]) && !has("_committed_"+id[1]) {
			return fmt.Errorf("%s is from a write that Databricks started and did not commit: delete it, or run VACUUM", path)
		}
		if !commitMarker.MatchString(name) {
			continue
		}
		var commit struct{ Removed []string }
		text, err := os.ReadFile(path)
		if err == nil && len(text) > 0 {
			err = json.Unmarshal(text, &commit)
		}
		if err != nil {
			return fmt.Errorf("%s, in which Databricks lists removed files, cannot be read: %w", path, err)
		}
		if at := slices.IndexFunc(commit.Removed, has); at >= 0 {
			return fmt.Errorf("%s is still there, though Databricks lists it as removed in %s: delete it, or run VACUUM", filepath.Join(dir, commit.Removed[at]), name)
		}
	}
	return nil
}
