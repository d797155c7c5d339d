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
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/textfile"
)

// csvOptions are what DuckDB's reader is not to guess.
const csvOptions = `quote = '"', escape = '"', comment = '', compression = 'none'`

// csvPart is one of a table's files.
type csvPart struct {
	dialect
	// name is its path from the table's folder, and copy the path that DuckDB reads.
	name, copy string
}

func (p csvPart) fault(err error) error {
	if p.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.name, err)
}

// openCSV makes s read the files, through copies in scratch.
func (s *source) openCSV(ctx context.Context, from stored, scratch string) (err error) {
	parts := make([]csvPart, len(from.files))
	for i, f := range from.files {
		p := &parts[i]
		p.name = from.relative(f)
		p.copy = filepath.Join(scratch, filepath.Base(from.path), p.name)
		if p.dialect, err = s.prepareCSV(ctx, from, f, p.copy); err != nil {
			return p.fault(err)
		}
	}
	widest := slices.MaxFunc(parts, func(a, b csvPart) int { return len(a.names()) - len(b.names()) })
	if !widest.blank && !widest.headerless {
		parts = slices.DeleteFunc(parts, func(p csvPart) bool { return p.blank })
	}
	for _, p := range parts {
		if err := checkAlike(p, widest, from.want); err != nil {
			return p.fault(err)
		}
	}
	if s.emptyRows > 0 && from.want != nil && required(from.want) != nil {
		s.warnf("lines with only empty fields are skipped if they break a key or NOT NULL; it has %d", s.emptyRows)
	} else if s.emptyRows > 0 {
		s.warnf("lines with only empty fields count as rows; it has %d", s.emptyRows)
	}
	s.padded = widest.padded()
	s.decimalComma = widest.separator == ";" && !slices.ContainsFunc(parts, func(p csvPart) bool { return p.separator != ";" && len(p.fields) > 1 })
	s.parts = parts
	quotedNulls, err := s.emptyIsNull(ctx)
	if err != nil {
		return err
	}
	if err := s.read(ctx, from, func(options string) string { return readCSV(parts, options, quotedNulls) }); err != nil {
		return err
	}
	if slices.ContainsFunc(parts, func(p csvPart) bool { return p.separator == ";" }) {
		if err := s.findThousands(ctx); err != nil {
			return err
		}
	}
	if widest.headerless {
		return s.nameByPosition(ctx, from.want)
	}
	return nil
}

// orFaultyPart returns the fault of the first part that DuckDB cannot read, or else err.
func (s *source) orFaultyPart(ctx context.Context, err error) error {
	for _, p := range s.parts {
		if _, err := s.db.ExecContext(ctx, "SELECT count(*) FROM "+readCSV([]csvPart{p}, noKeys, false)); err != nil && ctx.Err() == nil {
			return p.fault(orMalformed(p.copy, p.separator, err))
		}
	}
	return err
}

// readCSV returns a relation of the parts. With quotedNulls, "" is NULL in those
// whose writer may have meant that.
func readCSV(parts []csvPart, options string, quotedNulls bool) string {
	var queries []string
	paths := map[string][]string{} // by the query that reads them, with %s in their place
	for _, p := range parts {
		cells, header, nulls := "*", "true", `'', '\N'`
		if p.quotesText {
			nulls += ", 'NA'"
		}
		if quotedNulls && p.mayQuoteNull() {
			cells = "nullif(COLUMNS(*), '')"
		}
		if p.headerless {
			header = "false, skip = 0"
		}
		query := fmt.Sprintf("SELECT %s FROM read_csv([%%s], %s%s, header = %s, nullstr = [%s], all_varchar = true, allow_quoted_nulls = false, union_by_name = %t, %s)",
			cells, csvOptions, delimOption(p.separator), header, nulls, len(parts) > 1, options)
		if paths[query] == nil {
			queries = append(queries, query)
		}
		paths[query] = append(paths[query], p.copy)
	}
	for i, query := range queries {
		queries[i] = fmt.Sprintf(query, pathList(paths[query]))
	}
	return "(" + strings.Join(queries, " UNION ALL BY NAME ") + ")"
}

// prepareCSV copies one file and checks it. Only a catalog's columns can stand in
// for a header.
func (s *source) prepareCSV(ctx context.Context, from stored, file, to string) (d dialect, err error) {
	seen, err := copyText(file, to)
	if err != nil {
		return d, err
	}
	if info, err := os.Stat(to); err == nil && info.Size() == 0 {
		return d, errors.New("is empty: a CSV file needs a header line")
	}
	if d, err = s.sniff(ctx, to, seen.separator, from.wantedOf(file)); err != nil {
		return d, err
	}
	if len(d.fields) > 1 {
		s.emptyRows += seen.emptyRows
	}
	s.exponents = s.exponents || seen.exponent
	d.headerless = from.want != nil && namesNone(d.fields, from.want)
	if seen.dumpNull || d.mayBeDump && (seen.backslash || seen.joinedLines) {
		if err := s.checkDump(to, d); err != nil {
			return d, err
		}
	}
	if d.headerless {
		return d, nil
	}
	if d.title != "" {
		s.warnf("the header is taken to be line %d, %q, since the lines above it have other numbers of fields", d.skipped+1, d.header)
	}
	return d, s.checkHeader(ctx, to, d, from.want)
}

// sepLine is how a file tells Excel its separator.
var sepLine = regexp.MustCompile(`^"?sep=([` + separators + `])"?[` + separators + `]*\r?\n`)

var emptyRow = regexp.MustCompile(`^("")?([` + separators + `]("")?)+\n?$`)

// longestLine is the most bytes that DuckDB reads as one line, which a lone CR ends too.
const longestLine = 2_000_000

// sighted is what copying a file has shown.
type sighted struct {
	// separator is the one that a first line states.
	separator string
	// joinedLines is set if a line has an odd number of quotes, backslash if one has
	// that, and dumpNull if one has \N.
	joinedLines, backslash, dumpNull bool
	// exponent is set if a line has text such as 2E3 or 2E+.
	exponent bool
	// emptyRows counts the lines of bare separators, which a spreadsheet leaves for
	// a blank row, and a database writes for a row of NULLs.
	emptyRows int
}

// copyText copies a file as DuckDB reads it best: in UTF-8, with one kind of
// line end, and with no line of nothing but spaces. A first line that states the
// separator is left blank, and a last one that counts the rows is left out.
func copyText(from, to string) (seen sighted, err error) {
	in, err := os.Open(from)
	if err != nil {
		return seen, err
	}
	defer in.Close()
	var text io.Reader = in
	if strings.EqualFold(filepath.Ext(from), ".gz") {
		if text, err = gzip.NewReader(in); err != nil {
			return seen, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return seen, err
	}
	out, err := os.Create(to)
	if err != nil {
		return seen, err
	}
	r := bufio.NewReader(textfile.NewReader(text))
	start, err := r.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return seen, errors.Join(err, out.Close())
	}
	if stated := sepLine.FindSubmatch(start); stated != nil {
		seen.separator = string(stated[1])
		_, _ = r.Discard(len(stated[0]) - 1)
	}
	err = copyLines(r, bufio.NewWriter(out), &seen)
	return seen, errors.Join(err, out.Close())
}

// rowCount is the last line of what psql prints.
var rowCount = regexp.MustCompile(`^\((\d+) rows?(?: affected)?\)\n?$`)

func atEnd(r *bufio.Reader) bool {
	rest, err := r.Peek(8)
	return errors.Is(err, io.EOF) && len(bytes.TrimSpace(rest)) == 0
}

func copyLines(r *bufio.Reader, w *bufio.Writer, seen *sighted) error {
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
		if footer := rowCount.FindSubmatch(line); footer != nil && atEnd(r) {
			if string(footer[1]) != strconv.Itoa(number-2) {
				return fmt.Errorf("line %d, %q, is a footer that does not count the lines below a header: save the file as CSV, as psql --csv does", number, bytes.TrimSpace(line))
			}
			return w.Flush()
		}
		for row := range bytes.SplitSeq(line, []byte("\r")) {
			if quotes%2 == 0 && len(bytes.TrimLeft(row, separators+"\"\n")) == 0 && emptyRow.Match(row) {
				seen.emptyRows++
			}
		}
		quotes += bytes.Count(line, []byte(`"`))
		seen.joinedLines = seen.joinedLines || quotes%2 == 1
		seen.backslash = seen.backslash || bytes.Contains(line, []byte(`\`))
		seen.dumpNull = seen.dumpNull || bytes.Contains(line, []byte(`\N`))
		seen.exponent = seen.exponent || hasExponent(line)
		_, _ = w.Write(line) // Flush reports a failure
		if errors.Is(err, io.EOF) {
			return w.Flush()
		} else if err != nil {
			return err
		}
	}
}
