package dataset

import (
	"cmp"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/duck"
)

const (
	ctrlA      = "\x01" // Hive's separator
	separators = ",;\t|" + ctrlA
)

// dialect is how a CSV file is written, as its start shows.
type dialect struct {
	separator string
	// skipped counts the lines above the header, and title is their text.
	skipped       int
	title, header string
	// fields are those of the header, or of the first row if headerless.
	fields     []string
	headerless bool
	// mayBeDump is set for tabs and |, which databases write with no quotes.
	mayBeDump bool
	// quotesText is set if plain headings and some values have quotes, as R writes
	// them. A bare NA is then NULL.
	quotesText bool
	// blank is set for a file with no text or only "", as pandas writes a table with no columns.
	blank bool
	// empty is set if it has not even a line end.
	empty bool
}

// padded reports whether the header has a space after each separator.
func (d dialect) padded() bool {
	return len(d.fields) > 1 && strings.Count(d.header, d.separator+" ") == strings.Count(d.header, d.separator)
}

// names returns the headings that are not blank.
func (d dialect) names() []string {
	return slices.DeleteFunc(slices.Clone(d.fields), func(f string) bool { return d.headerless || strings.TrimSpace(f) == "" })
}

// mayQuoteNull reports whether the writer may have "" for NULL, as one does that
// quotes every field, or that leaves no line blank.
func (d dialect) mayQuoteNull() bool { return len(d.fields) == 1 || d.quotesFreely() }

// quotesFreely reports whether the first line has quotes that it does not need, and no
// heading lacks them. SQLite quotes only those with a space.
func (d dialect) quotesFreely() bool {
	quoted := func(f string) bool { return strings.Contains(d.header, `"`+strings.ReplaceAll(f, `"`, `""`)+`"`) }
	return slices.ContainsFunc(d.fields, func(f string) bool {
		return f != "" && f == strings.TrimSpace(f) && !strings.ContainsAny(f, separators+"\"\n") && quoted(f)
	}) && !slices.ContainsFunc(d.names(), func(f string) bool { return !quoted(f) })
}

// options are those of DuckDB's reader. The separator may not be known yet.
func (d dialect) options() string {
	options := csvOptions + `, quote = '"', escape = '"'`
	if d.separator == ctrlA { // Hive quotes nothing.
		options = csvOptions + ", quote = '', escape = ''"
	}
	if d.separator != "" {
		options += ", delim = " + duck.Literal(d.separator)
	}
	return options
}

func records(text io.Reader, separator string) *stdcsv.Reader {
	r := stdcsv.NewReader(text)
	r.Comma, r.LazyQuotes = rune(separator[0]), true
	return r
}

// quotedWords matches a header that is all in quotes, though some heading is a plain word.
var quotedWords = regexp.MustCompile(`^("[^"]*".)*"[\w.]+"(."[^"]*")*$`)

// sniff finds the dialect of a file, whose separator may have been stated.
func (s *source) sniff(ctx context.Context, file, separator string, names []string) (d dialect, err error) {
	start, err := startOf(file)
	if first, _, _ := strings.Cut(start, "\n"); separator == "" && strings.Contains(first, ctrlA) {
		separator = ctrlA
	} else if err == nil && separator == "" {
		separator, err = s.chooseSeparator(file, start, names)
	}
	if err != nil {
		return d, err
	}
	d.separator = separator
	query := fmt.Sprintf("SELECT Delimiter, SkipRows FROM sniff_csv(%s, %s, header = true, all_varchar = true)", pathList([]string{file}), d.options())
	if err := s.db.QueryRowContext(ctx, query).Scan(&d.separator, &d.skipped); err != nil {
		return d, orMalformed(file, separator, err)
	}
	lines := make([]string, d.skipped+1)
	copy(lines, strings.SplitN(start, "\n", len(lines)))
	rest := lines[d.skipped]
	r := records(strings.NewReader(rest), d.separator)
	d.fields, _ = r.Read() // a blank file has none
	d.title, d.header = strings.TrimSpace(strings.Join(lines[:d.skipped], "")), strings.Trim(rest[:r.InputOffset()], "\n")
	d.mayBeDump = d.separator == "\t" || d.separator == "|" || len(d.fields) == 1 && separatorByName(file) != ""
	d.quotesText = quotedWords.MatchString(d.header) && strings.Contains(rest[r.InputOffset():], `"`)
	d.blank = slices.Contains([]string{"", `""`}, strings.TrimSpace(start))
	if separator == "" && d.separator != separatorByName(file) && d.titleIsHeader(start, names) {
		if names == nil {
			s.warnf("line 1, %q, is taken as the header of one column: if it is a title, put a blank line below it", lines[0])
		}
		return s.sniff(ctx, file, ",", names)
	}
	// Where every row is longer than the header, DuckDB takes that for a title.
	if d.skipped == 1 && names == nil && strings.Contains(d.title, d.separator) && !hasNumbers(rest[r.InputOffset():], d.separator) {
		return d, orMalformed(file, d.separator, errors.New("line 2 has more fields than the header"))
	}
	if len(d.fields) == 1 && d.fields[0] == d.header && strings.ContainsAny(d.header, separators) {
		// DuckDB settles for one column if no separator fits every line.
		return d, orMalformed(file, separator, fmt.Errorf("some line has more or fewer fields than the header %q", d.header))
	}
	if next, _, _ := strings.Cut(rest[r.InputOffset():], "\n"); len(d.fields) == 1 && strings.Contains(next, ",") && !strings.HasPrefix(next, `"`) {
		return d, fmt.Errorf("line %d has commas, but the header %q has none: remove what is above and below the table, or quote the text", d.skipped+2, d.header)
	}
	return d, nil
}

// titleIsHeader reports whether the lines that DuckDB would skip are the start of one
// column. With no names to tell, a title has a blank line, or headings over numbers, below it.
func (d dialect) titleIsHeader(start string, names []string) bool {
	first, _, _ := strings.Cut(start, "\n")
	if d.title == "" || first == "" || strings.ContainsAny(first, separators) || strings.ContainsAny(start, `,"`) {
		return false
	} else if names != nil {
		return hasName(names, first)
	}
	return !strings.HasPrefix(start, first+"\n\n") && (slices.ContainsFunc(d.fields, numberOrDate.MatchString) || !hasNumbers(start, d.separator))
}

// hasNumbers reports whether some field of the lines is a number or a date.
func hasNumbers(lines, separator string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' || string(r) == separator }), numberOrDate.MatchString)
}

var commaOutsideNumber = regexp.MustCompile(`\D,|,\D`)

// chooseSeparator returns the separator that divides the first lines of a file
// alike, or "" if none does. DuckDB would prefer a comma, even at the cost of the
// header. The names, if known, are those of the columns that the file must have.
func (s *source) chooseSeparator(file, start string, names []string) (string, error) {
	if named := separatorByName(file); named != "" {
		if fields, _ := records(strings.NewReader(start), named).Read(); len(fields) > 1 {
			return named, nil
		}
	}
	var fitting []string
	fields := map[string][]string{}
	for separator := range strings.SplitSeq(separators, "") {
		if fields[separator] = evenFields(start, separator); len(fields[separator]) > 1 {
			fitting = append(fitting, separator)
		}
	}
	prefer := func(good func(separator string) bool) {
		if slices.ContainsFunc(fitting, good) {
			fitting = slices.DeleteFunc(fitting, func(separator string) bool { return !good(separator) })
		}
	}
	prefer(func(sep string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !hasName(fields[sep], name) })
	})
	prefer(func(sep string) bool { // A line may end with a separator.
		return len(fields[sep]) == len(names) || slices.Index(fields[sep], "") == len(names) && len(fields[sep]) == len(names)+1
	})
	prefer(func(sep string) bool { return sep == "\t" })
	if len(fitting) == 0 {
		return "", nil
	} else if len(fitting) == 1 {
		return fitting[0], nil
	}
	slices.SortStableFunc(fitting, func(a, b string) int { return len(fields[b]) - len(fields[a]) })
	best, rival := fitting[0], fitting[1]
	first, rows, _ := strings.Cut(strings.TrimSpace(start), "\n")
	likeText := func(sep string) bool { return strings.Contains(first, sep+" ") || strings.Contains(first, sep+sep) }
	doubt := fmt.Sprintf("either %q or %q may separate its fields", best, rival)
	if likeText(best) && !likeText(rival) || best == "," && rival == ";" && !commaOutsideNumber.MatchString(cmp.Or(rows, first)) {
		return "", fmt.Errorf("%s: add a first line that says which, sep=%s or sep=%s", doubt, best, rival)
	}
	s.warnf("%s, and %q is taken: for the other, add a first line sep=%s", doubt, best, rival)
	return best, nil
}

// evenFields returns the fields of the first line, if the next lines have as many.
func evenFields(start, separator string) []string {
	r := records(strings.NewReader(start), separator)
	r.LazyQuotes, r.TrimLeadingSpace = false, separator != "\t"
	fields, err := r.Read()
	r.LazyQuotes = true
	for n := 0; n < 100 && err == nil && len(fields) > 1 && r.InputOffset() < startBytes/2; n++ {
		_, err = r.Read()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil
	}
	return fields
}

func separatorByName(file string) string {
	_, ext := splitExtension(file)
	return map[string]string{".tsv": "\t", ".tab": "\t", ".psv": "|", ".tbl": "|"}[ext]
}

const startBytes = 1 << 20

// startOf returns the start of a file.
func startOf(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, startBytes))
	return string(start), err
}

// orMalformed returns the place of the first fault in a file that DuckDB could
// not read, which DuckDB does not tell, or else err. The separator may be unknown.
func orMalformed(path, separator string, err error) error {
	start, startErr := startOf(path)
	f, openErr := os.Open(path)
	if startErr != nil || openErr != nil {
		return err
	}
	defer f.Close()
	header, _, _ := strings.Cut(start, "\n")
	guess := ","
	if i := strings.IndexAny(header, separators); i >= 0 {
		guess = header[i : i+1]
	}
	r := records(f, cmp.Or(separator, guess))
	r.LazyQuotes = false
	for {
		from := r.InputOffset()
		record, readErr := r.Read()
		fault, malformed := errors.AsType[*stdcsv.ParseError](readErr)
		if !malformed && readErr != nil {
			return err
		} else if !malformed {
			continue
		}
		text, _ := io.ReadAll(io.NewSectionReader(f, from, r.InputOffset()-from))
		switch {
		case strings.Contains(string(text), `\"`):
			return fmt.Errorf(`line %d has \" for a quote, as Spark and MySQL write it: write "" instead, as Spark does with the option escape='"'`, fault.StartLine)
		case errors.Is(readErr, stdcsv.ErrFieldCount):
			return fmt.Errorf("line %d does not have the header's %d fields, but %d", fault.StartLine, r.FieldsPerRecord, len(record))
		}
		return fmt.Errorf("line %d: %w", fault.StartLine, fault.Err)
	}
}
