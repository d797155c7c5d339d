"""Prints datafusion.jsonl: the plan and the rows that DataFusion gives for each query.

Run it with the Python package datafusion 44. The tables are those of build_test.go.
"""

import base64
import datetime
import decimal
import json

from datafusion import SessionContext, substrait

QUERIES = r"""
select a, s, count(*), sum(id) from t group by rollup (a, s)
select sum(id) + 1, s, a from t group by grouping sets ((a), (s), (s, a)) having count(*) > 1
select a, s, grouping(a), grouping(s, a), max(id) from t group by grouping sets ((s), (a, s), ())
select r.n, u.id from (select a, count(*) as n from t group by rollup (a)) r join u on r.a = u.a
select s like 'a%', s not like '%e', s like 'a\_b', s ilike 'b%', s not ilike 'A%', s like s from t
select concat(s, '!'), s || '!', concat_ws('-', s, 'x'), greatest(id, a), least(id, a) from t
select regexp_replace(s, 'p', 'x'), regexp_replace(s, '(a)', '<\1>', 'g') from t
select substr(s, 2, 2), substr(s, 0, 2), character_length(s), strpos(s, 'p'), btrim(s, 'a'), left(s, 2) from t
select substr(s, -1, 3) from t
select log(2, cast(id as double)), log(cast(id as double)), ln(cast(id as double)), power(id, 2) from t
select a / 2, a % 2, -a, abs(a), cast(x as int) as i, cast(cast(x as double) as bigint) as j from t
select avg(a), stddev(a), var_pop(a), count(distinct a), sum(x) from t
select extract(year from d), extract(month from d), extract(dow from d), extract(doy from d) from t
select id from t order by id limit 0
select id from t order by id offset 4
select id from t order by a desc, id limit 2 offset 1
select id, rank() over (order by a), sum(a) over (order by id), sum(a) over (partition by s), lag(a) over (order by id) from t
select id, sum(a) over (order by id rows between 1 preceding and 1 following) from t
select id from t where a in (select a from u)
select id from t where not exists (select 1 from u where u.a = t.a)
select a from t union select id from u
select case when a > 1 then 'x' else s end, a between 1 and 2, a in (1, 2), a is distinct from id, coalesce(a, 0), nullif(a, 1) from t
select t.id, u.id as j, (select max(a) from u) from t, u where u.id > 8
select t.id, u.id as j from t left join u on false
select id from t where not exists (select 1 from u where u.a = t.a) or id = 1
select case a when 1 then 'one' when id then 'id' else s end, s like '%' from t
select distinct on (a) a, id from t order by a, id desc
select last_value(s order by id), var(a), median(id) / 2, round(avg(x), 1), corr(a, id) from t group by a
select a, s, grouping(a), grouping(s) from t group by rollup (a, s)
select round(x, 1), power(id, 2) / 3, signum(a) / 2, id << 2, (a > 1) is unknown, nvl2(a, s, 'none'), to_hex(a) from t
select cast(d + interval '1 month' as varchar), to_unixtime(d), to_date(cast(d as varchar)), coalesce(to_char(d, '%d/%m'), '') from t
select cast(ts as varchar), cast(cast(ts as timestamp(0)) as varchar) as whole, concat(s, cast(ts as timestamptz)) from (select s, cast(d as timestamp) + interval '1.5 seconds' as ts from t)
select s ~ 'p+l', s !~* 'B.n', regexp_replace(s, '(a)', '${1}$$'), try_cast(cast(x as varchar) as int), try_cast(cast(a as varchar) as int) as i from t
select array_has([1, 2], a), make_array(a, id)[-1], cast(id as tinyint unsigned) < 200, cast(12345678901234567890 as bigint unsigned) > cast(id as bigint unsigned) from t
unoptimized: select s, grouping(s), round(sum(id)) / 2 from t group by rollup (s)
""".strip().splitlines()

context = SessionContext()
for statement in (
    """create table t (id integer, a integer, s varchar, d date, x decimal(10,2)) as values
    (1, 1, 'apple', '2020-01-31', 1.5), (2, 1, 'Banana', '2020-03-01', 2.25), (3, 2, 'cherry', NULL, NULL),
    (4, NULL, NULL, '2021-12-31', -3.75), (5, -7, 'a_b', '1999-07-04', 100), (6, 2, 'apple', '2020-01-31', 1.5)""",
    "create table u (id integer, a bigint) as values (1, 1), (2, 2), (3, 2), (8, NULL), (9, 5)",
):
    context.sql(statement).collect()


def plain(value):
    if isinstance(value, decimal.Decimal):
        return float(value)
    return value.isoformat() if isinstance(value, datetime.date) else value


for query in QUERIES:
    frame = context.sql(query.removeprefix("unoptimized: "))
    batches = frame.collect()
    rows = [[plain(v) for v in row] for b in batches for row in zip(*(c.to_pylist() for c in b.columns))]
    logical = frame.logical_plan() if query.startswith("unoptimized: ") else frame.optimized_logical_plan()
    plan = base64.b64encode(substrait.Producer.to_substrait_plan(logical, context).encode()).decode()
    print(json.dumps({"sql": query, "rows": rows, "plan": plan}))
