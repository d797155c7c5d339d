package estimate_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/settings"
)

// A forum, too large for its samples to be whole. A few members with text keys
// write most posts and win most badges; those are early members of high rank, and
// their posts score well. A fifth of the posts have no author.
const forum = `
	CREATE MACRO lot(i, salt) AS hash(i * 16 + salt) % 1000003 / 1000003;
	CREATE TABLE members AS SELECT 'm' || i AS name, 1000 // (1 + i // 20) AS rank, 'c' || i // 400 AS city, 'r' || i // 4000 AS region,
		CASE WHEN i % 10 = 0 THEN date '9999-12-31' ELSE date '2020-01-01' + (i % 1000)::int END AS left_on FROM range(40000) t(i);
	CREATE TABLE posts AS SELECT i AS id, CASE WHEN i % 5 > 0 THEN 'm' || a END AS author, (lot(i, 2) * 100 / (1 + a // 100))::int AS score,
		(i % 7)::int AS day, ['news', 'question', 'old news'][1 + (a > 50)::int + (a > 9000)::int] AS kind
		FROM (SELECT i, floor(pow(lot(i, 1), 5) * 40000)::int AS a FROM range(60000) t(i));
	CREATE TABLE badges AS SELECT 'm' || floor(pow(lot(i, 3), 2) * 45000)::int AS member, (i % 7)::int AS day FROM range(40000) t(i);
	CREATE TABLE votes AS SELECT id AS post, author, day FROM posts, range(3) WHERE score > 40`

// analyzed runs a script, and analyses the tables that it makes.
func analyzed(t *testing.T, script string, tables ...string) (*sql.DB, *catalog.Catalog) {
	t.Helper()
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	dir := t.TempDir()
	for _, table := range tables {
		script += fmt.Sprintf("; COPY %s TO %s", table, duck.Literal(filepath.Join(dir, table+".parquet")))
	}
	_, err = db.ExecContext(t.Context(), script)
	require.NoError(t, err)
	cat, _, err := dataset.AnalyzeWith(t.Context(), dir, dataset.Full, nil)
	require.NoError(t, err)
	// Estimates come from the file.
	data, err := cat.MarshalJSON()
	require.NoError(t, err)
	cat, err = catalog.Parse(data)
	require.NoError(t, err)
	return db, cat
}

func analyzedForum(t *testing.T) (*sql.DB, *catalog.Catalog) {
	t.Helper()
	db, cat := analyzed(t, forum, "members", "posts", "badges", "votes")
	cat.Table("members").PrimaryKey, cat.Table("posts").PrimaryKey = []string{"name"}, []string{"id"}
	require.False(t, cat.Table("posts").Sample.Whole())
	return db, cat
}

func trueRows(t *testing.T, db *sql.DB, query string) (rows float64) {
	t.Helper()
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM ("+query+")").Scan(&rows))
	return rows
}

// copied returns a catalog with each table changed.
func copied(cat *catalog.Catalog, change func(*catalog.Table)) *catalog.Catalog {
	out := &catalog.Catalog{}
	for _, t := range cat.Tables {
		table := *t
		table.Columns = slices.Clone(t.Columns)
		change(&table)
		out.Tables = append(out.Tables, &table)
	}
	return out
}

func TestSkewedAndCorrelatedData(t *testing.T) {
	db, cat := analyzedForum(t)
	count := func(t *testing.T, query string) float64 { return trueRows(t, db, query) }
	unsampled := copied(cat, func(t *catalog.Table) { t.Sample = nil })
	// Those that are marked need no sample.
	for _, c := range []struct {
		name, sql string
		unsampled bool
	}{
		{"common value", "SELECT 1 FROM posts WHERE author = 'm0'", true},
		{"all but a common value", "SELECT 1 FROM posts WHERE score <> 0", true},
		{"range", "SELECT 1 FROM posts WHERE score BETWEEN 20 AND 60", true},
		{"open-ended date", "SELECT 1 FROM members WHERE left_on < date '2022-01-01'", true},
		{"open end itself", "SELECT 1 FROM members WHERE left_on > date '2024-01-01'", true},
		{"pattern", "SELECT 1 FROM posts WHERE kind LIKE '%news'", true},
		{"negated pattern", "SELECT 1 FROM members WHERE name NOT LIKE 'm1%'", true},
		{"function of a column", "SELECT 1 FROM members WHERE year(left_on) = 2021", true},
		{"two left joins on a hot key", "SELECT 1 FROM members LEFT JOIN posts ON name = author LEFT JOIN badges ON name = member", true},
		{"the rows that one of them pads", "SELECT 1 FROM members LEFT JOIN posts ON name = author LEFT JOIN badges ON name = member WHERE author IS NULL", false},
		{"hot keys on both sides", "SELECT 1 FROM posts a JOIN posts b USING (author)", true},
		{"correlated columns", "SELECT 1 FROM members WHERE city = 'c3' AND region = 'r0'", false},
		{"expression over columns", "SELECT 1 FROM posts WHERE score - day * 10 > 5", false},
		{"filter that picks the hot keys", "SELECT 1 FROM members JOIN posts ON name = author WHERE rank > 400", false},
		{"filter that avoids them", "SELECT 1 FROM members JOIN posts ON name = author WHERE rank < 20 AND score = 0", false},
		{"many to many", "SELECT 1 FROM posts JOIN badges ON member = author WHERE kind <> 'news'", false},
		{"three on one key", "SELECT 1 FROM members, posts, badges WHERE name = author AND name = member AND rank < 100", false},
		{"chain", "SELECT 1 FROM votes v, posts p, members m WHERE post = id AND p.author = name AND rank = 1000", false},
		{"composite key", "SELECT 1 FROM posts p JOIN badges b ON member = author AND p.day = b.day", false},
		{"dependent composite key", "SELECT 1 FROM posts p JOIN votes v ON post = id AND p.day = v.day AND p.author = v.author", false},
		{"computed key", "SELECT 1 FROM members JOIN posts ON upper(name) = upper(author) WHERE rank > 400", false},
		{"comparison across a join", "SELECT 1 FROM members JOIN posts ON name = author AND score * 10 > rank", false},
		{"semi join", "SELECT 1 FROM posts WHERE author IN (SELECT name FROM members WHERE rank > 400)", false},
		{"anti join", "SELECT 1 FROM members WHERE rank > 5 AND NOT EXISTS (SELECT 1 FROM posts WHERE author = name)", false},
		{"anti join on a key that a join has cleared of NULLs", "SELECT 1 FROM members JOIN posts ON name = author WHERE NOT EXISTS (SELECT 1 FROM badges WHERE member = name)", false},
		{"semi join on the rows that a join picks", "SELECT 1 FROM members JOIN posts ON name = author WHERE rank > 400 AND id IN (SELECT post FROM votes)", false},
		{"left join on the rows that a join picks", "SELECT 1 FROM members JOIN posts ON name = author LEFT JOIN badges ON member = author WHERE rank < 20", false},
		{"groups of two uneven keys and an expression", "SELECT DISTINCT score, rank, id % 7 FROM members JOIN posts ON name = author WHERE day < 7", false},
		{"rows with none before them", "SELECT 1 FROM (SELECT lag(id) OVER (PARTITION BY author ORDER BY id) AS p FROM posts) WHERE p IS NULL", true},
		{"first rows of uneven partitions", "SELECT 1 FROM (SELECT row_number() OVER (PARTITION BY author ORDER BY id) AS n FROM posts) WHERE n <= 5", true},
		{"join with the first row of each partition", "SELECT 1 FROM (SELECT author, row_number() OVER (PARTITION BY author ORDER BY id) AS n FROM posts) JOIN badges ON member = author AND n = 1", false},
		{"rows with the least value", "SELECT 1 FROM posts WHERE score = (SELECT min(score) FROM posts)", true},
		{"rows near the greatest value", "SELECT 1 FROM posts WHERE id > (SELECT max(id) FROM posts) - 500", true},
		{"left join", "SELECT 1 FROM members LEFT JOIN posts ON name = author WHERE rank > 40", false},
		{"groups of the rows that hot keys keep", "SELECT DISTINCT author, day, score FROM members JOIN posts ON name = author WHERE rank > 400", false},
		{"more grouping sets than are counted", "SELECT 1 FROM posts GROUP BY CUBE (day, kind, score, id % 2, id % 3, id % 5, id % 11)", false},
		{"one large grouping set among many", "SELECT 1 FROM posts GROUP BY GROUPING SETS (CUBE (day, kind, id % 2, id % 3, id % 4, id % 6, day > 2), (id, score))", false},
		{"dependent groups", "SELECT DISTINCT city, region FROM members", false},
		{"groups that depend on a key that is looked up", "SELECT DISTINCT region, kind, author FROM members JOIN posts ON name = author", false},
		{"tiles", "SELECT DISTINCT ntile(10) OVER (ORDER BY score) FROM posts", true},
		{"groups after a filter", "SELECT DISTINCT city FROM members WHERE region = 'r2'", false},
		{"time window", "SELECT 1 FROM posts a JOIN posts b ON a.author = b.author AND b.id >= a.id AND b.id < a.id + 1500", false},
		{"the extreme of each group", "SELECT 1 FROM posts p JOIN (SELECT author, kind, max(id) AS id FROM posts GROUP BY 1, 2) m USING (author, kind, id)", false},
		{"totals of each group", "SELECT n FROM posts p JOIN (SELECT author, score, count(*) AS n FROM posts GROUP BY 1, 2) m USING (author, score)", false},
		{"one branch of a union, picked above a window", "SELECT n FROM (SELECT *, count(*) OVER (PARTITION BY who) AS n FROM (SELECT 'badge' AS what, member AS who, day FROM badges UNION ALL SELECT 'post', author, score + 7 FROM posts)) WHERE what = 'badge' AND day < 7", true},
		{"lookups of the first rows", "SELECT 1 FROM (SELECT name FROM members ORDER BY rank DESC LIMIT 2000) JOIN posts ON name = author", false},
		{"groups of an expression over a join", "SELECT DISTINCT length(name) FROM members JOIN posts ON name = author", false},
		{"groups of an expression over a union", "SELECT DISTINCT length(n) FROM (SELECT name FROM members UNION ALL SELECT author FROM posts) t(n)", false},
		{"groups of a rounded number", "SELECT DISTINCT floor(id / 1000) FROM posts", true},
		{"pattern with single letters", "SELECT 1 FROM members WHERE name LIKE 'm1_3%' AND region = 'r3'", false},
		{"NULL keys that match", "SELECT 1 FROM posts a JOIN posts b ON a.author IS NOT DISTINCT FROM b.author WHERE a.kind = 'old news' AND b.day = 1", false},
		{"rows above the mean", "SELECT 1 FROM posts WHERE score > (SELECT 3 * avg(score) FROM posts)", true},
		{"correlated columns above a window", "SELECT p FROM (SELECT *, lag(rank) OVER (ORDER BY name) AS p FROM members) WHERE city = 'c3' AND region = 'r0'", false},
		{"groups of a match", "SELECT DISTINCT regexp_extract(name, 'm(..?)', 1) FROM members", false},
		{"groups of the end of a text", "SELECT DISTINCT split_part(replace(city, '1', '0'), '0', -1) FROM members", false},
		{"place in a text", "SELECT 1 FROM members WHERE strpos(name, '7') = 2", false},
		{"groups of an expression", "SELECT DISTINCT year(left_on) FROM members", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			rows, r := count(t, c.sql), optimize(t, cat, c.sql)
			assert.LessOrEqual(t, qError(r.Root.Logical.Rows, rows), 1.35, "estimated %.0f rows of %.0f", r.Root.Logical.Rows, rows)
			requireOneEstimate(t, estimate.New(settings.Default()), r)
			if c.unsampled {
				got := optimize(t, unsampled, c.sql).Root.Logical.Rows
				assert.LessOrEqual(t, qError(got, rows), 1.35, "with no sample, estimated %.0f rows of %.0f", got, rows)
			}
		})
	}

	t.Run("tests of aggregates", func(t *testing.T) {
		const authors = "SELECT author FROM posts GROUP BY author HAVING "
		for _, query := range []string{
			authors + "count(*) > 20",
			authors + "count(*) = 1",
			authors + "count(*) BETWEEN 5 AND 9",
			authors + "count(*) FILTER (WHERE day = 3) > 1",
			authors + "sum(CASE WHEN day = 3 THEN 1 ELSE 0 END) = 0",
			authors + "sum(day) > 40",
			authors + "max(id) < 3000",
			authors + "min(id) BETWEEN 30000 AND 33000",
			"SELECT 1 FROM posts GROUP BY author, day HAVING count(*) > 3",
			"SELECT 1 FROM posts GROUP BY day HAVING count(*) > 1000",
			"SELECT 1 FROM posts GROUP BY id HAVING avg(score) > 50",
			"SELECT 1 FROM members JOIN posts ON name = author GROUP BY name HAVING count(*) > 20",
			"SELECT 1 FROM members LEFT JOIN posts ON name = author GROUP BY name HAVING count(id) = 0",
			"SELECT 1 FROM members WHERE (SELECT count(*) FROM posts WHERE author = name) > 20",
			"SELECT 1 FROM (SELECT count(*) OVER (PARTITION BY author) AS n FROM posts) WHERE n = 1",
			"SELECT 1 FROM posts WHERE author IN (" + authors + "count(*) > 20)",
		} {
			rows, r := count(t, query), optimize(t, cat, query)
			assert.LessOrEqual(t, qError(r.Root.Logical.Rows, rows), 2.0, "%s: estimated %.0f rows of %.0f", query, r.Root.Logical.Rows, rows)
		}
	})

	t.Run("a condition that samples cannot try leaves the others measured", func(t *testing.T) {
		const pairs, window = "SELECT 1 FROM posts a JOIN posts b ON a.author = b.author", " AND b.id >= a.id AND b.id < a.id + 1500"
		const opaque = " AND reverse(a.kind) <> reverse(b.kind)"
		rows := func(query string) float64 { return optimize(t, cat, query).Root.Logical.Rows }
		assert.InEpsilon(t, rows(pairs+window)/rows(pairs), rows(pairs+window+opaque)/rows(pairs+opaque), 0.01)
	})

	t.Run("heavy values", func(t *testing.T) {
		for _, query := range []string{
			"SELECT author FROM posts",
			"SELECT author FROM posts WHERE kind = 'news'",
			"SELECT author FROM posts JOIN badges ON member = author",
			"SELECT city FROM members JOIN posts ON name = author",
			"SELECT name FROM members LEFT JOIN posts ON name = author",
			"SELECT member FROM badges LEFT JOIN posts ON member = author",
			"SELECT coalesce(author, 'nobody') FROM posts",
			"SELECT author FROM posts GROUP BY author, id",
			"SELECT author FROM posts UNION ALL SELECT member FROM badges",
		} {
			var value string
			var rows float64
			require.NoError(t, db.QueryRowContext(t.Context(), "SELECT v, count(*) FROM ("+query+") t(v) WHERE v IS NOT NULL GROUP BY v ORDER BY 2 DESC LIMIT 1").Scan(&value, &rows))
			root := optimize(t, cat, query).Root
			heavy := root.Inputs[0].Logical.Heavy(root.Logical.Cols.First())
			require.NotEmpty(t, heavy, query)
			assert.Equal(t, value, heavy[0].Value, query)
			assert.InEpsilon(t, rows/count(t, query), heavy[0].Share, 0.25, query)
		}
	})

	t.Run("a hot key with what it determines", func(t *testing.T) {
		const join = " FROM members LEFT JOIN posts ON name = author"
		hottest := count(t, "FROM posts WHERE author = (SELECT mode(author) FROM posts)") / count(t, join)
		root := optimize(t, cat, "SELECT name, rank"+join).Root
		assert.InEpsilon(t, hottest, root.Inputs[0].Logical.Heaviest(root.Logical.Cols.List(), props.NullsTogether), 0.25)
		root = optimize(t, cat, "SELECT name, id"+join).Root
		assert.Less(t, root.Inputs[0].Logical.Heaviest(root.Logical.Cols.List(), props.NullsAnywhere), 0.01)
	})

	t.Run("NULL keys of groups", func(t *testing.T) {
		for _, keys := range []string{"author", "author, day", "author, id // 2"} {
			query := "SELECT author FROM posts GROUP BY " + keys
			root := optimize(t, cat, query).Root
			want := count(t, "FROM ("+query+") WHERE author IS NULL")
			assert.InEpsilon(t, want, root.Logical.Rows*root.Inputs[0].Logical.NullFraction(root.Logical.Cols.First()), 0.25, keys)
		}
	})

	t.Run("groups of a partial step", func(t *testing.T) {
		for _, keys := range []string{"author", "author, day", "author, kind", "score, id // 8"} {
			s := settings.Default()
			s.Workers, s.PartialAggregation = 16, settings.SplitAlways
			want, got := count(t, "SELECT DISTINCT hash(id) % 16, "+keys+" FROM posts"), 0.0
			for n := range optimizeWith(t, weir.New(s), cat, "SELECT count(*) FROM posts GROUP BY "+keys).Root.All() {
				if a, ok := n.Op.(*plan.Aggregate); ok && a.Step == plan.Partial {
					got = n.Logical.Rows
				}
			}
			assert.InEpsilon(t, want, got, 0.15, keys)
		}
	})

	t.Run("a hot key looks up hot values", func(t *testing.T) {
		const pairs = "FROM (SELECT DISTINCT author, id // 2 FROM posts) p JOIN members ON name = author"
		root := optimize(t, cat, "SELECT city "+pairs).Root
		heavy := root.Logical.Heavy(root.Logical.Cols.First())
		require.NotEmpty(t, heavy)
		assert.Equal(t, "c0", heavy[0].Value)
		assert.LessOrEqual(t, qError(heavy[0].Share, count(t, pairs+" WHERE city = 'c0'")/count(t, pairs)), 2.5)
	})

	t.Run("a partial aggregate evens out a hot key", func(t *testing.T) {
		partials := 0
		for n := range optimize(t, cat, "SELECT author, count(*) FROM posts WHERE score > 0 GROUP BY author").Root.All() {
			if a, ok := n.Op.(*plan.Aggregate); ok && a.Step == plan.Partial {
				partials++
				assert.NotEmpty(t, n.Inputs[0].Logical.Heavy(a.Keys[0]))
				assert.Empty(t, n.Logical.Heavy(a.Keys[0]))
				assert.Less(t, n.Logical.NullFraction(a.Keys[0]), 0.01)
			}
		}
		assert.Equal(t, 1, partials)
	})

	t.Run("so it does beside a key that the hot one determines", func(t *testing.T) {
		const query = `SELECT name, left_on, max(greatest(score, rank)) FROM (SELECT lower(name) AS name, left_on, rank FROM members) m
			LEFT JOIN posts ON name = author GROUP BY name, left_on`
		partials := 0
		for _, g := range optimize(t, cat, query).Search.Memo.Groups() {
			if a, ok := g.Exprs()[0].Op.(*plan.Aggregate); ok && a.Step == plan.Partial {
				partials++
				assert.Less(t, g.Logical().Heaviest(a.Keys, props.NullsAnywhere), 0.01)
			}
		}
		assert.Equal(t, 1, partials)
	})

	t.Run("a runtime filter keeps more of the rows than of their groups", func(t *testing.T) {
		const query = `SELECT id FROM members JOIN (SELECT id, author, row_number() OVER (PARTITION BY author ORDER BY score, id) AS n FROM posts)
			ON name = author AND n = 1 WHERE rank > 400`
		o := weir.New(settings.Default())
		o.Rules = slices.DeleteFunc(o.Rules, func(r rules.Rule) bool { return r.Name == "LimitRanks" }) // The filter might go above its limit.
		var kept []float64
		for n := range optimizeWith(t, o, cat, query).Root.All() {
			if _, ok := n.Op.(*plan.ApplyFilter); ok && n.Inputs[0].Logical.Rows == count(t, "FROM posts") {
				kept = append(kept, n.Logical.Kept())
			}
		}
		require.Len(t, kept, 1)
		assert.LessOrEqual(t, qError(kept[0], count(t, "FROM members JOIN posts ON name = author WHERE rank > 400")), 1.5)
	})

	t.Run("groups of a join of many to many", func(t *testing.T) {
		const query = "SELECT DISTINCT author, score, b.day FROM posts JOIN badges b ON member = author"
		assert.LessOrEqual(t, qError(optimize(t, cat, query).Root.Logical.Rows, count(t, query)), 2.0)
	})

	t.Run("sources", func(t *testing.T) {
		basic := copied(cat, func(t *catalog.Table) { *t = *t.Basic() })
		for _, c := range []struct {
			cat  *catalog.Catalog
			sql  string
			want props.Source
		}{
			{cat, "SELECT 1 FROM posts", props.FromCatalog},
			{cat, "SELECT 1 FROM posts WHERE id = 7", props.FromKey},
			{cat, "SELECT 1 FROM posts WHERE score > 7", props.FromHistogram},
			{cat, "SELECT 1 FROM posts WHERE score > day", props.FromSample},
			{cat, "SELECT 1 FROM posts JOIN badges ON member = author", props.FromSample},
			{cat, "SELECT 1 FROM posts WHERE reverse(kind) < 'a'", props.FromGuess},
			{basic, "SELECT 1 FROM posts JOIN members ON name = author", props.FromKey},
			{basic, "SELECT 1 FROM posts WHERE score > 7", props.FromUniform},
		} {
			assert.Equal(t, c.want, optimize(t, c.cat, c.sql).Root.Logical.Source(), c.sql)
		}
	})

	t.Run("a table that has grown keeps its shares", func(t *testing.T) {
		grown := copied(cat, func(t *catalog.Table) { t.Rows = new(*t.Rows * 10) })
		const query = "SELECT 1 FROM posts WHERE kind = 'news' AND score > 50"
		assert.InEpsilon(t, 10*count(t, query), optimize(t, grown, query).Root.Logical.Rows, 0.2)
	})
}

func TestAHistogramAlone(t *testing.T) {
	cat, err := catalog.Parse([]byte(`{"format": 1, "tables": [{"name": "t", "rows": 1000, "columns": [
		{"name": "x", "type": "int", "histogram": [0, 1, 1, 1, 1, 1, 1, 2, 10, 100, 1000]}]}]}`))
	require.NoError(t, err)
	for condition, rows := range map[string]float64{"x > 100": 100, "x = 1": 500, "x BETWEEN 10 AND 550": 150} {
		assert.InEpsilon(t, rows, optimize(t, cat, "SELECT 1 FROM t WHERE "+condition).Root.Logical.Rows, 0.1, condition)
	}
}

// assertClose compares the estimate of each query with its true count.
func assertClose(t *testing.T, db *sql.DB, cat *catalog.Catalog, queries ...string) {
	t.Helper()
	for _, query := range queries {
		rows := trueRows(t, db, query)
		got := optimize(t, cat, query).Root.Logical.Rows
		assert.LessOrEqual(t, qError(got, rows), 1.35, "%s: estimated %.0f rows of %.0f", query, got, rows)
	}
}

// The lines of an order share their day and differ in their item, but for five hot orders.
func TestRowsThatShareAKey(t *testing.T) {
	db, cat := analyzed(t, `
		CREATE TABLE orders AS SELECT i AS id, hash(i) % 100 < 50 AS open FROM range(40000) t(i);
		CREATE TABLE lines AS SELECT id AS order_id, hash(id) % 100 AS day, CASE WHEN id < 5 THEN 0 ELSE hash(id, n) % 50 END AS item
			FROM orders, range(12) t(n) WHERE n < 2 OR id % 16 = 0 UNION ALL SELECT i % 5, hash(i % 5) % 100, 0 FROM range(400000) t(i)`, "orders", "lines")
	assertClose(t, db, cat,
		"SELECT DISTINCT order_id, item FROM lines",
		"SELECT DISTINCT order_id, day FROM lines",
		"SELECT 1 FROM orders WHERE open AND NOT EXISTS (SELECT 1 FROM lines WHERE order_id = id AND day >= 50)",
	)
}

// Topics with a rare word in their title have most of the notes. The sizes of tags fall off slowly.
func TestWhatTheHistogramCannotTell(t *testing.T) {
	db, cat := analyzed(t, `
		CREATE TABLE topics AS SELECT i AS id, 'c' || i AS code, 'a question about ' || CASE WHEN i % 40 = 0 THEN 'the weather' ELSE 'other things' END || ', number ' || i AS title
			FROM range(40000) t(i);
		CREATE TABLE notes AS SELECT code AS topic, id * 40 + n AS note FROM topics, range(40) t(n) WHERE n = 0 OR id % 40 = 0;
		CREATE TABLE tags AS SELECT 't' || i AS tag FROM range(20000) t(i), range(400) u(n) WHERE n = 0 OR i < 200 AND n < 400 - i`, "topics", "notes", "tags")
	cat.Table("topics").PrimaryKey = []string{"id"}
	assertClose(t, db, cat,
		"SELECT 1 FROM topics JOIN notes ON topic = code WHERE title LIKE '%weather%'",
		"SELECT DISTINCT note FROM topics JOIN notes ON topic = code WHERE title LIKE '%weather%'",
		"SELECT DISTINCT a.code FROM topics a JOIN topics b ON a.code = b.code WHERE a.title LIKE '%weather%' AND b.id % 20 = 0",
		"SELECT 1 FROM tags WHERE tag = 't150'",
		"SELECT 1 FROM tags WHERE tag IN ('t120', 't170', 't9000')",
	)
}

func TestTextsLongerThanStatisticsKeep(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE visits AS SELECT (i % 4) || repeat('é/', 100) AS url FROM range(1000) t(i)", "visits")
	got := optimize(t, cat, "SELECT 1 FROM visits WHERE url = '2"+strings.Repeat("é/", 100)+"'").Root.Logical.Rows
	assert.InEpsilon(t, 250, got, 0.01)
}

func TestTextsThatAreMostlyCutAreNotSampled(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE logs AS SELECT i % 9 AS kind, i || repeat('.', 200) || i AS line FROM range(50000) t(i)", "logs")
	assert.Nil(t, cat.Table("logs").Columns[1].Sample)
}

func TestAChainOfAggregatesIsNotFollowedBack(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE c0 AS SELECT i % 100 AS k, i % 3 AS n FROM range(1000) t(i)", "c0")
	const total = "sum(CASE WHEN n > 1 THEN 1 WHEN n > 0 THEN 2 ELSE 0 END)"
	query := "c0"
	for range 60 { // Each link would double the work.
		query = "(SELECT k, " + total + " AS n FROM " + query + " GROUP BY k HAVING " + total + " > 0)"
	}
	assert.LessOrEqual(t, optimize(t, cat, "SELECT k FROM "+query).Root.Logical.Rows, 100.0)
}

func TestTrinosAggregatesAreEstimatedAsThePlainOnes(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE t AS SELECT (i % 1000) // (1 + i % 7) AS k, (i % 10)::decimal(9,2) AS x FROM range(5000) t(i)", "t")
	for _, test := range []string{"avg(x) > 7", "count_if(x > 7) > 3"} {
		query := "SELECT k FROM t GROUP BY k HAVING " + test
		q, err := frontend.Trino.Parse(query, cat)
		require.NoError(t, err)
		r, err := weir.New(settings.Default()).Optimize(t.Context(), q)
		require.NoError(t, err)
		assert.InEpsilon(t, optimize(t, cat, query).Root.Logical.Rows, r.Root.Logical.Rows, 0.01, test)
	}
}

func TestHundredsOfUnevenKeys(t *testing.T) {
	var columns, keys []string
	for i := range 300 {
		columns, keys = append(columns, fmt.Sprintf("CASE WHEN (i + %d) %% 2 = 0 THEN i END AS c%d", i, i)), append(keys, fmt.Sprint("c", i))
	}
	_, cat := analyzed(t, "CREATE TABLE t AS SELECT "+strings.Join(columns, ", ")+" FROM range(200) t(i)", "t")
	r := optimize(t, cat, "SELECT 1 FROM t GROUP BY "+strings.Join(keys, ", ")+" HAVING count(*) = 1")
	assert.InEpsilon(t, 200, r.Root.Logical.Rows, 0.05)
}

func TestALongFilterIsNotRunOnTheSample(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE t AS SELECT 'a' || i % 1000 AS a, 'b' || i % 1000 AS b FROM range(5000) t(i)", "t")
	// The columns go together, which only the sample shows.
	rows := func(patterns int, connective string) float64 {
		terms := make([]string, patterns)
		for i := range terms {
			terms[i] = fmt.Sprintf("a || b NOT LIKE 'x%d_%%'", i)
		}
		return optimize(t, cat, "SELECT 1 FROM t WHERE a LIKE 'a1%' AND b LIKE 'b1%' AND ("+strings.Join(terms, connective)+")").Root.Logical.Rows
	}
	for _, connective := range []string{" AND ", " OR "} {
		assert.InDelta(t, 555, rows(20, connective), 1)
	}
	assert.Less(t, rows(200, " AND "), 500.0)
}

// These rest on how common a few values are, which statistics give only roughly.
func TestAFewCommonValues(t *testing.T) {
	db, cat := analyzedForum(t)
	for _, sql := range []string{
		"SELECT 1 FROM posts a WHERE EXISTS (SELECT 1 FROM posts b WHERE a.author IS NOT DISTINCT FROM b.author AND b.id < 30)",
		"SELECT 1 FROM (SELECT member FROM badges GROUP BY 1 ORDER BY count(*) DESC LIMIT 20) JOIN badges USING (member)",
	} {
		assert.LessOrEqual(t, qError(optimize(t, cat, sql).Root.Logical.Rows, trueRows(t, db, sql)), 1.6, sql)
	}
}

func TestManyTablesOnOneUnevenKey(t *testing.T) {
	db, cat := analyzedForum(t)
	sql := "SELECT 1 FROM posts p1"
	for n := 2; n <= 10; n++ {
		sql += fmt.Sprintf(" JOIN posts p%d ON p%[1]d.author = p1.author AND p%[1]d.day < 6", n)
		var rows float64
		require.NoError(t, db.QueryRowContext(t.Context(),
			"SELECT sum(n * pow(kept, ?)) FROM (SELECT count(*) AS n, count_if(day < 6) AS kept FROM posts WHERE author IS NOT NULL GROUP BY author)", n-1).Scan(&rows))
		assert.LessOrEqual(t, qError(optimize(t, cat, sql).Root.Logical.Rows, rows), 2.0, "%d tables", n)
	}
}

func TestNestedReplacementsStayShort(t *testing.T) {
	_, cat := analyzed(t, "CREATE TABLE t AS SELECT 'a' || i % 10 AS a FROM range(1000) t(i)", "t")
	nested := strings.Repeat("replace(", 40) + "a" + strings.Repeat(", 'a', 'aaaaaaaa')", 40)
	assert.InDelta(t, 1000, optimize(t, cat, "SELECT 1 FROM t WHERE "+nested+" LIKE 'aaa%'").Root.Logical.Rows, 1)
}
