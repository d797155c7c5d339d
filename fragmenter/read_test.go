package fragmenter_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render"
	"github.com/weir/weir/verify/check"
)

func saved(t testing.TB, p *fragmenter.Plan) []byte {
	data, err := json.Marshal(p)
	require.NoError(t, err)
	return data
}

func text(t testing.TB, p *fragmenter.Plan) string {
	var out strings.Builder
	require.NoError(t, render.Text(&out, p))
	return out.String()
}

func TestRoundTrip(t *testing.T) {
	for _, name := range builtin.Names() {
		tables, err := builtin.Catalog(name)
		require.NoError(t, err)
		queries, err := builtin.Queries(name)
		require.NoError(t, err)
		for i := 0; i < len(queries); i += 1 + len(queries)/30 {
			q := queries[i]
			pairs := []string{"", "task_concurrency=4 cte_materialization_strategy=ALL", "exchange_materialization_strategy=ALL"}[i%3]
			p := plantest.Result(t, tables, plantest.Greedy, pairs, q.SQL).Plan
			data := saved(t, p)
			read, err := fragmenter.Read(data)
			require.NoError(t, err, q.Name)
			require.NoError(t, check.Plan(read), q.Name)
			require.Equal(t, string(data), string(saved(t, read)), q.Name)
			require.Equal(t, text(t, p), text(t, read), q.Name)
		}
	}
}

// The file holds a plan a line, and between them every operator and routing of
// format 1. It must never be written again.
func format1(t testing.TB) [][]byte {
	data, err := os.ReadFile("testdata/format1.jsonl")
	require.NoError(t, err)
	return bytes.Split(bytes.TrimSpace(data), []byte("\n"))
}

func TestPlansOfFormat1StillOpen(t *testing.T) {
	seen := map[string]bool{}
	for _, data := range format1(t) {
		p, err := fragmenter.Read(data)
		require.NoError(t, err)
		require.NoError(t, check.Plan(p), p.Query)
		for _, f := range p.Fragments {
			seen[string(f.Output.Kind)] = true
			for n := range f.Root.All() {
				seen[n.Op.Name()] = true
			}
		}
	}
	for name := range strings.FieldsSeq(`gather hash broadcast round_robin Scan Values Filter Project HashJoin MergeJoin Aggregate
		MarkDistinct Expand Window GroupLimit Limit TopN Sort UnionAll Output LocalExchange RemoteSource TempWrite TempFinish TempScan`) {
		assert.True(t, seen[name], name)
	}
}

func TestReadsFilesAsEditorsSaveThem(t *testing.T) {
	data := saved(t, plantest.Plan(t, plantest.Memo, "", joinAB))
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, data, "", "\t"))
	wide := []byte{0xFF, 0xFE}
	for _, b := range data {
		wide = append(wide, b, 0)
	}
	for _, variant := range [][]byte{wide, []byte("\uFEFF" + strings.ReplaceAll(indented.String(), "\n", "\r\n") + "\r\n")} {
		p, err := fragmenter.Read(variant)
		require.NoError(t, err)
		assert.Equal(t, string(data), string(saved(t, p)))
	}
}

func TestReadRefuses(t *testing.T) {
	good := string(saved(t, plantest.Plan(t, plantest.Greedy, materialized, joinAB)))
	edit := func(old, with string) string {
		require.Contains(t, good, old)
		return strings.Replace(good, old, with, 1)
	}
	for want, data := range map[string]string{
		"not JSON":                              good[:len(good)/2],
		"a file holds only one":                 good + "\n" + good,
		`"format" is missing`:                   "{}",
		"only the error of a query that failed": `{"query": "q", "error": "no such table"}`,
		"format 2 is newer":                     edit(`"format":1`, `"format":2`),
		"workers must be from 1":                edit(`"workers":4`, `"workers":0`),
		`"workers" cannot be a JSON string`:     edit(`"workers":4`, `"workers":"4"`),
		`unknown operator "HashJion"`:           edit(`"HashJoin"`, `"HashJion"`),
		"the routing must be one of":            edit(`"kind":"gather"`, `"kind":"scatter"`),
		"partitioning must be one of":           edit(`"partitioning":"single"`, `"partitioning":"one"`),
		"a remote source reads fragment 0":      edit(`"fragment":1`, `"fragment":0`),
		"no section writes table 7":             edit(`"args":{"table":1,"cols"`, `"args":{"table":7,"cols"`),
		`reads table "q", which is not in`:      edit(`"table":"a"`, `"table":"q"`),
		"there is no column 999":                edit(`"keys":[{"left":`, `"keys":[{"left":999,"was":`),
		"lifespans must be from 1":              edit(`"lifespans":1,`, `"lifespans":-1,`),
		"ids count from 0":                      edit(`"id":1`, `"id":5`),
	} {
		_, err := fragmenter.Read([]byte(data))
		assert.ErrorContains(t, err, want)
	}
}

// survives requires that whatever Read accepts can be printed, checked and saved
// again, and reports whether it accepted data.
func survives(t *testing.T, data []byte) bool {
	p, err := fragmenter.Read(data)
	if err != nil {
		return false
	}
	require.NoError(t, p.Validate())
	_ = check.Plan(p)
	require.NoError(t, render.Text(io.Discard, p))
	require.NoError(t, render.DOT(io.Discard, p))
	require.NoError(t, render.Diff(io.Discard, render.Side{Plan: p}, render.Side{Plan: p}))
	if again, err := json.Marshal(p); err == nil {
		_, err = fragmenter.Read(again)
		require.NoError(t, err)
	}
	return true
}

func FuzzRead(f *testing.F) {
	for _, data := range format1(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { survives(t, data) })
}

// Edits to one value reach deeper than edits to bytes, which mostly break the syntax.
func TestSurvivesEditedValues(t *testing.T) {
	values := regexp.MustCompile(`"[^"]*"[,\]}]|-?\d+[,\]}]|true[,}]|\[[\d,]*\][,\]}]`)
	edits := []string{"null", "0", "1", "2", "3", "7", "-1", "1e99", "[]", "[1]", "[2,1]", "{}", `""`, "false",
		`"not"`, `"case"`, `"cast"`, `"hash"`, `"gather"`, `"mark"`, `"full"`, `"final"`, `"avg"`, `"Filter"`, `"Values"`, `"single"`}
	random, accepted := rand.New(rand.NewPCG(1, 1)), 0
	for _, data := range format1(t) {
		spans := values.FindAllIndex(data[:bytes.Index(data, []byte(`"sections"`))], -1)
		for range 80 {
			at := spans[random.IntN(len(spans))]
			if survives(t, slices.Concat(data[:at[0]], []byte(edits[random.IntN(len(edits))]), data[at[1]-1:])) {
				accepted++
			}
		}
	}
	assert.Greater(t, accepted, 20)
}
