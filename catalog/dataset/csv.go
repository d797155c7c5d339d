package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/textfile"
)

// csvOptions are what DuckDB's reader is not to guess.
const csvOptions = `quote = '"', escape = '"', comment = '', nullstr = ['', '\N'], compression = 'none'`

// openCSV makes s read the files, through copies in scratch.
func (s *source) openCSV(ctx context.Context, from stored, scratch string) error {
	files := make([]string, len(from.files))
	var headerless bool
	for i, f := range from.files {
		files[i] = filepath.Join(scratch, filepath.Base(from.path), from.relative(f))
		bare, err := s.prepareCSV(ctx, f, files[i], from.want)
		if err == nil && i > 0 && bare != headerless {
			err = errors.New("only some of the files start with a header that names the catalog's columns")
		}
		if err != nil && f != from.path {
			return fmt.Errorf("%s: %w", from.relative(f), err)
		} else if err != nil {
			return err
		}
		headerless = bare
	}
	options := fmt.Sprintf("%s, all_varchar = true, union_by_name = %t, header = %t", csvOptions, len(files) > 1, !headerless)
	if headerless {
		options += ", skip = 0"
	}
	reader := func(more string) string { return fmt.Sprintf("read_csv([%s], %s, %s)", pathList(files), options, more) }
	if err := s.read(ctx, from, reader); err != nil {
		return orMalformed(files[0], err)
	}
	if headerless {
		return s.nameByPosition(ctx, from.want)
	}
	return nil
}

// prepareCSV copies one file, checks its first lines, and reports whether it
// lacks a header. Only the columns of want, which may be nil, can stand in for one.
func (s *source) prepareCSV(ctx context.Context, file, to string, want *catalog.Table) (headerless bool, err error) {
	if err := copyText(file, to); err != nil {
		return false, err
	}
	if info, err := os.Stat(to); err == nil && info.Size() == 0 {
		return false, errors.New("is empty: a CSV file needs a header line")
	}
	d, err := s.sniff(ctx, to)
	if err != nil {
		return false, err
	}
	s.decimalComma = d.separator == ";"
	s.padded = len(d.fields) > 1 && strings.Count(d.header, d.separator+" ") == strings.Count(d.header, d.separator)
	if want != nil && namesNone(d.fields, want) {
		return true, nil
	}
	if d.title != "" && d.title != "sep="+d.separator {
		s.warnf("the header is taken to be line %d, %q, since the lines above it have other numbers of fields", d.skipped+1, d.header)
	}
	return false, s.checkHeader(ctx, to, d, want != nil)
}

// dialect is what DuckDB finds at the start of a CSV file.
type dialect struct {
	separator string
	// skipped counts the lines above the header, and title is their text.
	skipped       int
	title, header string
	// fields are those of the header.
	fields []string
}

func (s *source) sniff(ctx context.Context, file string) (d dialect, err error) {
	query := fmt.Sprintf("SELECT Delimiter, SkipRows FROM sniff_csv(%s, %s, header = true, all_varchar = true)", pathList([]string{file}), csvOptions)
	if err := s.db.QueryRowContext(ctx, query).Scan(&d.separator, &d.skipped); err != nil {
		return d, orMalformed(file, err)
	}
	lines, err := firstLines(file, d.skipped+2)
	if err != nil {
		return d, err
	}
	d.title, d.header = strings.TrimSpace(strings.Join(lines[:d.skipped], "")), lines[d.skipped]
	r := stdcsv.NewReader(strings.NewReader(d.header))
	r.Comma, r.LazyQuotes = rune(d.separator[0]), true
	d.fields, _ = r.Read() // a blank line has none
	if len(d.fields) == 1 && d.fields[0] == d.header && strings.ContainsAny(d.header, separators) {
		// DuckDB settles for one column if no separator fits every line.
		return d, orMalformed(file, fmt.Errorf("some line has more or fewer fields than the header %q", d.header))
	}
	if next := lines[d.skipped+1]; len(d.fields) == 1 && strings.Contains(next, ",") && !strings.HasPrefix(next, `"`) {
		return d, fmt.Errorf("line %d has commas, but the header %q has none: remove what is above and below the table, or quote the text", d.skipped+2, d.header)
	}
	return d, nil
}

const separators = ",;\t|"

// longestLine is the most bytes that DuckDB reads as one line, which a lone CR ends too.
const longestLine = 2_000_000

// copyText copies a file as DuckDB reads it best: in UTF-8, with one kind of
// line end, and with no line of nothing but spaces.
func copyText(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	var text io.Reader = in
	if strings.EqualFold(filepath.Ext(from), ".gz") {
		if text, err = gzip.NewReader(in); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	r, w := bufio.NewReader(textfile.NewReader(text)), bufio.NewWriter(out)
	for number, quotes := 1, 0; ; number++ {
		line, err := r.ReadBytes('\n')
		if !utf8.Valid(line) {
			return errors.Join(fmt.Errorf("line %d is not valid UTF-8: save the file in that encoding", number), out.Close())
		}
		if len(line) > longestLine && bytes.IndexByte(line[:longestLine], '\r') < 0 {
			return errors.Join(fmt.Errorf("line %d is longer than 2 MB", number), out.Close())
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
	if i := strings.IndexAny(header[0], separators); i >= 0 {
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
