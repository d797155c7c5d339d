package rules_test

import "testing"

func TestARankIsBoundedThroughArithmeticAndBesideALead(t *testing.T) {
	const w = " FROM t WINDOW w AS (PARTITION BY k ORDER BY v DESC, id)) x WHERE "
	requireAnswers(t, "GroupLimit row_number <= 3",
		"SELECT * FROM (SELECT id, row_number() OVER w - 1 r"+w+"r < 3",
		"SELECT * FROM (SELECT id, (row_number() OVER w)::int + 7 r"+w+"10 >= r",
		"SELECT * FROM (SELECT id, k, row_number() OVER w r"+w+"r < CASE WHEN k = 7 THEN 4 WHEN k < 9 THEN NULL ELSE 2 END",
		"SELECT * FROM (SELECT id, row_number() OVER w r, lead(id, 2) OVER w, sum(v) OVER (w ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)"+w+"r = 1",
	)
	// The row after those that tie for the first place has a high rank.
	requireAnswers(t, "GroupLimit dense_rank <= 2",
		"SELECT k, min(n) FROM (SELECT k, rank() OVER w r, lead(v) OVER w n FROM t WINDOW w AS (PARTITION BY k ORDER BY v DESC)) x WHERE r = 1 GROUP BY k")
}

func TestALimitOnRanksPassesALeftJoin(t *testing.T) {
	const joined = " FROM t a LEFT JOIN t b ON b.big = a.big - a.v AND b.v > 9"
	requireAnswers(t, "GroupLimit rank <= 20 order by (a.v DESC)",
		"SELECT a.v, a.id, b.id"+joined+" ORDER BY a.v DESC, b.id, a.id LIMIT 15 OFFSET 5",
		"SELECT a.id, b.id"+joined+" QUALIFY rank() OVER (ORDER BY a.v DESC) <= 20",
	)
	requireAnswers(t, "GroupLimit rank <= 2 partition by (k) order by (a.v)",
		"SELECT * FROM (SELECT a.id, b.id o, row_number() OVER (PARTITION BY a.k ORDER BY a.v, b.id, a.id) r"+joined+") x WHERE r <= 2")
}

func TestOnlyTheFirstPartitionsAreMoved(t *testing.T) {
	requireAnswers(t, "GroupLimit rank <= 30 order by (v DESC)",
		"SELECT v, id, count(*) OVER (PARTITION BY k, v) FROM t ORDER BY v DESC, id LIMIT 30")
	requireAnswers(t, "GroupLimit dense_rank <= 6 order by (v NULLS FIRST)",
		"SELECT v, id FROM t QUALIFY rank() OVER (PARTITION BY v ORDER BY id DESC) = 1 ORDER BY v NULLS FIRST LIMIT 6")
	requireAnswers(t, "GroupLimit rank <= 6 of distinct (v)", "SELECT DISTINCT ON (v) v, id FROM t ORDER BY v NULLS FIRST, id DESC LIMIT 6")
	// The first partition is half the table, which must not be gathered.
	requireAnswers(t, "hash(", "SELECT v % 2 AS odd, count(*) OVER (PARTITION BY v % 2), median(id) OVER (PARTITION BY v % 2) FROM t ORDER BY 1 LIMIT 3")
	// A partition may have no such row.
	requireAnswers(t, "Window", "SELECT * FROM (SELECT v, id, row_number() OVER (PARTITION BY v ORDER BY id) r FROM t) x WHERE r = 13 ORDER BY v LIMIT 3")
}

func TestABoundOnTheOrderOrTheExtremeIsPushedDown(t *testing.T) {
	const running = "SELECT * FROM (SELECT id, v, f, sum(id) OVER w, rank() OVER w FROM t WINDOW w AS (PARTITION BY k ORDER BY "
	requireAnswers(t, "Filter v <= 9", running+"v, id)) x WHERE v = 9", running+"v NULLS FIRST)) x WHERE v BETWEEN 3 AND 9")
	requireAnswers(t, "Filter f <= 0", running+"f NULLS FIRST)) x WHERE f = 0")
	requireAnswers(t, "Filter f >= 0", "SELECT k, max(f) > 1 FROM t GROUP BY ROLLUP (k) HAVING max(f) = 0")
	requireAnswers(t, "Filter v > 38", "SELECT k, max(v) FROM t GROUP BY k HAVING max(v) > 38", "SELECT k FROM t GROUP BY k HAVING bool_or(v > 38)")
	// The row of an empty grouping set is there whatever is filtered.
	requireAnswers(t, "Aggregate", "SELECT k, max(v) FROM t GROUP BY ROLLUP (k) HAVING max(v) > 99", "SELECT k FROM empty GROUP BY CUBE (k) HAVING bool_or(v IS NULL)")
	requireAnswers(t, "Filter v <= 2", "SELECT k, min(v) FILTER (WHERE id > 99) m FROM t GROUP BY k HAVING m = 2")
	requireAnswers(t, "Window",
		running+"v DESC)) x WHERE v < 9",
		"SELECT * FROM (SELECT id, v, lead(v) OVER w, cume_dist() OVER w FROM t WINDOW w AS (ORDER BY v, id)) x WHERE v < 9",
	)
}

func TestOnlyGroupsWithAWitnessAreAggregated(t *testing.T) {
	const groups = "SELECT ts, count(*), sum(id) FROM t GROUP BY ts HAVING "
	requireAnswers(t, "semi on",
		groups+"bool_or(v = 9)",
		groups+"max(v) = 40 AND count(*) > 1",
		groups+"min(v) FILTER (WHERE id > 9) = 1",
		groups+"count(*) FILTER (WHERE v = 9) > 0",
		groups+"sum(CASE WHEN v = 9 THEN id - 300 ELSE 0 END) >= 1",
		groups+"count(CASE WHEN v = 9 THEN 1 END) = 1",
		groups+"count_if(v = 9) > 0",
		groups+"max(v) > 0 AND max(v) > 1 AND max(v) > 2 AND max(v) > 3 AND max(v) > 4 AND bool_or(v = 9)",
	)
	// These pass with no such row.
	requireAnswers(t, "Aggregate",
		groups+"count(*) FILTER (WHERE v = 9) >= 0",
		groups+"count(CASE WHEN v = 9 THEN 1 ELSE 0 END) > 0",
		groups+"sum(CASE WHEN v = 9 THEN 1 ELSE 0 END) < 1",
		groups+"max(v) FILTER (WHERE v = 9) IS NOT DISTINCT FROM NULL",
	)
}

func TestOnlyTheGroupsWithTheLeadingExtremesAreMoved(t *testing.T) {
	const grouped = " FROM (SELECT *, id * 7 % 601 // 4 AS g FROM t) x GROUP BY g, d"
	requireAnswers(t, "of distinct",
		"SELECT v, max(id) m FROM t GROUP BY v ORDER BY m DESC LIMIT 3",
		"SELECT g, min(ts) m"+grouped+" ORDER BY m, g DESC LIMIT 4 OFFSET 2",
		"SELECT max(f) FROM t GROUP BY k, v ORDER BY 1 DESC LIMIT 70",
		"SELECT min(v) FROM t GROUP BY k, f ORDER BY 1 LIMIT 300",
		"SELECT g, max(day) m, count(*) n, sum(id)"+grouped+" ORDER BY m DESC, n, g LIMIT 5",
		"SELECT g, min(id // 2) m, avg(id)"+grouped+" ORDER BY m, g LIMIT 6",
		// Only the true maximum of a group can be cast.
		"SELECT v, (600 - max(id))::tinyint FROM t GROUP BY v ORDER BY max(id) DESC LIMIT 9",
		"SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY v, k ORDER BY id DESC) = 1 ORDER BY id DESC LIMIT 7",
		"SELECT day FROM t QUALIFY row_number() OVER (PARTITION BY v, d ORDER BY day NULLS FIRST, id) <= 1 ORDER BY day NULLS FIRST LIMIT 37",
		"SELECT v, day FROM t QUALIFY row_number() OVER (PARTITION BY v ORDER BY day DESC) = 1 ORDER BY day DESC, v LIMIT 5 OFFSET 1",
		"SELECT v, max(id) m FROM empty GROUP BY v ORDER BY m DESC LIMIT 3",
	)
	for _, order := range []string{"max(ts)", "min(ts) DESC", "max(ts) DESC NULLS FIRST", "max(ts) FILTER (WHERE f > 0) DESC"} {
		requireAnswers(t, "TopN", "SELECT k, v FROM t GROUP BY k, v ORDER BY "+order+", k, v LIMIT 3")
	}
}

func TestOnlyTheEndsOfAPartitionAreMoved(t *testing.T) {
	ranked := func(first, last string) string {
		return " FROM (SELECT *, " + first + " a, " + last + " z FROM t) x"
	}
	numbered := ranked("row_number() OVER (PARTITION BY k ORDER BY ts, id)", "row_number() OVER (PARTITION BY k ORDER BY ts DESC, id)")
	requireAnswers(t, ") or order by (",
		"SELECT id"+numbered+" WHERE a = 1 OR z = 1",
		"SELECT id, a = 2, z > 3"+numbered+" WHERE (a <= 2 OR z IN (1, 2)) AND v > 3",
		"SELECT k, max(CASE WHEN a = 1 THEN v END), count(*) FILTER (WHERE z < 4 AND a <> 1)"+numbered+" GROUP BY k",
		"SELECT v, count(*), sum(CASE WHEN a = 1 THEN id ELSE 0 END)"+numbered+" WHERE a = 1 OR z = 1 GROUP BY v",
		"SELECT id"+ranked("rank() OVER (ORDER BY v)", "dense_rank() OVER (ORDER BY f DESC)")+" WHERE a <= 20 OR z <= 2",
	)
	// These read a rank that may be high, or rows that have no low one.
	requireAnswers(t, "Window",
		"SELECT DISTINCT k, v"+ranked("row_number() OVER (PARTITION BY k, v ORDER BY id)", "row_number() OVER (PARTITION BY k, v ORDER BY id DESC)")+" WHERE a > 1 AND z > 1",
		"SELECT k, max(CASE WHEN a = 1 THEN v END), max(CASE WHEN z = 1 THEN v END)"+numbered+" WHERE v > 35 GROUP BY k",
		"SELECT id, z"+numbered+" WHERE a = 1 OR z = 1",
		"SELECT id, z > v"+numbered+" WHERE a = 1 OR z = 1",
		"SELECT k, max(z)"+numbered+" WHERE a = 1 OR z = 1 GROUP BY k",
		"SELECT id"+numbered+" WHERE a = 1 OR z > 2",
		"SELECT k, max(CASE WHEN a = 1 THEN v END), count(*) FILTER (WHERE z > 1)"+numbered+" GROUP BY k",
		"SELECT v, max(CASE WHEN a = 1 THEN id END), max(CASE WHEN z = 1 THEN id END)"+numbered+" GROUP BY v",
	)
}
