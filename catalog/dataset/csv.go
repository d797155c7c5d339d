package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/textfile"
)

// csvOptions are what DuckDB's reader is not to guess.
const csvOptions = `quote = '"', escape = '"', comment = '', nullstr = ['', '\N'], compression = 'none'`

// openCSV makes s read the files, through copies in scratch.
func (s *source) openCSV(ctx context.Context, from stored, scratch string) error {
	files := make([]string, len(from.files))
	var first dialect
	var quotesFreely bool
	for i, f := range from.files {
		files[i] = filepath.Join(scratch, filepath.Base(from.path), from.relative(f))
		d, err := s.prepareCSV(ctx, from, f, files[i])
		if i == 0 {
			first = d
		} else if err == nil {
			err = checkAlike(d, first, from)
		}
		if err != nil && f != from.path {
			return fmt.Errorf("%s: %w", from.relative(f), err)
		} else if err != nil {
			return err
		}
		quotesFreely = quotesFreely || d.quotesFreely()
	}
	s.decimalComma, s.padded = first.separator == ";", first.padded()
	options := fmt.Sprintf("%s%s, all_varchar = true, union_by_name = %t, header = %t", csvOptions, delimOption(first.separator), len(files) > 1, !first.headerless)
	if first.headerless {
		options += ", skip = 0"
	}
	var quotedNulls bool
	var err error
	reader := func(more string) string {
		return fmt.Sprintf("read_csv([%s], %s, allow_quoted_nulls = %t, %s)", pathList(files), options, quotedNulls, more)
	}
	if quotesFreely { // A writer that quotes every field has no other way to write NULL.
		quotedNulls, err = s.emptyIsNull(ctx, reader(noKeys))
	}
	if quotedNulls {
		s.warnf(`"" is taken as NULL, since fields are quoted without need and no empty one is left bare`)
	}
	if err == nil {
		err = s.read(ctx, from, reader)
	}
	if err == nil && s.decimalComma {
		err = s.findThousands(ctx)
	}
	if err != nil {
		return orMalformed(files[0], first.separator, err)
	}
	if first.headerless {
		return s.nameByPosition(ctx, from.want)
	}
	return nil
}

// prepareCSV copies one file and checks it. Only a catalog's columns can stand in
// for a header.
func (s *source) prepareCSV(ctx context.Context, from stored, file, to string) (d dialect, err error) {
	separator, err := copyText(file, to)
	if err != nil {
		return d, err
	}
	if info, err := os.Stat(to); err == nil && info.Size() == 0 {
		return d, errors.New("is empty: a CSV file needs a header line")
	}
	if d, err = s.sniff(ctx, to, separator, from.wantedOf(file)); err != nil {
		return d, err
	}
	d.headerless = from.want != nil && namesNone(d.fields, from.want)
	if err := checkUnquoted(to, d); err != nil || d.headerless {
		return d, err
	}
	if d.title != "" {
		s.warnf("the header is taken to be line %d, %q, since the lines above it have other numbers of fields", d.skipped+1, d.header)
	}
	return d, s.checkHeader(ctx, to, d, from.want != nil)
}

// sepLine is how a file tells Excel its separator.
var sepLine = regexp.MustCompile(`^"?sep=([` + separators + `])"?[` + separators + `]*\r?\n`)

// longestLine is the most bytes that DuckDB reads as one line, which a lone CR ends too.
const longestLine = 2_000_000

// copyText copies a file as DuckDB reads it best: in UTF-8, with one kind of
// line end, and with no line of nothing but spaces. It returns the separator
// that a first line states, and leaves that line blank.
func copyText(from, to string) (separator string, err error) {
	in, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer in.Close()
	var text io.Reader = in
	if strings.EqualFold(filepath.Ext(from), ".gz") {
		if text, err = gzip.NewReader(in); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return "", err
	}
	out, err := os.Create(to)
	if err != nil {
		return "", err
	}
	r := bufio.NewReader(textfile.NewReader(text))
	start, err := r.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", errors.Join(err, out.Close())
	}
	if stated := sepLine.FindSubmatch(start); stated != nil {
		separator = string(stated[1])
		_, _ = r.Discard(len(stated[0]) - 1)
	}
	return separator, errors.Join(copyLines(r, bufio.NewWriter(out)), out.Close())
}

func copyLines(r *bufio.Reader, w *bufio.Writer) error {
	for number, quotes := 1, 0; ; number++ {
		line, err := r.ReadBytes('\n')
		if !utf8.Valid(line) {
			return fmt.Errorf("line %d is not valid UTF-8: save the file in that encoding", number)
		}
		if len(line) > longestLine && bytes.IndexByte(line[:longestLine], '\r') < 0 {
			return fmt.Errorf("line %d is longer than 2 MB", number)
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
			return w.Flush()
		} else if err != nil {
			return err
		}
	}
}
