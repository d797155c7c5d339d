package dataset

import (
	"bufio"
	"bytes"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/textfile"
)

// openCSV makes s read the files, through copies in scratch.
func (s *source) openCSV(ctx context.Context, from stored, scratch, options string) error {
	files := make([]string, len(from.files))
	for i, f := range from.files {
		files[i] = filepath.Join(scratch, filepath.Base(from.path), strings.TrimPrefix(f, from.path))
		if err := copyText(f, files[i]); err != nil {
			return err
		}
	}
	if info, err := os.Stat(files[0]); err == nil && info.Size() == 0 && len(files) == 1 {
		return errors.New("is empty: a CSV file needs a header line")
	}
	const dialect = `header = true, all_varchar = true, quote = '"', escape = '"', comment = ''`
	var separator string
	var skipped int
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("SELECT Delimiter, SkipRows FROM sniff_csv(%s, %s)", pathList(files[:1]), dialect)).Scan(&separator, &skipped)
	if err != nil {
		return orMalformed(files[0], err)
	}
	lines, err := firstLines(files[0], skipped+1)
	if err != nil {
		return err
	}
	header := lines[skipped]
	if above := strings.TrimSpace(strings.Join(lines[:skipped], "")); above != "" && above != "sep="+separator {
		s.warnf("the header is taken to be line %d, %q, since the lines above it have other numbers of fields", skipped+1, header)
	}
	s.decimalComma = separator == ";"
	s.padded = strings.Contains(header, separator) && strings.Count(header, separator+" ") == strings.Count(header, separator)
	s.relation = fmt.Sprintf("read_csv([%s], %s, %s, hive_types_autocast = false)", pathList(files), dialect, options)
	if err := s.describe(ctx); err != nil {
		return err
	}
	if !strings.Contains(header, separator) && strings.ContainsAny(header, ",;\t") {
		// DuckDB settles for one column if no separator fits every line.
		return orMalformed(files[0], fmt.Errorf("some line has more or fewer fields than the header %q", header))
	}
	return nil
}

// copyText copies a file as DuckDB reads it best: in UTF-8, with one kind of
// line end, and with no line of nothing but spaces.
func copyText(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	r, w := bufio.NewReader(textfile.NewReader(in)), bufio.NewWriter(out)
	for number, quotes := 1, 0; ; number++ {
		line, err := r.ReadBytes('\n')
		if !utf8.Valid(line) {
			return errors.Join(fmt.Errorf("line %d is not valid UTF-8: save the file in that encoding", number), out.Close())
		}
		if text, ok := bytes.CutSuffix(line, []byte("\r\n")); ok {
			line = append(text, '\n')
		}
		if rest := bytes.TrimLeft(line, " "); quotes%2 == 0 && string(rest) == "\n" {
			line = rest
		}
		quotes += bytes.Count(line, []byte(`"`))
		_, _ = w.Write(line) // Flush reports a failure
		if errors.Is(err, io.EOF) {
			return errors.Join(w.Flush(), out.Close())
		} else if err != nil {
			return errors.Join(err, out.Close())
		}
	}
}

// firstLines returns n lines from the start of a file, empty past its end.
func firstLines(path string, n int) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 1<<20))
	lines := make([]string, n)
	copy(lines, strings.SplitN(strings.ReplaceAll(string(start), "\r", "\n"), "\n", n+1))
	return lines, err
}

// orMalformed returns the place of the first fault in a file that DuckDB could
// not read, which DuckDB does not tell, or else err.
func orMalformed(path string, err error) error {
	header, headerErr := firstLines(path, 1)
	f, openErr := os.Open(path)
	if headerErr != nil || openErr != nil {
		return err
	}
	defer f.Close()
	r := stdcsv.NewReader(f)
	if i := strings.IndexAny(header[0], ",;\t|"); i >= 0 {
		r.Comma = rune(header[0][i])
	}
	for {
		record, readErr := r.Read()
		fault, malformed := errors.AsType[*stdcsv.ParseError](readErr)
		switch {
		case errors.Is(readErr, stdcsv.ErrFieldCount):
			return fmt.Errorf("line %d does not have the header's %d fields, but %d", fault.StartLine, r.FieldsPerRecord, len(record))
		case malformed:
			return fmt.Errorf("line %d: %w", fault.StartLine, fault.Err)
		case readErr != nil:
			return err
		}
	}
}
