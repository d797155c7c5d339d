package frontend_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	driver "github.com/trinodb/trino-go-client/trino"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/frontend/internal/trino"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/verify/sim"
)

// probe is a line of testdata/trino/*.txt: an expression or a query, and after
// the arrow Trino 434's answer. That is a type and a value, or headings and rows,
// or "error". It starts with "refused " if Weir must not give any.
type probe struct {
	sql, answer string
	line        int
}

const (
	arrow   = "  => "
	failure = "error"
	refused = "refused "
)

func probeFiles(tb testing.TB) []string {
	files, err := filepath.Glob("testdata/trino/*.txt")
	require.NoError(tb, err)
	require.NotEmpty(tb, files)
	return files
}

func readProbes(tb testing.TB, file string) (probes []*probe) {
	for i, line := range strings.Split(readFile(tb, file), "\n") {
		if sql, answer, _ := strings.Cut(line, arrow); line != "" && !strings.HasPrefix(line, "--") {
			probes = append(probes, &probe{sql: sql, answer: answer, line: i})
		}
	}
	return probes
}

func (p *probe) isQuery() bool {
	return slices.ContainsFunc([]string{"SELECT ", "WITH ", "VALUES "}, func(word string) bool { return strings.HasPrefix(p.sql, word) })
}

func (p *probe) query() string {
	if p.isQuery() {
		return p.sql
	}
	return "SELECT " + p.sql
}

// typ returns the type that Weir gives an expression.
func (p *probe) typ() (catalog.Type, error) {
	q, err := frontend.Trino.Parse(p.query(), nil)
	if err != nil {
		return catalog.Type{}, err
	}
	return q.Columns.Get(outputOf(q).Cols[0]).Type, nil
}

// spelling returns an expression for a value as text, which both engines return alike.
func spelling(value string, t catalog.Type, depth int) string {
	e := fmt.Sprint("e", depth)
	switch t.Kind {
	case catalog.Varchar:
		return "'''' || replace(" + value + ", chr(10), '\\n') || ''''"
	case catalog.JSON:
		return "json_format(" + value + ")"
	case catalog.Blob:
		return "to_hex(" + value + ")"
	case catalog.Array:
		return fmt.Sprintf("'[' || array_join(transform(%s, %s -> %s), ', ', 'NULL') || ']'", value, e, spelling(e, t.Elem(), depth+1))
	case catalog.Map:
		return spelling("map_entries("+value+")", catalog.ArrayOf(catalog.RowOf(t.Fields()...)), depth)
	case catalog.Row:
		var fields []string
		for i, f := range t.Fields() {
			fields = append(fields, "coalesce("+spelling(fmt.Sprintf("%s[%d]", e, i+1), f.Type, depth+1)+", 'NULL')")
		}
		return fmt.Sprintf("transform(ARRAY[%s], %s -> if(%[2]s IS NOT NULL, '(' || %s || ')'))[1]", value, e, strings.Join(fields, " || ', ' || "))
	default:
		return "CAST(" + value + " AS varchar)"
	}
}

// typeText spells a type as typeof does, without the lengths of strings and the names of fields.
func typeText(t catalog.Type) string {
	if !t.Nested() {
		return trino.TypeName(t)
	}
	var members []string
	for _, f := range t.Fields() {
		members = append(members, typeText(f.Type))
	}
	name, _, _ := strings.Cut(t.String(), "(")
	return name + "(" + strings.Join(members, ", ") + ")"
}

var lengthOrField = regexp.MustCompile(`(varchar)\(\d+\)|([( ])(?:"\w+"|[a-z]) `)

func cell(v any) string {
	if v == nil {
		return "NULL"
	}
	return fmt.Sprint(v)
}

func table[R ~[]any](headings []string, rows []R) string {
	text := strings.Join(headings, ", ")
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = cell(v)
		}
		text += " | " + strings.Join(cells, ", ")
	}
	return text
}

// weirs returns Weir's answer.
func (p *probe) weirs(t *testing.T, db *sql.DB) (string, error) {
	typ, err := p.typ()
	if err != nil {
		return "", err
	}
	text := p.sql
	if !p.isQuery() {
		text = "SELECT " + spelling("("+p.sql+")", typ, 0)
	}
	q, err := frontend.Trino.Parse(text, nil)
	require.NoError(t, err, text)
	got, err := sim.Evaluate(t.Context(), db, q)
	switch {
	case err != nil:
		return "", err
	case p.isQuery():
		return table(outputOf(q).Names, got.Rows), nil
	}
	return typeText(typ) + " " + cell(got.Rows[0][0]), nil
}

var floatingText = regexp.MustCompile(`\d\.\d{10,}(?:[Ee]-?\d+)?`)

// rounded drops the last digits of long fractions, in which mathematical libraries differ.
func rounded(answer string) string {
	if strings.HasPrefix(answer, "decimal") || strings.HasPrefix(answer, "varchar") {
		return answer
	}
	return floatingText.ReplaceAllStringFunc(answer, func(number string) string {
		x, _ := strconv.ParseFloat(number, 64)
		mantissa, exponent := math.Frexp(x)
		return fmt.Sprintf("%.11f*2^%d", mantissa, exponent)
	})
}

var refusal = regexp.MustCompile(`cannot be run with|no translation|not supported|invalid perl operator`)

func TestTrinosAnswers(t *testing.T) {
	db := database(t, "SELECT 1")
	for _, file := range probeFiles(t) {
		for _, p := range readProbes(t, file) {
			got, err := p.weirs(t, db)
			switch {
			case strings.HasPrefix(p.answer, refused):
				if err == nil || !refusal.MatchString(err.Error()) || strings.Contains(err.Error(), "Unknown TimeZone") {
					t.Errorf("%s\n\twant a refusal, got %s %v", p.sql, got, err)
				}
			case p.answer == failure && err == nil, p.answer != failure && rounded(got) != rounded(p.answer):
				t.Errorf("%s\n\twant %s\n\tgot  %s %.300v", p.sql, p.answer, got, err)
			}
		}
	}
}

func TestEachOfTrinosFunctionsIsProbed(t *testing.T) {
	called := map[string]bool{}
	for _, file := range probeFiles(t) {
		for _, p := range readProbes(t, file) {
			for _, word := range regexp.MustCompile(`\w+`).FindAllString(p.sql, -1) {
				called[function.TrinoPrefix+word] = true
			}
			if q, err := frontend.Trino.Parse(p.query(), nil); err == nil {
				for n := range q.Root.All() {
					for _, operator := range regexp.MustCompile(`\$\w+`).FindAllString(plan.Describe(n.Op, q.Columns.Namer()), -1) {
						called[function.TrinoPrefix+operator] = true
					}
				}
			}
		}
	}
	for _, name := range function.Names() {
		assert.True(t, called[name] || !strings.HasPrefix(name, function.TrinoPrefix), name)
	}
}

// server is a Trino that scripts/trino has started.
type server struct {
	*testing.T
	db *sql.DB
}

func (s server) rows(query string) (headings []string, all [][]any, err error) {
	rows, err := s.db.QueryContext(s.Context(), query)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	if headings, err = rows.Columns(); err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		row, pointers := make([]any, len(headings)), make([]any, len(headings))
		for i := range row {
			pointers[i] = &row[i]
		}
		require.NoError(s, rows.Scan(pointers...))
		all = append(all, row)
	}
	return headings, all, rows.Err()
}

// answers asks for many expressions in one query, and after an error for each half.
func (s server) answers(probes []*probe) []string {
	var entries []string
	for _, p := range probes {
		if typ, err := p.typ(); err == nil {
			entries = append(entries, "typeof("+p.sql+"), "+spelling("("+p.sql+")", typ, 0))
		} else {
			entries = append(entries, "typeof("+p.sql+"), ("+p.sql+") IS NOT NULL")
		}
	}
	query := "SELECT " + strings.Join(entries, ", ")
	if probes[0].isQuery() {
		query = probes[0].sql
	}
	headings, rows, err := s.rows(query)
	switch _, failed := errors.AsType[*driver.ErrTrino](err); {
	case failed && len(probes) > 1:
		return append(s.answers(probes[:len(probes)/2]), s.answers(probes[len(probes)/2:])...)
	case failed:
		return []string{failure}
	}
	require.NoError(s, err)
	if probes[0].isQuery() {
		return []string{table(headings, rows)}
	}
	var answers []string
	for pair := range slices.Chunk(rows[0], 2) {
		answers = append(answers, lengthOrField.ReplaceAllString(cell(pair[0]), "$1$2")+" "+cell(pair[1]))
	}
	return answers
}

// TestAnswersAreTrinos compares the files with a server, and fills in any line
// that has no answer yet. With -short it does only the latter.
func TestAnswersAreTrinos(t *testing.T) {
	host, ok := strings.CutPrefix(os.Getenv("WEIR_TRINO"), "http://")
	if !ok {
		t.Skip("needs Trino: run scripts/trino test")
	}
	connector, err := driver.NewConnector(&driver.Config{ServerURI: "http://weir@" + host, TimeZone: "UTC"})
	require.NoError(t, err)
	s := server{t, sql.OpenDB(connector)}
	defer s.db.Close()
	db := database(t, "SELECT 1")
	fails := func(p *probe) bool { _, err := p.weirs(t, db); return err != nil }
	for _, file := range probeFiles(t) {
		var batches [][]*probe
		var plain []*probe
		for _, p := range readProbes(t, file) {
			switch {
			case testing.Short() && p.answer != "":
			case p.isQuery() || strings.Contains(p.sql, "SELECT ") || fails(p):
				batches = append(batches, []*probe{p})
			default:
				plain = append(plain, p)
			}
		}
		lines, added := strings.Split(readFile(t, file), "\n"), false
		for _, batch := range slices.AppendSeq(batches, slices.Chunk(plain, 24)) {
			for i, answer := range s.answers(batch) {
				if p := batch[i]; p.answer == "" {
					lines[p.line], added = p.sql+arrow+answer, true
				} else {
					assert.Equal(t, rounded(strings.TrimPrefix(p.answer, refused)), rounded(answer), p.sql)
				}
			}
		}
		if added {
			require.NoError(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o666))
		}
	}
}
