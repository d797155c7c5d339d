-- Aircraft that the register lacks.
SELECT f.carrier, count(*) AS flights, count(DISTINCT f.tailnum) AS aircraft
FROM flights f WHERE NOT EXISTS (SELECT 1 FROM planes p WHERE p.tailnum = f.tailnum)
GROUP BY f.carrier;
