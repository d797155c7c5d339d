package trinosql

import (
	"cmp"
	"errors"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/render/internal/portable"
	"github.com/weir/weir/render/internal/twostep"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/settings"
)

// maxBroadcast is Trino's default for join_max_broadcast_table_size, which it
// ignores once the distribution is fixed.
const maxBroadcast = 100 * settings.Megabyte

// Target narrows o to the plans that Trino can be made to follow. It changes
// the built-in parts, which it knows by name, and leaves any others. A setting
// that asks for something that Trino lacks is overridden, and reported as an error.
func Target(o *weir.Optimizer) error {
	s := &o.Settings
	err := contradiction(s)
	s.TaskConcurrency, s.GroupedExecution, s.RangePartitioning = 1, settings.Off, settings.Off
	s.ExchangeMaterialization, s.CTEMaterialization = settings.MaterializeNone, settings.MaterializeNone
	s.FoldBuckets, s.MaxBroadcastSize = settings.Off, cmp.Or(s.MaxBroadcastSize, maxBroadcast)

	o.Rewrites = append(slices.Clip(o.Rewrites), normalize.Rule{Name: "ForgetLayouts", Rewrite: forgetLayouts})
	portable.Narrow(o, "MergeJoin", "LimitRanks", "LimitWithTies", "LimitByPilot", "LimitExtremes", "LimitPartitions", "LimitEnds", "PoolMatches")
	o.Rules = slices.Clone(o.Rules)
	for i, r := range o.Rules {
		switch {
		case r.Name == "AggregateEarly":
			o.Rules[i] = rules.GroupEarly()
		case r.Name == "SplitAggregate" && s.PartialAggregation != settings.SplitNever:
			o.Rules[i] = twostep.Rule()
		case r.Name == "RuntimeFilter" && s.RuntimeFilters != settings.Off:
			o.Rules[i] = prunesPartitions(r)
		}
		o.Rules[i].ReadsInputs = r.ReadsInputs
	}
	s.PartialAggregation = settings.SplitNever // The other rules and greedy would put partial steps anywhere.
	s.RuntimeFilters = settings.Off            // Semi-join reduction stands in for all but those that prune partitions.
	o.Model = model{CostModel: o.Model, settings: *s}
	return err
}

func contradiction(s *settings.Settings) error {
	switch {
	case s.TaskConcurrency > 1:
		return errors.New("task_concurrency must be 1 for Trino, which places its own local exchanges")
	case s.GroupedExecution == settings.On:
		return errors.New("grouped_execution cannot be true for Trino, which has no lifespans")
	case s.ExchangeMaterialization == settings.MaterializeAll:
		return errors.New("exchange_materialization_strategy cannot be ALL for Trino, which has no temporary tables")
	case s.CTEMaterialization != "" && s.CTEMaterialization != settings.MaterializeNone:
		return errors.New("cte_materialization_strategy must be NONE for Trino, which computes a CTE for each use")
	case s.RangePartitioning == settings.On:
		return errors.New("range_partitioning cannot be true for Trino, which has no such exchange")
	}
	return nil
}
