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

// pairsOf returns the joins that Exhaustive offers for root, inputs first.
func (ts *tables) pairsOf(root *plan.Node, limit int) (*Graph, []Pair, bool) {
	g, _ := nodes(&ts.columns, estimator()).Graph(root.Op, root.Inputs, limit)
	orders, seen := Exhaustive(g, limit), map[Set]bool{}
	var pairs []Pair
	var visit func(s Set)
	visit = func(s Set) {
		if seen[s] {
			return
		}
		seen[s] = true
		for p := range orders.Splits(s) {
			visit(p.left)
			visit(p.right)
			pairs = append(pairs, p)
		}
	}
	visit(g.All())
	return g, pairs, orders.Complete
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
		ts := newTables(n)
		g, pairs, all := ts.pairsOf(ts.leftDeep(test.edge, inner), 1<<20)
		sets := map[Set]bool{}
		for _, p := range pairs {
			sets[p.Union()] = true
		}
		size := test.pairs + SetSize*len(sets)
		assert.Equal(t, size, g.size(size), name)
		assert.True(t, all, name)
		assert.Len(t, pairs, test.pairs, name)
		requireBuildable(t, g, pairs)
	}
}

// requireBuildable checks that inputs come first, and that every way to build a
// result gives the same columns.
func requireBuildable(t *testing.T, g *Graph, pairs []Pair) {
	t.Helper()
	for _, p := range pairs {
		j, inputs := g.Join(p), []*props.Logical{g.describe(p.left), g.describe(p.right)}
		require.NotContains(t, inputs, (*props.Logical)(nil))
		require.True(t, j.Uses().SubsetOf(inputs[0].Cols.Union(inputs[1].Cols)))
		require.Equal(t, g.Describe(p).Cols, j.OutputCols(inputs))
	}
	require.NotNil(t, g.describe(g.All()))
}

func TestPastTheLimitAHeuristicStillJoinsEverything(t *testing.T) {
	for _, n := range []int{12, 70} {
		ts := newTables(n)
		g, pairs, all := ts.pairsOf(ts.leftDeep(clique, inner), 1000)
		assert.False(t, all)
		assert.LessOrEqual(t, len(pairs), 1000)
		requireBuildable(t, g, pairs)
	}
}

func TestTheRightInputOfAnOuterJoinStaysAlone(t *testing.T) {
	for _, kind := range []plan.JoinKind{plan.Left, plan.Semi, plan.Anti} {
		// t0 ⋈ t1, then t2 by kind on t0, then t3 by an inner join on t0.
		ts := newTables(4)
		g, pairs, _ := ts.pairsOf(ts.leftDeep(star, func(j int) plan.JoinKind {
			if j == 2 {
				return kind
			}
			return plan.Inner
		}), 1000)
		requireBuildable(t, g, pairs)
		places := 0
		for _, p := range pairs {
			require.NotEqual(t, Single(2), p.left)
			if p.right == Single(2) {
				places++
				assert.Equal(t, kind, g.Join(p).Kind)
				assert.True(t, p.left.Has(0))
			}
		}
		assert.Equal(t, 4, places, "above t0 with any of t1 and t3")
	}
}

func TestConnectAvoidsACrossJoin(t *testing.T) {
	ts := newTables(3)
	written := ts.leftDeep(func(_, j int) bool { return j == 2 }, inner)
	root := Connect(written, &ts.columns)
	assert.Equal(t, written.Logical.Cols, root.Logical.Cols)
	for n := range root.All() {
		if j, ok := n.Op.(*plan.Join); ok {
			assert.Len(t, j.Keys, 1)
		}
	}
}

// The counts are of the bracketings of a chain of four, which are five, or of one.
func TestOuterJoinsReassociateWhereNullsAreRejected(t *testing.T) {
	for _, kind := range []plan.JoinKind{plan.Left, plan.Full} {
		for nullSafe, want := range map[bool]int{false: 5, true: 1} {
			ts := newTables(4)
			root := ts.leftDeep(chain, func(int) plan.JoinKind { return kind })
			for n := range root.All() {
				if j, ok := n.Op.(*plan.Join); ok {
					j.Keys[0].NullSafe = nullSafe
				}
			}
			g, pairs, _ := ts.pairsOf(root, 1000)
			trees := map[Set]int{Single(0): 1, Single(1): 1, Single(2): 1, Single(3): 1}
			for _, p := range pairs {
				trees[p.Union()] += trees[p.left] * trees[p.right]
			}
			assert.Equal(t, want, trees[g.All()], "%s joins, null-safe: %v", kind, nullSafe)
		}
	}
}

func TestKeysThatCanBeToldApartDoNotStandInForEachOther(t *testing.T) {
	var columns plan.Columns
	values := func() *plan.Node {
		return plan.NewNode(&plan.Values{Cols: []props.ColID{columns.New("x", catalog.Type{Kind: catalog.Double})}})
	}
	root := Connect(plan.NewNode(&plan.Join{Kind: plan.Inner, Keys: []plan.JoinKey{{Left: 1, Right: 2}}}, values(), values()), &columns)
	assert.IsType(t, &plan.Join{}, root.Op, "no projection copies 0.0 in place of -0.0")
}

func TestReorderKeepsTheEstimatesOfTheWrittenJoins(t *testing.T) {
	ts := newTables(4)
	root := ts.leftDeep(chain, func(int) plan.JoinKind { return plan.Left })
	free := func(*plan.Join, *props.Logical, *props.Logical, *props.Logical) float64 { return 0 }
	assert.Same(t, root.Logical, Reorder(root, &ts.columns, 1000, estimator(), free).Logical)
}
