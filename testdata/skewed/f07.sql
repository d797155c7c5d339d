-- Each airport's flights that are later than its mean, by a window.
SELECT origin, month, count(*) AS flights
FROM (SELECT origin, month, dep_delay, avg(dep_delay) OVER (PARTITION BY origin) AS mean FROM flights) t
WHERE dep_delay > mean GROUP BY origin, month;
