package trinosql

import (
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// apply writes a subquery of a query that has not been normalised.
func (w *writer) apply(a *plan.Apply, n *plan.Node) *sql.Block {
	left := w.blocks.Node(n.Inputs[0])
	var finish func(b *sql.Block)
	b := w.correlated(left, func() { finish = w.subquery(a, left.Cols, w.blocks.Node(n.Inputs[1])) })
	finish(b)
	return b
}

// subquery returns what adds the subquery sub to a block with the columns left.
func (w *writer) subquery(a *plan.Apply, left props.ColSet, sub *sql.Block) func(*sql.Block) {
	var test string
	switch a.Kind {
	case plan.Inner, plan.Left:
		item, _ := w.relation(sub)
		join := strings.ToUpper(string(a.Kind)) + " JOIN LATERAL " + item + " ON TRUE"
		return func(b *sql.Block) { b.From = append(b.From, join) }
	case plan.Single:
		values, item := map[props.ColID]string{}, w.over(sub).From[0]
		for c := range sub.Cols.All() {
			values[c] = "(SELECT " + w.name(c) + " FROM " + item + ")"
		}
		return func(b *sql.Block) { b.Computed = values }
	case plan.Mark:
		test = w.quantified(a.Test, left, sub)
		return func(b *sql.Block) { b.Define(a.Mark, test) }
	case plan.Semi:
		test = w.quantified(nil, left, sub)
	case plan.Anti:
		test = "NOT " + w.quantified(nil, left, sub)
	default:
		w.failf("an Apply cannot be of kind %q", a.Kind)
	}
	return func(b *sql.Block) { b.Where = []string{test} }
}

// quantified writes EXISTS or, given a test, its three-valued OR over the rows of sub.
func (w *writer) quantified(test *plan.Scalar, left props.ColSet, sub *sql.Block) string {
	if test == nil {
		return "EXISTS " + nested(w.text(sub))
	}
	b := w.over(sub)
	s := w.in(b)
	for i, arg := range test.Args {
		if other := test.Args[len(test.Args)-1-i]; test.Func == plan.Eq && takesIn(arg.Type) && arg.Cols().SubsetOf(left) && other.Cols().SubsetOf(sub.Cols) {
			return s.comparand(arg) + " IN " + nested(selecting(b, []string{w.withoutNulls(s.operand(other), other.Type)}))
		}
	}
	return anyOf(sql.Each([]*plan.Scalar{test, plan.Test(plan.IsNull, test)}, func(condition *plan.Scalar) string {
		b.Where = []string{s.top(condition)}
		return "EXISTS " + nested(selecting(b, nil))
	}))
}
