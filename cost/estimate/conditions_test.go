package estimate_test

import "testing"

// A film has up to five genres, and the ratings crowd on some films and some viewers.
const films = `
	CREATE TABLE films AS SELECT i AS id, CASE WHEN i % 41 = 0 THEN i + 1 ELSE i END AS original FROM range(9000) t(i);
	CREATE TABLE genres AS SELECT DISTINCT id AS film, (hash(id, n) % 60)::int AS genre FROM films, range(5) r(n) WHERE n <= id % 5;
	CREATE TABLE ratings AS SELECT floor(pow(hash(i) % 100000 / 1e5, 3) * 700)::int AS viewer, floor(pow(hash(i, 1) % 100000 / 1e5, 2) * 9000)::bigint AS film,
		i % 9000 AS seq FROM range(100000) t(i)`

func TestConditionsAreMeasuredBesideFurtherJoins(t *testing.T) {
	db, cat := analyzed(t, films, "films", "genres", "ratings")
	assertClose(t, db, cat,
		// The two copies must not pick the same genre of each film.
		"SELECT 1 FROM genres a JOIN genres b ON a.film = b.film AND a.genre < b.genre JOIN ratings r ON r.film = a.film",
		// The condition reads a column that is also a key.
		"SELECT 1 FROM films a JOIN films b ON a.original = b.original AND a.id <> b.id JOIN genres g ON g.film = a.id",
		"SELECT 1 FROM films a JOIN films b ON a.original = b.original AND a.id < b.id JOIN genres g ON g.film = a.id JOIN films c ON c.id = b.id",
	)
}
