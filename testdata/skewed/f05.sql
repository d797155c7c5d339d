-- Does a delay carry over to the aircraft's next flight?
SELECT before > 30 AS was_late, count(*) AS flights, avg(dep_delay) AS delay
FROM (SELECT dep_delay, lag(dep_delay) OVER (PARTITION BY tailnum ORDER BY time_hour, minute, carrier, flight) AS before FROM flights) t
GROUP BY 1;
