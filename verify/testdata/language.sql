-- Each query must have DuckDB's answer under every plan. Where DuckDB lacks the
-- syntax, the query after "means" gives the answer.

-- Arrays, maps, rows and lambdas.
select id, tags[1], nums[-1], nums[2:], nums[:2], len(tags), tags || ['z'], [1, 2.5][2], [[k], nums][1][1] from n;
select id, attrs['x'], map_keys(attrs), n.place.city, place.geo.lat, (place).geo.lon, place['city'] from n;
select place.city, count(*), max(place.geo.lat) from n group by place.city;
select n.place.city, t.s from n left join t on t.a = n.k where n.place.geo.lat > 0 or t.ok;
select t.id, n.place.geo.lat, n.place is null from t left join n on t.id = n.id + 3;
select id, list_transform(nums, lambda x: x + k), list_filter(tags, lambda s, i: s > 'a' and i < 3) from n;
select id, list_transform(nums, x -> list_transform(nums, x -> x * 2)[1] + x) from n
  means select id, list_transform(nums, lambda x: list_transform(nums, lambda y: y * 2)[1] + x) from n;
select id, list_reduce(nums, lambda a, b: a + b, 10) from n where len(list_filter(nums, lambda x: x = 2 or x is null)) > 0;
select n.id, t.id from n join t on len(list_filter(n.nums, lambda x: x = t.a)) > 0;
select k, list_transform(list(id order by id), lambda x: x + k) from n group by k;
select tags, count(*) from n group by tags;
select a.id, b.id from n a join n b on a.nums = b.nums;
select nums from n union select [1.5] union select null;
select [row(id, k)] from n means select [{field0: id, field1: k}] from n;
select ((id, k))[2], cast(nums as varchar[]), string_split(s, 'a')[2] from n join t using (id);
select histogram(s)['apple'] from t;
select id, array(select s from t where t.a = n.k order by t.id desc) from n;
select id, k > all (nums), k = any (nums), k < any (array[2, null]) from n;

-- UNNEST.
select id, tag from n, unnest(tags) as u(tag);
select tag, count(*), count(distinct k) from n cross join unnest(tags) u(tag) group by tag;
select id, x, pos from n left join unnest(nums) with ordinality u(x, pos) on true;
select id, x from n left join lateral unnest(nums) u(x) on x > k;
select id, count(x) from n left join unnest(nums) u(x) on true where x is null or id > 1 group by id;
select n.id, t.s from n, unnest(nums) u(x), t where t.id = u.x and n.k = 1;
select n.id, t.s, y from t join n on t.id = n.id join unnest(n.nums) u(y) on y >= t.a;
select id, a, b from n, unnest(nums) p(a), unnest(nums) q(b) where a < b;
select id, x, tag from n, unnest(nums, tags) u(x, tag) means select id, unnest(nums), unnest(tags) from n;
select id, key, val from n, unnest(attrs) u(key, val) means select id, unnest(map_keys(attrs)), unnest(map_values(attrs)) from n;
select id, (select sum(x) from unnest(nums) u(x) where x > 1), exists (select 1 from unnest(tags) u(s) where s = 'b') from n;
select id, top from n, lateral (select x * 2 as top from unnest(nums) u(x) where x > 1) q;
select id from t where a in (select x from n, unnest(nums) u(x));
select id, unnest(nums) + 1 as x, unnest(tags), rank() over (order by k) from n order by x, id, 3;
select k, unnest(list(id order by id)) from n group by k;
select g, count(t.id) from generate_series(0, 4) g left join t on t.a = g group by g;
select range from range(2) r order by (r, 1) means values (0::bigint), (1);
select k, list_transform([1, 2], lambda x: x + sum(id)) from n group by k;
select id, i from n, range(k) r(i);
select id, x from n, unnest((select list(a) from t where t.id <= n.id)) u(x);

-- Recursion.
with recursive c(i) as (select 1 union all select i + 1 from c where i < 200) select sum(i), count(*) from c;
with recursive up(id, top, depth) as (select id, a, 0 from t union all select up.id, t.a, depth + 1 from up join t on t.id = up.top where depth < 3) select * from up;
with recursive hop(id) as (select id from t where id > 4 union select t.a from hop join t on t.id = hop.id) select id from hop;
with recursive r(id, path) as (select id, s from t where ok union all select u.id, path || c from r left join u on u.a = r.id and u.id > r.id where r.id < 3) select id, count(path) from r group by id;
with recursive r(i) as (select id from t where a = 1 union all select i + 2 from r where i < 9 and exists (select 1 from t where t.id > r.i + 1)) select a.i, b.i from r a join r b on a.i = b.i + 1;
with recursive r(i) as (select id from t union all select max(i) + 1 from r having max(i) < 10) select * from r;
with recursive r(i) as (select 5 union select x from r join n on n.id = r.i, unnest(nums) u(x)) select * from r;
with recursive e as (select id, k from n), r(i) as (select max(id) from e union select k from r, e where e.id = r.i) select * from r;
with recursive plain as (select 1 as x union all select 2) select id, plain.x from plain, t where t.id = plain.x;
select id from t where id in (with recursive r(i) as (select 1 union all select i * 2 from r where i < 8) select i from r);
select id, (with recursive c(i) as (select 1 union all select i + 1 from c where i < t.a) select sum(i) from c) from t;
select id, q.i from t, lateral (with recursive c(i) as (select t.a union select u.id from c join u on u.a = c.i) select i from c) q;

-- Partial steps.
select a, count_if(ok), max_by(s, id), min_by(d, id), round(corr(id, x), 9), regr_count(id, b), approx_count_distinct(s), list_sort(list(b)) from t group by a;
select count_if(ok), arg_max(id, id), round(covar_pop(id, b), 9), len(list(b)), approx_count_distinct(id) from t where id > 100;
select u.c, len(list(t.b)), count_if(t.ok), round(stddev(t.id), 9), approx_count_distinct(t.s), max_by(t.s, t.id) from u left join t on t.a = u.a group by u.c;
select a, ok, length(string_agg(s, '--')), round(geomean(id), 9), round(var_pop(id) filter (where b > 10), 9), regr_count(id, b) from t group by rollup (a, ok);
select a, max_by(s, id, 2), min(id, 2) from t group by a;
select id % 2, arbitrary(id % 2), count_if(ok), count(distinct s) from t group by 1;

-- The rest.
select id, try(ln(f)), try(cast(s as integer)), try(10 // (a - 1)) from t;
select id, last_value(b ignore nulls) over (order by id), lag(a respect nulls) over (order by id), lead(s, 1 ignore nulls) over (order by id) from t;
select id, lag(b) ignore nulls over (order by id) from t means select id, lag(b ignore nulls) over (order by id) from t;
select id, string_agg(s, ',' order by id desc) over (partition by a) from t;
select b from t order by b fetch first 3 rows with ties means values (10), (10), (20), (20);
select b from t order by b offset 1 fetch first 2 rows with ties means values (10), (20), (20);
select count(*) from t tablesample bernoulli (100), u tablesample system (0) means select 0;
select count(*) between 700 and 1300 from (select 1 from t tablesample bernoulli (100), range(1000)) s, (select 1) o where random() < 1 / 7 means select true;
select 2 + id // 2 * 3, -id // 2, 2 * id ** 2, x // 2 from t;
select id!=-3, id%-2 from t means select id != -3, id % -2 from t;
select sum("É"), sum("é") from (select id as "É", id * 10 as "é" from t) q;
select cast(cast(ts as timestamp(0)) as varchar), cast(cast('2020-01-01 00:00:00.12351' as timestamp(3)) as varchar) from u;
select (select sum(t.a + (select max(u.a) from u))) from t;
select a, (select grouping(t.a)) from t group by rollup (a);
select t.id, count(q.*), count(t.*) from t left join (select c, a from u) q on q.a = t.a group by t.id;
select t.id, count(u.*) over (partition by t.a) from t left join u on u.id = t.id
  means select t.id, count(u.id) over (partition by t.a) from t left join u on u.id = t.id;
select percentile_cont(0.3) within group (order by b desc), percentile_disc(0) within group (order by b desc) from t;
select string_agg(distinct s, '|' order by reverse(s)) from t;
select id, sum(a) over (order by x range between '2.5' preceding and current row) from t;
select id, (a, id) < any (select a, id from u), (a, id) >= all (select a, id from u), (a, id) <> any (select a, id from u) from t;
select a + 1 from t union select a + 1 from u order by a + 1 desc;
select t.id, u.id from t join u on list_sum([t.a, 1]) = list_sum([cast(u.a as integer), 1]);

select case when a = 1 then (select id from u where u.a = t.a and id <> 3) end as k, count(*) from t
group by case when a = 1 then (select id from u where u.a = t.a and id <> 3) end, case when a = 2 then (select id from u where u.a = t.a and id <> 3) end;
select id, count(*) from t full join u using (id) group by rollup (coalesce(t.id, u.id));

-- DuckDB's clauses.
select count(*), max(n) from (select row_number() over (partition by a order by random()) n from t qualify n = 1) means select 4, 1;
select id from t semi join (select * from u where u.id > t.id) v on v.a = t.a means select id from t where exists (from u where u.id > t.id and u.a = t.a);
select t.id from t left anti join u on t.a = u.a left semi join t o on o.id > t.id means select id from t anti join u using (a) where id < 7;
select t.id, u.id from t asof left join u on t.a = u.a and t.id >= u.id;
select * exclude (ts) from u qualify row_number() over (partition by a order by id desc) = 1;
select qualify, o.id from (select id, a qualify from t) as o cross join (select 1 anti) x join u on u.id = anti join u v on v.id = qualify means select t.a, t.id from t join u on u.id = t.a;
select id, unnest([a, b]) from t qualify row_number() over (order by id) = 2;
select a, count(*) n from t group by all qualify rank() over (order by n) = 1 means select 3, 1;
select n.place.city from n, (select 'x' as city) place;
