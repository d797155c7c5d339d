package substrait

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

func (r *reader) literal(l *pb.Expression_Literal) *plan.Scalar {
	spelt := func(text string, kind catalog.TypeKind) *plan.Scalar { return r.cast(typing.String(text), kind.Type()) }
	integer := func(n int64, kind catalog.TypeKind) *plan.Scalar {
		if r.byDataFusion && l.TypeVariationReference == unsigned {
			spare := 64 - 8*int(kind.Type().Width())
			return spelt(fmt.Sprint(uint64(n)<<spare>>spare), kind+1)
		}
		return spelt(fmt.Sprint(n), kind)
	}
	switch v := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return plan.Null(r.typeOf(v.Null))
	case *pb.Expression_Literal_Boolean:
		return plan.Bool(v.Boolean)
	case *pb.Expression_Literal_I8:
		return integer(int64(v.I8), catalog.TinyInt)
	case *pb.Expression_Literal_I16:
		return integer(int64(v.I16), catalog.SmallInt)
	case *pb.Expression_Literal_I32:
		return integer(int64(v.I32), catalog.Integer)
	case *pb.Expression_Literal_I64:
		return integer(v.I64, catalog.BigInt)
	case *pb.Expression_Literal_Fp32:
		return spelt(fmt.Sprint(v.Fp32), catalog.Real)
	case *pb.Expression_Literal_Fp64:
		return spelt(fmt.Sprint(v.Fp64), catalog.Double)
	case *pb.Expression_Literal_Decimal_:
		return r.checked(decimal(v.Decimal))
	case *pb.Expression_Literal_String_, *pb.Expression_Literal_FixedChar, *pb.Expression_Literal_VarChar_:
		return typing.String(l.GetString_() + l.GetFixedChar() + l.GetVarChar().GetValue())
	case *pb.Expression_Literal_Binary, *pb.Expression_Literal_FixedBinary:
		var text strings.Builder
		for _, b := range slices.Concat(l.GetBinary(), l.GetFixedBinary()) {
			fmt.Fprintf(&text, `\x%02X`, b)
		}
		return spelt(text.String(), catalog.Blob)
	case *pb.Expression_Literal_Uuid:
		return spelt(fmt.Sprintf("%x", v.Uuid), catalog.UUID)
	case *pb.Expression_Literal_List_:
		return r.call("list_value", r.literals(v.List.Values)...)
	}
	text, kind := r.temporal(l)
	if text == "" {
		r.failf("a literal of kind %s is not supported, is out of range, or is finer than a microsecond", chosen(l))
	}
	return spelt(text, kind)
}

func (r *reader) literals(list []*pb.Expression_Literal) []*plan.Scalar {
	wrapped := make([]*pb.Expression, len(list))
	for i, l := range list {
		wrapped[i] = &pb.Expression{RexType: &pb.Expression_Literal_{Literal: l}}
	}
	return r.exprs(nil, wrapped)
}

func decimal(d *pb.Expression_Literal_Decimal) (*plan.Scalar, error) {
	const size = 16
	if len(d.Value) != size || d.Precision < 1 || d.Precision > catalog.MaxPrecision || d.Scale < 0 || d.Scale > d.Precision {
		return nil, fmt.Errorf("a decimal literal needs %d bytes, a precision from 1 to %d and a scale no larger", size, catalog.MaxPrecision)
	}
	bigEndian := slices.Clone(d.Value)
	slices.Reverse(bigEndian)
	n := new(big.Int).SetBytes(bigEndian)
	if n.Bit(8*size-1) == 1 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*size))
	}
	value := new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.Scale)), nil))
	return typing.Cast(typing.String(value.FloatString(int(d.Scale))), catalog.DecimalType(int(d.Precision), int(d.Scale)))
}

// temporal spells a date, a time or an interval, or returns nothing.
//
//nolint:staticcheck // Older plans have times with no precision.
func (r *reader) temporal(l *pb.Expression_Literal) (string, catalog.TypeKind) {
	const fraction = ".999999"
	switch v := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Date:
		return instant(int64(v.Date)*24*60*60, 0, time.DateOnly), catalog.Date
	case *pb.Expression_Literal_Time:
		return instant(v.Time, micros, time.TimeOnly+fraction), catalog.Time
	case *pb.Expression_Literal_PrecisionTime_:
		return instant(v.PrecisionTime.Value, v.PrecisionTime.Precision, time.TimeOnly+fraction), catalog.Time
	case *pb.Expression_Literal_Timestamp:
		return instant(v.Timestamp, r.olderDigits(l.TypeVariationReference), time.DateTime+fraction), catalog.Timestamp
	case *pb.Expression_Literal_PrecisionTimestamp_:
		return instant(v.PrecisionTimestamp.Value, v.PrecisionTimestamp.Precision, time.DateTime+fraction), catalog.Timestamp
	case *pb.Expression_Literal_TimestampTz:
		return instant(v.TimestampTz, micros, time.DateTime+fraction+"-07"), catalog.TimestampTZ
	case *pb.Expression_Literal_PrecisionTimestampTz:
		return instant(v.PrecisionTimestampTz.Value, v.PrecisionTimestampTz.Precision, time.DateTime+fraction+"-07"), catalog.TimestampTZ
	case *pb.Expression_Literal_IntervalYearToMonth_, *pb.Expression_Literal_IntervalDayToSecond_:
		return interval(l.GetIntervalYearToMonth(), l.GetIntervalDayToSecond()), catalog.Interval
	case *pb.Expression_Literal_IntervalCompound_:
		return interval(v.IntervalCompound.IntervalYearToMonth, v.IntervalCompound.IntervalDayToSecond), catalog.Interval
	}
	return "", catalog.Unknown
}

// seconds splits a count of 10^-precision seconds, which must be whole microseconds.
func seconds(count int64, precision int32) (whole, nanos int64, ok bool) {
	const picos = 12
	if precision < 0 || precision > picos {
		return 0, 0, false
	}
	unit := int64(math.Pow10(int(precision)))
	fraction := count % unit * int64(math.Pow10(picos-int(precision)))
	return count / unit, fraction / 1000, fraction%1_000_000 == 0
}

func instant(count int64, precision int32, layout string) string {
	whole, nanos, ok := seconds(count, precision)
	if at := time.Unix(whole, nanos).UTC(); ok && at.Year() >= 1 && at.Year() <= 9999 {
		return at.Format(layout)
	}
	return ""
}

func interval(months *pb.Expression_Literal_IntervalYearToMonth, days *pb.Expression_Literal_IntervalDayToSecond) string {
	whole, nanos, ok := seconds(days.GetSubseconds(), days.GetPrecision())
	if !ok {
		return ""
	}
	var parts []string
	add := func(n int64, unit string) {
		if n != 0 {
			parts = append(parts, strconv.FormatInt(n, 10)+" "+unit)
		}
	}
	add(12*int64(months.GetYears())+int64(months.GetMonths()), "month")
	add(int64(days.GetDays()), "day")
	add(int64(days.GetSeconds())+whole, "second")
	add(int64(days.GetMicroseconds())+nanos/1000, "microsecond") //nolint:staticcheck // As above.
	if len(parts) == 0 {
		return "0 day"
	}
	return strings.Join(parts, " ")
}
