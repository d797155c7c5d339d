package substrait

import (
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
)

// micros is how many digits of a second the planner's times have.
const micros = 6

// unsigned is DataFusion's variation of an integer type.
const unsigned = 1

// typeOf returns the planner's type for t, which may be nil.
func (r *reader) typeOf(t *pb.Type) catalog.Type {
	if d := t.GetDecimal(); d != nil {
		return catalog.DecimalType(int(d.Precision), int(d.Scale))
	}
	if own := t.GetUserDefined(); own != nil {
		return r.types[own.TypeReference]
	}
	kind := map[string]catalog.TypeKind{
		"bool": catalog.Boolean, "i8": catalog.TinyInt, "i16": catalog.SmallInt, "i32": catalog.Integer, "i64": catalog.BigInt,
		"fp32": catalog.Real, "fp64": catalog.Double, "string": catalog.Varchar, "varchar": catalog.Varchar, "fixedChar": catalog.Varchar,
		"binary": catalog.Blob, "fixedBinary": catalog.Blob, "date": catalog.Date, "time": catalog.Time, "precisionTime": catalog.Time,
		"timestamp": catalog.Timestamp, "precisionTimestamp": catalog.Timestamp, "timestampTz": catalog.TimestampTZ, "precisionTimestampTz": catalog.TimestampTZ,
		"intervalYear": catalog.Interval, "intervalDay": catalog.Interval, "intervalCompound": catalog.Interval, "uuid": catalog.UUID,
	}[chosen(t)]
	if r.byDataFusion && kind.Type().Integral() && detailsOf(t).GetTypeVariationReference() == unsigned {
		kind++ // The next wider type holds its values.
	}
	return kind.Type()
}

// details is the message inside a Type.
type details interface {
	GetNullability() pb.Type_Nullability
	GetTypeVariationReference() uint32
}

func detailsOf(t *pb.Type) details {
	if d, ok := alternative(t).(details); ok {
		return d
	}
	return &pb.Type_Boolean{}
}

// digits returns how many digits of a second a type keeps.
func (r *reader) digits(t *pb.Type) int32 {
	switch d := detailsOf(t).(type) {
	case *pb.Type_PrecisionTime:
		return d.Precision
	case *pb.Type_PrecisionTimestamp:
		return d.Precision
	case *pb.Type_PrecisionTimestampTZ:
		return d.Precision
	case *pb.Type_Timestamp:
		return r.olderDigits(d.TypeVariationReference)
	}
	return micros
}

// olderDigits is digits for the timestamp that has no precision, whose variation DataFusion used for one.
func (r *reader) olderDigits(variation uint32) int32 {
	if r.byDataFusion {
		return 3 * int32(min(variation, 5))
	}
	return micros
}

// nestedNames counts the names that a schema gives to the fields inside a type.
func nestedNames(t *pb.Type) int {
	if t == nil {
		return 0
	}
	n := nestedNames(t.GetList().GetType()) + nestedNames(t.GetMap().GetKey()) + nestedNames(t.GetMap().GetValue())
	for _, field := range t.GetStruct().GetTypes() {
		n += 1 + nestedNames(field)
	}
	return n
}

// namedMembers is nestedNames for a type of the planner's.
func namedMembers(t catalog.Type) (n int) {
	for _, member := range t.Fields() {
		if n += namedMembers(member.Type); t.Kind == catalog.Row {
			n++
		}
	}
	return n
}
