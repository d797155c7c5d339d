package substrait_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/frontend/substrait"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/sim"
)

const (
	byDuckDB     = `"version": {"minorNumber": 53, "producer": "DuckDB"},`
	byDataFusion = `"version": {"minorNumber": 39, "producer": "datafusion"},`
)

func tables(tb testing.TB) *catalog.Catalog {
	tb.Helper()
	cat, err := frontend.ParseSchema("", schema)
	require.NoError(tb, err)
	return cat
}

func database(t *testing.T) *sql.DB {
	t.Helper()
	db, err := duck.Open(t.Context(), duck.Option{Name: "threads", Value: "1"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

// answers checks that a plan, once optimized and run on workers, gives DuckDB's answer to a query.
func answers(t *testing.T, db *sql.DB, cat *catalog.Catalog, data []byte, query string) {
	t.Helper()
	want, err := sim.Query(t.Context(), db, query)
	require.NoError(t, err)
	q, err := substrait.Parse(data, cat)
	require.NoError(t, err)
	result, err := weir.New(settings.Default()).Optimize(t.Context(), q)
	require.NoError(t, err)
	got, err := sim.Run(t.Context(), db, result.Plan, sim.Options{Batch: true})
	require.NoError(t, err)
	require.NoError(t, sim.Compare(got.Answer, want))
}

const toSeconds = `{"cast": {"type": {"precisionTimestamp": {}}, "input": '2020-01-01 00:00:01.75'}}`

// example is a plan and a query with the same answer.
type example struct{ plan, sql string }

func examples() []example {
	var all []example
	for _, group := range [][]example{relations(), joins(), aggregates(), expressions()} {
		for _, e := range group {
			all = append(all, example{spellOut(rooted(e.plan), ""), e.sql})
		}
	}
	shared := `{"rel": ` + aggregate("T", `"groupings": [{"groupingExpressions": [$1]}]`, measure("count")) + `}, `
	const reference = `{"reference": {"subtreeOrdinal": 0}}`
	return append(all,
		example{spellOut(shared+rooted(join("INNER", reference, reference, call("equal", "$0", "$3"))), ""),
			"with c as (select a, count(*) as n from t group by a) select * from c x, c y where x.a = y.n"},
		example{spellOut(`{"rel": `+ofT(call("random"))+`}, `+rooted(aggregate(join("INNER", reference, reference, call("equal", "$0", "$1")), `"groupings": []`, measure("count"))), ""),
			"select count(*) from t"},
		example{spellOut(`{"rel": U}`, ""), "select * from u"},
		example{spellOut(`{"root": {"names": ["a", "n"], "input": `+aggregate("T", `"groupings": [{"groupingExpressions": [$1]}, {}]`, measure("count"))+`}}`, ""),
			"select a, count(*) from t group by rollup (a)"},
		// DuckDB's projects, before and after it began to use emit.
		example{spellOut(rooted(`{"project": {"input": U, "expressions": [$1]}}`), byDuckDB), "select a from u"},
		example{spellOut(`{"root": {"names": ["n"], "input": {"project": {"input": U, "expressions": [`+call("subtract", "$1")+`]}}}}`, byDuckDB), "select -a from u"},
		example{spellOut(`{"root": {"names": ["id", "a", "n"], "input": {"project": {"input": U, "expressions": [`+call("subtract", "$1")+`]}}}}`, byDuckDB), "select *, -a from u"},
		example{spellOut(rooted(ofT(call("concat", "$2", "'!'"), call("||", "$2", "'!'"), call("least", "$0", "$1"), call("//", "$1", "#2"), call("~~*", "$2", "'b%'"),
			call("extract", `{"cast": {"type": {"timestamp": {}}, "input": $3}}`, "MONTH"), `{"cast": {"type": {"i32": {}}, "input": `+literal(`"null": {}`)+`}}`)), byDuckDB),
			"select concat(s, '!'), s || '!', least(id, a), a // 2, s ilike 'b%', month(d), null from t"},
		example{spellOut(rooted(ofT(call("octet_length", "$2"), toSeconds)), byDuckDB), "select strlen(s), timestamp '2020-01-01 00:00:02' from t"},
		// Older DataFusion gives the unit of a timestamp as its variation.
		example{spellOut(rooted(project("U", 2, literal(`"timestamp": "1500", "typeVariationReference": 1`))), byDataFusion), "select timestamp '1970-01-01 00:00:01.5' from u"},
		example{spellOut(rooted(project(strings.ReplaceAll(readU, "i64", "fp64"), 2, call("divide", "$0", "$1"))), byDataFusion), "select id / a from u"},
	)
}

func relations() []example {
	as, ids := ofT("$1"), project("U", 2, "$0")
	sorted := `{"sort": {"input": T, "sorts": ` + list(by("$1", "DESC_NULLS_FIRST"), by(call("negate", "$0"), "ASC_NULLS_LAST")) + `}}`
	return []example{
		{"T", "select * from t"},
		{`{"project": {"input": U, "expressions": [$1, #3]}}`, "select *, a, 3 from u"},
		{`{"filter": {"common": {"emit": {"outputMapping": [2, 0, 0]}}, "input": T, "condition": ` + call("gt", "$1", "#1") + `}}`, "select s, id, id from t where a > 1"},
		{strings.Replace(readU, `"namedTable"`, `"filter": `+call("lt", "$0", "#3")+`, "projection": {"select": {"structItems": [{"field": 1}]}}, "namedTable"`, 1), "select a from u where id < 3"},
		{strings.Replace(readU, `"namedTable": {"names": ["u"]}`, `"localFiles": {"items": [{"uriFile": "file:///data/u.parquet", "parquet": {}}]}`, 1), "select * from u"},
		{`{"read": {"namedTable": {"names": ["t"]}, "baseSchema": {"names": ["d", "id"], "struct": {"types": [{"string": {}}, {"i64": {}}]}}}}`, "select d::varchar, id from t"},
		{`{"read": {"virtualTable": {"values": [{"fields": [{"i32": 1}, {"string": "a"}]}, {"fields": [{"i32": 2}, {"null": {}}]}]}}}`, "values (1, 'a'), (2, null)"},
		{`{"read": {"baseSchema": {"names": ["n"], "struct": {"types": [{"fp64": {}}]}}, "virtualTable": {"expressions": [{"fields": [` + call("add", "#1", "#2") + `]}]}}}`, "select 3e0"},
		{project(sorted, 5, "$2"), "select s from t order by a desc nulls first, -id"},
		{`{"fetch": {"input": ` + project(sorted, 5, "$2") + `, "offset": "1", "count": "3"}}`, "select s from t order by a desc nulls first, -id limit 3 offset 1"},
		{`{"fetch": {"input": ` + sorted + `, "offsetExpr": #4}}`, "select * from t order by a desc nulls first, -id offset 4"},
		{`{"fetch": {"input": U, "count": "-1"}}`, "select * from u"},
		{`{"fetch": {"input": U}}`, "select * from u where false"},
		{`{"read": {"namedTable": {"names": ["u"]}, "baseSchema": {"names": ["a", "id"]}}}`, "select a, id from u"},
		{`{"fetch": {"input": U, "countExpr": #0}}`, "select * from u limit 0"},
		{`{"exchange": {"input": U, "broadcast": {}, "advancedExtension": {"optimization": [{"@type": "example.com/Hint", "x": 1}]}}}`, "select * from u"},
		{`{"expand": {"input": U, "fields": [{"switchingField": {"duplicates": [$0, #0]}}]}}`, "select id, a, 0 from u union all select 0, a, 1 from u"},
		{set("UNION_ALL", as, ids, as), "select a from t union all select id from u union all select a from t"},
		{set("UNION_DISTINCT", as, ids), "select a from t union select id from u"},
		{set("MINUS_PRIMARY", as, ids), "select a from t except select id from u"},
		{set("MINUS_PRIMARY_ALL", as, ids), "select a from t except all select id from u"},
		{set("MINUS_MULTISET", ofT("$0"), ids, as), "select id from t except (select id from u intersect select a from t)"},
		{set("INTERSECTION_PRIMARY", ofT("$0"), ids, as), "select id from t intersect (select id from u union select a from t)"},
		{set("INTERSECTION_MULTISET", ofT("$0"), ids, as), "select id from t intersect select id from u intersect select a from t"},
		{set("INTERSECTION_MULTISET_ALL", as, project("U", 2, "$1")), "select a from t intersect all select a from u"},
	}
}

func joins() []example {
	on := call("equal", "$1", "$6")
	const key = `{"directReference": {"structField": {"field": 1}}, "rootReference": {}}`
	matching := filter("U", call("equal", "$1", "^1"))
	as := project("U", 2, "$1")
	exists := `{"subquery": {"setPredicate": {"predicateOp": "PREDICATE_OP_EXISTS", "tuples": ` + filter("U", call("equal", "$1", anchored(1))) + `}}}`
	return []example{
		{`{"cross": {"left": T, "right": U}}`, "select * from t, u"},
		{join("INNER", "T", "U", on), "select * from t join u on t.a = u.a"},
		{join("LEFT", "T", "U", on), "select * from t left join u on t.a = u.a"},
		{join("RIGHT", "T", "U", on), "select * from t right join u on t.a = u.a"},
		{join("OUTER", "T", "U", on), "select * from t full join u on t.a = u.a"},
		{join("LEFT_SEMI", "T", "U", on), "select * from t semi join u on t.a = u.a"},
		{join("SEMI", "T", "U", on), "select * from t where a in (select a from u)"},
		{join("LEFT_ANTI", "T", "U", on), "select * from t anti join u on t.a = u.a"},
		{join("RIGHT_SEMI", "T", "U", on), "select * from u semi join t on t.a = u.a"},
		{join("RIGHT_ANTI", "T", "U", on), "select * from u anti join t on t.a = u.a"},
		{join("LEFT_MARK", "T", "U", on), "select *, a in (select a from u) from t"},
		{join("RIGHT_MARK", "T", "U", call("is_true", on)), "select *, exists (from t where t.a = u.a) from u"},
		{join("LEFT_SINGLE", "T", "U", call("equal", "$0", "$5")), "select * from t left join u on t.id = u.id"},
		{join("RIGHT_SINGLE", "T", "U", call("equal", call("add", "$0", "#1"), "$6")), "select * from t right join u on t.id + 1 = u.a"},
		{strings.Replace(join("LEFT", "T", "U", on), `"type"`, `"postJoinFilter": `+call("is_null", "$5")+`, "type"`, 1), "select * from t left join u on t.a = u.a where u.id is null"},
		{strings.Replace(join("LEFT_ANTI", "T", "U", on), `"join"`, `"nestedLoopJoin"`, 1), "select * from t anti join u on t.a = u.a"},
		{`{"hashJoin": {"type": "JOIN_TYPE_RIGHT_SEMI", "left": T, "right": U, "leftKeys": [` + key + `], "rightKeys": [` + key + `]}}`, "select * from u semi join t on t.a = u.a"},
		{`{"mergeJoin": {"type": "JOIN_TYPE_INNER", "left": T, "right": U, "keys": [{"left": ` + key + `, "right": ` + key + `, "comparison": {"simple": "SIMPLE_COMPARISON_TYPE_IS_NOT_DISTINCT_FROM"}}]}}`,
			"select * from t join u on t.a is not distinct from u.a"},
		{filter("T", `{"subquery": {"setPredicate": {"predicateOp": "PREDICATE_OP_EXISTS", "tuples": `+matching+`}}}`), "select * from t semi join u on t.a = u.a"},
		{ofT(`{"subquery": {"scalar": {"input": `+aggregate(matching, `"groupings": [{}]`, measure("count"))+`}}}`, `{"subquery": {"scalar": {"input": `+project(filter("U", call("equal", "$0", "#1")), 2, "^2")+`}}}`),
			"select (select count(*) from u where u.a = t.a), s from t"},
		{`{"filter": {"common": {"relAnchor": 7}, "input": T, "condition": ` + exists + `}}`, "select * from t where a in (select a from u)"},
		{filter(`{"fetch": {"common": {"relAnchor": 7}, "count": "-1", "input": T}}`, exists), "select * from t where a in (select u.a from u)"},
		{ofT(`{"subquery": {"inPredicate": {"needles": [$1], "haystack": ` + as + `}}}`), "select a in (select a from u) from t"},
		{ofT(`{"subquery": {"setComparison": {"reductionOp": "REDUCTION_OP_ALL", "comparisonOp": "COMPARISON_OP_LE", "left": $1, "right": ` + as + `}}}`), "select a <= all (select a from u) from t"},
		{join("LEFT", "T", "U", call("and", on, `{"subquery": {"inPredicate": {"needles": [$5], "haystack": `+as+`}}}`)), "select * from t left join u on t.a = u.a and u.id in (select a from u)"},
	}
}

func aggregates() []example {
	const (
		whole, byA = `"groupings": [{}]`, `"groupingExpressions": [$1], "groupings": [{"expressionReferences": [0]}]`
		rollup     = `"groupings": [{"groupingExpressions": [$1, $2]}, {"groupingExpressions": [$1]}, {}]`
		partial    = `"phase": "AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE"`
		final      = `"phase": "AGGREGATION_PHASE_INTERMEDIATE_TO_RESULT"`
	)
	byID := `"sorts": ` + list(by("$0", "ASC_NULLS_LAST"))
	return []example{
		{aggregate("T", whole, measure("count"), measure("count", "$1", `"invocation": "AGGREGATION_INVOCATION_DISTINCT"`), measure("avg", "$4"),
			measure("std_dev", "$1"), measure("variance", "$1", option("distribution", "POPULATION")), measure("std_dev", "POPULATION", "$1")),
			"select count(*), count(distinct a), avg(x), stddev(a), var_pop(a), stddev_pop(a) from t"},
		{aggregate("T", byA, measure("sum0", "$1"), measure("string_agg", "$2", "'-'", byID), `{"filter": `+call("gt", "$0", "#2")+`, "measure": {`+invoke("max", "$2")+`}}`),
			"select a, coalesce(sum(a), 0), string_agg(s, '-' order by id), max(s) filter (id > 2) from t group by a"},
		{aggregate("T", `"groupings": [{"groupingExpressions": [$2, `+call("abs", "$1")+`, $2]}]`), "select distinct s, abs(a), s from t"},
		{aggregate("T", rollup, measure("count")), "select a, s, count(*), grouping(a) + grouping(s) from t group by rollup (a, s)"},
		{project(aggregate("T", rollup, measure("count")), 4, "$3", "$2"), "select grouping(a) + grouping(s), count(*) from t group by rollup (a, s)"},
		{aggregate("T", byA, measure("avg", call("negate", "$0"), `"outputType": {"i32": {}}`)), "select a, trunc(avg(-id)) from t group by a"},
		{ofT(over("avg", "$0", `"partitions": [$1]`, `"outputType": {"i32": {}}`)), "select trunc(avg(id) over (partition by a)) from t"},
		{`{"project": {"common": {"emit": {"outputMapping": [3, 0]}}, "expressions": [#1], "input": ` + aggregate("T", rollup, measure("count")) + `}}`,
			"select grouping(a) + grouping(s), a from t group by rollup (a, s)"},
		// Older Isthmus does not count the field that numbers the sets.
		{project(aggregate("T", rollup, measure("count")), 3, "$1", "$2"), "select s, count(*) from t group by rollup (a, s)"},
		{aggregate(aggregate("T", byA, measure("count", "$4", partial), measure("avg", "$4", partial)), whole, measure("count", "$1", final), measure("avg", "$2", final)),
			"select count(x), avg(x) from t"},
		{ofT("$0", over("rank", `"sorts": `+list(by("$1", "DESC_NULLS_LAST"))), call("add", over("count", `"partitions": [$1]`), "#1"), over("lag", "$2", byID),
			over("sum0", "$1", byID, `"boundsType": "BOUNDS_TYPE_ROWS", "lowerBound": {"preceding": {"offset": "2"}}, "upperBound": {"preceding": {"offset": "1"}}`), over("max", "$1", byID)),
			`select id, rank() over (order by a desc), count(*) over (partition by a) + 1, lag(s) over (order by id),
				coalesce(sum(a) over (order by id rows between 2 preceding and 1 preceding), 0), max(a) over () from t`},
		{`{"window": {"input": U, ` + byID + `, "windowFunctions": [{` + invoke("sum", "$1", `"upperBound": {"currentRow": {}}`) + `}]}}`, "select *, sum(a) over (order by id) from u"},
	}
}

func expressions() []example {
	positive := call("gt", "$1", "#1")
	const integer, date = `"outputType": {"i32": {}}`, `"outputType": {"date": {}}`
	return []example{
		{ofT(call("divide", "$1", "#2", integer), call("divide", "$4", "#4"), call("modulus", "$1", "#2"), call("multiply", "$4", "$1"), call("power", "$1", "#2"),
			call("logb", "$0", "#2"), call("bitwise_xor", "$0", "#3"), call("round", "$4", "#1"), call("is_nan", `{"cast": {"type": {"fp64": {}}, "input": $4}}`)),
			"select a // 2, x / 4, a % 2, x * a, a ** 2, log(2, id), xor(id, 3), round(x, 1), isnan(x) from t"},
		{ofT(call("and"), call("or", positive, call("not", positive)), call("xor", positive, call("is_null", "$3")), call("and_not", positive, call("is_not_null", "$3")),
			call("is_not_true", positive), call("is_false", positive), call("is_distinct_from", "$0", "$1"), call("between", "$4", "#1", "#2")),
			"select true, a > 1 or a <= 1, (a > 1) <> (d is null), a > 1 and d is null, a > 1 is not true, a > 1 is false, id is distinct from a, x between 1 and 2 from t"},
		{ofT(call("regexp_replace", "$2", "'(p|n)'", `{"literal": {"string": "<\u00241>"}}`), call("regexp_replace", "$2", "'A'", "'x'", "#1", "#1", option("case_sensitivity", "CASE_INSENSITIVE")),
			call("like", "$2", "'b%'", option("case_sensitivity", "CASE_INSENSITIVE")), call("like", "$2", "'a%'", literal(`"null": {"string": {}}`)),
			call("substring", "$2", "#-1", "#4", option("negative_start", "LEFT_OF_BEGINNING")), call("octet_length", "$2"), call("log1p", "$0")),
			`select regexp_replace(s, '(p|n)', '<\1>', 'g'), regexp_replace(s, '[aA]', 'x'), s ilike 'b%', s like 'a%', left(s, 2), strlen(s), ln(1 + id) from t`},
		{ofT(call("divide", call("power", "$0", "#2", integer), "#3", integer), call("extract", "MONTH", "$3"), toSeconds, literal(`"list": {"values": [{"i32": 1}]}`)),
			"select id * id // 3, month(d), timestamp '2020-01-01 00:00:01', [1] from t"},
		{ofT(call("nullif", "$1", "#1"), call("coalesce", "$1", "$0"), call("least", "$0", "$1"), call("greatest_skip_null", "$0", "$1")),
			"select nullif(a, 1), coalesce(a, id), if(a is null, null, least(id, a)), greatest(id, a) from t"},
		{ofT(call("concat", "$2", "'-'", "$2"), call("concat", "$2", "'!'", option("null_handling", "IGNORE_NULLS")), call("like", "$2", "'a%'"), call("like", "$2", "'a!_b'", "'!'"),
			call("substring", "$2", "#2", "#3"), call("char_length", "$2"), call("trim", "$2", "'a'"), call("strpos", "$2", "'p'"), call("contains", "$2", "'an'")),
			"select s || '-' || s, concat(s, '!'), s like 'a%', s = 'a_b', substr(s, 2, 3), length(s), trim(s, 'a'), strpos(s, 'p'), contains(s, 'an') from t"},
		{ofT(call("extract", "YEAR", "$3"), call("extract", "MONTH", "ZERO", "$3"), call("extract", "SUNDAY_DAY_OF_WEEK", "ONE", "$3"),
			call("add", "$3", literal(`"intervalYearToMonth": {"years": 1, "months": 1}`), date), call("subtract", "$3", literal(`"intervalDayToSecond": {"days": 1, "subseconds": "1500", "precision": 3}`))),
			"select year(d), month(d) - 1, dayofweek(d) + 1, (d + interval 13 month)::date, d - interval '1 day 1.5 seconds' from t"},
		{ofT(`{"ifThen": {"ifs": [{"if": `+positive+`, "then": $4}]}}`, `{"switchExpression": {"match": $1, "ifs": [{"if": {"i32": 1}, "then": 'one'}], "else": $2}}`,
			`{"singularOrList": {"value": $1, "options": [#1, $0]}}`, `{"multiOrList": {"value": [$1, $2], "options": [{"fields": [#1, 'apple']}]}}`,
			`{"cast": {"type": {"i32": {}}, "input": $2, "failureBehavior": "FAILURE_BEHAVIOR_RETURN_NULL"}}`),
			"select if(a > 1, x, null), case a when 1 then 'one' else s end, a in (1, id), a = 1 and s = 'apple', null from t"},
		{project(`{"read": {"virtualTable": {"values": [{}]}}}`, 0, literal(`"i8": -3`), literal(`"fp32": 0.1`), literal(`"fp64": "NaN"`), literal(`"date": -1`),
			literal(`"decimal": {"value": "+////////////////////w==", "precision": 2, "scale": 2}`), literal(`"fixedChar": "a"`), literal(`"varChar": {"value": "b"}`),
			literal(`"binary": "AFw="`), literal(`"time": "3600000001"`), literal(`"precisionTimestamp": {"precision": 3, "value": "-1"}`), literal(`"uuid": "AAECAwQFBgcICQoLDA0ODw=="`)),
			`select -3, 0.1::float, 'nan'::double, date '1969-12-31', -0.05, 'a', 'b', '\x00\x5C'::blob, time '01:00:00.000001',
				timestamp '1969-12-31 23:59:59.999', uuid '00010203-0405-0607-0809-0a0b0c0d0e0f'`},
	}
}

func binary(tb testing.TB, text string) []byte {
	tb.Helper()
	var p pb.Plan
	require.NoError(tb, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(strings.ReplaceAll(text, `"@type"`, `"type"`)), &p))
	data, err := proto.Marshal(&p)
	require.NoError(tb, err)
	return data
}

func TestAnswers(t *testing.T) {
	cat, db := tables(t), database(t)
	_, err := db.ExecContext(t.Context(), schema)
	require.NoError(t, err)
	for _, e := range examples() {
		t.Run(e.sql, func(t *testing.T) { answers(t, db, cat, []byte(e.plan), e.sql) })
	}
}

func TestBinaryPlans(t *testing.T) {
	text := spellOut(rooted(ofT(call("add", "$0", "#1"))), "")
	want, err := substrait.Parse([]byte(text), nil)
	require.NoError(t, err)
	data := binary(t, text)
	got, err := substrait.Parse(data, nil)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	_, err = substrait.Parse(data[:len(data)-1], nil)
	assert.ErrorContains(t, err, "not a Substrait plan")
}

func TestOwnSchemasServeWithoutACatalog(t *testing.T) {
	q, err := substrait.Parse([]byte("\ufeff"+spellOut(rooted(`{"cross": {"left": T, "right": T}}`), "")), nil)
	require.NoError(t, err)
	var scanned []*catalog.Table
	for n := range q.Root.All() {
		if scan, ok := n.Op.(*plan.Scan); ok {
			scanned = append(scanned, scan.Table)
		}
	}
	require.Len(t, scanned, 2)
	assert.Same(t, scanned[0], scanned[1])
	assert.Equal(t, catalog.Column{Name: "ID", Type: catalog.Integer.Type(), NotNull: true}, scanned[0].Columns[0])
	assert.Equal(t, catalog.Column{Name: "X", Type: catalog.DecimalType(10, 2)}, scanned[0].Columns[4])
}

func TestTheRootMayNameTheFieldsOfAStruct(t *testing.T) {
	cat, err := frontend.ParseSchema("", "CREATE TABLE u (id struct(x integer, y struct(z integer)), a bigint)")
	require.NoError(t, err)
	const read = `{"read": {"namedTable": {"names": ["u"]}, "baseSchema": {"names": ["id", "a"]}}}`
	q, err := substrait.Parse([]byte(spellOut(`{"root": {"names": ["r", "x", "y", "z", "n"], "input": `+read+`}}`, "")), cat)
	require.NoError(t, err)
	assert.Equal(t, []string{"r", "n"}, q.Root.Op.(*plan.Output).Names)
}

func refused() map[string]string {
	alone := func(rel string) string { return spellOut(rooted(rel), "") }
	doubling := []string{`{"rel": U}`}
	for i := range 40 {
		doubling = append(doubling, `{"rel": `+set("UNION_ALL", fmt.Sprintf(`{"reference": {"subtreeOrdinal": %d}}`, i), fmt.Sprintf(`{"reference": {"subtreeOrdinal": %d}}`, i))+`}`)
	}
	nullifs := "$1"
	for range 60 {
		nullifs = call("nullif", call("negate", nullifs), "#1")
	}
	return map[string]string{
		"not a Substrait plan, in JSON or in binary":               "select 1",
		"2:3: invalid character":                                   "{\n  relations",
		"it has no root relation":                                  `{"format": 1, "tables": []}`,
		"several root relations":                                   spellOut(rooted("T")+", "+rooted("U"), ""),
		"the root has 1 names for 2 fields":                        spellOut(`{"root": {"input": U, "names": ["a"]}}`, ""),
		`FilterRel has no field "conditon"; did you mean "condit`:  alone(`{"filter": {"input": T, "conditon": $0}}`),
		`"JOIN_TYPE_SIDEWAYS" is not a known JoinType`:             alone(join("SIDEWAYS", "T", "U", "$0")),
		"9 is not a known FailureBehavior":                         alone(ofT(`{"cast": {"type": {"i64": {}}, "input": $0, "failureBehavior": 9}}`)),
		"the join has no expression":                               alone(`{"join": {"type": "JOIN_TYPE_INNER", "left": T, "right": U}}`),
		"with 2 digits of a second":                                alone(ofT(`{"cast": {"type": {"precisionTimestamp": {"precision": 2}}, "input": $2}}`)),
		"nth_value is supported only from position 1":              alone(ofT(over("nth_value", "$0", "#-1"))),
		"DataFusion's function sha256 is not supported":            spellOut(rooted(ofT(call("sha256", "$2"))), byDataFusion),
		"only for a literal of months and days":                    spellOut(rooted(ofT(call("add", "$3", literal(`"intervalDayToSecond": {"seconds": 60}`)))), byDataFusion),
		"in filter: an expression is missing":                      alone(`{"filter": {"input": T}}`),
		"in filter > project: there is no field 5 in a row of 5":   alone(filter(ofT("$5"), "$0")),
		"steps out of 1 subqueries, but is inside 0":               alone(ofT("^0")),
		`unknown table "uu"; did you mean "u"?`:                    alone(strings.Replace(readU, `["u"]`, `["uu"]`, 1)),
		`table "u" has no column "idd"; did you mean "id"?`:        alone(strings.Replace(readU, `"id"`, `"idd"`, 1)),
		"is integer in the catalog and date in the plan":           alone(strings.Replace(readU, `"i64"`, `"date"`, 1)),
		"no extension declares function 7":                         alone(ofT(`{"scalarFunction": {"functionReference": 7}}`)),
		"equal cannot take 1 arguments":                            alone(ofT(call("equal", "$0"))),
		"cannot compare date and integer":                          alone(ofT(call("lt", "$3", "$0"))),
		"the option CASE_INSENSITIVE of contains is not supported": alone(ofT(call("contains", "$2", "'a'", option("case_sensitivity", "CASE_INSENSITIVE")))),
		"the option NULL of divide is not supported":               alone(ofT(call("divide", "$0", "$1", option("on_division_by_zero", "NULL")))),
		"the option SATURATE of sum":                               alone(aggregate("T", `"groupings": []`, measure("sum", "$0", option("overflow", "SATURATE")))),
		"the option ASCII_ONLY of upper":                           alone(ofT(call("upper", "$2", option("char_set", "ASCII_ONLY")))),
		"needs the indexing ONE or ZERO":                           alone(ofT(call("extract", "SUNDAY_DAY_OF_WEEK", "$3"))),
		"only from position 1":                                     alone(ofT(call("regexp_replace", "$2", "'p'", "'x'", "#2", "#0"))),
		"an offset with no count":                                  alone(`{"fetch": {"input": U, "offset": "2"}}`),
		"finer than a microsecond":                                 alone(ofT(literal(`"precisionTimestamp": {"precision": 9, "value": "1"}`))),
		"must name whole files":                                    alone(strings.Replace(readU, `"namedTable": {"names": ["u"]}`, `"localFiles": {"items": [{"uriFile": "u.parquet", "length": "9"}]}`, 1)),
		"the relation 7, which does not enclose it":                alone(ofT(anchored(1))),
		`"sum" is not a supported scalar function`:                 alone(ofT(call("sum", "$0"))),
		"extracting US_WEEK is not supported":                      alone(ofT(call("extract", "US_WEEK", "$3"))),
		"mine is not a supported aggregate function":               alone(aggregate("T", `"groupings": []`, measure("mine", "$0"))),
		"a window function must be in a project":                   alone(filter("T", over("rank"))),
		"an expression of kind dynamicParameter":                   alone(ofT(`{"dynamicParameter": {}}`)),
		"a decimal literal needs 16 bytes":                         alone(ofT(literal(`"decimal": {"value": "AA==", "precision": 3}`))),
		"in write: this kind of relation is not supported":         alone(`{"write": {"input": T}}`),
		`the enhancement "example.com/Sample" is not supported`:    alone(`{"sort": {"input": T, "advancedExtension": {"enhancement": {"@type": "example.com/Sample"}}}}`),
		"a subtree refers to itself":                               spellOut(`{"rel": {"reference": {}}}, `+rooted(`{"reference": {}}`), ""),
		"past the limit of 20000 relations":                        spellOut(strings.Join(doubling, ", ")+", "+rooted(`{"reference": {"subtreeOrdinal": 40}}`), ""),
		"past the limit of 1000000 expression terms":               alone(ofT(nullifs)),
		"past the limit of 3000 levels":                            alone(strings.Repeat(`{"fetch": {"input": `, 3001) + "U" + strings.Repeat("}}", 3001)),
		"exceeded max depth":                                       alone(strings.Repeat(`{"fetch": {"input": `, 100_000) + "U" + strings.Repeat("}}", 100_000)),
	}
}

func TestRefusals(t *testing.T) {
	cat := tables(t)
	for want, text := range refused() {
		_, err := substrait.Parse([]byte(text), cat)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzParse checks that any bytes give an error, or a plan with the output that it names.
func FuzzParse(f *testing.F) {
	cat := tables(f)
	for _, e := range examples() {
		f.Add(binary(f, e.plan))
	}
	f.Add([]byte(examples()[1].plan))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, cat := range []*catalog.Catalog{cat, nil} {
			if q, err := substrait.Parse(data, cat); err == nil {
				require.True(t, q.Root.Op.(*plan.Output).Uses().SubsetOf(q.Root.Inputs[0].Logical.Cols))
			}
		}
	})
}
