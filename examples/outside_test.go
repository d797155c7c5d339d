package examples_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
	"github.com/weir/weir/examples/newrule"
	"github.com/weir/weir/examples/rangesort"
	"github.com/weir/weir/settings"
)

func goList(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	return string(out)
}

func TestExamplesUseThePublicAPI(t *testing.T) {
	imports := goList(t, "-f", "{{.Imports}} {{.TestImports}} {{.XTestImports}}", "./...")
	assert.Contains(t, imports, "weir/plan")
	assert.NotContains(t, imports, "/internal")
}

func TestPlanningNeedsNoCgo(t *testing.T) {
	const withCgo = "{{if .CgoFiles}}{{.ImportPath}}{{end}}"
	assert.Contains(t, goList(t, "-deps", "-f", withCgo, "./walk"), "pg_query_go")
	assert.Empty(t, goList(t, "-deps", "-f", withCgo, "./ownparts"))
}

func TestAdditionsAppearInOwnExplore(t *testing.T) {
	optimizer := func(s settings.Settings) *weir.Optimizer {
		o := weir.New(s)
		o.Rules = append(o.Rules, newrule.SemiToInner())
		rangesort.Install(o)
		return o
	}
	const query = "SELECT o_orderkey FROM orders WHERE o_custkey IN (SELECT c_custkey FROM customer) ORDER BY o_orderkey"
	for command, names := range map[string][]string{
		"plan":               {"Concat", "ranges of o_orderkey"},
		"memo":               {"SemiToInner", "SortByRanges", "RangeExchange"},
		"memo --format html": {"SemiToInner", "RangeExchange"},
	} {
		var out, messages strings.Builder
		args := append(strings.Fields(command), "--catalog", "tpch", "--workers", "64", "-")
		require.Zero(t, cli.Run(t.Context(), optimizer, args, strings.NewReader(query), &out, &messages), messages.String())
		for _, name := range names {
			assert.True(t, strings.Contains(out.String(), name), "%s does not show %s", command, name)
		}
	}
}
