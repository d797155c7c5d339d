-- Each airline's share of each destination.
WITH served AS (SELECT dest, carrier, count(*) AS n FROM flights GROUP BY dest, carrier)
SELECT s.dest, p.name, s.carrier, s.n * 1.0 / sum(s.n) OVER (PARTITION BY s.dest) AS share
FROM served s LEFT JOIN airports p ON p.faa = s.dest;
