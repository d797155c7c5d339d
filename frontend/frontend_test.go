package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

func Example() {
	cat, err := frontend.ParseSchema("shop.sql", "CREATE TABLE orders (id bigint PRIMARY KEY, total decimal(10,2))")
	if err != nil {
		panic(err)
	}
	q, err := frontend.Parse("SELECT sum(total) AS revenue FROM orders WHERE id > 100", cat)
	if err != nil {
		panic(err)
	}
	for n := range q.Root.All() {
		fmt.Println(n.Op.Name(), plan.Describe(n.Op, q.Columns.Namer()))
	}
	_, err = frontend.Parse("SELECT totl FROM orders", cat)
	fmt.Println(err)
	// Output:
	// Output revenue
	// Aggregate revenue := sum(total)
	// Filter id > 100
	// Scan orders
	// 1:8: unknown column "totl"; did you mean "total"?
}

func outline(q *plan.Query) string {
	var out strings.Builder
	for n := range q.Root.All() {
		fmt.Fprintln(&out, n.Op.Name(), plan.Describe(n.Op, q.Columns.Namer()))
	}
	return out.String()
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	cat := sampleCatalog(t)
	clean, err := frontend.Parse("select a from t where s = ';'", cat)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeffselect a from t where s = ';';",
		"select a\r\nfrom t -- why; not\r\nwhere s = ';'\r\n;\r\n",
		"-- old Mac\rselect a\rfrom t\rwhere s = ';'",
		"/* a; /* nested */ comment */ SELECT A FROM T WHERE S = ';' -- no newline",
		";;\tselect \"a\" from \"T\" where s = ';';; -- done",
		"EXPLAIN select a from hive.tpch.t where s = ';'",
		"EXPLAIN (TYPE DISTRIBUTED, FORMAT JSON) select t.a from t where s = ';'",
		"explain analyze (select a from t where s = ';')",
		"select\u00a0a from\u00a0t where\u202fs\u00a0=\u00a0';'\u200b",
	} {
		statements, err := frontend.Split("q.sql", text)
		require.NoError(t, err, text)
		require.Len(t, statements, 1, text)
		q, err := statements[0].Parse(cat)
		require.NoError(t, err, text)
		assert.Equal(t, outline(clean), outline(q), text)
	}
}

func TestOddSpacesStayInQuotes(t *testing.T) {
	q, err := frontend.Parse(strings.ReplaceAll(`select_1.5_as_"a_b",_'c_d'`, "_", "\u00a0"), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"a\u00a0b", "'c\u00a0d'"}, outputOf(q).Names)
}

func TestErrorsNameTheirPlaceInTheFile(t *testing.T) {
	statements, err := frontend.Split("q.sql", "select 'é'; select 'é', nope;\r\n\r\n-- note\r\nselect 1,\r\n\t'日本' +;\nselect\n nope")
	require.NoError(t, err)
	var got []string
	for _, s := range statements {
		_, err := s.Parse(nil)
		got = append(got, fmt.Sprint(err))
	}
	assert.Equal(t, []string{"<nil>", `q.sql:1:25: unknown column "nope"`, "q.sql:5:8: syntax error at end of input", `q.sql:7:2: unknown column "nope"`}, got)
}

func TestTextThatIsNoSQL(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "q.sql:1:1: there is no SQL statement",
		"-- nothing\n;":     "q.sql:1:1: there is no SQL statement",
		"s\x00e\x00":        "q.sql:1:2: the text has a NUL byte; save it as UTF-8, or as UTF-16 with a byte-order mark",
		"select 'caf\xe9'":  "q.sql:1:12: the text is not valid UTF-8",
		"select 1;\n/* and": `q.sql:2:1: unterminated /* comment at or near "/* and"`,
	} {
		_, err := frontend.Split("q.sql", text)
		assert.EqualError(t, err, want)
	}
}

func TestLongNamesAreNotCut(t *testing.T) {
	long := strings.Repeat("n", 70)
	integer := catalog.Integer.Type()
	cat := &catalog.Catalog{Tables: []*catalog.Table{{Name: long, Columns: []catalog.Column{{Name: long + "1", Type: integer}, {Name: long + "2", Type: integer}}}}}
	q, err := frontend.Parse(strings.ReplaceAll(`select #2, #.#1 as "#3" from #`, "#", long), cat)
	require.NoError(t, err)
	assert.Equal(t, []string{long + "2", long + "3"}, outputOf(q).Names)
	_, err = frontend.Parse("select "+long+"4 from "+long, cat)
	assert.ErrorContains(t, err, "unknown column")
}

// checkColumns returns the first operator that reads a column which neither
// its inputs nor the enclosing queries have.
func checkColumns(n *plan.Node, outer props.ColSet) error {
	visible := outer
	for _, in := range n.Inputs {
		enclosing := outer
		if _, ok := n.Op.(*plan.Apply); ok {
			enclosing = visible
		}
		if err := checkColumns(in, enclosing); err != nil {
			return err
		}
		visible = visible.Union(in.Logical.Cols)
	}
	if r, ok := n.Op.(plan.Reader); ok && !r.Uses().SubsetOf(visible) {
		return fmt.Errorf("%s reads the undefined columns %v", n.Op.Name(), r.Uses().Minus(visible).List())
	}
	return nil
}

// FuzzParse checks that any text gives a well-formed plan or a placed error.
func FuzzParse(f *testing.F) {
	cat := sampleCatalog(f)
	for _, s := range sampleQueries(f) {
		f.Add(s.SQL)
	}
	for _, part := range strings.Split(readFile(f, "testdata/refused"), "bind\n") {
		sql, _, _ := strings.Cut(part, "\n----")
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		q, err := frontend.Parse(sql, cat)
		if err != nil {
			require.ErrorAs(t, err, new(*frontend.Error))
			return
		}
		require.NoError(t, checkColumns(q.Root, props.ColSet{}))
	})
}

// FuzzParseSchema checks that any text gives a valid catalog or a placed error.
func FuzzParseSchema(f *testing.F) {
	for _, part := range strings.Split(readFile(f, "testdata/schemas"), "schema\n") {
		sql, _, _ := strings.Cut(part, "\n----")
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		cat, err := frontend.ParseSchema("", sql)
		if err != nil {
			require.ErrorAs(t, err, new(*frontend.Error))
			return
		}
		require.NoError(t, cat.Validate())
	})
}

func TestPostgreSQLsOperatorsStillLoadInASchema(t *testing.T) {
	cat, err := frontend.ParseSchema("", `CREATE TABLE docs (body jsonb CHECK (body ? 'id'), codes varchar(3)[2], sizes int[]);
		CREATE VIEW v AS SELECT codes, body -> 'a' AS a, CAST(body -> 'b' AS text) FROM docs WHERE body ?| ARRAY['a']`)
	require.NoError(t, err)
	assert.Equal(t, "array(varchar)", cat.Table("docs").Columns[1].Type.String())
}

func TestDuckDBsClausesInDefinitionsAndWrites(t *testing.T) {
	cat, err := frontend.ParseSchema("", "create table t (a int, b int); create view v as from t qualify rank() over (order by a) = 1")
	require.NoError(t, err)
	for _, query := range []string{
		"insert into t from v",
		"insert into t select a, b from t where a is distinct from b order by all",
		"create table z as from t qualify rank() over (order by a) = 1 with data",
	} {
		_, err := frontend.Parse(query, cat)
		assert.NoError(t, err, query)
	}
}

func TestTimesInTheFormsOfISO8601AreLiterals(t *testing.T) {
	for expr, want := range map[string]string{
		"timestamp '2024-03-01 05:00'":           "2024-03-01 05:00:00",
		"timestamp '2024-03-01T05:00:01.500Z'":   "2024-03-01 05:00:01.5",
		"date '2024-03-01T23:59:59'":             "2024-03-01",
		"timestamptz '2024-03-01T00:10:00+0230'": "2024-02-29 21:40:00+00",
		"timestamptz '2024-03-01 05:00'":         "",
		"timestamp '2024-03-01 05:00:00+02'":     "",
		"timestamp '2024-03-01 25:00'":           "",
	} {
		q, err := frontend.Parse("select "+expr, sampleCatalog(t))
		require.NoError(t, err, expr)
		assert.Equal(t, want, q.Root.Inputs[0].Op.(*plan.Project).Items[0].Expr.Value, expr)
	}
}
