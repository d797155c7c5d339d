package fragmenter_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/cost"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/settings"
)

const (
	materialized = plantest.Partitioned + " exchange_materialization_strategy=ALL"
	joinAB       = "SELECT a.v, b.v FROM a JOIN b ON a.k = b.k"
	// diamond reads t from two sections, which a third joins.
	diamond = `WITH t AS (SELECT k, j, v FROM a)
		SELECT x.n, y.n FROM (SELECT k, sum(v) n FROM t GROUP BY k) x JOIN (SELECT j, max(v) n FROM t GROUP BY j) y ON x.k = y.j`
)

func scanned(nodes []*plan.Node) []string {
	var names []string
	for _, n := range nodes {
		names = append(names, n.Op.(*plan.Scan).Table.Name)
	}
	return names
}

func TestAFragmentForEachExchange(t *testing.T) {
	p := plantest.Plan(t, plantest.Greedy, plantest.Partitioned, joinAB)
	require.Len(t, p.Fragments, 4)
	join, names := p.Fragments[1], p.Namer()
	assert.Equal(t, fragmenter.Hash, join.Partitioning)
	assert.Equal(t, []fragmenter.FragmentID{2, 3}, join.Children)
	assert.Len(t, join.RemoteSources(), 2)
	assert.Empty(t, join.ScanOrder())
	assert.ElementsMatch(t, []string{"a.k", "a.v", "b.k", "b.v"}, strings.Split(names.List(join.Variables().List()), ", "))
	assert.Equal(t, "a.v, b.v", names.List(join.Output.Cols))
	assert.Equal(t, "hash(b.k)", p.Fragments[3].Output.Describe(names))
	assert.Len(t, p.Sections, 1)
}

func TestBuildSidesAreScannedFirst(t *testing.T) {
	p := plantest.Plan(t, plantest.Greedy, plantest.Partitioned, "SELECT c.v, sa.v, sb.v FROM c JOIN sa ON c.k = sa.k JOIN sb ON c.k = sb.k")
	assert.Equal(t, []string{"sb", "sa", "c"}, scanned(p.Fragments[1].ScanOrder()))
}

func TestExecutionDescriptor(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT c.v, sa.v FROM c JOIN sa ON c.k = sa.k":                      "dynamic 16 [sa c]",
		"SELECT c.k, sum(c.v + a.v) FROM c JOIN a ON c.k = a.k GROUP BY c.k": "fixed 16 [c]",
		"SELECT c.k, sum(c.v + a.v) FROM c CROSS JOIN a GROUP BY c.k":        "dynamic 16 [c]",
		"SELECT c.v FROM c": "ungrouped 1 []",
		"SELECT c.v, a.v FROM (SELECT k, sum(v) v FROM c GROUP BY k) c FULL JOIN a USING (k)": "ungrouped 1 []",
	} {
		e := plantest.Plan(t, plantest.Greedy, plantest.Partitioned, sql).Fragments[1].Execution
		assert.Equal(t, want, fmt.Sprint(e.Strategy, " ", e.Lifespans, " ", scanned(e.Scans)), sql)
	}
}

func TestSectionsFormADAG(t *testing.T) {
	p := plantest.Plan(t, plantest.Greedy, materialized+" cte_materialization_strategy=ALL", diamond)
	assert.Equal(t, [][]fragmenter.SectionID{{3}, {1, 2}, {0}}, p.Waves())
	assert.Equal(t, []fragmenter.SectionID{3, 1, 2, 0}, p.Order())
	assert.Equal(t, []fragmenter.SectionID{3, 1, 2, 0}, p.Rerun(3))
	assert.Equal(t, []fragmenter.SectionID{2, 0}, p.Rerun(2))
	assert.Equal(t, []fragmenter.SectionID{0}, p.Rerun(0))
	assert.Equal(t, p.Sections[2], p.Writer(p.Sections[2].Table))
	assert.Nil(t, p.Writer(9))
	assert.Nil(t, p.Written(9))
}

func TestFragmentCostsAddUp(t *testing.T) {
	for _, pairs := range []string{"", materialized, "cte_materialization_strategy=ALL task_concurrency=4"} {
		p, sum := plantest.Plan(t, plantest.Memo, pairs, diamond), 0.0
		for _, f := range p.Fragments {
			sum += f.Cost()
		}
		assert.InEpsilon(t, p.Cost, sum, 1e-9, pairs)
	}
}

func TestLocalExchangesCutNothing(t *testing.T) {
	one, four := plantest.Plan(t, plantest.Memo, "", diamond), plantest.Plan(t, plantest.Memo, "task_concurrency=4", diamond)
	assert.Len(t, four.Fragments, len(one.Fragments))
	assert.Contains(t, plantest.Shape(t, four), "LocalExchange")
	assert.NotContains(t, plantest.Shape(t, one), "LocalExchange")
}

func TestCutLeavesItsInputAlone(t *testing.T) {
	r := plantest.Result(t, plantest.Catalog(t), plantest.Memo, materialized+" task_concurrency=2", diamond)
	again, err := r.Cut(r.Root)
	require.NoError(t, err)
	assert.Equal(t, plantest.Shape(t, r.Plan), plantest.Shape(t, again))
}

func TestCutRefusesAnUnmetNeed(t *testing.T) {
	r, s := plantest.Result(t, plantest.Catalog(t), plantest.Greedy, plantest.Partitioned, joinAB), settings.Default()
	for n := range r.Root.All() {
		if _, ok := n.Op.(*plan.HashJoin); ok {
			n.Inputs[1] = n.Inputs[1].Inputs[0]
		}
	}
	_, err := fragmenter.Cut(r.Root, r.Plan.Columns, s, cost.NewModel(s))
	require.ErrorContains(t, err, "HashJoin: input 1 must be hash(")
	_, err = fragmenter.Cut(nil, r.Plan.Columns, s, cost.NewModel(s))
	require.ErrorContains(t, err, "no plan")
}

func TestWarnsOfManyFragments(t *testing.T) {
	sql := strings.Join(slices.Repeat([]string{"SELECT DISTINCT k FROM a"}, 60), " UNION ALL ")
	p := plantest.Plan(t, plantest.Greedy, "", sql)
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "121 fragments")
}
