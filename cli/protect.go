package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/catalog/dataset"
)

// This file keeps commands from writing over the user's own files.

var errIsOutput = errors.New("is an input, so -o must not name it")

// isOutput reports whether -o names this file, by any path or link.
func (a *app) isOutput(file os.FileInfo) bool {
	output, err := os.Stat(a.outputPath)
	return err == nil && a.outputPath != "-" && output.Mode().IsRegular() && os.SameFile(output, file)
}

// protectData fails if -o names a data file of the folder dir.
func (a *app) protectData(dir string) error {
	if _, err := os.Stat(a.outputPath); err != nil {
		return nil
	}
	files, _ := dataset.Files(dir) // reading the folder reports its faults
	return a.protectFiles(files)
}

// protectTable fails if -o names a file of a table in --data. Only a catalog shows that t.txt is one.
func (a *app) protectTable(name string) error {
	if _, err := os.Stat(a.outputPath); err != nil {
		return nil
	}
	at, _ := dataset.Locate(a.dataDir, name) // loading reports any fault
	return a.protectFiles(at.Files)
}

// protectFiles fails if -o names one of the files.
func (a *app) protectFiles(files []string) error {
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && a.isOutput(info) {
			return inFile(file, "", errIsOutput)
		}
	}
	return nil
}

// writable fails for an existing file that may not be written. Replacing a file
// needs only the right to change its folder, so the system would not object.
func writable(path string, info os.FileInfo) error {
	if info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("cannot write %s: it is read-only", path)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return f.Close()
}

// protectFolder fails if generating a benchmark in dir would replace a file.
// With force, it fails only for one that is read-only.
func protectFolder(benchmark, dir string, force bool) error {
	cat, err := builtin.Catalog(benchmark)
	if err != nil {
		return err
	}
	names := []string{dataset.CatalogFile}
	for _, t := range cat.Tables {
		names = append(names, t.Name+".parquet")
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if !force {
			return fmt.Errorf("%s exists: choose another folder, or replace it with --force", path)
		}
		if err := writable(path, info); err != nil {
			return err
		}
	}
	return nil
}
