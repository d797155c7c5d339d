package frontend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/verify/sim"
)

// TestPostgresForms holds PostgreSQL's answers to what DuckDB refuses.
func TestPostgresForms(t *testing.T) {
	cat, db := sampleCatalog(t), database(t, readFile(t, "testdata/schema.sql"))
	const (
		banana = " from t where id = 2" // a = 1, b = 20, d = 2020-02-29
		pear   = " from u where id = 2" // ts = 2020-02-29 12:30:45
	)
	for query, want := range map[string]string{
		"select (d, d + 1) overlaps (d + 1, d + 2), (d + 2, d) overlaps (d + 1, interval '1 hour'), (d, d) overlaps (d, d), (d + 1, null) overlaps (d, d + 2), (d, null) overlaps (d + 1, d + 2)" + banana: "(false, true, true, true, NULL)",

		`select substring(s from 'n.'), substring(s from 'B(.)'), substring(s from 'z'), substring(s from '(z*)B'), substring(s from '5')` + banana:                 "('na', 'a', NULL, '', 'na')",
		"select width_bucket(0.3, 0.1, 0.7, 6), width_bucket(b, 0, 20, 4), width_bucket(b, 20, 0, 4), width_bucket(f, 0, 1, 4), width_bucket(f, -2, 0, 4)" + banana: "(3, 5, 1, 0, 2)",
		"select array_remove([1, null, 2, 1], a)::text, array_remove([s, null], null)::text" + banana:                                                               "('[NULL, 2]', '[Banana]')",
		"select ([a] || b)::text, (a || [2])::text, (null::int[] || a)::text, ([s] || 'x')::text, ([[a]] || [2])::text" + banana:                                    "('[1, 20]', '[1, 2]', '[1]', '[Banana, x]', '[[1], [2]]')",
		"select s like any (array['x', 'B%']), s ilike all (array['b%', '%A']), s not like all (array['x', null]), s like any ('{}')" + banana:                      "(true, true, NULL, false)",
		"select b between symmetric 30 and a, b not between symmetric 1 and 5, b between symmetric null and 1" + banana:                                             "(true, true, NULL)",
		`select a = any('{1,2}'), a <> all('{2, NULL}'), a > any('{1,2}'::int[]), '{"a\"b", c d,"NULL"}'::text[] = ['a"b', 'c d', 'NULL']` + banana:                 "(true, NULL, false, true)",
		"select d + b, d - b, d - '2020-02-01', lpad('a', length(s), 'x'), rpad('a', 2), chr(b + 45)" + banana:                                                      "('2020-03-20', '2020-02-09', 28, 'xxxxxa', 'a ', 'A')",
		"select ts + '1 day', ts - '30 min', ts + make_interval(1, days => a, secs => 0.5)" + pear:                                                                  "('2020-03-01T12:30:45', '2020-02-29T12:00:45', '2021-03-02T12:30:45.5')",
		"select date_bin('15 minutes', ts, '2024-01-01 00:01'), initcap('o''NEIL 1st_éa'), initcap('')" + pear:                                                      "('2020-02-29T12:16:00', 'O''Neil 1st_Éa', '')",
		`select to_char(ts, 'yyyy-mm-dd"T"HH24:MI:SS.MS'), to_char(ts, '"Q"Q IW Month|FMDay DY FMMM am %')` + pear:                                                  "('2020-02-29T12:30:45.000', 'Q1 09 February |Saturday SAT 2 pm %')",
		"select json_agg(a order by id desc)::text, json_agg(s) filter (where id > 9) from t where id < 5":                                                          "('[null,2,1,1]', NULL)",
		"select x = any('{2.254}'), x < any('{2.254}'), x = any('{1,2.25}'), array_remove([d], '2020-02-29')::text" + banana:                                        "(false, true, true, '[]')",
		"select exists (select from t where id = 1), exists (select * from t group by a having count(*) > 99), exists (select * from t group by a)":                 "(true, false, true)",
		"select [a] = '{1}', '{1,2}' @> [a], [s] && '{x}', [a] <> '{}'" + banana:                                                                                    "(true, true, false, true)",
		"select to_date('2024-01-02', 'YYYY-MM-DD')::text, to_date('0' || a || '/02/2024', 'dd/mm/yyyy')::text" + banana:                                            "('2024-01-02', '2024-02-01')",
		"select to_timestamp('2024-01-02 03:04:05.250000', 'YYYY-MM-DD HH24:MI:SS.US')::timestamp::text":                                                            "('2024-01-02 03:04:05.25')",
		"select a, count(*) from t group by a order by count limit 1":                                                                                               "(3, 1)",
		"select max(count) from (select count(*) from t union all select 9) c":                                                                                      "(9)",
		"select column2, v.column1 from (values (1, 'a')) v":                                                                                                        "('a', 1)",
		"select (select column1 from (values (1)) v) from (select 2 column1) o":                                                                                     "(2)",
	} {
		assertOneRow(t, db, cat, query, want)
	}
	for call, fault := range map[string]string{
		"to_char(d, 'DDth')":         "th is not supported in a format of to_char",
		"to_char(d, 'SSSS')":         "SSSS is not supported in a format of to_char",
		"json_agg(9007199254740993)": "cast it to varchar",
		"to_char(x, '999')":          "only on a date or a timestamp",
		"date_bin('1 month', d, d)":  "cannot take months or years",
		"width_bucket(a, 1, 1, 2)":   "two different finite bounds",
	} {
		q, err := frontend.Parse("select "+call+" from t", cat)
		require.NoError(t, err, call)
		_, err = sim.Evaluate(t.Context(), db, q)
		assert.ErrorContains(t, err, fault)
	}
}
