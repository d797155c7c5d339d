package estimate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Each of 4,000 aircraft flies for one airline, and the low numbers fly most and have most seats.
// A few flights go to airports that are not listed.
const fleet = `
	CREATE TABLE aircraft AS SELECT i AS id, (4000 // (10 + i // 10))::int AS seats, (hash(i) % 8)::int AS airline FROM range(4000) t(i);
	CREATE TABLE airports AS SELECT i::int AS code, (hash(i) % 100)::int AS height FROM range(3000) t(i) WHERE i % 10 <> 3;
	CREATE TABLE crews AS SELECT i AS id, (i < 2000)::int AS senior FROM range(50000) t(i);
	CREATE TABLE flights AS SELECT a AS aircraft, (hash(a) % 8)::int AS airline, (hash(i, 1) % 200)::int AS dest, pilot,
		CASE WHEN i % 4 = 0 THEN pilot ELSE (hash(i, 3) % 50000)::bigint END AS signer, timestamp '2015-01-01' + to_hours((a * 17 + i % 300)::bigint) AS departs
		FROM (SELECT i, floor(pow(hash(i) % 100000 / 1e5, 2) * 4000)::bigint AS a, floor(pow(hash(i, 2) % 100000 / 1e5, 4) * 50000)::bigint AS pilot FROM range(200000) t(i))`

func TestGroupsThatFiltersAndJoinsLeave(t *testing.T) {
	db, cat := analyzed(t, fleet, "aircraft", "airports", "crews", "flights")
	const byPilot = "(SELECT pilot, count(*) AS n FROM flights GROUP BY pilot"
	for name, queries := range map[string][]string{
		"a filter keeps the rows of a value together": {"SELECT DISTINCT aircraft FROM flights WHERE airline = 2"},
		"semi and anti joins drop values": {
			"SELECT DISTINCT dest FROM flights WHERE NOT EXISTS (SELECT 1 FROM airports WHERE code = dest)",
			"SELECT DISTINCT dest FROM flights WHERE dest IN (SELECT code FROM airports WHERE height < 30)",
		},
		"parts of one time go together": {
			"SELECT DISTINCT year(departs), quarter(departs), month(departs), monthname(departs) FROM flights JOIN airports ON code = dest",
			"SELECT DISTINCT departs::date FROM flights WHERE year(departs) = 2016",
		},
		"the largest groups go with other tables' filters": {
			"SELECT 1 FROM crews JOIN " + byPilot + " HAVING count(*) >= 20) p ON pilot = id WHERE senior = 1",
			"SELECT 1 FROM crews WHERE senior = 1 AND (SELECT count(*) FROM flights WHERE pilot = id) >= 20",
			"SELECT 1 FROM crews JOIN " + byPilot + " ORDER BY n DESC LIMIT 200) p ON pilot = id WHERE senior = 1",
		},
		"a list of columns has their values": {"SELECT DISTINCT unnest([dest, airline]) FROM flights"},
		"the first few, and the others as one": {
			"SELECT DISTINCT CASE WHEN dest IN (SELECT dest FROM flights GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 9) THEN dest ELSE -1 END FROM flights",
			"SELECT DISTINCT CASE WHEN dest < 9 THEN dest END FROM flights JOIN aircraft ON id = aircraft",
		},
		"two columns of a row agree":               {"SELECT 1 FROM flights WHERE pilot = signer"},
		"a filter reads both sides of a left join": {"SELECT 1 FROM flights LEFT JOIN aircraft a ON id = aircraft WHERE dest = 7 OR seats > 200"},
	} {
		t.Run(name, func(t *testing.T) { assertClose(t, db, cat, queries...) })
	}
	t.Run("a key that the sample cannot compute", func(t *testing.T) {
		assert.Positive(t, optimize(t, cat, "SELECT DISTINCT yearweek(departs), reverse(dest::text), airline FROM flights").Root.Logical.Rows)
	})
	t.Run("a count of some rows is no count of all", func(t *testing.T) {
		const query = "SELECT pilot FROM flights GROUP BY 1 HAVING count(CASE WHEN dest < 10 THEN 1 END) >= 3"
		assert.Less(t, qError(optimize(t, cat, query).Root.Logical.Rows, trueRows(t, db, query)), 2.0)
	})
	t.Run("a lookup in a subquery finds no more", func(t *testing.T) {
		rows := func(from string) float64 {
			return optimize(t, cat, "SELECT 1 FROM flights WHERE aircraft IN (SELECT aircraft FROM "+from+" WHERE airline < 3)").Root.Logical.Rows
		}
		assert.InEpsilon(t, rows("flights"), rows("flights JOIN crews ON id = pilot"), 0.02)
	})
}
