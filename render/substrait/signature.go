package substrait

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// This file derives types as the standard signatures do. A call must declare
// the result that its signature gives, which is not always the planner's.

// decimalResult returns the standard result of arithmetic on two decimals. It
// fails if the result would have to be rounded to fit.
func decimalResult(f plan.Func, a, b catalog.Type) (catalog.Type, bool) {
	const keptScale = 6
	wholeA, wholeB := int(a.Precision-a.Scale), int(b.Precision-b.Scale)
	scale := int(max(a.Scale, b.Scale))
	precision := scale + max(wholeA, wholeB) + 1
	switch f {
	case plan.Mul:
		scale, precision = int(a.Scale+b.Scale), int(a.Precision+b.Precision)+1
	case plan.Mod:
		precision = scale + min(wholeA, wholeB)
	}
	return catalog.DecimalType(precision, scale), precision <= catalog.MaxPrecision || scale <= keptScale
}

// alike gives numbers one type, as a signature of several any1 asks, if one holds them all.
func alike(args []*plan.Scalar) []*plan.Scalar {
	if len(args) == 0 || slices.ContainsFunc(args, func(s *plan.Scalar) bool { return !s.Type.Numeric() }) {
		return args
	}
	common, whole, scale := args[0].Type, 0, 0
	for _, arg := range args {
		if arg.Type.Kind > common.Kind {
			common = arg.Type
		}
		d := asDecimal(arg.Type)
		whole, scale = max(whole, int(d.Precision-d.Scale)), max(scale, int(d.Scale))
	}
	if common.Kind == catalog.Decimal {
		if whole+scale > catalog.MaxPrecision {
			return args
		}
		common = catalog.DecimalType(whole+scale, scale)
	}
	return each(args, func(s *plan.Scalar) *plan.Scalar { return convert(s, common) })
}

func nullability(required bool) pb.Type_Nullability {
	if required {
		return pb.Type_NULLABILITY_REQUIRED
	}
	return pb.Type_NULLABILITY_NULLABLE
}

// isRequired reports whether Substrait takes s never to be NULL. Most standard
// functions mirror their arguments.
func (w *writer) isRequired(s *plan.Scalar) bool {
	nullable := func(arg *plan.Scalar) bool { return !w.isRequired(arg) }
	switch {
	case s.Col != 0:
		return w.required.Has(s.Col)
	case s.IsLiteral():
		return !s.Null
	case s.Func == plan.IsNull || s.Func == plan.NotDistinct:
		return true
	case s.Func == plan.TryCast || s.Func == plan.Cast && roundedFor(s.Type, s.Args[0]) != s.Args[0]:
		return false
	case s.Func == plan.Case:
		for i, arg := range s.Args {
			if (i%2 == 1 || i == len(s.Args)-1) && nullable(arg) {
				return false
			}
		}
		return true
	case s.Func != plan.Cast && s.Func != plan.In:
		if f, _, _ := scalarFunction(s); f.isNative() {
			return false
		}
	}
	return !slices.ContainsFunc(s.Args, nullable)
}

// require records whether the field of a column, in the relation just written, excludes NULL.
func (w *writer) require(c props.ColID, required bool) {
	if w.required = w.required.Without(c); required {
		w.required = w.required.With(c)
	}
}
