-- Seats flown to the west coast in summer.
SELECT d.name, a.name AS airline, sum(p.seats) AS seats
FROM flights f JOIN airports d ON d.faa = f.dest JOIN planes p ON p.tailnum = f.tailnum JOIN airlines a ON a.carrier = f.carrier
WHERE d.tzone = 'America/Los_Angeles' AND f.month BETWEEN 6 AND 8
GROUP BY 1, 2 ORDER BY seats DESC, 1, 2 LIMIT 10;
