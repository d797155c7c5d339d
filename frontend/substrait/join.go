package substrait

import (
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// joinType converts the type of a physical join, whose numbers differ.
func joinType(t fmt.Stringer) pb.JoinRel_JoinType {
	return pb.JoinRel_JoinType(pb.JoinRel_JoinType_value[t.String()])
}

// joinKind returns the kind of a join, which may need its inputs swapped.
func joinKind(t pb.JoinRel_JoinType) (kind plan.JoinKind, swapped bool) {
	switch t {
	case pb.JoinRel_JOIN_TYPE_INNER:
		return plan.Inner, false
	case pb.JoinRel_JOIN_TYPE_OUTER:
		return plan.Full, false
	case pb.JoinRel_JOIN_TYPE_LEFT, pb.JoinRel_JOIN_TYPE_RIGHT:
		return plan.Left, t == pb.JoinRel_JOIN_TYPE_RIGHT
	case pb.JoinRel_JOIN_TYPE_LEFT_SEMI, pb.JoinRel_JOIN_TYPE_RIGHT_SEMI:
		return plan.Semi, t == pb.JoinRel_JOIN_TYPE_RIGHT_SEMI
	case pb.JoinRel_JOIN_TYPE_LEFT_ANTI, pb.JoinRel_JOIN_TYPE_RIGHT_ANTI:
		return plan.Anti, t == pb.JoinRel_JOIN_TYPE_RIGHT_ANTI
	case pb.JoinRel_JOIN_TYPE_LEFT_SINGLE, pb.JoinRel_JOIN_TYPE_RIGHT_SINGLE:
		return plan.Single, t == pb.JoinRel_JOIN_TYPE_RIGHT_SINGLE
	case pb.JoinRel_JOIN_TYPE_LEFT_MARK, pb.JoinRel_JOIN_TYPE_RIGHT_MARK:
		return plan.Mark, t == pb.JoinRel_JOIN_TYPE_RIGHT_MARK
	default:
		return "", false
	}
}

// pair is a relation with two inputs.
type pair interface {
	GetLeft() *pb.Rel
	GetRight() *pb.Rel
}

// matcher returns the condition of a join, in a scope with the fields of both
// inputs. Those of the right one start at width.
type matcher func(sc *scope, width int) *plan.Scalar

// on returns the matcher for an expression, which may be nil.
func (r *reader) on(e *pb.Expression) matcher {
	if e == nil {
		return nil
	}
	return func(sc *scope, _ int) *plan.Scalar { return r.condition(sc, e) }
}

func (r *reader) join(j pair, t pb.JoinRel_JoinType, match matcher) relation {
	kind, swapped := joinKind(t)
	if kind == "" {
		r.failf("the join has no type")
	}
	left, right := r.relation(j.GetLeft()), r.relation(j.GetRight())
	sc := newScope(slices.Concat(left.fields, right.fields))
	var condition *plan.Scalar
	if match != nil {
		condition = match(sc, len(left.fields))
	}
	if swapped {
		left, right = right, left
	}
	out := relation{fields: sc.fields}
	if !kind.Outputs(1) {
		out.fields = slices.Clone(left.fields)
	}
	switch kind {
	case plan.Single:
		matches := lower.Filter(sc.stage.Over(right.node), condition)
		out.node = lower.Draft(&plan.Apply{Kind: kind}, left.node, lower.Trim(matches, nil, right.fields))
	case plan.Mark:
		filter, test := markCondition(condition)
		if r.byDataFusion { // Its mark is never NULL.
			filter, test = condition, nil
		}
		mark := &plan.Apply{Kind: kind, Mark: r.columns.New("mark", catalog.Boolean.Type()), Test: test}
		out.node = lower.Draft(mark, left.node, lower.Filter(sc.stage.Over(right.node), filter))
		out.fields = append(out.fields, &lower.Source{ID: mark.Mark})
	default:
		var ok bool
		if out.node, ok = sc.stage.Join(kind, left.side(), right.side(), condition); !ok {
			r.failf("the condition of a full join cannot have a subquery that reads both sides")
		}
	}
	return out
}

func (in relation) side() lower.Side { return lower.Side{Node: in.node, Cols: lower.Used(in.fields)} }

// markCondition splits the condition of a mark join into the conjuncts that
// say x IS TRUE, which only choose rows, and the rest, which may make the mark NULL.
func markCondition(condition *plan.Scalar) (filter, test *plan.Scalar) {
	var chooses, tests []*plan.Scalar
	for _, s := range plan.Conjuncts(condition) {
		if s.Func == plan.NotDistinct && s.Args[1].IsBool(true) {
			chooses = append(chooses, s.Args[0])
		} else {
			tests = append(tests, s)
		}
	}
	if len(tests) > 0 {
		test = plan.AllOf(tests...)
	}
	return plan.AllOf(chooses...), test
}

func (r *reader) logicalJoin(j *pb.JoinRel) relation {
	if j.Expression == nil && !r.byDataFusion {
		r.failf("the join has no expression")
	}
	return r.afterJoin(r.join(j, j.Type, r.on(j.Expression)), j.PostJoinFilter)
}

func (r *reader) afterJoin(joined relation, filter *pb.Expression) relation {
	if filter == nil {
		return joined
	}
	return r.filter(joined, filter)
}

// keyed is a hash join or a merge join.
type keyed interface {
	pair
	GetKeys() []*pb.ComparisonJoinKey
	GetLeftKeys() []*pb.Expression_FieldReference
	GetRightKeys() []*pb.Expression_FieldReference
	GetPostJoinFilter() *pb.Expression
}

func (r *reader) keyedJoin(j keyed, t pb.JoinRel_JoinType) relation {
	if len(j.GetLeftKeys()) != len(j.GetRightKeys()) || len(j.GetKeys())+len(j.GetLeftKeys()) == 0 {
		r.failf("the join needs keys, as many on the left as on the right")
		return nothing()
	}
	if j.GetPostJoinFilter() != nil && t != pb.JoinRel_JOIN_TYPE_INNER {
		// Engines disagree on whether it decides matches or filters the result.
		r.failf("a post-join filter is supported only on an inner join; use a JoinRel")
	}
	return r.afterJoin(r.join(j, t, func(sc *scope, width int) *plan.Scalar {
		left, right := newScope(sc.fields[:width]), newScope(sc.fields[width:])
		var terms []*plan.Scalar
		equate := func(f plan.Func, a, b *pb.Expression_FieldReference) {
			terms = append(terms, r.checked(typing.Compare(f, r.selection(left, a), r.selection(right, b))))
		}
		for i, key := range j.GetLeftKeys() {
			equate(plan.Eq, key, j.GetRightKeys()[i])
		}
		for _, key := range j.GetKeys() {
			switch key.Comparison.GetSimple() {
			case pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_EQ:
				equate(plan.Eq, key.Left, key.Right)
			case pb.ComparisonJoinKey_SIMPLE_COMPARISON_TYPE_IS_NOT_DISTINCT_FROM:
				equate(plan.NotDistinct, key.Left, key.Right)
			default:
				r.failf("a join key must compare by EQ or IS_NOT_DISTINCT_FROM")
			}
		}
		return plan.AllOf(terms...)
	}), j.GetPostJoinFilter())
}
