package estimate_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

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

func TestAChainThatAddsColumnsDoesNotCopyThoseBefore(t *testing.T) {
	allocated := func(links props.ColID) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		marks(links)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	assert.Less(t, allocated(1000)/allocated(500), 3.0)
}

func TestTwoChainsFromOneLinkKeepTheirOwnColumns(t *testing.T) {
	for last := props.ColID(2); last < 10; last++ {
		stem := marks(last)
		one, other := marked(stem, 20), marked(stem, 30)
		assert.InDelta(t, 2, one.Logical.Values.Column(20).Distinct, 0)
		assert.InDelta(t, 2, other.Logical.Values.Column(30).Distinct, 0)
	}
}
