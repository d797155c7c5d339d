package substrait

import (
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// cast returns s as a value of type t, if that is known.
func (r *reader) cast(s *plan.Scalar, t catalog.Type) *plan.Scalar {
	if t.Kind == catalog.Unknown {
		return s
	}
	return r.checked(typing.Cast(s, t))
}

// converted is cast, but if try is set it gives NULL where that would fail.
func (r *reader) converted(s *plan.Scalar, t catalog.Type, try bool) *plan.Scalar {
	if try && s.Type != t && !s.Null {
		return plan.Call(plan.TryCast, t, s)
	}
	return r.cast(s, t)
}

// truncated is cast, but drops a fraction where that would round it.
func (r *reader) truncated(s *plan.Scalar, t catalog.Type) *plan.Scalar {
	return r.cast(r.call("trunc", s), t)
}

func (r *reader) explicitCast(sc *scope, c *pb.Expression_Cast) *plan.Scalar {
	s, t, try := r.expr(sc, c.Input), r.typeOf(c.Type), c.FailureBehavior == pb.Expression_Cast_FAILURE_BEHAVIOR_RETURN_NULL
	if t.Kind == catalog.Unknown && !s.Null {
		r.failf("a cast to the type %s is not supported", chosen(c.Type))
	}
	if r.byDataFusion {
		if own := r.dataFusionCast(s, t, try); own != nil {
			return own
		}
	}
	value, digits := r.converted(s, t, try), r.digits(c.Type)
	wholeSeconds := s.Type.Kind == catalog.Date || s.Type.Numeric() || s.IsLiteral() && !strings.Contains(s.Value, ".")
	if digits >= micros || wholeSeconds {
		return value
	}
	unit := map[int32]string{0: "second", 3: "millisecond"}[digits]
	switch {
	case unit == "" || !t.HasDate():
		r.failf("a cast to %s with %d digits of a second is not supported", t, digits)
	case r.byDuckDB:
		return r.call("round_to_"+unit+"s", value)
	}
	return r.call("date_trunc", typing.String(unit), value)
}
