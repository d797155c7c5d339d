-- Rivals that leave for the same place in the same hour.
SELECT a.carrier, b.carrier AS rival, count(*) AS pairs
FROM flights a JOIN flights b ON a.dest = b.dest AND a.time_hour = b.time_hour AND a.carrier < b.carrier
GROUP BY 1, 2 ORDER BY pairs DESC, 1, 2 LIMIT 20;
