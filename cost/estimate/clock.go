package estimate

import (
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
)

// lookingBack returns a time such as now() - INTERVAL 7 DAY as a literal, for a test of a
// column by f. It takes the column's latest value for now, so the plan does not change from day to
// day, and old statistics still show recent rows. It returns any other constant as it is:
// a column that is compared with now itself, or with a later time, may well lie in the future.
func (c *column) lookingBack(f plan.Func, s *plan.Scalar) *plan.Scalar {
	const never = 1000 * daysPerYear
	latest := c.Max
	if c.shape != nil && len(c.shape.bounds) > 2 {
		latest = c.shape.bounds[len(c.shape.bounds)-1].Number // It is no common value such as 9999-12-31.
	}
	at := stopped(s, latest)
	if at == s || uncast(s).Function().Clock || latest > never {
		return s
	}
	v, ok := constantValue(at)
	if !ok || v.Number >= latest {
		return s
	}
	// All the rows may have grown old since the statistics were taken, so no fewer pass than by a guess.
	if (f == plan.Lt || f == plan.Le) && c.shareBeyond(v.Number, false, true) < rangeShare {
		return s
	}
	return plan.Literal(v.Text, s.Type)
}

// stopped returns s with the clock at some day.
func stopped(s *plan.Scalar, day float64) *plan.Scalar {
	if len(s.Args) == 0 && s.Function().Clock && s.Type.HasDate() {
		return plan.Literal(spelt(stats.Value{Number: day}, s.Type).Text, s.Type)
	}
	args := slices.Clone(s.Args)
	for i, arg := range args {
		args[i] = stopped(arg, day)
	}
	if slices.Equal(args, s.Args) {
		return s
	}
	return s.WithArgs(args...)
}
