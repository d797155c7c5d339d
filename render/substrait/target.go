package substrait

import (
	"cmp"

	"github.com/weir/weir"
	"github.com/weir/weir/render/internal/portable"
	"github.com/weir/weir/settings"
)

// Target narrows o to the plans that Substrait can say. It leaves alone a setting
// that is set.
func Target(o *weir.Optimizer) {
	s := &o.Settings
	for _, means := range []*settings.Switch{&s.RuntimeFilters, &s.SkewPartitioning, &s.RangePartitioning} {
		*means = cmp.Or(*means, settings.Off)
	}
	if s.Workers == 1 { // An engine for one node may ignore phases and lack references.
		s.PartialAggregation = cmp.Or(s.PartialAggregation, settings.SplitNever)
		s.CTEMaterialization = cmp.Or(s.CTEMaterialization, settings.MaterializeNone)
	}
	// Substrait has no TRY, no frames of GROUPS and no UNNEST.
	portable.Narrow(o, "PushLenientPredicates", "LimitByPilot", "WindowSubqueries", "WindowConditions", "BinRanges", "CoverRanges", "JoinElements")
}
