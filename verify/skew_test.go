package verify_test

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/verify/check"
	"github.com/weir/weir/verify/sim"
)

// Half of the 4,000 events are by user 7, and half have no coupon. The catalog has a
// thousand rows for each.
const (
	skewedData = `
CREATE TABLE events AS SELECT i AS id, CASE WHEN i % 2 = 0 THEN 7 WHEN i % 1000 > 1 THEN i * 13 % 2000 END AS usr,
	CASE WHEN i % 4 < 2 THEN i % 2000 END AS coupon, 'u' || i % 2000 AS name, i % 50 AS day, i * 7919 % 1000 AS v FROM range(4000) t(i);
CREATE TABLE users AS SELECT i AS id, 'u' || i AS name, i % 10 AS tier, i % 17 AS v FROM range(2000) t(i);`
	skewedCatalog = `{"format": 1, "tables": [
{"name": "events", "rows": 4e6, "partitioned_by": ["day"], "columns": [
	{"name": "id", "type": "bigint", "distinct": 4e6},
	{"name": "usr", "type": "bigint", "distinct": 2e6, "common_values": [7], "common_shares": [0.5]},
	{"name": "coupon", "type": "bigint", "distinct": 2e6, "null_fraction": 0.5},
	{"name": "name", "type": "varchar", "distinct": 2e6},
	{"name": "day", "type": "bigint", "distinct": 50},
	{"name": "v", "type": "bigint", "distinct": 4e6}]},
{"name": "users", "rows": 2e6, "primary_key": ["id"], "columns": [
	{"name": "id", "type": "bigint", "nullable": false, "distinct": 2e6},
	{"name": "name", "type": "varchar", "distinct": 2e6},
	{"name": "tier", "type": "bigint", "distinct": 10},
	{"name": "v", "type": "bigint", "distinct": 2e6}]}]}`

	hotJoin      = "SELECT count(*), sum(greatest(e.v, u.v)) FROM events e JOIN users u ON e.usr = u.id"
	hotIn        = "SELECT count(*), count(m), count(*) FILTER (WHERE m) FROM (SELECT usr IN (SELECT "
	hotNull      = "SELECT count(*), count(u.v), sum(greatest(e.v, u.v)) FROM events e "
	nullUser     = " (SELECT nullif(id, 13) AS id, v FROM users) u ON e.coupon IS NOT DISTINCT FROM u.id"
	filteredJoin = "SELECT count(*), sum(greatest(e.v, u.v)) FROM events e JOIN users u ON e.name = u.name WHERE u.tier = 3"
	runningSum   = "SELECT sum(r * (id % 7)), sum(d * (id % 5)), sum(s * (id % 3)), sum(m), round(sum(p + c), 6) FROM (SELECT id, rank() OVER w r, dense_rank() OVER w d, " +
		"sum(coupon) OVER w s, min(coupon) OVER w m, percent_rank() OVER w p, cume_dist() OVER w c FROM events WINDOW w AS (ORDER BY v DESC)) t"
)

type skewed struct {
	*testing.T
	db *sql.DB
}

func newSkewed(t *testing.T) skewed {
	t.Helper()
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.ExecContext(t.Context(), skewedData)
	require.NoError(t, err)
	return skewed{t, db}
}

// plan returns the plan of a query as it comes back from a file.
func (s skewed) plan(pairs, query string) *fragmenter.Plan {
	tables, err := catalog.Parse([]byte(skewedCatalog))
	require.NoError(s, err)
	saved, err := json.Marshal(plantest.Result(s.T, tables, plantest.Memo, "workers=8 "+pairs, query).Plan)
	require.NoError(s, err)
	p, err := fragmenter.Read(saved)
	require.NoError(s, err)
	require.NoError(s, check.Plan(p))
	return p
}

// run returns what a plan did, and how its answer differs from DuckDB's.
func (s skewed) run(p *fragmenter.Plan, query string) (*sim.Result, error) {
	want, err := sim.Query(s.Context(), s.db, query)
	require.NoError(s, err)
	got, err := sim.Run(s.Context(), s.db, p, sim.Options{Profile: true})
	require.NoError(s, err)
	return got, sim.Compare(got.Answer, want)
}

func operators[T plan.Operator](p *fragmenter.Plan) (found []*plan.Node) {
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			if _, ok := n.Op.(T); ok {
				found = append(found, n)
			}
		}
	}
	return found
}

func TestEachMeansRelievesTheBusiestWorker(t *testing.T) {
	s := newSkewed(t)
	const plain = "runtime_filters=false skew_partitioning=false range_partitioning=false join_distribution_type=PARTITIONED"
	for _, c := range []struct{ query, shows string }{
		{hotJoin, "spreading 7"},
		{"SELECT count(*), sum(greatest(e.v, u.v)) FROM events e JOIN (SELECT nullif(id, 13) AS id, v FROM users) u ON e.usr IS NOT DISTINCT FROM u.id", "spreading 7"},
		{"SELECT count(*), max(u.v + e.v) FROM events e LEFT JOIN users u ON e.coupon = u.id", "nulls anywhere"},
		{"SELECT count(*), max(u.v + e.v) FROM events e JOIN users u ON e.coupon = u.id", "coupon"},
		{hotNull + "JOIN" + nullUser, "spreading NULL"},
		{hotNull + "FULL JOIN" + nullUser, "copying NULL"},
		{hotIn + "id FROM users WHERE v > 3) m FROM events) t", "nulls everywhere copying 7"},
		{hotIn + "nullif(id, 13) FROM users WHERE id <> 7) m FROM events) t", "nulls everywhere copying 7"},
		{hotIn + "id FROM users WHERE v + tier > 99) m FROM events) t", "nulls everywhere copying 7"},
		{filteredJoin, "ApplyFilter filter 1 on e.name"},
		{"SELECT max(n + u.v) FROM users u JOIN (SELECT k, median(v) n FROM (SELECT coupon k, v FROM events UNION ALL SELECT id, v FROM events) a GROUP BY k) g ON k = u.id WHERE tier = 3", "uses filter 1"},
		{runningSum, "over ranges of"},
		{"SELECT sum(t * (id % 7)), sum(u * (id % 5)) FROM (SELECT id, ntile(7) OVER w t, ntile(5000) OVER w u FROM events WINDOW w AS (ORDER BY v, id)) t", "over ranges of"},
	} {
		p := s.plan("join_distribution_type=PARTITIONED", c.query)
		assert.Contains(t, plantest.Shape(t, p), c.shows)
		with, err := s.run(p, c.query)
		require.NoError(t, err, c.query)
		without, err := s.run(s.plan(plain, c.query), c.query)
		require.NoError(t, err, c.query)
		assert.Less(t, float64(with.BusiestReceived), 0.5*float64(without.BusiestReceived), plantest.Shape(t, p))
	}
}

func TestPreservedRowsAreCopiedAndReturnedOnce(t *testing.T) {
	s := newSkewed(t)
	// Of these users some have no match, and user 7 has matches on some workers only.
	const few, meets = " FROM (SELECT id, v FROM users ORDER BY id % 1990, id LIMIT 20) u ", " e.usr = u.id AND e.id < u.id + u.v - 3"
	const pairs, sums = "SELECT count(*), count(e.v), count(u.v), sum(greatest(e.v, u.v))", "SELECT count(*), sum(u.v), sum(u.id)"
	for _, c := range []struct{ pairs, query, shows string }{
		{"", pairs + few + "LEFT JOIN events e ON" + meets, "[broadcast] right on"},
		{"", pairs + few + "FULL JOIN events e ON" + meets, "[broadcast] full on"},
		{"", sums + few + "WHERE EXISTS (SELECT 1 FROM events e WHERE e.usr = u.id AND (e.id + u.v) % 500 < 9)", "[broadcast] right semi on"},
		{"", sums + few + "WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.usr = u.id AND (e.id + u.v) % 500 < 9)", "[broadcast] right anti on"},
		{"join_distribution_type=PARTITIONED", pairs + " FROM users u FULL JOIN events e ON" + meets, "spreading 7"},
		// A row with a NULL in its other key is dealt to one worker, however hot its first.
		{"join_distribution_type=PARTITIONED", pairs + " FROM (SELECT CASE WHEN id > 3 THEN greatest(id, 7) END AS id, v, " +
			"CASE WHEN id NOT IN (4, 5, 6) THEN greatest(id, 7) END AS other FROM users) u " +
			"FULL JOIN events e ON" + meets + " AND e.usr = other", "spreading 7"},
	} {
		p := s.plan("runtime_filters=false "+c.pairs, c.query)
		assert.Contains(t, plantest.Shape(t, p), c.shows)
		with, err := s.run(p, c.query)
		require.NoError(t, err, c.query)
		without, err := s.run(s.plan("runtime_filters=false skew_partitioning=false "+c.pairs, c.query), c.query)
		require.NoError(t, err, c.query)
		assert.Less(t, float64(with.BusiestReceived), 0.5*float64(without.BusiestReceived), plantest.Shape(t, p))

		operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin).Pooled = false
		require.Error(t, check.Plan(p), c.query)
		_, err = s.run(p, c.query)
		assert.Error(t, err, "unpooled: %s", c.query)
	}
}

func TestAHotPartitionIsDividedWithoutChangingItsResults(t *testing.T) {
	s := newSkewed(t)
	const steps = "SELECT id, lag(nullif(v, 3)) OVER w, lead(name, 1) OVER w, ntile(3) OVER w FROM users WINDOW w AS (PARTITION BY nullif(tier // 7, 0) ORDER BY v DESC, id)"
	const ranks = "SELECT sum(r * (id % 7)), sum(d * (id % 5)), sum(s * (id % 3)), round(sum(p * (id % 11) + c), 6) FROM (SELECT id, rank() OVER w r, dense_rank() OVER w d, " +
		"sum(usr) OVER w s, percent_rank() OVER w p, cume_dist() OVER w c FROM events WINDOW w AS (PARTITION BY coupon ORDER BY v DESC)) t"
	for query, ranged := range map[string]bool{
		steps: true,
		ranks: true,
		"SELECT id, min(id) OVER w, count(v) OVER w, avg(v) OVER w FROM users WINDOW w AS (PARTITION BY tier // 7 ORDER BY v GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)": true,
		"SELECT id, min(id) OVER (PARTITION BY tier // 7 ORDER BY v GROUPS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) FROM users":                                               false,
		// Whichever of the rows that tie is at the edge, it has the same value.
		"SELECT lag(v) OVER (PARTITION BY tier // 7 ORDER BY v) FROM users":         true,
		"SELECT id, lag(v, 2) OVER (PARTITION BY tier // 7 ORDER BY id) FROM users": true,
		// Lists of the least values do not merge as the least values do.
		"SELECT id, min(v, 3) OVER (PARTITION BY tier // 7 ORDER BY id) FROM users": false,
	} {
		p := s.plan("", query)
		assert.Equal(t, ranged, operators[*plan.Window](p)[0].Op.(*plan.Window).Ranged, query)
		_, err := s.run(p, query)
		assert.NoError(t, err, query)
	}
}

func TestRowsThatTieAreDividedUnlessACallReadsItsPeers(t *testing.T) {
	s := newSkewed(t)
	for calls, split := range map[string]bool{
		"row_number() OVER ()":                                        true,
		"row_number() OVER () + count(coupon) OVER ()":                true,
		"row_number() OVER (PARTITION BY coupon)":                     true,
		"ntile(7) OVER w + coalesce(lag(usr) OVER w, 0)":              true,
		"sum(usr) OVER (ORDER BY usr ROWS UNBOUNDED PRECEDING)":       true,
		"row_number() OVER (w RANGE 1 PRECEDING)":                     true,
		"row_number() OVER w + rank() OVER w":                         false,
		"row_number() OVER w + count(*) OVER w":                       false,
		"row_number() OVER w + cume_dist() OVER (w ROWS 1 PRECEDING)": false,
	} {
		query := "SELECT " + calls + " FROM events WINDOW w AS (ORDER BY usr)"
		p := s.plan("", "SELECT max(x) FROM ("+query+") t(x)")
		assert.Equal(t, split, strings.Contains(plantest.Shape(t, p), "tie := random()"), calls)
		query = "SELECT x, count(*) FROM (" + query + ") t(x) GROUP BY x"
		_, err := s.run(s.plan("", query), query)
		assert.NoError(t, err, calls)
	}
}

func TestTotalsOfPartitionsAreJoinedToRowsThatStay(t *testing.T) {
	s := newSkewed(t)
	for _, over := range []string{"()", "(PARTITION BY nullif(day, 3))", "(PARTITION BY day % 2 ORDER BY v RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"} {
		query := "SELECT count(*), sum(s * (id % 7)), sum(n * (id % 5)) FROM (SELECT id, sum(v) OVER w s, count(coupon) OVER w n FROM events WINDOW w AS " + over + ") t"
		p := s.plan("", query)
		assert.Empty(t, operators[*plan.Window](p), over)
		r, err := s.run(p, query)
		require.NoError(t, err, over)
		assert.Less(t, r.BusiestReceived, int64(4000/8/2), over)
	}
}

func TestAFilterPassesAJoinThatFiltersItsOwnInput(t *testing.T) {
	const query = "SELECT count(*), max(m + u.v) FROM users u JOIN (SELECT a.name, median(a.v + b.v) m FROM users a JOIN events b ON a.name = b.name " +
		"WHERE a.tier = 3 GROUP BY a.name) g ON g.name = u.name WHERE u.id % 20 = 3 AND u.tier = 3"
	s := newSkewed(t)
	p := s.plan("join_distribution_type=PARTITIONED", query)
	assert.Contains(t, plantest.Shape(t, p), "ApplyFilter filter 1 on a.name")
	assert.Contains(t, plantest.Shape(t, p), "ApplyFilter filter 2 on b.name")
	_, err := s.run(p, query)
	assert.NoError(t, err)
}

func TestAFilterPassesGroupsOnSomeKeysAndAFullJoinOnItsOwn(t *testing.T) {
	s := newSkewed(t)
	const totals = "(SELECT name, median(v) m FROM events GROUP BY 1) e FULL JOIN (SELECT name, median(v) n FROM users WHERE id > 50 GROUP BY 1) x USING (name)"
	for query, filters := range map[string]int{
		"SELECT count(*) FROM users WHERE tier = 3 AND (name, v) IN (SELECT name, mode(v % 17) FROM events WHERE id < 2000 OR id > 4000 GROUP BY 1)": 1,
		"SELECT count(m), count(n), max(u.v) FROM " + totals + " JOIN users u USING (name) WHERE tier = 3":                                           2,
	} {
		p := s.plan("", query)
		require.Len(t, operators[*plan.ApplyFilter](p), filters, plantest.Shape(t, p))
		for _, n := range operators[*plan.ApplyFilter](p) {
			assert.False(t, slices.ContainsFunc(slices.Collect(n.All()), func(n *plan.Node) bool { return n.Op.Name() == "RemoteSource" }), plantest.Shape(t, p))
		}
		_, err := s.run(p, query)
		assert.NoError(t, err, query)
	}
}

func TestABloomFilterLetsFalsePositivesThroughAndCountsItsBytes(t *testing.T) {
	s := newSkewed(t)
	p := s.plan("", filteredJoin)
	operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin).Makes.BitsPerKey = 4
	r, err := s.run(p, filteredJoin)
	require.NoError(t, err)

	// 400 events match. Four bits for each key pass about 15% of the other 3,600.
	assert.InDelta(t, 400+530, r.Operators[operators[*plan.ApplyFilter](p)[0]].Total, 200)
	require.Len(t, r.Messages, 1)
	const bytes, headers = 200 * 4 / 8, 2 * 24
	assert.EqualValues(t, 8*(bytes+headers)/8, r.Messages[0].Received)
	moved := r.Messages[0].Received
	for _, e := range r.Exchanges {
		moved += e.Received
	}
	assert.Equal(t, moved, r.RowsMoved)
}

func TestOperatorsBesideAFilterAreCounted(t *testing.T) {
	s := newSkewed(t)
	for _, query := range []string{
		hotJoin + " WHERE u.tier = 7",
		"SELECT max(n + u.v) FROM users u JOIN (SELECT name, sum(v) OVER (PARTITION BY day) n FROM events) e USING (name) WHERE tier = 3",
	} {
		p := s.plan("join_distribution_type=PARTITIONED", query)
		r, err := s.run(p, query)
		require.NoError(t, err)
		require.NotEmpty(t, operators[*plan.ApplyFilter](p), plantest.Shape(t, p))
		for _, n := range operators[plan.Operator](p) {
			if _, root := n.Op.(*plan.Output); !root {
				assert.Positive(t, r.Operators[n].Total, "%s in %s", n.Op.Name(), plantest.Shape(t, p))
			}
		}
	}
}

func TestAFilterSkipsPartitions(t *testing.T) {
	const query = "SELECT count(*), max(e.v + u.v) FROM events e JOIN users u ON e.day = u.id WHERE u.name = 'u3'"
	s := newSkewed(t)
	p := s.plan("", query)
	r, err := s.run(p, query)
	require.NoError(t, err)
	scans := operators[*plan.Scan](p)
	at := slices.IndexFunc(scans, func(n *plan.Node) bool { return plan.FilterUsed(n.Op) != nil })
	require.GreaterOrEqual(t, at, 0, plantest.Shape(t, p))
	assert.EqualValues(t, 4000/50, r.Operators[scans[at]].Total)
}

func TestAStaleListOfHotKeysKeepsTheAnswer(t *testing.T) {
	s := newSkewed(t)
	p := s.plan("runtime_filters=false", hotJoin)
	j := operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin)
	j.Hot.Left = props.HotKeys{Spread: []string{"13", "no number", "39"}, Copied: []string{"7", "039"}}
	for side, source := range p.Fragments[1].RemoteSources() {
		p.Fragments[source.Fragment].Output.Hot = j.Hot.Side(side)
	}
	require.NoError(t, check.Plan(p))
	_, err := s.run(p, hotJoin)
	assert.NoError(t, err)
}

// Each fault is refused by the checker, and gives a wrong answer if it is run anyway.
func TestFaultsInFiltersHotKeysAndRangesAreCaught(t *testing.T) {
	s := newSkewed(t)
	routing := func(p *fragmenter.Plan, fits func(r plan.Routing) bool) *plan.Routing {
		return &p.Fragments[slices.IndexFunc(p.Fragments, func(f *fragmenter.Fragment) bool { return fits(f.Output.Routing) })].Output.Routing
	}
	const outer = "SELECT count(*), count(u.v), max(u.v + e.v) FROM events e JOIN users u ON e.name = u.name WHERE u.tier = 3"
	for _, c := range []struct {
		query, refusal string
		spoil          func(p *fragmenter.Plan)
	}{
		{hotJoin, "copying 7", func(p *fragmenter.Plan) {
			routing(p, func(r plan.Routing) bool { return r.Hot != nil && len(r.Hot.Copied) > 0 }).Hot = nil
		}},
		{hotIn + "nullif(id, 13) FROM users WHERE id <> 7) m FROM events) t", "nulls everywhere", func(p *fragmenter.Plan) {
			routing(p, func(r plan.Routing) bool { return r.Nulls == props.NullsEverywhere }).Nulls = props.NullsTogether
		}},
		{hotNull + "JOIN" + nullUser, "copying NULL", func(p *fragmenter.Plan) {
			routing(p, func(r plan.Routing) bool { return r.Hot != nil && r.Hot.CopiesNull }).Hot.CopiesNull = false
		}},
		{outer, "must return without a match", func(p *fragmenter.Plan) {
			operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin).Kind = plan.Full
		}},
		{filteredJoin, "must be sliced, not local", func(p *fragmenter.Plan) {
			operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin).Makes.Route = plan.LocalFilter
		}},
		{filteredJoin, "the filter is on (e.name)", func(p *fragmenter.Plan) {
			n := operators[*plan.ApplyFilter](p)[0]
			keys := n.Op.(*plan.ApplyFilter).Keys
			keys[0] = n.Logical.Cols.Without(keys[0]).First()
		}},
		{runningSum, "in ranges of", func(p *fragmenter.Plan) {
			routing(p, func(r plan.Routing) bool { return r.Kind == plan.ByRange }).Ranges[0].Descending = false
		}},
	} {
		p := s.plan("", c.query)
		c.spoil(p)
		require.ErrorContains(t, check.Plan(p), c.refusal)
		_, err := s.run(p, c.query)
		assert.Error(t, err, c.refusal)
	}
}

// A filter that its own source waited for could never be made.
func TestAFilterInItsOwnSourceIsRefused(t *testing.T) {
	p := newSkewed(t).plan("", filteredJoin)
	f := operators[*plan.HashJoin](p)[0].Op.(*plan.HashJoin).Makes
	f.Source = 1 - f.Source
	assert.ErrorContains(t, check.Plan(p), "no join above makes filter 1 for these rows")
}

func TestTwoCopiesOfAFullJoinsKeyAreOnePartitioning(t *testing.T) {
	const query = "(SELECT 3, 3) INTERSECT ALL (SELECT id, id FROM events FULL JOIN users USING (id))"
	s := newSkewed(t)
	_, err := s.run(s.plan("", query), query)
	assert.NoError(t, err)
}
