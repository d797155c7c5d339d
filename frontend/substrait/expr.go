package substrait

import (
	"fmt"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// scope is the place of an expression.
type scope struct {
	fields []*lower.Source
	// stage receives the expression's subqueries, and the columns computed for it.
	stage *lower.Stage
	// windows and beforeWindows are set where a window function may stand.
	windows       *lower.Windows
	beforeWindows *lower.Stage
	// outer are the columns of enclosing queries that expressions here have read.
	outer props.ColSet
	// reads collects the columns that subqueries take from this scope.
	reads props.ColSet
	// anchor is that of the relation whose expression holds the subquery being read.
	anchor uint64
}

func newScope(fields []*lower.Source) *scope { return &scope{fields: fields, stage: &lower.Stage{}} }

// placeholder is an untyped NULL, which also stands in after an error.
func placeholder() *plan.Scalar { return plan.Null(catalog.Type{}) }

func (r *reader) checked(s *plan.Scalar, err error) *plan.Scalar {
	if !r.check(err) {
		return placeholder()
	}
	return s
}

// call returns a call of one of DuckDB's functions.
func (r *reader) call(name string, args ...*plan.Scalar) *plan.Scalar {
	return r.checked(typing.Call(name, args...))
}

func (r *reader) expr(sc *scope, e *pb.Expression) *plan.Scalar {
	if e.GetRexType() == nil {
		r.failf("an expression is missing")
	}
	if r.terms++; !r.descend() {
		return placeholder()
	}
	defer r.ascend()
	switch v := e.RexType.(type) {
	case *pb.Expression_Selection:
		return r.selection(sc, v.Selection)
	case *pb.Expression_Literal_:
		s := r.literal(v.Literal)
		r.terms += len(s.Value) / 64
		return s
	case *pb.Expression_ScalarFunction_:
		return r.scalarCall(sc, v.ScalarFunction)
	case *pb.Expression_WindowFunction_:
		return r.windowCall(sc, v.WindowFunction, v.WindowFunction.Partitions, v.WindowFunction.Sorts)
	case *pb.Expression_Cast_:
		return r.explicitCast(sc, v.Cast)
	case *pb.Expression_IfThen_:
		return r.ifThen(sc, v.IfThen)
	case *pb.Expression_SwitchExpression_:
		return r.switchOn(sc, v.SwitchExpression)
	case *pb.Expression_SingularOrList_:
		if len(v.SingularOrList.Options) == 0 {
			return plan.Bool(false)
		}
		return r.checked(typing.Compare(plan.In, append([]*plan.Scalar{r.expr(sc, v.SingularOrList.Value)}, r.exprs(sc, v.SingularOrList.Options)...)...))
	case *pb.Expression_MultiOrList_:
		return r.inRecords(sc, v.MultiOrList)
	case *pb.Expression_Subquery_:
		return r.subquery(sc, v.Subquery)
	}
	if list := e.GetNested().GetList(); list != nil {
		return r.call("list_value", r.exprs(sc, list.Values)...)
	}
	r.failf("an expression of kind %s is not supported", chosen(e))
	return placeholder()
}

func (r *reader) exprs(sc *scope, list []*pb.Expression) []*plan.Scalar {
	out := make([]*plan.Scalar, len(list))
	for i, e := range list {
		out[i] = r.expr(sc, e)
	}
	return out
}

func (r *reader) condition(sc *scope, e *pb.Expression) *plan.Scalar {
	return r.checked(typing.Condition(r.expr(sc, e)))
}

// field returns the field that a reference names, and the scope that has it.
// After an error it returns no field.
func (r *reader) field(sc *scope, ref *pb.Expression_FieldReference) (*lower.Source, *scope) {
	segment := ref.GetDirectReference().GetStructField()
	if segment == nil || segment.Child != nil || ref.GetExpression() != nil || ref.GetLambdaParameterReference() != nil {
		r.failf("a field reference must name one whole field of a row")
		return nil, sc
	}
	if outer := ref.GetOuterReference(); outer != nil {
		if anchor, _ := anchorIn(outer); anchor != 0 {
			return r.anchoredField(anchor, segment.Field)
		}
		if outer.StepsOut < 1 || int64(outer.StepsOut) > int64(len(r.outer)) {
			r.failf("a reference steps out of %d subqueries, but is inside %d", outer.StepsOut, len(r.outer))
			return nil, sc
		}
		sc = r.outer[len(r.outer)-int(outer.StepsOut)]
	}
	return r.at(sc.fields, segment.Field), sc
}

func (r *reader) selection(sc *scope, ref *pb.Expression_FieldReference) *plan.Scalar {
	f, owner := r.field(sc, ref)
	if f == nil {
		return placeholder()
	}
	s := f.Read(r.columns)
	if owner != sc {
		owner.reads, sc.outer = owner.reads.Union(s.Cols()), sc.outer.Union(s.Cols())
	}
	return s
}

// column returns a field with the value of an expression. An input's field is
// passed on without being read.
func (r *reader) column(sc *scope, e *pb.Expression) *lower.Source {
	if ref := e.GetSelection(); ref != nil {
		if f, owner := r.field(sc, ref); f != nil && owner == sc {
			return f
		}
	}
	return r.holding(sc, r.expr(sc, e))
}

// key returns a column with the value of an expression.
func (r *reader) key(sc *scope, e *pb.Expression) props.ColID { return r.column(sc, e).Col(r.columns) }

// holding returns a field with the value of s.
func (r *reader) holding(sc *scope, s *plan.Scalar) *lower.Source {
	col := s.Col
	if col == 0 || sc.outer.Has(col) {
		col = sc.stage.Find(s)
	}
	if col == 0 {
		col = sc.stage.Compute(r.columns, "expr", s)
	}
	return lower.Holding(col, s)
}

// reusable returns an expression for the value of s that may be written
// several more times.
func (r *reader) reusable(sc *scope, s *plan.Scalar, times int) *plan.Scalar {
	if s.Volatile {
		return r.holding(sc, s).Read(r.columns)
	}
	if r.terms += times * lower.Size(s); !r.descend() {
		return placeholder()
	}
	r.ascend()
	return s
}

// choice returns a CASE from pairs of condition and result. otherwise may be nil.
func (r *reader) choice(sc *scope, args []*plan.Scalar, otherwise *pb.Expression) *plan.Scalar {
	last := placeholder()
	if otherwise != nil {
		last = r.expr(sc, otherwise)
	}
	return r.checked(typing.Case(append(args, last)...))
}

func (r *reader) ifThen(sc *scope, e *pb.Expression_IfThen) *plan.Scalar {
	var match *plan.Scalar
	var args []*plan.Scalar
	for i, clause := range e.Ifs {
		test := r.expr(sc, clause.If)
		if r.byDataFusion && i == 0 && clause.Then == nil { // It is the x of CASE x WHEN.
			match = r.reusable(sc, test, len(e.Ifs))
			continue
		}
		if match != nil {
			test = r.checked(typing.Compare(plan.Eq, match, test))
		}
		args = append(args, test, r.expr(sc, clause.Then))
	}
	return r.choice(sc, args, e.Else)
}

func (r *reader) switchOn(sc *scope, s *pb.Expression_SwitchExpression) *plan.Scalar {
	match := r.reusable(sc, r.expr(sc, s.Match), len(s.Ifs))
	var args []*plan.Scalar
	for _, clause := range s.Ifs {
		args = append(args, r.checked(typing.Compare(plan.Eq, match, r.literal(clause.If))), r.expr(sc, clause.Then))
	}
	return r.choice(sc, args, s.Else)
}

func (r *reader) inRecords(sc *scope, list *pb.Expression_MultiOrList) *plan.Scalar {
	values := r.exprs(sc, list.Value)
	for i, s := range values {
		values[i] = r.reusable(sc, s, len(list.Options))
	}
	terms := make([]*plan.Scalar, len(list.Options))
	for i, record := range list.Options {
		terms[i] = r.checked(typing.Pairwise(plan.Eq, values, r.exprs(sc, record.Fields)))
	}
	return plan.AnyOf(terms...)
}

func wrongCount(name string, args []*plan.Scalar) error {
	return fmt.Errorf("%s cannot take %d arguments", name, len(args))
}
