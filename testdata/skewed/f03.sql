-- Fleet and network of each airline.
SELECT a.name, count(DISTINCT f.tailnum) AS aircraft, count(DISTINCT f.dest) AS destinations, count(*) AS flights
FROM flights f JOIN airlines a ON a.carrier = f.carrier
GROUP BY a.name ORDER BY flights DESC;
