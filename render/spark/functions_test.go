//go:build cgo

package spark_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/render/spark"
	"github.com/weir/weir/render/spark/internal/sparktest"
	"github.com/weir/weir/verify/sim"
)

// edges has a row for each edge value of each type. Its folders are partitions.
const edges = `SELECT id, x::double AS x, m::decimal(22,2) AS m, n, s, ts::timestamp AS ts, ts::timestamp::date AS d, b, p FROM (VALUES
	(1, '0', '0', 0, '', '2021-01-03 00:00:00', true, '007'),
	(2, '-0.0', '-2.50', -1, e'\u00A0 a,b ', '2020-02-29 23:59:59.999999', false, '007'),
	(3, '-2.5', '2.5', 1, 'ßİé', '1999-12-31 12:30:45.123456', NULL, '1e3'),
	(4, '1e308', '99999999999999999.99', 2, 'ΟΔΟΣ', '1969-12-31 23:59:59.5', true, '1e3'),
	(5, 'nan', '-0.01', -9, 'a😀,b,', '2000-01-01 00:00:00', false, '010'),
	(6, '-inf', '1.05', 9, 'aXbXa', '2024-12-30 01:02:03', NULL, '010'),
	(7, '0.49999999999999994', '3', 3, ',', '1900-03-01 00:00:00', true, '010'),
	(8, NULL, NULL, NULL, NULL, NULL, NULL, '8')) v(id, x, m, n, s, ts, b, p)`

// calls has each translated function. Those of one line run as one query.
const calls = `abs(x); sign(x); floor(x); ceil(x); sqrt(x); cbrt(x); exp(x); ln(x); log2(x); log10(x); log(x); isnan(x); atan(x); sin(n); cos(n); tan(n); pi()
round(x); round(x, 1); round(m); round(m, 1); round(n, -1); floor(m); ceil(m); floor(n); sign(m); ln(n); pow(x, 2); pow(n, x); atan2(x, n); 1 / x; x % n; n / x; greatest(x, n); least(x, n); nullif(n, 0); p; p || ''
lower(s); upper(s); length(s); trim(s); ltrim(s); rtrim(s); reverse(s); md5(s); contains(s, ''); contains(s, 'a'); repeat(s, n); instr(s, ','); strpos(s, ''); replace(s, '', 'x'); replace(s, 'a', ''); starts_with(s, 'a'); ends_with(s, '')
lpad(s, n, 'xy'); rpad(s, n, 'xy'); split_part(s, ',', n); split_part(s, '', n); split_part('a,b', s, 1); left(s, n); right(s, n); trim(s, 'a'); ltrim(s, 'a'); rtrim(s, 'a'); concat(s, n, b); substr(s, 2, 2); substr(s, 9); substr(s, 0, 2)
n // 2; id // nullif(n, 0); s ~ 'a.*'; s ~ 'a|,'; regexp_matches(s, 'b,'); dayname(d); monthname(ts); epoch(ts); epoch(d); date_diff('day', ts, date '2000-01-01'); date_diff('months', d, timestamp '2000-01-31 10:00:00'); date_diff('year', ts, date '2000-01-01')
year(d); quarter(d); month(d); day(d); hour(ts); minute(ts); second(ts); dayofyear(d); week(d); dayofweek(d); isodow(d); last_day(d); make_date(2020, 2, id); date_part('doy', ts); hour(d)
date_trunc('millennium', ts); date_trunc('century', d); date_trunc('decade', ts); date_trunc('isoyear', ts); date_trunc('years', d); date_trunc('quarter', ts); date_trunc('mon', ts); date_trunc('week', ts); date_trunc('days', ts); date_trunc('h', ts); date_trunc('m', ts); date_trunc('seconds', ts); date_trunc('milliseconds', ts); date_trunc('us', ts)
ts + interval '1 day 2 hours'; ts - interval '1 year 6 months'; d + interval '2 days 1 month'; ts - interval '1 month 1.5 seconds'; ts + n * interval '1 month 01:30:00'; ts + interval '1.5 days'; ts - interval '2 weeks'; ts + interval '1.5 ms'; sum(b) OVER g
trunc(x); trunc(m); trunc(n); trunc((n / 2)::real); ts + interval (n) day; d - interval (n) month; ts + interval (n / 2) hour; d + interval (n) year
((id + 0.005)::double)::decimal(9,2); (n * 0.285)::real::decimal(9,2); try_cast(x AS real); round(x, 300); round(x, 400); pow(1, x); pow(-1, x); (0.5 * b::int)::decimal(2,2)::varchar; ts::timestamptz::varchar; s ILIKE 'οδοσ'; s ILIKE '_i_'; ts::timestamptz < timestamptz '2000-01-01T01:00+02'; sum(n) OVER (ORDER BY id ROWS 2::bigint PRECEDING)
try_cast(replace(ts::varchar, '-', '/') AS timestamp); try_cast(left(d::varchar, id + 3) AS date); try_cast(n || 'd' AS double); try_cast(' ' || b AS boolean); try_cast(b::varchar AS boolean); try_cast(s AS uuid)::varchar; upper(md5(s))::uuid::varchar; uuid 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::varchar
lag(n) OVER f; lead(n, 2, 7) OVER f; lag(n, -1) OVER f; rank() OVER f; dense_rank() OVER f; row_number() OVER f; ntile(3) OVER f; percent_rank() OVER f; cume_dist() OVER f; first_value(n) OVER f; last_value(n) OVER f; nth_value(n, 2) OVER f; count_if(b) OVER f
count_if(b) OVER g; sum(n) OVER g; avg(m) OVER g; avg(n) OVER g; min(x) OVER g; max(x) OVER g; bool_and(b) OVER g; bool_or(b) OVER g; stddev_samp(n) OVER g; stddev_pop(n) OVER g; var_samp(n) OVER g; var_pop(n) OVER g; covar_samp(n, id) OVER g; covar_pop(n, id) OVER g; bit_and(n) OVER g; bit_or(n) OVER g; bit_xor(n) OVER g; max_by(b, id) OVER g; arg_min(b, n) OVER g`

func TestFunctionsOnSpark(t *testing.T) {
	needSpark(t)
	cluster, err := sparktest.Start(t.Context(), 1, false)
	require.NoError(t, err)
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(); cluster.Close() })
	dir := t.TempDir()
	folder := filepath.Join(dir, "sales.edges")
	require.NoError(t, os.Mkdir(folder, 0o700))
	_, err = db.Exec("COPY (" + edges + ") TO " + duck.Literal(folder) + " (FORMAT parquet, PARTITION_BY p)")
	require.NoError(t, err)
	tables, _, err := dataset.Analyze(t.Context(), dir, nil)
	require.NoError(t, err)
	require.NoError(t, dataset.Load(t.Context(), db, dir, tables.Tables...))

	// Without its data, a table with a dot in its name is in Spark's catalog.
	_, err = cluster.Run("catalog", "CREATE DATABASE sales", "CREATE TABLE sales.edges USING parquet AS SELECT 7 AS id")
	require.NoError(t, err)
	script, err := spark.NewScript(planForSpark(t, tables, "workers=1", `SELECT id FROM "sales.edges"`), nil)
	require.NoError(t, err)
	if outcome, err := cluster.RunScript("catalog", script); assert.NoError(t, err) {
		assert.Equal(t, "(7)", outcome.Answer().Rows[0].String())
	}

	for line := range strings.Lines(calls) {
		items := strings.Split(strings.TrimSpace(line), "; ")
		query := "SELECT id, " + strings.Join(items, ", ") + ` FROM "sales.edges"
			WINDOW f AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), g AS (PARTITION BY p) ORDER BY id`
		want, err := sim.Query(t.Context(), db, query)
		require.NoError(t, err)
		script, err := spark.NewScript(planForSpark(t, tables, "workers=1", query), func(*catalog.Table) (spark.Source, error) {
			return spark.Source{Format: "parquet", Path: folder}, nil
		})
		require.NoError(t, err)
		assert.NotContains(t, strings.Join(script.Notes, " "), "passed to Spark as it is")
		outcome, err := cluster.RunScript("", script)
		if !assert.NoError(t, err, line) {
			continue
		}
		got := outcome.Answer()
		require.Len(t, got.Rows, len(want.Rows))
		one := func(v any) *sim.Answer { return &sim.Answer{Columns: []string{""}, Rows: []sim.Row{{v}}} }
		for r, row := range want.Rows {
			for c, item := range items {
				assert.NoError(t, sim.Compare(one(got.Rows[r][c+1]), one(row[c+1])), "%s in row %d", item, r+1)
			}
		}
	}
}
