package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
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

	"github.com/klauspost/compress/zstd"

	"github.com/weir/weir/internal/textfile"
)

// This file copies CSV as DuckDB reads it best, and notes on the way what needs a closer look.

var (
	// sepLine is how a file tells Excel its separator.
	sepLine  = regexp.MustCompile(`^"?sep=([` + separators + `])"?[` + separators + `]*(\r?\n|\r)`)
	emptyRow = regexp.MustCompile(`^("")?([` + separators + `]("")?)+$`)
	// lastLine is psql's count of the rows, or the mark that ends a COPY or a DOS file.
	lastLine = regexp.MustCompile(`^(?:\((\d+) rows?(?: affected)?\)|\\\.|\x1a)$`)
)

// longestLine is the most bytes that DuckDB reads as one line.
const longestLine = 2_000_000

// sighted is what copying a file has shown.
type sighted struct {
	// separator is the one that a first line states.
	separator string
	// joinedLines is set if a line ends within quotes, backslash if one has that, and dumpNull if one has \N.
	joinedLines, backslash, dumpNull bool
	// exponent is set if a line has text such as 2E3 or 2E+, and comma if a field may be such as 2,5.
	exponent, comma bool
	// emptyRows counts the lines of bare separators, which a spreadsheet leaves for
	// a blank row, and a database writes for a row of NULLs.
	emptyRows int
	// repeat is the number of a later line that is the same as the first.
	repeat int
	// endsBlank is set if the last line is blank.
	endsBlank bool
}

// decompressed goes by the end of a file's name.
func decompressed(f *os.File) (io.ReadCloser, error) {
	switch strings.ToLower(compression.FindString(f.Name())) {
	case ".gz", ".gzip":
		return gzip.NewReader(f)
	case ".zst":
		d, err := zstd.NewReader(f)
		return d.IOReadCloser(), err
	case ".bz2":
		return io.NopCloser(bzip2.NewReader(f)), nil
	}
	return io.NopCloser(f), nil
}

// copyText copies a file in UTF-8, with LF for each line end outside quotes, and with no line of
// nothing but spaces. A first line that states the separator is left blank, and a
// last one that counts the rows or marks the end is left out.
func copyText(from, to string) (seen sighted, err error) {
	in, err := os.Open(from)
	if err != nil {
		return seen, err
	}
	defer in.Close()
	text, err := decompressed(in)
	if err != nil {
		return seen, err
	}
	defer text.Close()
	r := bufio.NewReader(textfile.NewReader(text))
	start, err := r.Peek(64)
	if err != nil && !errors.Is(err, io.EOF) {
		return seen, err
	} else if bytes.IndexByte(start[:min(len(start), 2)], 0) >= 0 {
		return seen, errors.New("starts with a NUL byte: save it as UTF-8, or as UTF-16 with a byte-order mark")
	}
	if stated := sepLine.FindSubmatch(start); stated != nil {
		seen.separator = string(stated[1])
		_, _ = r.Discard(len(stated[0]) - 1)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return seen, err
	}
	out, err := os.Create(to)
	if err != nil {
		return seen, err
	}
	err = copyLines(r, bufio.NewWriter(out), &seen)
	return seen, errors.Join(err, out.Close())
}

// cutLine is [bufio.ScanLines], but it keeps the line's end, which may also be CR, or CR CR LF as Python writes on Windows.
func cutLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if at := bytes.IndexAny(data, "\r\n"); at >= 0 && (atEOF || at+3 <= len(data)) {
		advance = at + 1
		for _, end := range []string{"\r\n", "\r\r\n"} {
			if bytes.HasPrefix(data[at:], []byte(end)) {
				advance = at + len(end)
			}
		}
		return advance, data[:advance], nil
	} else if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func copyLines(r io.Reader, w *bufio.Writer, seen *sighted) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	lines.Split(cutLine)
	// A footer is held back, with any blank lines after it, until a row shows that it is none.
	var first, footer []byte
	number, footerAt, quoted, between := 1, 0, false, separators
	for ; lines.Scan(); number++ {
		line, continued := lines.Bytes(), quoted
		if !utf8.Valid(line) {
			return fmt.Errorf("line %d is not valid UTF-8: save the file in that encoding", number)
		}
		if quoted = endsQuoted(line, quoted, between); !quoted {
			line = bytes.TrimRight(line, "\r\n")
		}
		if !continued {
			if len(bytes.TrimLeft(line, " ")) == 0 {
				line = nil
			} else if _, _ = w.Write(footer); lastLine.Match(line) {
				footer, footerAt = []byte{}, number
			} else {
				footer = nil
			}
			seen.endsBlank = line == nil && footer == nil
			if len(bytes.TrimLeft(line, separators+`"`)) == 0 && emptyRow.Match(line) {
				seen.emptyRows++
			}
			if text := bytes.TrimPrefix(line, []byte("\ufeff")); first == nil {
				first, between = bytes.Clone(text), cmp.Or(seen.separator, separatorsIn(text), separators)
			} else if seen.repeat == 0 && bytes.Equal(text, first) {
				seen.repeat = number
			}
		}
		seen.joinedLines = seen.joinedLines || quoted
		seen.note(line)
		if footer != nil {
			footer = append(append(footer, line...), '\n')
		} else if _, _ = w.Write(line); !quoted { // Flush reports a failure
			_ = w.WriteByte('\n')
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than 2 MB", number)
	}
	if count := lastLine.FindSubmatch(bytes.TrimSpace(footer)); count != nil && count[1] != nil && string(count[1]) != strconv.Itoa(footerAt-2) {
		return fmt.Errorf("line %d, %q, is a footer that does not count the lines below a header: save the file as CSV, as psql --csv does", footerAt, count[0])
	}
	return cmp.Or(lines.Err(), w.Flush())
}

// separatorsIn returns those that a line has.
func separatorsIn(line []byte) string {
	return string(slices.DeleteFunc([]byte(separators), func(c byte) bool { return bytes.IndexByte(line, c) < 0 }))
}

// endsQuoted reports whether a line, which may start within quotes, ends within
// them. A quote is text unless it starts a field, which any of between may do.
func endsQuoted(line []byte, quoted bool, between string) bool {
	for start := true; ; start = false {
		before, after, found := bytes.Cut(line, []byte(`"`))
		switch before = bytes.TrimRight(before, " "); {
		case !found:
			return quoted
		case quoted:
			after, quoted = bytes.CutPrefix(after, []byte(`"`))
		case len(before) == 0:
			quoted = start
		default:
			quoted = strings.IndexByte(between, before[len(before)-1]) >= 0
		}
		line = after
	}
}

// note looks for text that only some writers have.
func (seen *sighted) note(line []byte) {
	if bytes.Contains(line, []byte(`\`)) {
		seen.backslash = true
		seen.dumpNull = seen.dumpNull || bytes.Contains(line, []byte(`\N`))
	}
	seen.exponent = seen.exponent || hasExponent(line)
	seen.comma = seen.comma || hasNumberWithComma(line)
}
