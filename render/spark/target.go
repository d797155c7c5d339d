package spark

import (
	"errors"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/portable"
	"github.com/weir/weir/render/internal/twostep"
	"github.com/weir/weir/rules"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

// Target narrows o to the plans that Spark can be made to follow. It changes
// the built-in parts, which it knows by name, and leaves any others. A setting
// that asks for something that Spark lacks is overridden, and reported as an error.
func Target(o *weir.Optimizer) error {
	s := &o.Settings
	err := contradiction(s)
	s.TaskConcurrency, s.GroupedExecution, s.ExchangeMaterialization = 1, settings.Off, settings.MaterializeNone
	s.RuntimeFilters, s.SkewPartitioning, s.RangePartitioning = settings.Off, settings.Off, settings.Off
	s.FoldBuckets = settings.Off

	o.Rewrites = append(slices.Clip(o.Rewrites), normalize.Rule{Name: "ForgetLayouts", Rewrite: forgetLayouts})
	portable.Narrow(o,
		"AggregateEarly", "LimitRanks", "LimitWithTies", "LimitByPilot", "LimitExtremes", "LimitPartitions", "LimitEnds", // SQL cannot ask for a step that runs within each partition alone.
		"ReduceGroupingKeys",                   // Spark sorts, rather than hashes, to keep any_value of a string.
		"PushLenientPredicates",                // Spark has no TRY.
		"WindowSubqueries", "WindowConditions", // Nor has it frames of GROUPS.
		"JoinElements", // Arrays have no translation.
		"MergingGather", "BucketHash",
	)
	o.Rules = slices.Clone(o.Rules)
	for i, r := range o.Rules {
		switch {
		case r.Name == "SwapHashJoin":
			o.Rules[i] = unlessOneSided(r)
		case r.Name == "SplitAggregate" && s.PartialAggregation != settings.SplitNever:
			o.Rules[i] = twostep.Rule()
		}
	}
	s.PartialAggregation = settings.SplitNever // The other rules and greedy would put partial steps anywhere.
	o.Model = model{o.Model}
	return err
}

func contradiction(s *settings.Settings) error {
	switch {
	case s.TaskConcurrency > 1:
		return errors.New("task_concurrency must be 1 for Spark, which has no local exchanges")
	case s.GroupedExecution == settings.On:
		return errors.New("grouped_execution cannot be true for Spark, which has no lifespans")
	case s.RuntimeFilters == settings.On, s.SkewPartitioning == settings.On, s.RangePartitioning == settings.On:
		return errors.New("runtime_filters, skew_partitioning and range_partitioning cannot be true for Spark, whose SQL cannot ask for them")
	case s.ExchangeMaterialization == settings.MaterializeAll:
		return errors.New("exchange_materialization_strategy cannot be ALL for Spark, which has no bucketed temporary tables")
	}
	return nil
}

// unlessOneSided keeps r from semi and anti joins, which Spark always builds on
// the side that they do not return.
func unlessOneSided(r rules.Rule) rules.Rule {
	apply := r.Apply
	r.Apply = func(c *rules.Context, match search.Binding) {
		if j, ok := match.Op.(*plan.Join); ok && j.Kind.Outputs(1) {
			apply(c, match)
		}
	}
	return r
}
