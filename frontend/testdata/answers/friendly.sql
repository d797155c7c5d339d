-- QUALIFY
select id, a from t qualify row_number() over (partition by a order by id desc) = 1;
select id, rank() over (order by b) AS Place from t where id > 1 qualify place <= 2 order by id limit 3;
select id, rank() over w r from t window w as (order by b) qualify r = 1 and lag(id) over (order by id) is not null;
select -a as a, rank() over (order by id) from t qualify a = 1;
select a, sum(b) total from t group by a having count(*) > 0 qualify total >= max(total) over () and min(id) > 0;
select a, sum(b) from t group by rollup (a) qualify rank() over (order by sum(b) desc) = 2;
select distinct a from t qualify count(*) over (partition by a) > 1 and exists (select 1 from u where u.a = t.a);
select s, row_number() over (order by b, s) = 1 as keep from t qualify (keep);
select id from t qualify id = max(id) over () union all select id from u qualify (id = min(id) over ()) is true order by 1;
select id, (select c from u where u.a = t.a qualify row_number() over (order by u.id) = 1) from t;
select * from (select * from t qualify x = max(x) over (partition by a) -- the dearest
) q where a > 1;
with c as (select * from t join u using (a) qualify dense_rank() over (order by u.id) = 2) select count(*) from c, c d;

-- ALL
select a, count(*) from t group by all;
select count(*), s || 'x' as k, 1, a from t where id > 1 group by all having count(*) > 0 order by all;
select 1 from t group by all;
select 1, count(*) from e group by all;
select * from e group by all;
select u.*, sum(t.b) from t join u using (a) group by all;
select a + 1 as n, n * 2 m, sum(b) total, total / 2 half from t group by all;
select a, rank() over (order by sum(b)), count(*) over () from t group by all;
select (select max(y) from u where u.a = t.a), count(*) from t group by all;
select (select max(y) from u), count(*) from e group by all;
select a, count(*) from t full join u using (a) group by all;
select id, (select count(*) from (select t.a, count(*) from e group by all)) from t;
select a, id from t order by all desc nulls first limit 4;
select * from u order by all limit 2;
select a from t union all select id from u order by all desc limit 3;

-- Changes to *
select * exclude (a, s) from t;
select * exclude id, 1 as one from u;
select * except (ID,) from u;
select t.* exclude (b, x), u.* exclude (u.id) from t join u on t.id = u.id;
select * exclude (id) from t, u;
select * exclude (t.id) from t, u;
select * exclude (a) from t full join u using (a);
select * exclude (a, s), 1 from e;
select * replace (-id as ID, upper(c) as c) from u where id > 2 order by id limit 2;
select * exclude (ts) replace ((select max(b) from t where t.a = u.a) as a) rename (c as Label) from u where label <> '3';
select distinct on (a) * exclude (ts) from u order by a, id;
select * replace (sum(id) as id) from (select id, a from u) group by all;
select * exclude (n) from (select *, row_number() over (partition by a order by id) n from u) where n = 1;
select id * 2, (id) * length(replace(c, 'a', '')), from u;

-- Joins
select * from t semi join u on t.a = u.a;
select * from t anti join u on t.a = u.a and u.y > 2;
select * from t x anti join u using (a) join u v on x.id = v.id;
select * from t left join u on t.id = u.id anti join e on e.a = u.a semi join u v on v.a = u.a;
select * from t join (u semi join t o on o.s = u.c) on t.a = u.a;
select id from t semi join u on t.a = u.a and u.id in (select id from t);
select t.id, u.id from t asof join u on t.d >= u.ts;
select t.id, u.id from t asof left join u on u.ts > t.d;
select t.id, u.id from t asof left outer join u on t.a = u.a and t.id < u.id + 1;
select t.id, u.id from t asof join u on u.id <= t.id and t.a is not distinct from u.a;
select * from t asof join u using (a, id);
select * from t asof left join u using (id) asof join (select id k from u) v on v.k > u.id;

-- UNION BY NAME
select a, s from t union all by name select id, A from u order by all;
select a, b from t union by name select b, a from t;
select id from t union all select a from u union all by name select c, id from u union distinct by name select 1.5 as id, 'z' as z;
select a from t union all by name select a from u intersect select a from t;
select 1 as p union all by name select 2 as q union all select 3, 4;

-- Commas, FROM alone, and intervals
select a, count(*), -- all of them
from t where a in (1, 2,) group by a, order by 1,;
select [1, 2,] l, (select 1,) one,;
from u;
with c as (from t where a = 1) from c union all from t order by all limit 3;
select trim(from s), extract(year from d), a is distinct from b, from t where exists (from u where u.a = t.a);
select d + interval (a) day, d - interval (x) hours, d + interval (-x) month, d + interval (a + 1) week from t;
select substring(name from 1 for 2), trim(both name from 'apple'), count(*) from (select s as name from t) group by all;
select a from e union distinct from (select a from u);
select 10**-2, 2**+1, 2**-a, 7//-2 from t;
select count(*) filter (a = 1), sum(b) filter ((s like 'a%') or ok) over (), count(*) filter (where ok) from t group by b, s, ok;
select b as q, count(*) as b from t group by all having b > 1;
