package frontend_test

import (
	"testing"
)

// TestOtherDialects covers what DuckDB cannot answer: spellings of Presto and PostgreSQL.
func TestOtherDialects(t *testing.T) {
	cat, db := sampleCatalog(t), database(t, readFile(t, "testdata/schema.sql"))
	for query, want := range map[string]string{
		"select approx_distinct(s), approx_distinct(a, 0.01), every(ok), bitwise_or_agg(a), arbitrary(1) from t": "(5, 3, false, 3, 1)",
		"select approx_percentile(id, 0.5), count_if(ok) from t":                                                 "(4, 3)",
		"select if(a > 1, 'big'), if(ok, 1, 2.5), substr(s, -3), codepoint('a') from t where id = 1":             "(NULL, 1.0, 'ple', 97)",
		"select date_add('month', 1, d), date_add('DAY', -a, d), date_add('quarter', 1, d) from t where id = 1":  "('2020-02-29', '2020-01-30', '2020-04-30')",
		"select date_add('hour', 12, ts), date_diff('day', date '2020-01-01', ts) from u where id = 2":           "('2020-03-01T00:30:45', 59)",
		"select day_of_week(d), day_of_month(d), day_of_year(d), week_of_year(d), yow(d) from t where id = 2":    "(6, 29, 60, 9, 2020)",
		"select date_format(ts, '%e %M %Y, %H:%i:%s 100%%'), to_unixtime(ts) from u where id = 2":                "('29 February 2020, 12:30:45 100%', 1.582979445e+09)",
		"select date_parse('2020/02/29 12', '%Y/%m/%d %H'), from_iso8601_date('2020-02-29')":                     "('2020-02-29T12:00:00', '2020-02-29')",
		"select from_unixtime(1582979445), decimal '1.5', bigint '7', varchar 'x', double '2'":                   "('2020-02-29T12:30:45', 1.500, 7, 'x', 2)",
		"select regexp_like('abc', 'b'), truncate(2.7), is_nan(1e0), array_join(array[1, 2], '-'), rand() < 1":   "(true, 2, false, '1-2', true)",
		"select t.id, s, count(*) from hive.web.t join u on t.a = u.a where t.id = 3 group by t.id":              "(3, 'cherry', 2)",
		"select count(*) from t where s = 'apple'::public.fruit":                                                 "(2)",
	} {
		assertOneRow(t, db, cat, query, want)
	}
}
