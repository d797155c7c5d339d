-- Delay by visibility at departure.
SELECT f.origin, floor(w.visib) AS miles, count(*) AS flights, avg(f.dep_delay) AS delay
FROM flights f JOIN weather w ON w.origin = f.origin AND w.time_hour = f.time_hour
GROUP BY 1, 2 ORDER BY 1, 2;
