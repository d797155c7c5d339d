package examples_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
	"github.com/weir/weir/examples/sortjoin"
	"github.com/weir/weir/settings"
	"github.com/weir/weir/verify/fuzz"
)

func withSortJoin(s settings.Settings) *weir.Optimizer {
	o := weir.New(s)
	sortjoin.Install(o)
	return o
}

func TestAJoinAlgorithmWorksInEveryCommand(t *testing.T) {
	dir := t.TempDir()
	data, saved := filepath.Join(dir, "data"), filepath.Join(dir, "plan.json")
	require.NoError(t, os.Mkdir(data, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(data, "a.csv"), []byte("k,v\n1,10\n2,20\n3,30\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(data, "b.csv"), []byte("k,w\n2,1\n3,2\n3,3\n"), 0o644))
	explore := func(optimizer func(settings.Settings) *weir.Optimizer, status int, args ...string) string {
		t.Helper()
		var out strings.Builder
		query := strings.NewReader("SELECT sum(v * w) AS total FROM a JOIN b USING (k)")
		require.Equal(t, status, cli.Run(t.Context(), optimizer, args, query, &out, &out), out.String())
		return out.String()
	}
	// No hash table fits.
	tight := []string{"-", "--data", data, "--set", "query_max_memory_per_node=1B", "--format", "json"}

	var compared struct{ Memo, Greedy struct{ Cost float64 } }
	explore(withSortJoin, 0, append([]string{"compare", "-o", saved}, tight...)...)
	text, err := os.ReadFile(saved)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &compared))
	assert.Less(t, compared.Memo.Cost, compared.Greedy.Cost)

	explore(withSortJoin, 0, append([]string{"plan", "-o", saved}, tight...)...)
	explore(withSortJoin, 0, "check", saved)
	assert.Contains(t, explore(withSortJoin, 0, "run", "--plan", saved, "--data", data, "--format", "csv"), "total\n170\n")
	assert.Contains(t, explore(weir.New, 1, "check", saved), `unknown operator "SortJoin"`)
}

func TestASortJoinGivesRightAnswers(t *testing.T) {
	report, err := fuzz.Run(t.Context(), fuzz.Options{Seed: 1, Cases: 16, Optimizer: withSortJoin, Set: []string{"query_max_memory_per_node=1kB"}})
	require.NoError(t, err)
	assert.Empty(t, report.Failures)
	assert.Positive(t, report.Features["SortJoin"])
}

func TestAJoinAlgorithmIsWrittenForOtherEngines(t *testing.T) {
	for engine, join := range map[string]string{"trino-sql": "JOIN", "spark-sql": "SHUFFLE_HASH", "substrait": "join"} {
		var out strings.Builder
		args := []string{"emit", "--to", engine, "tpch:q14", "--disable-rule", "HashJoin", "--disable-rule", "SwapHashJoin"}
		require.Zero(t, cli.Run(t.Context(), withSortJoin, args, nil, &out, &out), out.String())
		assert.Contains(t, out.String(), join, engine)
	}
}
