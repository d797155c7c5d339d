-- The three worst delays of each airline.
SELECT carrier, flight, month, day, dep_delay
FROM (SELECT *, rank() OVER (PARTITION BY carrier ORDER BY dep_delay DESC) AS r FROM flights WHERE dep_delay IS NOT NULL) t
WHERE r <= 3;
