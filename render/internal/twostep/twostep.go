// Package twostep splits aggregates for engines that are driven through SQL.
package twostep

import (
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/search"
)

// Rule aggregates in two steps as the GROUP BY of Spark and of Trino does:
//
//	Aggregate(x)   =>   Aggregate final(exchange on all keys(Aggregate partial(x)))
//
// Neither can be made to exchange states on only some of the keys.
func Rule() rules.Rule {
	r := rules.On("SplitAggregate", func(c *rules.Context, a *plan.Aggregate, in []*memo.Group) {
		if a.Step.Partial() {
			return
		}
		if partial, final, ok := a.Split(c.Columns); ok {
			c.Emit(&Final{*final}, c.Add(partial, in[0]))
		}
	})
	r.Essential = true
	return r
}

// Final is a final aggregate that wants its states hashed on all its keys.
// It exists only in the memo: what it offers is the plain aggregate.
type Final struct{ plan.Aggregate }

// Require implements [search.Physical].
func (f *Final) Require(site *search.Site, want *props.Required) {
	keys, need := props.Cols(f.Keys...), props.Exactly(props.Partitioning{Keys: f.Keys})
	switch {
	case want.Local() || want.Nulls == props.NullsEverywhere:
	case keys.Empty():
		if want.Kind == props.Single {
			site.Offer(&f.Aggregate, props.Required{Distribution: props.OnSingleNode()})
		}
	case want.Kind == props.Exact && want.Func == nil && props.Cols(want.Keys...) == keys && len(want.Keys) == keys.Len():
		need.Keys = want.Keys
		fallthrough
	case want.Kind == props.Any, want.Kind == props.Together && keys.SubsetOf(site.Out.Closure(props.Cols(want.Keys...))):
		site.Offer(&f.Aggregate, props.Required{Distribution: need})
	}
}
