package substrait

import (
	"cmp"
	"fmt"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// One row's state is usually its value. Where a value cannot stand for the row,
// as for corr or array_agg, the state is a record of the call's arguments, and
// NULL for a row that the call leaves out.

const argumentField = "state of argument "

// needsRecord reports whether a partial call's state is such a record.
func needsRecord(call *plan.AggCall) bool {
	return call.Func != "count" && (len(call.Args) > 1 || !call.Function().SkipsNulls)
}

// recordOf returns the state of one row, or nil if it has no type. The last phase needs a
// later argument that is a constant as one, so its field is named after it.
func (r *reader) recordOf(call *plan.AggCall) *plan.Scalar {
	fields := make([]catalog.Field, len(call.Args))
	for i, arg := range call.Args {
		fields[i] = catalog.Field{Name: fmt.Sprint(argumentField, i), Type: arg.Type}
		if i > 0 && arg.Constant() {
			fields[i].Name += fmt.Sprintf(" is %x", arg.String()+" "+arg.Type.String())
			r.constants[fields[i].Name] = arg
		}
	}
	t := catalog.RowOf(fields...)
	if t.Holds(catalog.Unknown) {
		return nil
	}
	record := plan.Call(plan.Cast, t, plan.Call("row", catalog.Type{}, call.Args...))
	if call.Filter == nil {
		return record
	}
	return plan.Call(plan.Case, t, call.Filter, record, plan.Null(t))
}

// recorded returns the record if that is what a phase is given, or nil.
func recorded(args []*plan.Scalar) *plan.Scalar {
	if len(args) == 1 && args[0].Type.FieldIndex(argumentField+"0") == 0 {
		return args[0]
	}
	return nil
}

// unpacked returns the arguments in a record, and the test that there is one.
func (r *reader) unpacked(record *plan.Scalar) (args []*plan.Scalar, present *plan.Scalar) {
	for i, field := range record.Type.Fields() {
		args = append(args, cmp.Or(r.constants[field.Name], plan.FieldOf(record, i)))
	}
	return args, plan.Test(plan.Not, plan.Test(plan.IsNull, record))
}
