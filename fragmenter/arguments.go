package fragmenter

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// maxBuckets is the most buckets that a catalog or a setting can give.
const maxBuckets = 1 << 20

// builtin reports whether op is from package plan or this one.
func builtin(op plan.Operator) bool {
	typ := reflect.TypeOf(op)
	if typ.Kind() != reflect.Pointer {
		return false
	}
	from := typ.Elem().PkgPath()
	return from == reflect.TypeFor[plan.Scan]().PkgPath() || from == reflect.TypeFor[Plan]().PkgPath()
}

// validOperator checks that op can stand in a fragment over that many inputs,
// and has arguments on which its methods are safe to call.
func validOperator(op plan.Operator, inputs int, columns *plan.Columns) error {
	want := 1
	switch op := op.(type) {
	case plan.Remote, *plan.With, *plan.SharedScan, *plan.Ref, *plan.Join, *plan.Apply, *plan.Recursion, *plan.WorkingTable, *plan.LoopInput, *Finished:
		return errors.New("a fragment cannot have this operator")
	case *plan.Scan, *plan.Values, *RemoteSource, *TempScan:
		want = 0
	case plan.Joiner:
		if want = 2; !builtin(op) {
			return validOperator(&plan.HashJoin{Join: *op.AsJoin()}, inputs, columns)
		}
	case *plan.UnionAll:
		want = max(1, len(op.From))
	case *plan.Loop:
		if err := validFields(reflect.ValueOf(op), columns); err != nil {
			return err
		}
		return must(op.Takes(inputs), "its body must read each input after the first once, in order")
	case *plan.TableWriter:
		if err := op.Check(columns); err != nil {
			return err
		}
	}
	switch {
	case !builtin(op):
		return nil
	case inputs != want:
		return fmt.Errorf("it has %d inputs, and takes %d", inputs, want)
	}
	return validFields(reflect.ValueOf(op), columns)
}

// validFields checks an addressable value and all that it holds. A pointer or a
// column id may be zero only in a field that JSON omits when it is.
func validFields(v reflect.Value, columns *plan.Columns) error {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return errors.New("a value is missing")
		}
		return validFields(v.Elem(), columns)
	case reflect.Slice:
		for i := range v.Len() {
			if err := validFields(v.Index(i), columns); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Type().Field(i)
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.IsExported() || name == "-" || options != "" && v.Field(i).IsZero() {
				continue
			}
			if err := validFields(v.Field(i), columns); err != nil {
				return within(name, err)
			}
		}
	default:
	}
	return validValue(v.Addr().Interface(), columns)
}

// within adds the name of a field to an error, unless the field is embedded.
func within(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// validValue checks what is particular to the type of a value whose parts are valid.
func validValue(value any, columns *plan.Columns) error {
	switch v := value.(type) {
	case *props.ColID:
		return validColumns(columns, *v)
	case *props.ColSet:
		return validColumns(columns, v.List()...)
	case *props.Bucketing:
		return validBuckets("buckets", v.Buckets)
	case *plan.RouteKind:
		return oneOf("the routing", *v, plan.Gather, plan.Hash, plan.Broadcast, plan.RoundRobin, plan.ByRange, plan.Computed)
	case *plan.JoinKind:
		return oneOf("the join", *v, plan.Inner, plan.Left, plan.Right, plan.Full, plan.Semi, plan.Anti, plan.RightSemi, plan.RightAnti, plan.Mark)
	case *plan.Step:
		return oneOf("the step", *v, plan.Partial, plan.Intermediate, plan.Final)
	case *plan.FrameUnit:
		return oneOf("the unit", *v, plan.Rows, plan.Range, plan.Groups)
	case *plan.BoundSide:
		return oneOf("the side", *v, plan.Preceding, plan.CurrentRow, plan.Following)
	case *plan.Exclusion:
		return oneOf("the exclusion", *v, plan.ExcludeCurrentRow, plan.ExcludeGroup, plan.ExcludeTies)
	case *plan.Scalar:
		return must(v.Col == 0 || v.Func == "", "an expression is a column or a call, not both")
	case *plan.Routing:
		return cmp.Or(must(v.Kind != plan.Computed || v.Target != nil, "a computed routing needs a target"),
			must(v.Kind != plan.ByRange || len(v.Ranges) > 0, "a routing by ranges needs an order"),
			must(!v.InTurn || len(v.Order) > 0, "a gather in turn needs an order"),
			must(v.Hot == nil || len(v.Keys) > 0, "hot values need a key"))
	case *plan.FilterRoute:
		return oneOf("the route", *v, plan.LocalFilter, plan.SentFilter, plan.SlicedFilter, plan.MergedFilter)
	case *plan.JoinFilter:
		return must((v.Source == 0 || v.Source == 1) && len(v.Keys) > 0 && v.BitsPerKey > 0 && v.BitsPerKey <= 64 && v.MaxBytes >= 0 && v.MaxBytes <= plan.MaxFilterBytes,
			"a runtime filter needs a source of 0 or 1, keys, 1 to 64 bits for each, and at most 64 MB")
	case *plan.AggCall:
		return must(v.Func == "count" || v.Func != "" && len(v.Args) > 0, "an aggregate call needs a function and, but for count, an argument")
	case *plan.WindowCall:
		return must(v.Func != "", "a window call needs a function")
	case plan.Operator:
		return validArguments(v)
	}
	return nil
}

// validArguments checks that the arguments of a built-in operator agree.
func validArguments(op plan.Operator) error {
	switch op := op.(type) {
	case *plan.Scan:
		return validScan(op)
	case *plan.Values:
		return must(allOfLength(op.Rows, len(op.Cols)), "each row needs a value for each column")
	case *plan.UnionAll:
		return must(len(op.From) > 0 && allOfLength(op.From, len(op.Cols)), "each input needs a column for each of the union's")
	case *plan.Output:
		return must(len(op.Names) == len(op.Cols), "each column needs a name")
	case *plan.Join:
		marks := op.Kind == plan.Mark
		return must(marks == (op.Mark != 0) && (marks || op.Test == nil) && (op.Kind == plan.Full || len(op.Merged) == 0),
			"a mark join, and no other, has a mark and may have a test; only a full join has merged columns")
	case *plan.Aggregate:
		return validSteps(op)
	case *plan.Unnest:
		return must(len(op.Arrays) > 0, "it needs an array")
	case *plan.Recursion:
		return must(len(op.From) == 2 && allOfLength(op.From, len(op.Cols)), "the anchor and the step need a column for each of the recursion's")
	case *plan.ApplyFilter:
		return must(len(op.Keys) > 0, "it needs keys")
	case *plan.Window:
		return must(!op.Ranged || len(op.Order) > 0, "a window over ranges needs an order")
	case *plan.Expand:
		return must(len(op.Sets) > 0, "it needs a grouping set")
	case *plan.Limit:
		return must(op.Count >= plan.NoLimit && op.Offset >= 0, "the count and the offset cannot be negative")
	case *plan.GroupLimit:
		return oneOf("func", op.Func, "row_number", "rank", "dense_rank")
	case *plan.LocalExchange:
		return oneOf("kind", op.Kind, plan.Gather, plan.Hash, plan.RoundRobin)
	case *TempScan:
		return must(!op.Grouped || op.Stored.Kind == props.Exact && op.Stored.Func != nil, "only a bucketed table can be read grouped")
	}
	return nil
}

func validScan(s *plan.Scan) error {
	if s.Table == nil {
		return errors.New("it has no table")
	}
	for _, c := range s.Cols {
		if c.Index < 0 || c.Index >= len(s.Table.Columns) {
			return fmt.Errorf("table %q has no column at index %d", s.Table.Name, c.Index)
		}
	}
	if s.Grouped && s.Layout.Kind != catalog.Bucketed {
		return errors.New("only a bucketed layout can be read grouped")
	}
	return validLayout(s.Table, s.Layout)
}

func validLayout(t *catalog.Table, l catalog.Layout) error {
	for _, name := range slices.Concat(l.Columns, l.SortedBy) {
		if t.ColumnIndex(name) < 0 {
			return fmt.Errorf("a layout names column %q, which table %q lacks", name, t.Name)
		}
	}
	switch {
	case l.Kind != catalog.Bucketed:
		return oneOf("a layout's kind", l.Kind, catalog.Scattered, catalog.Replicated, catalog.Bucketed)
	case len(l.Columns) == 0:
		return errors.New("a bucketed layout needs columns")
	}
	return validBuckets("buckets", l.Buckets)
}

// validSteps checks that the calls of a split aggregation have states.
func validSteps(a *plan.Aggregate) error {
	if a.Step == plan.Whole {
		return nil
	}
	for _, c := range a.Calls {
		if _, ok := c.StateType(); !ok || a.Step != plan.Partial && len(c.Args) != 1 {
			return fmt.Errorf("this call of %s has no %s step", c.Func, a.Step)
		}
	}
	return nil
}

func validColumns(columns *plan.Columns, ids ...props.ColID) error {
	for _, id := range ids {
		if id < 1 || int(id) > columns.Len() {
			return fmt.Errorf("there is no column %d: the plan has %d", id, columns.Len())
		}
	}
	return nil
}

func validBuckets(what string, n int) error {
	if n < 1 || n > maxBuckets {
		return fmt.Errorf("%s must be from 1 to %d, not %d", what, maxBuckets, n)
	}
	return nil
}

func allOfLength[T any](lists [][]T, n int) bool {
	return !slices.ContainsFunc(lists, func(list []T) bool { return len(list) != n })
}

// must returns rule as an error unless it holds.
func must(holds bool, rule string) error {
	if holds {
		return nil
	}
	return errors.New(rule)
}
