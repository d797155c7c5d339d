package sqlgen

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

func TestIntervalsForSpark(t *testing.T) {
	span := func(text string) *plan.Scalar {
		return plan.Call(plan.Cast, catalog.Interval.Type(), plan.Literal(text, catalog.Varchar.Type()))
	}
	for want, s := range map[string]*plan.Scalar{
		"INTERVAL '26 hour'":                 span("1 day 2 hours"),
		"INTERVAL '18 month'":                span("1 year 6 months"),
		"make_interval(0, 1, 0, 2, 0, 0, 0)": span("2 days 1 month"),
	} {
		w := &writer{Dialect: Spark, syntax: spark{}}
		assert.Equal(t, want, w.scalar(s))
		assert.NoError(t, w.err)
	}
	half := plan.Literal("0.5", catalog.Double.Type())
	for _, s := range []*plan.Scalar{span("1.5 months"), plan.Call(plan.Mul, catalog.Interval.Type(), span("1 month"), half)} {
		w := &writer{Dialect: Spark, syntax: spark{}}
		w.scalar(s)
		assert.ErrorContains(t, w.err, "no translation for Spark")
	}
}
