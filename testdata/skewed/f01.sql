-- Delay by aircraft maker, with unknown aircraft kept.
SELECT p.manufacturer, count(*) AS flights, avg(f.arr_delay) AS delay
FROM flights f LEFT JOIN planes p ON p.tailnum = f.tailnum
GROUP BY p.manufacturer ORDER BY flights DESC;
