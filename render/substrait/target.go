package substrait

import (
	"cmp"

	"github.com/weir/weir"
	"github.com/weir/weir/settings"
)

// Target narrows o to the plans that Substrait can say. It leaves alone a setting
// that is set.
func Target(o *weir.Optimizer) {
	s := &o.Settings
	for _, means := range []*settings.Switch{&s.RuntimeFilters, &s.SkewPartitioning, &s.RangePartitioning} {
		*means = cmp.Or(*means, settings.Off)
	}
	// Substrait has no TRY, no frames of GROUPS, no first value of a group, and no sort keys.
	for _, name := range []string{"PushLenientPredicates", "WindowSubqueries", "GroupWindows", "PickFirsts", "WindowFirstRows"} {
		_ = o.Disable(name) // fails only if the part is gone already
	}
}
