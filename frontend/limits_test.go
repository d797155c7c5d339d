package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/frontend"
)

// series joins n copies of a format, in which # counts from 1 and @ from 0.
func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func nest(n int, open, middle, end string) string {
	return strings.Repeat(open, n) + middle + strings.Repeat(end, n)
}

func clique(n int) string {
	var terms []string
	for i := 2; i <= n; i++ {
		terms = append(terms, series(i-1, fmt.Sprintf("t#.a = t%d.b", i), " and "))
	}
	return "select count(*) from " + series(n, "t t#", ", ") + " where " + strings.Join(terms, " and ")
}

type sized struct{ name, sql, refusal string }

// largeQueries are within the limits.
func largeQueries() []sized {
	return []sized{
		{name: "clique", sql: clique(100)},
		{name: "join chain", sql: "select t0.* from t t0 " + series(300, "left join t t# on t#.a = t@.b", " ")},
		{name: "union", sql: series(900, "select * from t where a = #", " union all ")},
		{name: "union of constants", sql: series(3000, "select 'd#' k, # g", " union all ")},
		{name: "union of aggregates", sql: series(500, "select t.a, sum(y) from t join u using (id) where b = # group by 1", " union ")},
		{name: "sum", sql: "select " + series(900, "a", " + ") + " from t"},
		{name: "in list", sql: "select * from t where b in (" + series(50_000, "#", ", ") + ")"},
		{name: "or", sql: "select * from t where " + series(10_000, "a = # and s is not null", " or ")},
		{name: "case", sql: "select case " + series(5000, "when a between @ and # then 'x#'", " ") + " end from t"},
		{name: "values", sql: "values " + series(20_000, "(#, 'x')", ", ")},
		{name: "select list", sql: "select " + series(2000, "sum(a + #)", ", ") + " from t"},
		{name: "derived tables", sql: nest(200, "select * from (", "select * from t", ") q")},
		{name: "subqueries", sql: nest(200, "select a from t where a in (", "select 1", ")")},
		{name: "CTE chain", sql: "with c0 as (select * from t), " + series(200, "c# as (select * from c@)", ", ") + " select * from c200"},
		{name: "cube", sql: "select count(*) from t group by cube (" + series(12, "a + #", ", ") + ")"},
	}
}

// oversizedQueries are past them.
func oversizedQueries() []sized {
	const levels, expanded = "limit of 1000 levels", "with its views, CTEs and aliases expanded"
	return []sized{
		{"length", "select '" + strings.Repeat("x", 1<<20) + "'", "limit of 1 MiB"},
		{"chain", "select " + strings.Repeat("1+", 120_000) + "1", levels},
		{"short chain", "select " + strings.Repeat("1+", 8000) + "1", levels},
		{"chain past the binder's limit", "select " + strings.Repeat("1+", 1010) + "1", levels},
		{"casts", "select 1" + strings.Repeat("::int", 120_000), levels},
		{"tests", "select 1" + strings.Repeat(" isnull", 140_000), levels},
		{"signs", "select " + strings.Repeat("- ", 240_000) + "a from t", levels},
		{"short signs", "select " + strings.Repeat("-+", 8000) + "a from t", levels},
		{"not", "select " + strings.Repeat("not ", 200_000) + "true", levels},
		{"chain of brackets", "select " + strings.Repeat("(1)+", 60_000) + "1", levels},
		{"chain of keywords as names", "select " + strings.Repeat("t.or+", 60_000) + "1", levels},
		{"chain of cases", "select " + strings.Repeat("case 1 when 1 then 1 end+", 30_000) + "1", levels},
		{"chain of betweens", "select 1" + strings.Repeat(" between 1 and 1 isnull", 40_000), levels},
		{"chains in brackets", "select " + nest(80, "(", "1", strings.Repeat("+1", 1500)+")"), levels},
		{"brackets", "select " + nest(120_000, "(", "1", ")"), levels},
		{"calls", "select " + nest(5000, "f(", "1", ")"), levels},
		{"unions", strings.Repeat("select 1 union ", 60_000) + "select 1", levels},
		{"unions after a label", "select 1 case union " + strings.Repeat("select 1 end, 1 case union ", 30_000) + "select 1", levels},
		{"joins", "select 1 from t" + strings.Repeat(" natural join t", 60_000), levels},
		{"from list", "select 1 from t" + strings.Repeat(",t", 100_000), "limit of 1000 items"},
		{"subqueries", nest(1500, "select (", "select 1", ")"), levels},
		{"select list", "select 1" + strings.Repeat(",1", 100_000), "limit of 2000 items"},
		{"tokens", "select 1 in (1" + strings.Repeat(",1", 500_000) + ")", "limit of 250000 tokens"},
		{"stars", nest(30, "select *, * from (", "select 1", ") q"), "limit of 2000 items"},
		{"cube", "select 1 from t group by cube (" + series(40, "a + #", ", ") + ")", "limit of 4096 grouping sets"},
		{"rollups", "select 1 from t group by " + series(40, "rollup (a + #)", ", "), "limit of 4096 grouping sets"},
		{"long rollup", "select 1 from t group by rollup (" + series(5000, "a + #", ", ") + ")", "limit of"},
		{"CTEs that double", "with c0 as (select * from t), " + series(80, "c# as (select x.a from c@ x, c@ y)", ", ") + " select * from c80", "limit of 64 shared CTEs"},
		{"CTEs with a long string", "with c0 as (select '" + strings.Repeat("x", 900_000) + "' as A), " + series(60, "c# as (select x.a from c@ x, c@ y)", ", ") + " select * from c60", expanded},
		{"CTEs with a long name", "with c0 as (select f('" + strings.Repeat("x", 900_000) + "')), " + series(60, "c# as (select 1 from c@ x, c@ y)", ", ") + " select * from c60", expanded},
		{"guarded aliases that double", "select 1 from (select 1 as a0, " + series(60, "if(ok, a@, a@) as a#", ", ") + " from t) g", expanded},
		{"operands that double", "select " + nest(60, "nullif(-", "a", ", 1)") + " from t", expanded},
		{"aggregates in subqueries", "select " + nest(60, "(select sum(", "a", ") from t)"), expanded},
		{"windows", "select " + series(2000, "sum(a) over (order by a + #) + sum(a) over (order by a - #) + sum(a) over (order by a * #) + sum(b) over (order by b + #)", ", ") + " from t", "limit of"},
		{"scalar subqueries", "select 1 from t where " + series(20_000, "a = (select #)", " or "), expanded},
		{"aggregates", "select 1 from t having " + series(20_000, "sum(a+#)=0", " or "), "limit of"},
	}
}

func TestLimits(t *testing.T) {
	cat := sampleCatalog(t)
	for _, q := range append(largeQueries(), oversizedQueries()...) {
		_, err := frontend.Parse(q.sql, cat)
		if q.refusal == "" {
			assert.NoError(t, err, q.name)
		} else {
			assert.ErrorContains(t, err, q.refusal, q.name)
		}
	}
}

func BenchmarkLimits(b *testing.B) {
	cat := sampleCatalog(b)
	for _, q := range append(largeQueries(), oversizedQueries()...) {
		b.Run(q.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := frontend.Parse(q.sql, cat); (err == nil) != (q.refusal == "") {
					b.Fatal(err)
				}
			}
		})
	}
}
