package joingraph

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/cost"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// tables are n scans of n columns each. An edge between i and j equates column
// j of table i with column i of table j, so no two edges share a column.
type tables struct {
	columns plan.Columns
	scans   []*plan.Scan
}

func estimator() search.Estimator { return cost.NewEstimator(settings.Default()) }

func newTables(n int) *tables {
	ts := &tables{}
	for i := range n {
		table := &catalog.Table{Name: fmt.Sprint("t", i), Rows: new(float64(1000 + i))}
		scan := &plan.Scan{Table: table}
		for j := range n {
			table.Columns = append(table.Columns, catalog.Column{Name: fmt.Sprint("c", j), Type: catalog.Type{Kind: catalog.Integer}})
			scan.Cols = append(scan.Cols, plan.ScanCol{Col: ts.columns.New(table.Columns[j].Name, table.Columns[j].Type), Index: j})
		}
		ts.scans = append(ts.scans, scan)
	}
	return ts
}

// leftDeep joins the tables in order. Table j comes in by kind(j), on its edges to earlier ones.
func (ts *tables) leftDeep(edge func(i, j int) bool, kind func(j int) plan.JoinKind) *plan.Node {
	root := search.NewNode(estimator(), ts.scans[0])
	for j := 1; j < len(ts.scans); j++ {
		join := &plan.Join{Kind: kind(j)}
		for i := range j {
			if edge(i, j) {
				join.Keys = append(join.Keys, plan.JoinKey{Left: ts.scans[i].Cols[j].Col, Right: ts.scans[j].Cols[i].Col})
			}
		}
		root = search.NewNode(estimator(), join, root, search.NewNode(estimator(), ts.scans[j]))
	}
	return root
}

func inner(int) plan.JoinKind { return plan.Inner }
func chain(i, j int) bool     { return j == i+1 }
func star(i, _ int) bool      { return i == 0 }
func clique(int, int) bool    { return true }

func pairsOf(root *plan.Node, limit int) (*Graph, []Pair, bool) {
	g := takeApart(root, func(n *plan.Node) *plan.Node { return n })
	pairs, all := g.Pairs(limit, logicals(g.Relations()), estimator())
	return g, pairs, all
}

// The counts are the closed forms of Ono and Lohman (VLDB 1990).
func TestEachConnectedPairIsFoundOnce(t *testing.T) {
	const n = 7
	for name, test := range map[string]struct {
		edge  func(i, j int) bool
		pairs int
	}{
		"chain":  {chain, (n*n*n - n) / 6},
		"cycle":  {func(i, j int) bool { return chain(i, j) || j-i == n-1 }, (n*n*n - 2*n*n + n) / 2},
		"star":   {star, (n - 1) << (n - 2)},
		"clique": {clique, (2187 - 1<<(n+1) + 1) / 2},
	} {
		g, pairs, all := pairsOf(newTables(n).leftDeep(test.edge, inner), 1<<20)
		assert.True(t, all, name)
		assert.Len(t, pairs, test.pairs, name)
		requireBuildable(t, g, pairs)
	}
}

// requireBuildable checks that inputs come first, and that every way to build a
// result gives the same columns.
func requireBuildable(t *testing.T, g *Graph, pairs []Pair) {
	t.Helper()
	built := map[Result]*props.Logical{}
	for i, l := range logicals(g.Relations()) {
		built[Result(i)] = l
	}
	for _, p := range pairs {
		require.NotNil(t, built[p.Left])
		require.NotNil(t, built[p.Right])
		j, inputs := g.Join(p), []*props.Logical{built[p.Left], built[p.Right]}
		require.True(t, j.Uses().SubsetOf(inputs[0].Cols.Union(inputs[1].Cols)))
		if built[p.Out] == nil {
			built[p.Out] = new(j.Derive(inputs))
		}
		require.Equal(t, built[p.Out].Cols, j.OutputCols(inputs))
	}
	require.NotNil(t, built[g.Whole()])
}

func TestPastTheLimitAHeuristicStillJoinsEverything(t *testing.T) {
	for _, n := range []int{12, 70} {
		g, pairs, all := pairsOf(newTables(n).leftDeep(clique, inner), 1000)
		assert.False(t, all)
		assert.LessOrEqual(t, len(pairs), 1000)
		requireBuildable(t, g, pairs)
	}
}

func TestTheRightInputOfAnOuterJoinStaysAlone(t *testing.T) {
	for _, kind := range []plan.JoinKind{plan.Left, plan.Semi, plan.Anti} {
		// t0 ⋈ t1, then t2 by kind on t0, then t3 by an inner join on t0.
		g, pairs, _ := pairsOf(newTables(4).leftDeep(star, func(j int) plan.JoinKind {
			if j == 2 {
				return kind
			}
			return plan.Inner
		}), 1000)
		requireBuildable(t, g, pairs)
		places := 0
		for _, p := range pairs {
			require.NotEqual(t, Result(2), p.Left)
			if p.Right == 2 {
				places++
				assert.Equal(t, kind, g.Join(p).Kind)
				assert.True(t, g.results[p.Left].relations.has(0))
			}
		}
		assert.Equal(t, 4, places, "above t0 with any of t1 and t3")
	}
}

func TestConnectAvoidsACrossJoin(t *testing.T) {
	ts := newTables(3)
	written := ts.leftDeep(func(_, j int) bool { return j == 2 }, inner)
	root, _ := Connect(written, &ts.columns)
	assert.Equal(t, written.Logical.Cols, root.Logical.Cols)
	for n := range root.All() {
		if j, ok := n.Op.(*plan.Join); ok {
			assert.Len(t, j.Keys, 1)
		}
	}
}
