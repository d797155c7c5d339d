-- Cancelled flights whose aircraft flew on that day.
SELECT c.carrier, count(*) AS cancelled
FROM flights c
WHERE c.dep_time IS NULL AND EXISTS (
  SELECT 1 FROM flights f WHERE f.tailnum = c.tailnum AND f.month = c.month AND f.day = c.day AND f.dep_time IS NOT NULL)
GROUP BY c.carrier;
