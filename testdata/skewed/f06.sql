-- Flights far later than their route's mean.
SELECT f.carrier, count(*) AS flights
FROM flights f
WHERE f.arr_delay > 60 + (SELECT avg(g.arr_delay) FROM flights g WHERE g.origin = f.origin AND g.dest = f.dest)
GROUP BY f.carrier;
