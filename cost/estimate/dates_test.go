package estimate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
)

// Events thicken through a year, and one in fifty is an error. Campaigns start at any hour.
const clicks = `
	CREATE TABLE events AS SELECT timestamp '2024-01-01' + to_seconds((sqrt(i / 100000) * 31e6)::bigint) AS ts, i // 5 AS visit,
		hash(i) % 50 = 0 AS failed, (hash(i + 7) % 1000)::int AS wait FROM range(100000) t(i);
	CREATE TABLE campaigns AS SELECT timestamp '2024-01-01' + to_hours(i * 87) AS start FROM range(100) t(i)`

func TestFunctionsOfTime(t *testing.T) {
	db, cat := analyzed(t, clicks, "events", "campaigns")
	for _, sql := range []string{
		"SELECT DISTINCT strftime(ts, '%Y-%m') FROM events",
		"SELECT DISTINCT strftime(ts, '%d %H') FROM events",
		"SELECT DISTINCT time_bucket(interval '2 days', ts) FROM events",
		"SELECT DISTINCT last_day(ts), monthname(ts) FROM events",
		"SELECT DISTINCT floor(epoch(ts) / 86400) FROM events",
		"SELECT 1 FROM events WHERE strftime(ts, '%Y-%m') = '2024-03'",
		"SELECT 1 FROM events WHERE dayname(ts) = 'Monday' AND isodow(ts) = 1",
		"SELECT 1 FROM events WHERE date_diff('minute', ts, ts + wait * interval '1 second') > 14",
		"SELECT 1 FROM events WHERE ts BETWEEN '2024-11-05 01:30' AND make_timestamp(2024, 11, 9, 12, 0, 0)",
		"SELECT 1 FROM events WHERE ts BETWEEN make_date(2024, 11, 5) AND strptime('09/11/2024', '%d/%m/%Y')",
		"SELECT 1 FROM events WHERE date_trunc('month', ts) + interval 1 month = '2024-11-01'",
		"SELECT 1 FROM events JOIN campaigns ON date_trunc('month', ts) = date_trunc('month', start) - interval 2 month",
		"SELECT DISTINCT epoch(ts)::bigint // 36000 * 36000 FROM events",
		"SELECT DISTINCT ts::date - weekday(ts)::int FROM events",
		"SELECT DISTINCT concat(year(ts), '-Q', quarter(ts)) FROM events",
		"SELECT DISTINCT datediff('day', start, ts) // 30 FROM events JOIN campaigns ON wait = hour(start)",
		"SELECT 1 FROM events WHERE extract(epoch FROM ts) > 1735000000 AND ts AT TIME ZONE 'UTC' < to_timestamp(1735050000)",
		"SELECT 1 FROM events WHERE age(timestamp '2024-12-24', ts) < interval 7 day",
		"SELECT 1 FROM events WHERE greatest(power(wait, 2), nullif(visit, 3), 0) > 900000 AND log10(wait + 1) > 2 AND visit & 3 = 1",
		"SELECT 1 FROM events WHERE len(rtrim(wait::text, '0')) = 1",
		"SELECT 1 FROM events JOIN campaigns ON ts BETWEEN start AND start + interval '10 days'",
		"SELECT 1 FROM events GROUP BY visit HAVING bool_or(failed)",
		"SELECT 1 FROM (SELECT percent_rank() OVER (ORDER BY ts) AS p FROM events) WHERE p >= 0.99",
	} {
		got, rows := optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)
		assert.LessOrEqual(t, qError(got, rows), 1.35, "%s: estimated %.0f rows of %.0f", sql, got, rows)
	}
}

func TestAFunctionThatCannotBeComputedIsAGuess(t *testing.T) {
	_, cat := analyzed(t, clicks, "events")
	for sql, rows := range map[string]float64{
		"SELECT DISTINCT bit_count(visit) FROM events":     2000,
		"SELECT 1 FROM events WHERE bit_count(visit) = 17": 1000,
	} {
		got := optimize(t, cat, sql).Root.Logical
		assert.InEpsilon(t, rows, got.Rows, 0.1, sql)
	}
	// As a join key it is not taken to lose values.
	const matched = "SELECT 1 FROM events WHERE reverse(visit::text) IN (SELECT reverse(visit::text) FROM events)"
	assert.InEpsilon(t, 100_000, optimize(t, cat, matched).Root.Logical.Rows, 0.1)
}

func TestBandsOfTime(t *testing.T) {
	db, cat := analyzed(t, clicks, "events", "campaigns")
	assertClose(t, db, cat,
		"SELECT 1 FROM campaigns JOIN events ON ts BETWEEN start AND start + interval '10 minutes'",
		"SELECT 1 FROM campaigns JOIN events ON abs(epoch(ts) - epoch(start)) < 600",
		"SELECT 1 FROM campaigns LEFT JOIN events ON ts >= start AND ts - start < interval '1 hour'",
		"SELECT 1 FROM events WHERE EXISTS (SELECT 1 FROM campaigns WHERE ts >= start AND ts < start + interval '6 hours')",
		"SELECT 1 FROM generate_series(date '2024-07-01', date '2024-12-01', interval '1 week') g(d) LEFT JOIN events ON ts >= d AND ts < d + interval '1 day'",
		// The events of a visit are minutes apart, which only the samples show.
		"SELECT 1 FROM events a LEFT JOIN events b ON a.visit = b.visit AND b.ts BETWEEN a.ts AND a.ts + interval '1 day'",
	)
}

func TestRangesOfVaryingWidth(t *testing.T) {
	db, cat := analyzed(t, clicks+`;
		CREATE TABLE periods AS SELECT start AS since, CASE WHEN i < 2990 THEN start + to_minutes(i * 7 % 300) END AS until
		FROM (SELECT i, timestamp '2024-01-01' + to_minutes(i * 170) AS start FROM range(3000) t(i))`, "events", "periods")
	assertClose(t, db, cat,
		"SELECT 1 FROM periods JOIN events ON ts BETWEEN since AND until",
		"SELECT 1 FROM periods WHERE isfinite(until)",
		"SELECT 1 FROM periods LEFT JOIN events ON ts >= since AND until > ts",
		"SELECT 1 FROM events JOIN periods ON since <= ts AND (until IS NULL OR ts < until)",
	)
}

func TestRangesOfAKeyWithoutASample(t *testing.T) {
	db, cat := analyzed(t, clicks+`;
		CREATE TABLE prices AS SELECT i % 1000 AS item, timestamp '2024-01-01' + to_days(i // 1000 * 18) AS since FROM range(20000) t(i)`, "events", "prices")
	valid := `SELECT 1 FROM events JOIN (SELECT *, lead(since) OVER (PARTITION BY item ORDER BY since) AS until FROM prices) p
		ON item = wait AND ts >= since AND ts < until`
	assert.Less(t, qError(optimize(t, cat, valid).Root.Logical.Rows, trueRows(t, db, valid)), 1.5)
	spans := "SELECT 1 FROM events JOIN (SELECT item, min(since) AS since, max(since) AS until FROM prices GROUP BY 1) p ON ts BETWEEN since AND until"
	assert.Less(t, qError(optimize(t, cat, spans).Root.Logical.Rows, trueRows(t, db, spans)), 5.0)
}

func TestTheLatestValueStandsForNow(t *testing.T) {
	db, cat := analyzed(t, clicks, "events")
	for _, condition := range []string{
		"ts >= $ - interval '7 days'", "ts < $ - interval '30 days'", "ts::date >= $::date - 30",
		"ts < $ - interval '7 days' AND ts >= $ - interval '21 days'", "ts >= date_trunc('month', $)",
	} {
		rows := trueRows(t, db, "SELECT 1 FROM events WHERE "+strings.ReplaceAll(condition, "$", "(SELECT max(ts) FROM events)"))
		got := optimize(t, cat, "SELECT 1 FROM events WHERE "+strings.ReplaceAll(condition, "$", "now()")).Root.Logical.Rows
		assert.Less(t, qError(got, rows), 1.35, condition)
	}
	for _, guessed := range []string{"ts > now()", "ts < now() - interval '2 years'"} {
		assert.InDelta(t, 33_333, optimize(t, cat, "SELECT 1 FROM events WHERE "+guessed).Root.Logical.Rows, 1, guessed)
	}
}

func TestOutliersByAQuantileOrADeviation(t *testing.T) {
	db, cat := analyzed(t, "CREATE TABLE t AS SELECT round(-100 * ln((i + 0.5) / 50000), 2) AS x FROM range(50000) t(i)", "t")
	assertClose(t, db, cat,
		"SELECT 1 FROM t WHERE x >= (SELECT quantile_cont(x, 0.95) FROM t)",
		"SELECT 1 FROM t WHERE x < (SELECT median(x) / 10 FROM t)",
		"SELECT 1 FROM t WHERE x > (SELECT avg(x) + 2 * stddev(x) FROM t)",
	)
}

func TestRowsBeyondTheNth(t *testing.T) {
	db, cat := analyzed(t, "CREATE TABLE t AS SELECT CASE WHEN i % 4 > 0 THEN round(-100 * ln((i + 0.5) / 50000), 2) END AS x, md5(i::text)[:8] AS s FROM range(50000) t(i)", "t")
	assertClose(t, db, cat,
		"SELECT 1 FROM t WHERE s < (SELECT s FROM t ORDER BY s LIMIT 1 OFFSET 4999)",
		"SELECT 1 FROM t WHERE s < (SELECT s FROM t ORDER BY s DESC LIMIT 1 OFFSET 4999)",
		"SELECT 1 FROM t WHERE x >= (SELECT x FROM t ORDER BY x DESC LIMIT 1 OFFSET 1999)",
		"SELECT 1 FROM t WHERE x <= (SELECT x FROM t ORDER BY x NULLS FIRST LIMIT 1 OFFSET 13499)",
	)
}

func TestRowsThatEqualTheNth(t *testing.T) {
	db, cat := analyzed(t, "CREATE TABLE t AS SELECT i % 12 AS month, CASE WHEN i % 5 < 2 THEN 3 ELSE i % 1000 END AS score, 'k' || i % 7 AS s FROM range(50000) t(i)", "t")
	assertClose(t, db, cat,
		"SELECT 1 FROM t WHERE month = (SELECT month FROM t ORDER BY month DESC LIMIT 1)",
		"SELECT 1 FROM t WHERE month = (SELECT DISTINCT month FROM t ORDER BY month DESC LIMIT 1 OFFSET 1)",
		"SELECT 1 FROM t WHERE s = (SELECT s FROM t ORDER BY s LIMIT 1)",
		"SELECT 1 FROM t WHERE score = (SELECT score FROM t ORDER BY score LIMIT 1 OFFSET 9999)",
		"SELECT 1 FROM t WHERE score = (SELECT quantile_disc(score, 0.2) FROM t)",
	)
}

func TestAHotKeyHasMostOfTheMatches(t *testing.T) {
	db, cat := analyzed(t, `CREATE TABLE events AS SELECT CASE WHEN i % 4 = 0 THEN -1 ELSE i // 8 END AS visitor,
		timestamp '2024-01-01' + to_seconds((hash(i) % 31000000)::bigint) AS ts FROM range(40000) t(i)`, "events")
	const earlier = "EXISTS (SELECT 1 FROM events b WHERE a.visitor = b.visitor AND b.ts < a.ts AND b.ts > a.ts - interval '6 hours')"
	assertClose(t, db, cat, "SELECT 1 FROM events a WHERE "+earlier, "SELECT 1 FROM events a WHERE NOT "+earlier)
}

func TestValuesBeyondALimitBecomeOne(t *testing.T) {
	cat, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "rows": 1e6, "columns": [
		{"name": "x", "type": "bigint", "min": 1, "max": 1000, "distinct": 1000}]}]}`))
	require.NoError(t, err)
	for item, rows := range map[string]float64{"least(x, 100)": 100, "greatest(x, 100)": 900, "greatest(x, 5000)": 1, "least(x, 5000)": 1000} {
		assert.InEpsilon(t, rows, optimize(t, cat, "SELECT DISTINCT "+item+" FROM t").Root.Logical.Rows, 0.02, item)
	}
	// Each argument is described once, or this would not end.
	nested := strings.Repeat("least(", 60) + "hash(x)::double" + strings.Repeat(", 100)", 60)
	assert.LessOrEqual(t, optimize(t, cat, "SELECT DISTINCT "+nested+" FROM t").Root.Logical.Rows, 1000.0)
}
