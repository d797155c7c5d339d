CREATE TABLE t (id integer PRIMARY KEY, a integer, b bigint, s varchar, d date, x decimal(10,2), f double precision, ok boolean);
CREATE TABLE u (id integer PRIMARY KEY, a smallint, c varchar, y decimal(6,3), ts timestamp);
CREATE TABLE e (a integer, s varchar);
CREATE TABLE "Mixed Case" ("Id" integer, "select" varchar, "a b" integer);
CREATE VIEW totals (k, total) AS SELECT a, sum(x) FROM t GROUP BY a;
CREATE VIEW big_totals AS SELECT k AS Key, CAST(total AS float) AS Amount FROM totals WHERE total > 2;

INSERT INTO t VALUES
  (1, 1, 10, 'apple', '2020-01-31', 1.50, 0.5, true),
  (2, 1, 20, 'Banana', '2020-02-29', 2.25, -1.5, false),
  (3, 2, NULL, 'cherry', NULL, NULL, 2.5, NULL),
  (4, NULL, 10, NULL, '2021-12-31', -3.75, NULL, true),
  (5, 3, 30, 'a_b%', '1999-07-04', 100.00, 1e10, false),
  (6, 2, 20, 'apple', '2020-01-31', 1.50, 0.5, true),
  (7, NULL, NULL, '', NULL, 0, 0, NULL);
INSERT INTO u VALUES
  (1, 1, 'apple', 1.500, '2020-01-31 00:00:00'),
  (2, 2, 'pear', 2.251, '2020-02-29 12:30:45'),
  (3, 2, NULL, NULL, NULL),
  (8, NULL, '3', 0.001, '2021-12-31 23:59:59.5'),
  (9, 5, 'pear', 100, '1999-07-04 01:02:03');
INSERT INTO "Mixed Case" VALUES (1, 'x', 2), (2, NULL, 3);
