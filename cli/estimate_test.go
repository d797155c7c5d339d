package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
)

func TestTruthUsesNoSamplesWherePlanningDoesNot(t *testing.T) {
	var branches, patterns []string
	for i := range 50 {
		branches = append(branches, fmt.Sprint("SELECT s FROM t WHERE k > ", i))
		patterns = append(patterns, fmt.Sprintf("lower(s) NOT LIKE '%%w%d%%'", i))
	}
	query := "SELECT s FROM (" + strings.Join(branches, " UNION ALL ") + ") u WHERE " + strings.Join(patterns, " AND ") +
		" UNION ALL SELECT s FROM t AS plain WHERE k = 1 AND s = 'a'"
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("t.csv", []byte("k,s\n"+strings.Repeat("1,a\n2,b\n", 2500)), 0o600))

	var out, messages strings.Builder
	status := cli.Run(t.Context(), weir.New, strings.Fields("estimate - --truth --data . --format json"), strings.NewReader(query), &out, &messages)
	require.Zero(t, status, messages.String())
	assert.Contains(t, messages.String(), "use no samples")
	assert.Contains(t, out.String(), `{"relations":["plain"],"rows":2500,"estimated":1250,`)
}
