package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/verify/sim"
)

const (
	declaredSchema = `
CREATE TYPE public.prio AS ENUM ('low', 'top');
CREATE TYPE other.prio AS ENUM ('high', 'low');
ALTER TYPE public.prio RENAME VALUE 'top' TO 'high';
CREATE DOMAIN level AS public.prio;
CREATE TABLE t (id int PRIMARY KEY, p public.prio, q level, o other.prio, email public.citext, fee money, code character(4), ip inet, j jsonb, ps prio[], x public.absent);
ALTER TYPE prio ADD VALUE 'medium' BEFORE 'high';
ALTER TYPE prio ADD VALUE IF NOT EXISTS 'low';
ALTER TYPE prio ADD VALUE 'urgent';
CREATE VIEW v AS SELECT id, p AS z, email AS mail, try_cast(fee AS numeric) * 2 AS twice, CASE WHEN id > 1 THEN 'low'::public.prio ELSE 'high'::public.prio END AS c FROM t;`
	declaredRows = `CREATE TABLE t AS SELECT *, NULL::varchar AS ps, NULL::varchar AS x FROM (VALUES
(1, 'low', 'high', 'low', 'A@x', '$9.00', 'AB', '9.0.0.1', '{"a": 9}'),
(2, 'medium', 'low', 'high', 'a@x', '$10.00', 'AB', '10.0.0.1', '{"a": 10}'),
(3, 'high', 'high', 'low', 'b@x', '$9.00', 'ABCD', '9.0.0.1', '{}'),
(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) AS r (id, p, q, o, email, fee, code, ip, j)`
)

// declaredCatalog returns the schema's catalog after it has been saved and read again.
func declaredCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	cat, err := frontend.ParseSchema("schema.sql", declaredSchema)
	require.NoError(t, err)
	saved, err := cat.MarshalJSON()
	require.NoError(t, err)
	cat, err = catalog.Parse(saved)
	require.NoError(t, err)
	return cat
}

func TestDeclaredTypesHavePostgresMeaning(t *testing.T) {
	cat, db := declaredCatalog(t), database(t, declaredRows)
	for _, c := range []struct{ query, want string }{
		{"select id from t where p = 'low' or p in ('high') order by 1", "1 3"},
		{"select id from t where p < 'high' order by 1", "1 2"},
		{"select id from t where p between 'medium' and 'urgent' order by 1", "2 3"},
		{"select id from t where p > q", "2"},
		{"select id from t order by p desc", "3 2 1 4"},
		{"select id from t order by o, id", "2 1 3 4"},
		{"select id from t order by p::text", "3 1 2 4"},
		{"select p from t order by p limit 2", "low medium"},
		{"select min(p), max(p), arg_max(id, p), string_agg(id::text, '' order by p) from t", "low high 3 1234"},
		{"select max(p) from t where id > 9", "NULL"},
		{"select rank() over (order by p), max(p) over (order by id) from t order by id", "1 low 2 medium 3 high 4 high"},
		{"select distinct on (code) id from t order by code, p desc", "2 3 4"},
		{"select p from t group by rollup (p) having p > 'low' order by p", "medium high"},
		{"select id from t order by coalesce(p, 'low'), id", "1 4 2 3"},
		{"select id from (select id, lag(p, 1, 'urgent') over (order by id) as l from t) s order by l", "2 3 4 1"},
		{"select p from t where id < 4 union select 'urgent' order by 1", "low medium high urgent"},
		{"select id from t where p > all (select p from t where id < 3)", "3"},
		{"with c as (select id, p as k from t) select a.id from c a join c b on a.k < b.k order by a.k", "1 1 2"},
		{"with recursive r (k) as (select p from t where id = 1 union select p from t, r where p > k) select k from r order by k", "low medium high"},
		{"select max(z), max(c) from v", "high high"},
		{"select email, fee, ip from t where id = 1", "A@x $9.00 9.0.0.1"},
		{"select count(email), count(distinct lower(email)), count(distinct email::text), count(distinct fee) from t", "3 2 3 2"},
		{"select email, count(*) from t where id = 2 group by id", "a@x 1"},
		{"select array_to_string(array_agg(email order by id), ';') from t", "A@x;a@x;b@x"},
		{"select id from t where ip = '9.0.0.1' order by 1", "1 3"},
		{"select id from t where j->>'a' = '10'", "2"},
		{"select id from t where code = 'AB  ' order by 1", "1 2"},
		{"select count(*) from t where code::text = 'AB  '", "0"},
		{"select lower(v::text) from (select 'A' v) u group by lower(v) having count(*) < (select count(code) from t) order by lower(v::text)", "a"},
		{"select count(*) from (select code::varchar c from t) s where c in ('AB ', 'x')", "0"},
		{"select id from t where code::text = 'AB' and code::bpchar = 'AB ' order by 1", "1 2"},
		{"select id from t where coalesce(code, 'x') = 'AB ' order by 1", "1 2"},
		{"select id from t where coalesce(code, ' ') = ' '", "4"},
		{"select id from t where coalesce(code, 'AB ') = 'AB  ' order by 1", "1 2 4"},
		{"select count(distinct case when id > 1 then code else 'AB ' end) from t", "2"},
		{"select id from t where p = 'low'::prio", "1"},
		{"select id from (select id, code from t where id = 3 union all select 9, id || ' ' from t where id = 1) s where code = '1 '", "9"},
	} {
		q, err := frontend.Parse(c.query, cat)
		require.NoError(t, err, c.query)
		got, err := sim.Evaluate(t.Context(), db, q)
		require.NoError(t, err, c.query)
		assert.Equal(t, c.want, strings.NewReplacer("[", "", "]", "", "(", "", ")", "", "'", "", ",", "").Replace(fmt.Sprint(got.Rows)), c.query)
	}
}

func TestOtherUsesOfDeclaredTypesAreRefused(t *testing.T) {
	cat := declaredCatalog(t)
	for column, queries := range map[string][]string{
		`"p" of table "t" has the type prio`: {
			"select id from t where p < 'none'",
			"select id from t where p < o",
			"select greatest(z, 'low') from v",
			"select id from t order by array[p]",
			"select p from t union all select code from t order by 1",
			"select id from t order by case when random() < 0.5 then p else 'none' end",
			"select id from t where case when random() < 0.5 then p end > 'low'",
			"select count(*) over (order by p range 1 preceding) from t",
		},
		`"email" of table "t" has the type citext`: {
			"select id from v where mail = 'a@x'",
			"select id from t where email like 'a%'",
			"select count(distinct coalesce(email, '')) from t",
			"select 1 from t a join t b using (email)",
			"select 'a' union select email from t",
			"select row_number() over (partition by email) from t",
			"select 1 from t where 'a' in (select mail from v)",
			"with c as (select email as e from t) select a.e from c a, c b group by 1",
			"with recursive r (e) as (select email from t union select e from r) select e from r",
		},
		`"fee" of table "t" has the type money`: {
			"select sum(fee) from t",
			"select twice from v",
			"select count(*) from v where twice is null",
			"select id from t order by fee",
			"select id from t where fee = '9'",
			"select try_cast(fee as numeric) from t",
			"create table u as select -fee from t",
		},
		`"ip" of table "t" has the type inet`:   {"select max(ip) from t", "select ip::text from t", "select id from t where ip = '9.0.0.1/32'"},
		`"j" of table "t" has the type jsonb`:   {"select id from t order by j->'a'"},
		`"ps" of table "t" has the type prio[]`: {"select len(ps) from t", "select id from t where 'low' = any (ps)"},
		`"x" of table "t" has the type absent`:  {"select id from t where x = 'a'"},
	} {
		for _, query := range queries {
			q, err := frontend.Parse(query, cat)
			require.NoError(t, err, query)
			assert.Contains(t, q.Unrunnable, "column "+column, query)
		}
	}
}

func TestAnEnumIsAlteredOnlyAsPostgresAllows(t *testing.T) {
	for alter, want := range map[string]string{
		"add value 'b' after 'z'": `enum "e" has no label "z"`,
		"add value 'a'":           `enum "e" already has the label "a"`,
	} {
		_, err := frontend.ParseSchema("", "create type e as enum ('a'); create table t (v e); alter type e "+alter)
		assert.ErrorContains(t, err, want)
	}
}

func TestAColumnKeepsItsDigitsOfASecond(t *testing.T) {
	cat, err := frontend.ParseSchema("", `CREATE DOMAIN coarse AS time(1);
		CREATE TABLE t (a timestamp(0), b timestamp(3) with time zone, c coarse, d timestamp(6), e timestamp)`)
	require.NoError(t, err)
	var got []*catalog.DeclaredType
	for _, c := range cat.Tables[0].Columns {
		got = append(got, c.Declared)
	}
	assert.Equal(t, []*catalog.DeclaredType{{Name: "timestamp(0)"}, {Name: "timestamptz(3)"}, {Name: "time(1)"}, nil, nil}, got)
}

func TestAnInsertMustListAColumnThatHasADefault(t *testing.T) {
	const plain, parent = "CREATE TABLE t (a int, c int); ", "CREATE TABLE p (a int, c int DEFAULT 1); "
	for definition, refused := range map[string]bool{
		plain: false,
		"CREATE TABLE t (a int, c text DEFAULT NULL::text)":                                false,
		"CREATE TABLE t (a int, c int DEFAULT 1)":                                          true,
		"CREATE TABLE t (a int, c bigserial)":                                              true,
		"CREATE TYPE serial_kind AS ENUM ('x'); CREATE TABLE t (a int, c serial_kind)":     false,
		"CREATE TABLE t (a int, c int GENERATED ALWAYS AS IDENTITY)":                       true,
		"CREATE TABLE t (a int, c int GENERATED ALWAYS AS (a) STORED)":                     true,
		"CREATE DOMAIN d AS int DEFAULT 9; CREATE TABLE t (a int, c d)":                    true,
		plain + "ALTER TABLE ONLY t ALTER COLUMN c SET DEFAULT nextval('s')":               true,
		parent + "CREATE TABLE t (LIKE p)":                                                 false,
		parent + "CREATE TABLE t (LIKE p INCLUDING DEFAULTS)":                              true,
		parent + "CREATE TABLE t (c int DEFAULT NULL) INHERITS (p)":                        false,
		parent + "CREATE TABLE t () INHERITS (p); ALTER TABLE ONLY p ALTER c DROP DEFAULT": true,
		parent + "CREATE TABLE t () INHERITS (p); ALTER TABLE p ALTER c DROP DEFAULT":      false,
	} {
		cat, err := frontend.ParseSchema("", definition)
		require.NoError(t, err, definition)
		saved, err := cat.MarshalJSON()
		require.NoError(t, err)
		cat, err = catalog.Parse(saved)
		require.NoError(t, err)
		_, err = frontend.Parse("INSERT INTO t (a) VALUES (1)", cat)
		if refused {
			assert.ErrorContains(t, err, `column "c" has a default`, definition)
		} else {
			assert.NoError(t, err, definition)
		}
	}
}
