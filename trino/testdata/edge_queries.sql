-- intervals
SELECT id, ts - interval '1 year 1 month', ts + interval '1 day 1 month', d - interval '1 month -1 day', ts + interval '1.5 weeks 20 ms',
  ts + n * interval '1 mon 01:30:00.25', ts - (interval '1 day' + to_months(n)), ts + -interval '1 day 1 month', ts + interval '1 hour' * m,
  ts + CASE WHEN b THEN interval '1 month' WHEN n > 0 THEN interval '1 day' END, ts - d > interval '1 hour 2 minutes', d + ts::time
FROM edges
-- arrays compared
SELECT id, tags = [1, NULL], tags <> [1, NULL], tags < [1, NULL], tags IN ([1, NULL], [1], [2]), tags NOT IN ([NULL], NULL), [tags, NULL] = [[1, NULL], NULL],
  nullif(tags, [1, NULL]) IS NULL, list_contains(tags, n), tags IN (SELECT tags FROM edges WHERE id IN (2, 5)), tags NOT IN (SELECT tags FROM edges WHERE id > 7)
FROM edges
-- arrays as keys
SELECT a.id, b.id FROM edges a FULL JOIN edges b ON a.tags = b.tags
-- arrays in a semi join
SELECT id FROM edges WHERE tags IN (SELECT tags FROM edges WHERE id IN (2, 5))
-- rows as keys
WITH r AS (SELECT id, row(b, tags) AS r FROM edges) SELECT x.id, y.id FROM r x JOIN r y ON x.r = y.r
-- casts
SELECT id, x::decimal(18,2)::double, x::real::decimal(18,2)::double, ts::time::varchar, (0.5 * b::int)::decimal(2,2)::varchar, IF(b, 'Yes', 'n')::boolean,
  replace(stamp, ' ', 'T')::timestamp, (stamp || 'Z')::date, hour((stamp || '+02')::timestamptz), stamp::timestamp::timestamptz::timestamp,
  CAST('2024-01-01T23:00:00-02' AS timestamp), CAST('2024-01-01T23:00:00-02' AS date), CAST('2024-01-01 23:59:59.9999999' AS timestamp)
FROM edges
-- dates
SELECT id, date_trunc('hour', d), date_trunc('days', ts), date_diff('month', d, date '2020-02-01'), date_diff('hour', d, ts), date_diff('second', ts, date '1970-01-01'),
  strftime(ts, '%Y-%m-%d %H:%M:%S %j %y %I %%M'), strftime(d, '%H'), dayname(d), monthname(ts), isoyear(d), extract(epoch FROM ts)
FROM edges
-- strings
SELECT id, upper(s), trim(s), lpad(s, n, 'xé'), rpad(s, n, 'y'), split_part(s, ',', 3), split_part(s, ',', -1), chr(200 + n),
  regexp_matches(s, 'b$'), regexp_matches(s, '^\w'), regexp_matches(s, '[α-ωΑ-Ω]{2}'), s ~ 'a.*|,'
FROM edges
-- numbers
SELECT id, sign(x / 0), sign(m)::varchar, n // 2, floor(log(10, pow(10, abs(n)))), lag(n, -1) OVER (ORDER BY id), lag(n) OVER (PARTITION BY id) FROM edges
-- aggregates
SELECT b, sum(n > 1), sum(x::real), any_value(n ORDER BY id DESC), string_agg(s, '|' ORDER BY id), arg_max(s, id), arg_min(s, n), list(n ORDER BY id)
FROM edges GROUP BY b
-- a row in a subquery
SELECT id, r IN (SELECT row(n, s) FROM edges WHERE id < 4) FROM (SELECT id, row(n, s) AS r FROM edges) e
