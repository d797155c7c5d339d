package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/settings"
)

// A visit has ten steps, of which eight in ten are views.
const steps = `
	CREATE TABLE steps AS SELECT i AS seq, i // 10 AS visit, (hash(i) % 20)::int AS page, (hash(i + 3) % 1000)::int AS wait,
		CASE hash(i + 1) % 10 WHEN 0 THEN 'buy' WHEN 1 THEN 'cart' ELSE 'view' END AS kind FROM range(100000) t(i);
	CREATE TABLE pages AS SELECT i::int AS page, i % 4 AS section FROM range(20) t(i)`

func TestResultsOfWindowsAndOfPicks(t *testing.T) {
	db, cat := analyzed(t, steps, "steps", "pages")
	const (
		visit = " OVER (PARTITION BY visit)"
		sofar = " OVER (PARTITION BY visit ORDER BY seq)"
		whole = " OVER (PARTITION BY visit ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
	)
	each := func(call string) string { return "SELECT 1 FROM (SELECT " + call + " AS x FROM steps) q " }
	grouped := func(call string) string {
		return "SELECT 1 FROM (SELECT " + call + " AS x FROM steps GROUP BY visit) q "
	}
	for _, sql := range []string{
		each("first_value(page)"+sofar) + "WHERE x = 3",
		each("first_value(kind)"+sofar) + "WHERE x = 'view'",
		each("last_value(kind)"+whole) + "WHERE x = 'buy'",
		each("last_value(wait)"+sofar) + "WHERE x < 100",
		each("nth_value(page, 2)"+whole) + "JOIN pages ON x = page WHERE section = 1",
		each("lag(kind)"+sofar) + "WHERE x = 'view'",
		each("arg_max(kind, wait)"+visit) + "WHERE x = 'view'",
		each("max(page)"+visit) + "JOIN pages ON x = page",
		each("min(page)"+sofar) + "JOIN pages ON x = page",
		each("max(page) OVER ()") + "WHERE x = 19",
		each("max(CASE WHEN page < 10 THEN wait END)"+visit) + "WHERE x IS NOT NULL",
		each("last_value(CASE WHEN page < 10 THEN wait END IGNORE NULLS)"+sofar) + "WHERE x IS NOT NULL",
		each("last_value(CASE WHEN page < 10 THEN wait END)"+sofar) + "WHERE x IS NOT NULL",
		grouped("arg_max(kind, wait)") + "WHERE x = 'view'",
		grouped("min_by(page, wait)") + "WHERE x = 3",
		grouped("arg_min(page, wait)") + "JOIN pages ON x = page WHERE section = 1",
		grouped("first(kind ORDER BY wait)") + "WHERE x = 'buy'",
		grouped("mode(kind)") + "WHERE x = 'view'",
		"SELECT DISTINCT visit, sum(wait)" + visit + " FROM steps",
		"SELECT DISTINCT page, count(DISTINCT wait) OVER (ORDER BY page), rank() OVER (ORDER BY page) FROM steps",
		"SELECT DISTINCT visit, first_value(page)" + sofar + ", last_value(page)" + whole + ", count(*)" + visit + " FROM steps",
		"SELECT DISTINCT page, kind, avg(wait) OVER (PARTITION BY page), sum(wait) OVER (PARTITION BY kind) FROM steps",
		"SELECT DISTINCT visit, sum(wait)" + sofar + " FROM steps",
		"SELECT DISTINCT least(x, 4) FROM (SELECT count(*)" + sofar + " AS x FROM steps) q",
		each("count(*)"+sofar) + "WHERE x <= 2",
		each("dense_rank() OVER (ORDER BY wait DESC)") + "WHERE x <= 3",
		each("rank() OVER (ORDER BY wait DESC)") + "WHERE x = 1",
		each("dense_rank() OVER (PARTITION BY page ORDER BY wait)") + "WHERE x <= 3",
		each("rank() OVER (PARTITION BY page ORDER BY wait)") + "WHERE x = 1",
		"SELECT 1 FROM (SELECT wait, lead(page) OVER (ORDER BY wait) FROM steps) q WHERE wait >= 990",
		each("rank()"+sofar) + "WHERE x <= 2",
	} {
		got, rows := optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)
		assert.LessOrEqual(t, qError(got, rows), 1.35, "%s: estimated %.0f rows of %.0f", sql, got, rows)
	}
	unframed, framed := optimize(t, cat, each("max(wait)"+visit)+"WHERE x > 900"), optimize(t, cat, each("max(wait)"+whole)+"WHERE x > 900")
	assert.InEpsilon(t, unframed.Root.Logical.Rows, framed.Root.Logical.Rows, 0.01)
}

func TestASeriesOfTimesFollowsItsStep(t *testing.T) {
	db, cat := analyzed(t, clicks, "events")
	const year = "timestamp '2024-01-01', timestamp '2025-01-01', "
	for _, series := range []string{
		"generate_series(" + year + "interval '1 hour')",
		"generate_series(" + year + "interval 15 minute)",
		"generate_series(" + year + "'1 week'::interval)",
		"generate_series(" + year + "2 * interval '1 day 12 hours')",
		"generate_series(" + year + "interval '01:30:00')",
		"generate_series(" + year + "interval '1.5h')",
		"generate_series(" + year + "interval '5 min')",
		"range(" + year + "interval '1' month)",
		"generate_series(date '2024-01-01', date '2024-01-01' + interval '2 days', interval '1 minute')",
		"generate_series(timestamp '2025-01-01', timestamp '2024-01-01', interval '-6 hours')",
		"generate_series((SELECT min(ts) FROM events), (SELECT max(ts) FROM events), interval '1 hour')",
	} {
		sql := "SELECT * FROM " + series
		assert.InEpsilon(t, trueRows(t, db, sql), optimize(t, cat, sql).Root.Logical.Rows, 0.1, sql)
	}
}

func TestTrinosPicksAndSeries(t *testing.T) {
	_, cat := analyzed(t, steps, "steps")
	for sql, rows := range map[string]float64{
		"SELECT visit FROM steps GROUP BY visit HAVING max_by(kind, wait) = 'view'":                                     8000,
		"SELECT * FROM (SELECT first_value(page) OVER (PARTITION BY visit ORDER BY wait) x FROM steps) WHERE x = 3":     5000,
		"SELECT * FROM UNNEST(sequence(timestamp '2024-01-01 00:00', timestamp '2024-01-11 00:00', interval '1' hour))": 241,
	} {
		q, err := frontend.Trino.Parse(sql, cat)
		require.NoError(t, err)
		r, err := weir.New(settings.Default()).Optimize(t.Context(), q)
		require.NoError(t, err)
		assert.InEpsilon(t, rows, r.Root.Logical.Rows, 0.1, sql)
	}
}

func TestThePiecesOfSplitText(t *testing.T) {
	db, cat := analyzed(t, `CREATE TABLE notes AS SELECT i AS id, CASE WHEN i % 4 > 0 THEN
		array_to_string(list_transform(range(1 + i % 5), lambda n: 't' || hash(i, n) % 30), ',') END AS tags FROM range(40000) t(i)`, "notes")
	for _, sql := range []string{"SELECT unnest(string_split(tags, ',')) FROM notes", "SELECT DISTINCT unnest(string_split(tags, ',')) FROM notes"} {
		got, rows := optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)
		assert.LessOrEqual(t, qError(got, rows), 1.1, "%s: estimated %.0f rows of %.0f", sql, got, rows)
	}
}
