package estimate_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/cost/estimate"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// marks returns column 1 of a table, and the markers from 2 up to last.
func marks(last props.ColID) *plan.Node {
	table := &catalog.Table{Name: "t", Columns: []catalog.Column{{Name: "k", Type: catalog.BigInt.Type()}}}
	n := search.NewNode(estimate.New(settings.Default()), &plan.Scan{Table: table, Cols: []plan.ScanCol{{Col: 1}}})
	for marker := props.ColID(2); marker <= last; marker++ {
		n = marked(n, marker)
	}
	return n
}

func marked(n *plan.Node, marker props.ColID) *plan.Node {
	return search.NewNode(estimate.New(settings.Default()), &plan.MarkDistinct{Keys: []props.ColID{1}, Marker: marker}, n)
}

func allocated(by func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	by()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestAChainThatAddsColumnsDoesNotCopyThoseBefore(t *testing.T) {
	assert.Less(t, allocated(func() { marks(1000) })/allocated(func() { marks(500) }), 3.0)
}

func TestTwoChainsFromOneLinkKeepTheirOwnColumns(t *testing.T) {
	for last := props.ColID(2); last < 10; last++ {
		stem := marks(last)
		one, other := marked(stem, 20), marked(stem, 30)
		assert.InDelta(t, 2, one.Logical.Values.Column(20).Distinct, 0)
		assert.InDelta(t, 2, other.Logical.Values.Column(30).Distinct, 0)
	}
}

// joinedOnKey returns so many copies of a table of 5,000 rows, each joined to the last on its key.
func joinedOnKey(copies props.ColID) *plan.Node {
	e := estimate.New(settings.Default())
	table := &catalog.Table{Name: "t", Rows: new(5000.0), PrimaryKey: []string{"k"}, Columns: []catalog.Column{{Name: "k", Type: catalog.BigInt.Type()}}}
	scan := func(id props.ColID) *plan.Node {
		return search.NewNode(e, &plan.Scan{Table: table, Cols: []plan.ScanCol{{Col: id}}})
	}
	n := scan(1)
	for id := props.ColID(2); id <= copies; id++ {
		n = search.NewNode(e, &plan.Join{Kind: plan.Inner, Keys: []plan.JoinKey{{Left: id - 1, Right: id}}, Omit: props.Cols(id - 1)}, n, scan(id))
	}
	return n
}

func TestAVeryLongChainOfJoinsDoesNotReadEveryTableAtEachLink(t *testing.T) {
	assert.Less(t, allocated(func() { joinedOnKey(1000) })/allocated(func() { joinedOnKey(500) }), 2.5)

	all := joinedOnKey(300).Logical.Estimate
	assert.InEpsilon(t, 5000, all.Rows, 0.01)
	subject, ok := estimate.SubjectOf(all)
	require.True(t, ok)
	assert.Len(t, subject.Relations, 300)
}

func TestHeavyValuesOfAnEvenExpressionTakeAPartOfTheSample(t *testing.T) {
	e, orders := estimate.New(settings.Default()), benchmarkCatalog(t, "tpch").Table("orders")
	at := slices.IndexFunc(orders.Columns, func(c catalog.Column) bool { return c.Name == "o_totalprice" })
	price := plan.Col(1, orders.Columns[at].Type)
	doubled := func() *plan.Node {
		scan := search.NewNode(e, &plan.Scan{Table: orders, Cols: []plan.ScanCol{{Col: 1, Index: at}}})
		return search.NewNode(e, &plan.Project{Items: []plan.Item{{Col: 2, Expr: plan.Call(plan.Mul, price.Type, price, plan.Literal("2", price.Type))}}}, scan)
	}
	require.Empty(t, doubled().Logical.Heavy(2))
	assert.Less(t, allocated(func() { doubled().Logical.Heavy(2) })/float64(orders.Sample.Len()), 30.0)
}
