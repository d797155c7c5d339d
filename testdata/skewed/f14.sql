-- The longest delays, with their weather and aircraft.
SELECT f.carrier, f.flight, f.time_hour, f.dep_delay, w.wind_speed, w.precip, p.model
FROM flights f LEFT JOIN weather w ON w.origin = f.origin AND w.time_hour = f.time_hour LEFT JOIN planes p ON p.tailnum = f.tailnum
WHERE f.dep_delay IS NOT NULL ORDER BY f.dep_delay DESC, f.time_hour, f.carrier, f.flight LIMIT 25;
