package substrait

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"

	"github.com/weir/weir/catalog"
	reader "github.com/weir/weir/frontend/substrait"
	"github.com/weir/weir/internal/interval"
	"github.com/weir/weir/plan"
)

// micros is the precision of every time and interval.
const micros = 6

// asDecimal returns the decimal that holds the values of an exact type.
func asDecimal(t catalog.Type) catalog.Type {
	if !t.Integral() {
		return t
	}
	digits := [...]int{catalog.TinyInt: 3, catalog.SmallInt: 5, catalog.Integer: 10, catalog.BigInt: 19, catalog.HugeInt: catalog.MaxPrecision}
	return catalog.DecimalType(digits[t.Kind], 0)
}

// shortName returns a type's name in the signature of a function.
func shortName(t catalog.Type) string {
	return cmp.Or(map[catalog.TypeKind]string{
		catalog.Boolean: "bool", catalog.TinyInt: "i8", catalog.SmallInt: "i16", catalog.Integer: "i32", catalog.BigInt: "i64",
		catalog.HugeInt: "dec", catalog.Decimal: "dec", catalog.Real: "fp32", catalog.Double: "fp64", catalog.Varchar: "str", catalog.Blob: "vbin",
		catalog.Date: "date", catalog.Time: "pt", catalog.Timestamp: "pts", catalog.TimestampTZ: "ptstz", catalog.Interval: "icompound",
		catalog.UUID: "uuid",
	}[t.Kind], "any")
}

func (w *writer) typ(t catalog.Type) *pb.Type { return w.typeWith(t, pb.Type_NULLABILITY_NULLABLE) }

func (w *writer) typeWith(t catalog.Type, n pb.Type_Nullability) *pb.Type {
	out := &pb.Type{}
	switch t.Kind {
	case catalog.Boolean:
		out.Kind = &pb.Type_Bool{Bool: &pb.Type_Boolean{Nullability: n}}
	case catalog.TinyInt:
		out.Kind = &pb.Type_I8_{I8: &pb.Type_I8{Nullability: n}}
	case catalog.SmallInt:
		out.Kind = &pb.Type_I16_{I16: &pb.Type_I16{Nullability: n}}
	case catalog.Integer:
		out.Kind = &pb.Type_I32_{I32: &pb.Type_I32{Nullability: n}}
	case catalog.BigInt:
		out.Kind = &pb.Type_I64_{I64: &pb.Type_I64{Nullability: n}}
	case catalog.HugeInt, catalog.Decimal:
		t = asDecimal(t)
		out.Kind = &pb.Type_Decimal_{Decimal: &pb.Type_Decimal{Precision: int32(t.Precision), Scale: int32(t.Scale), Nullability: n}}
	case catalog.Real:
		out.Kind = &pb.Type_Fp32{Fp32: &pb.Type_FP32{Nullability: n}}
	case catalog.Double:
		out.Kind = &pb.Type_Fp64{Fp64: &pb.Type_FP64{Nullability: n}}
	case catalog.Varchar:
		out.Kind = &pb.Type_String_{String_: &pb.Type_String{Nullability: n}}
	case catalog.Blob:
		out.Kind = &pb.Type_Binary_{Binary: &pb.Type_Binary{Nullability: n}}
	case catalog.Date:
		out.Kind = &pb.Type_Date_{Date: &pb.Type_Date{Nullability: n}}
	case catalog.Time:
		out.Kind = &pb.Type_PrecisionTime_{PrecisionTime: &pb.Type_PrecisionTime{Precision: micros, Nullability: n}}
	case catalog.Timestamp:
		out.Kind = &pb.Type_PrecisionTimestamp_{PrecisionTimestamp: &pb.Type_PrecisionTimestamp{Precision: micros, Nullability: n}}
	case catalog.TimestampTZ:
		out.Kind = &pb.Type_PrecisionTimestampTz{PrecisionTimestampTz: &pb.Type_PrecisionTimestampTZ{Precision: micros, Nullability: n}}
	case catalog.Interval:
		out.Kind = &pb.Type_IntervalCompound_{IntervalCompound: &pb.Type_IntervalCompound{Precision: micros, Nullability: n}}
	case catalog.UUID:
		out.Kind = &pb.Type_Uuid{Uuid: &pb.Type_UUID{Nullability: n}}
	default:
		out.Kind = &pb.Type_UserDefined_{UserDefined: &pb.Type_UserDefined{TypeReference: w.ownType(t), Nullability: n}}
	}
	return out
}

// ownType returns the anchor of a type that Substrait lacks: json, or the one that stands for any other.
func (w *writer) ownType(of catalog.Type) uint32 {
	name, anchor := "unknown", uint32(1)
	if of.Kind == catalog.JSON {
		name, anchor = "json", 2
	}
	if !slices.ContainsFunc(w.plan.Extensions, func(e *extensions.SimpleExtensionDeclaration) bool { return e.GetExtensionType().GetName() == name }) {
		t := &extensions.SimpleExtensionDeclaration_ExtensionType{ExtensionUrnReference: w.extension(reader.DuckDBExtension), TypeAnchor: anchor, Name: name}
		w.plan.Extensions = append(w.plan.Extensions, &extensions.SimpleExtensionDeclaration{
			MappingType: &extensions.SimpleExtensionDeclaration_ExtensionType_{ExtensionType: t},
		})
	}
	return anchor
}

// literal returns a literal, or nil if its text must be cast.
func (w *writer) literal(s *plan.Scalar) *pb.Expression_Literal {
	l := &pb.Expression_Literal{}
	integer, notInteger := strconv.ParseInt(s.Value, 10, 64)
	float, notFloat := strconv.ParseFloat(s.Value, 64)
	switch kind := s.Type.Kind; {
	case s.Null:
		l.LiteralType = &pb.Expression_Literal_Null{Null: w.typ(s.Type)}
	case s.IsBool(true) || s.IsBool(false):
		l.LiteralType = &pb.Expression_Literal_Boolean{Boolean: s.IsBool(true)}
	case kind == catalog.Varchar || kind == catalog.Unknown:
		l.LiteralType = &pb.Expression_Literal_String_{String_: s.Value}
	case kind == catalog.TinyInt && notInteger == nil:
		l.LiteralType = &pb.Expression_Literal_I8{I8: int32(integer)}
	case kind == catalog.SmallInt && notInteger == nil:
		l.LiteralType = &pb.Expression_Literal_I16{I16: int32(integer)}
	case kind == catalog.Integer && notInteger == nil:
		l.LiteralType = &pb.Expression_Literal_I32{I32: int32(integer)}
	case kind == catalog.BigInt && notInteger == nil:
		l.LiteralType = &pb.Expression_Literal_I64{I64: integer}
	case kind == catalog.Real && notFloat == nil:
		l.LiteralType = &pb.Expression_Literal_Fp32{Fp32: float32(float)}
	case kind == catalog.Double && notFloat == nil:
		l.LiteralType = &pb.Expression_Literal_Fp64{Fp64: float}
	case kind == catalog.Decimal || kind == catalog.HugeInt:
		return decimal(s.Value, asDecimal(s.Type))
	case kind == catalog.Interval:
		return intervalLiteral(s.Value)
	default:
		return instant(s.Value, kind)
	}
	return l
}

func decimal(text string, t catalog.Type) *pb.Expression_Literal {
	const size = 16
	whole, fraction, _ := strings.Cut(text, ".")
	n, ok := new(big.Int).SetString(whole+fraction+strings.Repeat("0", max(0, int(t.Scale)-len(fraction))), 10)
	if !ok || len(fraction) > int(t.Scale) || n.BitLen() >= 8*size {
		return nil
	}
	value := n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 8*size)).FillBytes(make([]byte, size))
	slices.Reverse(value)
	return &pb.Expression_Literal{LiteralType: &pb.Expression_Literal_Decimal_{
		Decimal: &pb.Expression_Literal_Decimal{Value: value, Precision: int32(t.Precision), Scale: int32(t.Scale)},
	}}
}

func instant(text string, kind catalog.TypeKind) *pb.Expression_Literal {
	if at, err := time.Parse(time.DateOnly, text); err == nil && kind == catalog.Date {
		return &pb.Expression_Literal{LiteralType: &pb.Expression_Literal_Date{Date: int32(at.Unix() / (24 * 60 * 60))}}
	}
	if at, err := time.Parse(time.DateTime, text); err == nil && kind == catalog.Timestamp {
		return &pb.Expression_Literal{LiteralType: &pb.Expression_Literal_PrecisionTimestamp_{
			PrecisionTimestamp: &pb.Expression_Literal_PrecisionTimestamp{Precision: micros, Value: at.UnixMicro()},
		}}
	}
	return nil
}

func intervalLiteral(text string) *pb.Expression_Literal {
	n, unit := interval.Whole(text)
	months := &pb.Expression_Literal_IntervalYearToMonth{}
	days := &pb.Expression_Literal_IntervalDayToSecond{PrecisionMode: &pb.Expression_Literal_IntervalDayToSecond_Precision{Precision: micros}}
	part := map[interval.Unit]*int32{interval.Year: &months.Years, interval.Month: &months.Months, interval.Day: &days.Days, interval.Second: &days.Seconds}[unit]
	if part == nil {
		return nil
	}
	*part = int32(n)
	return &pb.Expression_Literal{LiteralType: &pb.Expression_Literal_IntervalCompound_{
		IntervalCompound: &pb.Expression_Literal_IntervalCompound{IntervalYearToMonth: months, IntervalDayToSecond: days},
	}}
}
