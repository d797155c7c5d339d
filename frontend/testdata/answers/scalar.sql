select 1, -1, 2147483647, 2147483648, -2147483648, 9223372036854775808, 1.5, .5, 0.5, 00.50, 5., 1e3, 1_000 as n, 'it''s', true, null;
select 0.1234567890123456789012345678901234567890;
select 7 / 2, -7 / 2, 7 % 2, -7 % 2, 7.5 % 2, 2 ^ 3, 1 / 0, -(-1), +1;
select a + 1, a * b, a / 2, a % 2, x + 1, x * x, x / 3, x - a, f * x, -x, x * 1.5, 1 - x from t;
select a + 1, a + 100000, a * y, a + a, 1 + 1 + a from u;
select a & 1, a | 4, ~a, a << 2, b >> 1, @ x from t;
select a = 1, a <> 1, a != 1, a == 1, a < 1.5, x = 1.5, x > 1.499, f >= x, a = '1', d > '2020-01-31', ok = 'true' from t;
select a < 10000000000, y = 1.5, y < 1000000, ts = date '2020-01-31', ts > '2020-02-29 12:00', a = 1.0 from u;
select a in (1, 2), a not in (1, null), a in (1.5, 2), a in (b, id), s in ('apple'), d in ('2020-01-31', date '1999-07-04') from t;
select (a, b) in ((1, 10), (2, 20)), (a, b) not in ((1, 10), (2, null)), (a, b) = (1, 10), (a, b) <> (2, null) from t;
select (a, b) < (2, 20), (a, b) >= (1, 20), (a, b, id) <= (null, 10, 4), (b, a) > (10, 1), (a, b) is distinct from (1, 10) from t;
select a = any (array[1, 2]), a <> all (array[1, 2]) from t;
select a between 1 and 2, a not between 2 and b, x between 1 and 2.251, d between '2020-01-01' and date '2020-02-01' from t;
select a is null, a is not null, a isnull, a notnull, a is distinct from 1, a is not distinct from null from t;
select ok is true, ok is not true, ok is false, ok is not false, ok is unknown, not ok, ok and a > 1, ok or null from t;
select s like 'a%', s not like '_pple', s ilike 'b%', s not ilike 'A%', s like 'a\_b%', s like 'a#_b#%' escape '#', s like null from t;
select s similar to 'a.*', s not similar to 'a%', s ~ 'a.*e', s !~ 'a', s ~* 'b', s !~* 'A' from t;
select s || 'x', a || s, a || b, concat(s, a, null), concat_ws('-', s, a) from t;
select case when a = 1 then x when a = 2 then 1 end, case a when 1 then 'one' else s end, case when ok then a else f end from t;
select case when ok then 1 else 2.5 end, case when ok then null end, case when ok then d else '2000-01-01' end from t;
select case when id = 1 then a else 0 end, coalesce(a, 100000), coalesce(y, 0), coalesce(a, 1) from u;
select coalesce(a, b, 0), coalesce(x, 0.125), coalesce(null, null), coalesce(s, 'none'), ifnull(a, 0), nullif(a, 1), nullif(x, 1.5) from t;
select greatest(a, b), least(a, x, 2), greatest(s, 'b'), if(ok, a, b) from t;
select cast(a as varchar), cast(x as integer), cast(f as decimal(20,1)), x::double, a::boolean, cast(d as timestamp), x::decimal from t;
select cast(a as float), cast(a as real), cast(a as float(30)), cast(a as float8), cast(a as double precision), cast(s as varchar(2)), cast(s as char(3)) from t;
select cast(1.5 as integer), cast(2.5 as bigint), cast('12' as smallint), cast(' 1.50 ' as decimal(4,1)), cast(1 as double), cast(null as date);
select cast(0.1 as float) + 0, cast('1e3' as integer), cast('t' as boolean), cast(1 as varchar), cast(1.50 as varchar);
select cast(1 as bigint) + a, cast(1 as integer) + a, cast('1' as varchar) || a from u;
select try_cast(c as integer), TRY_CAST (y AS decimal(3,2)), try_cast('x' as date), 'try_cast(' from u;
select date '2020-1-2', timestamp '2020-01-02 03:04:05.678', timestamp '2020-01-02', time '03:04:05', cast('2020-01-02T03:04:05' as timestamp);
select d + 1, d - 1, d - date '2020-01-01', d + interval '1' month, d - interval '90' day, interval '1 year' + d from t;
select ts + interval '1.5' second, ts - timestamp '2020-01-01', ts - interval '1 day 2 hours', ts + a * interval '1' hour from u;
select interval '30 min', interval '2h', interval '-3 mons', interval '1 M', interval '1yr', interval '2 w', interval '1d', interval '5 secs', interval '01:30:00', interval '-100:00:01', interval '5 ms';
select interval '3' day, interval '-2' year, interval '1 week', -interval '1' minute, interval '1' day + interval '2' hour;
select d + interval 3 day, d - INTERVAL 1 MONTH, d + interval '2' days, d + interval '1' week, d + interval 2 quarters as later from t;
select extract(year from d), extract(month from d), extract(epoch from d), extract(dow from d), date_part('quarter', d), year(d) from t;
select extract(second from ts), extract(hour from ts), date_trunc('month', ts), date_diff('day', ts, timestamp '2022-01-01'), strftime(ts, '%Y') from u;
select date_trunc('year', d), last_day(d), date_add(d, interval '1' day), date(d), dayname(d) from t;
select substr(s, 2), substr(s, 2, 2), substring(s from 2 for 2), substring(s, 2), substring(s for 2), left(s, 1), s[1] from t;
select upper(s), length(s), char_length(s), position('p' in s), strpos(s, 'p'), replace(s, 'p', 'q'), lpad(s, 7, '*'), split_part(s, 'p', 1) from t;
select trim(s), trim(both 'a' from s), trim(leading 'a' from s), trim(trailing 'e' from s), ltrim(s), starts_with(s, 'a') from t;
select regexp_matches(s, 'p+'), regexp_replace(s, 'p', ''), regexp_extract(s, '(p+)', 1), md5(s), reverse(s) from t;
select abs(a), abs(x), abs(f), round(a), round(x), round(x, 1), round(x, -1), round(f, 1), floor(x), ceil(x), ceiling(f), floor(a), sign(x), trunc(x) from t;
select sqrt(b), ln(b), power(a, 2), exp(a), mod(b, 3), pi(), round(avg(x) over (), 2) from t;
select current_date > date '2020-01-01', random() < 2, typeof(a) from t;
select array[1, 2], list_sum(array[a, 1]), string_split(s, 'p'), len(string_split(s, 'p')) from t;
select E'a\nb', $$it's$$, 'é' || '日本';
select random() between 0 and 1, case random() when 2 then 1 else 0 end, nullif(random(), 2) < 1 from t;
select s is unknown, a is not unknown from t;
select array[a, 1] @> array[2], array[a] <@ array[1, 2], string_split(s, 'p') && array['a', null] from t;

-- An arrow that is no lambda extracts JSON.
with d(j, k) as (values ('{"o": {"p": "2", "q": [5, {"r": 6}]}}', 'o'), ('{}', 'o'), (null, null))
select j->'o'->>'p', (j->'o')::varchar, j -> k -> 'q' -> 1 ->> 'r', j->'o'->'q'->-1->>'r' as last, upper(j->'o'->>'p'), coalesce(j->'o'->>'p', 'none'),
  j->'o'->>'q'->>0, (j->'o'->>'q'->1)::varchar, j->'o'->'q'->2 - 1->>'r',
  cast(j as json)->'o'->>'p', case when k = 'o' then j->'o'->>'p' end, ((j -> 'o'::text) ->> 'p'::text) = '2', list_transform([j], lambda x: x->'o'->>'p')
from d order by j->'o'->>'p' desc;
select timestamp '2024-03-01 05:00', timestamp '2024-03-01T05:00:01.5Z', timestamp '2024-3-1 5:00:00+00:00', timestamp '2024-03-01 05:00:00+02', date '2024-03-01T23:59:59', date '2024-03-01 23:00:00-05';
select timestamptz '2024-03-01 05:00+02', timestamptz '2024-03-01T00:10:00.25+0230', timestamptz '2024-03-01T23:00:00-05:00', timestamptz '2024-03-01T05:00Z', timestamptz '2024-03-01 05:00';
