package substrait_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/catalog/dataset"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	reader "github.com/weir/weir/frontend/substrait"
	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/substrait"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func database(t *testing.T, script string) *sql.DB {
	t.Helper()
	db, err := duck.Open(t.Context(), duck.Option{Name: "threads", Value: "1"})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), script)
	require.NoError(t, err)
	return db
}

// unsayable matches the window frames that Substrait lacks.
var unsayable = regexp.MustCompile(`(?i)groups between|exclude (current|group|ties)|interval '\d+' \w+ preceding`)

// readsBack writes plans for a query, reads each, plans it again, and has the
// oracle judge the result against the query's SQL.
func readsBack(t *testing.T, db *sql.DB, cat *catalog.Catalog, query string) {
	t.Helper()
	q, err := frontend.Parse(query, cat)
	require.NoError(t, err)
	oracle, err := verify.NewOracle(t.Context(), db, query, q)
	require.NoError(t, err)
	oracle.Run.Batch = true
	optimizer := weir.New(settings.Default())
	substrait.Target(optimizer)
	for _, way := range []struct {
		name   string
		plan   func(context.Context, *plan.Query) (*weir.Result, error)
		encode func(*fragmenter.Plan) ([]byte, error)
	}{{"memo", optimizer.Optimize, substrait.JSON}, {"greedy", optimizer.Greedy, substrait.Binary}} {
		planned, err := way.plan(t.Context(), q)
		require.NoError(t, err, way.name)
		data, err := way.encode(planned.Plan)
		if strings.Contains(query, "lambda") {
			require.ErrorContains(t, err, "cannot be written")
			return
		}
		if unsayable.MatchString(query) {
			require.ErrorContains(t, err, "window frame")
			return
		}
		require.NoError(t, err, way.name)
		again, err := reader.Parse(data, cat)
		require.NoError(t, err, way.name)
		result, err := optimizer.Optimize(t.Context(), again)
		require.NoError(t, err, way.name)
		require.NoError(t, oracle.Judge(t.Context(), result.Plan), way.name)
	}
}

// readBackEach runs readsBack on one query in stride, or on all if exhaustive.
func readBackEach(t *testing.T, db *sql.DB, cat *catalog.Catalog, stride int, queries []frontend.Statement) {
	t.Helper()
	require.NotEmpty(t, queries)
	for i, s := range queries {
		if i%stride == 0 || plantest.Exhaustive() {
			t.Run(filepath.Base(s.File), func(t *testing.T) {
				t.Log(strings.Join(strings.Fields(s.SQL), " "))
				readsBack(t, db, cat, s.SQL)
			})
		}
	}
}

func statements(t *testing.T, pattern string) (all []frontend.Statement) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, file := range files {
		found, err := frontend.Split(file, readFile(t, file))
		require.NoError(t, err)
		all = append(all, found...)
	}
	return all
}

func TestEveryKindOfSQLReadsBack(t *testing.T) {
	schema := readFile(t, "../../frontend/testdata/schema.sql")
	cat, err := frontend.ParseSchema("", schema)
	require.NoError(t, err)
	readBackEach(t, database(t, schema), cat, 5, statements(t, "../../frontend/testdata/answers/*.sql"))
}

func TestTrapsReadBack(t *testing.T) {
	const traps = "../../testdata/traps/"
	cat, err := catalog.Parse([]byte(readFile(t, traps+"catalog-large.json")))
	require.NoError(t, err)
	db := database(t, "SELECT 1")
	require.NoError(t, dataset.Load(t.Context(), db, traps+"data", cat.Tables...))
	readBackEach(t, db, cat, 3, statements(t, traps+"cases/*.sql"))
	readsBack(t, db, cat, "SELECT (v / 2)::int, (v * 0.5)::int, s || '!', substr(s, -1, 1), sum(v) OVER (), json_type(v::varchar::json) FROM a")
	readsBack(t, db, cat, "SELECT j, count(DISTINCT k), avg(v * 0.37), avg(v) FROM a GROUP BY j")
	// The later steps merge the results of a whole aggregate below the join.
	readsBack(t, db, cat, "SELECT a.s, count_if(b.v > 50) FROM a JOIN b ON a.j = b.j GROUP BY 1")
	readsBack(t, db, cat, "SELECT j, count_if(v > 50) FROM a GROUP BY ROLLUP (j)")
	readsBack(t, db, cat, "SELECT j, length(string_agg(s, ', ')), length(string_agg(s, '''') FILTER (WHERE v > 9)) FROM a GROUP BY 1")
}

func TestBenchmarksReadBack(t *testing.T) {
	if !plantest.Exhaustive() {
		t.Skip("takes minutes; set WEIR_EXHAUSTIVE")
	}
	for name, generate := range map[string]string{"tpch": "CALL dbgen(sf = 0.01)", "tpcds": "CALL dsdgen(sf = 0.01)"} {
		cat, err := builtin.Catalog(name)
		require.NoError(t, err)
		queries, err := builtin.Queries(name)
		require.NoError(t, err)
		db := database(t, generate)
		for _, q := range queries {
			t.Run(q.Name, func(t *testing.T) { readsBack(t, db, cat, q.SQL) })
		}
	}
}

// outline lists the relations of a plan from the root down, with what they say of distribution.
func outline(t *testing.T, p *fragmenter.Plan) string {
	t.Helper()
	data, err := substrait.Binary(p)
	require.NoError(t, err)
	again, err := substrait.Binary(p)
	require.NoError(t, err)
	require.Equal(t, data, again)
	var message pb.Plan
	require.NoError(t, proto.Unmarshal(data, &message))
	var words []string
	require.NoError(t, protorange.Options{Stable: true}.Range(message.ProtoReflect(), func(path protopath.Values) error {
		if m, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			words = append(words, describe(t, m.Interface())...)
		}
		return nil
	}, nil))
	return strings.Join(words, " ")
}

func describe(t *testing.T, message proto.Message) (words []string) {
	t.Helper()
	switch m := message.(type) {
	case *pb.ExchangeRel:
		words = append(words, fmt.Sprintf("%s/%d", strings.Trim(strings.TrimPrefix(fmt.Sprintf("%T", m.ExchangeKind), "*substraitpb.ExchangeRel"), "_"), m.PartitionCount))
		for _, key := range m.GetScatterByFields().GetFields() {
			words = append(words, fmt.Sprint("$", key.GetDirectReference().GetStructField().Field))
		}
		if enhancement := m.AdvancedExtension.GetEnhancement(); enhancement != nil {
			var fields structpb.Struct
			require.NoError(t, enhancement.UnmarshalTo(&fields))
			words = append(words, fmt.Sprint(fields.AsMap()))
		}
	case *pb.AggregateRel:
		words = append(words, strings.TrimPrefix(m.Measures[0].Measure.Phase.String(), "AGGREGATION_PHASE_"))
	case *pb.ReadRel:
		words = m.GetNamedTable().Names
	case *pb.JoinRel, *pb.SortRel, *pb.FetchRel, *pb.ReferenceRel:
		words = append(words, string(m.ProtoReflect().Descriptor().Name()))
	}
	return words
}

func TestExchangesAreWritten(t *testing.T) {
	const partitioned = "join_distribution_type=PARTITIONED"
	for _, c := range []struct{ pairs, sql, want string }{
		{"", "select j, avg(v) from a group by j", "SingleTarget/1 INTERMEDIATE_TO_RESULT ScatterByFields/4 $0 INITIAL_TO_INTERMEDIATE a"},
		{"", "select k from a order by k limit 3", "FetchRel SortRel SingleTarget/1 FetchRel SortRel a"},
		{"join_distribution_type=BROADCAST", "select a.v from a left join b on a.k = b.k", "SingleTarget/1 JoinRel a Broadcast/4 b"},
		{partitioned, "select a.id, b.s from a left join b on a.v = b.k", "SingleTarget/1 JoinRel ScatterByFields/4 $1 a ScatterByFields/4 $0 b"},
		{partitioned, "select a.v from c left join a on a.k = c.k",
			"SingleTarget/1 JoinRel c ScatterByFields/4 $0 map[func:map[buckets:16 key_types:bigint name:hive] nulls:together] a"},
		{partitioned, "select k in (select k from b) from a", "SingleTarget/1 JoinRel ScatterByFields/4 $0 a ScatterByFields/4 $0 map[nulls:everywhere] b"},
		{"cte_materialization_strategy=ALL", "with w as (select k from a) select * from w union all select * from w",
			"a SingleTarget/1 ReferenceRel SingleTarget/1 ReferenceRel"},
	} {
		assert.Equal(t, c.want, outline(t, plantest.Plan(t, "greedy", c.pairs, c.sql)), c.sql)
	}
}

func TestAPlanForOneWorkerHasNoExchangesOrPhases(t *testing.T) {
	q, err := frontend.Parse("with w as (select j, avg(v) from a group by j) select * from w union all (select * from w limit 5)", plantest.Catalog(t))
	require.NoError(t, err)
	s := settings.Default()
	s.Workers = 1
	o := weir.New(s)
	substrait.Target(o)
	planned, err := o.Optimize(t.Context(), q)
	require.NoError(t, err)
	assert.Equal(t, "INITIAL_TO_RESULT a FetchRel INITIAL_TO_RESULT a", outline(t, planned.Plan))
}

func TestWhatSubstraitLeavesOpenIsSaid(t *testing.T) {
	for sql, want := range map[string]string{
		"select s || '!' from a":         "ACCEPT_NULLS",
		"select (v / 2)::int from a":     "round_even:fp64_i32",
		"select substr(s, -1, 1) from a": reader.DuckDBExtension,
		"select sum(v) over () from a":   "BOUNDS_TYPE_ROWS",
	} {
		data, err := substrait.JSON(plantest.Plan(t, "greedy", "", sql))
		require.NoError(t, err)
		assert.Contains(t, string(data), want, sql)
	}
}

func TestADeclaredFunctionIsNotWrittenAsTheOneItHides(t *testing.T) {
	for text, f := range map[string]*catalog.Function{
		"SELECT abs(v) FROM a":                       {Name: "abs"},
		"SELECT sum(v) FROM a":                       {Name: "sum", Aggregate: true},
		"SELECT sum(v) OVER (PARTITION BY j) FROM a": {Name: "sum", Aggregate: true},
	} {
		cat := plantest.Catalog(t)
		f.Returns = catalog.Double.Type()
		cat.Functions = append(cat.Functions, f)
		q, err := frontend.Parse(text, cat)
		require.NoError(t, err)
		planned, err := weir.New(settings.Default()).Optimize(t.Context(), q)
		require.NoError(t, err)
		_, err = substrait.JSON(planned.Plan)
		assert.ErrorContains(t, err, "the declared function "+f.Name, text)
	}
}

// An engine that ran such a join as it is written would repeat the rows that have no match.
func TestABroadcastWhoseMatchesArePooledIsRefused(t *testing.T) {
	_, err := substrait.Binary(plantest.Plan(t, plantest.Memo, "", "select x, a.v from (values (1), (2)) t(x) full join a on a.k = x"))
	assert.ErrorContains(t, err, "pool their matches")
}
