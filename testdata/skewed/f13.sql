-- Median delay of each airline.
SELECT carrier, median(arr_delay) AS delay, count(*) AS flights FROM flights GROUP BY carrier;
