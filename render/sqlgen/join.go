package sqlgen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

func (w *writer) join(j *plan.Join, n *plan.Node) *sql.Block {
	left, right := w.blocks.Node(n.Inputs[0]), w.blocks.Node(n.Inputs[1])
	kind, condition := j.Kind, w.condition(j)
	switch kind {
	case plan.Mark:
		return w.mark(j, n, condition, left, right)
	case plan.RightSemi, plan.RightAnti:
		kind, left, right = kind.Mirror(), right, left
	case plan.Inner, plan.Left, plan.Right, plan.Full, plan.Semi, plan.Anti:
	default:
		w.failf("a join cannot be of kind %q", kind)
	}
	probe, _ := w.aliased(left)
	build, _ := w.aliased(right)
	b := &sql.Block{From: []string{probe + " " + w.joinWords(kind) + " " + build + " ON " + cmp.Or(strings.Join(condition, " AND "), "TRUE")}}
	for _, m := range j.Merged {
		b.Define(m.Col, "COALESCE("+Column(m.Left)+", "+Column(m.Right)+")")
	}
	return b
}

// condition returns the conjuncts on which two rows match. One that can fail is
// written under those before it, or the engine might test it on an input alone.
func (w *writer) condition(j *plan.Join) []string {
	keys := sql.Each(j.Keys, func(k plan.JoinKey) string {
		if k.NullSafe {
			return "(" + Column(k.Left) + " IS NOT DISTINCT FROM " + Column(k.Right) + ")"
		}
		return Column(k.Left) + " = " + Column(k.Right)
	})
	terms, first := append(keys, w.scalars(j.Filter)...), slices.IndexFunc(j.Filter, (*plan.Scalar).CanFail)
	if len(keys) == 0 && w.syntax == (duckDB{}) {
		hideComparisons(j, terms)
	}
	if first < 0 || len(keys)+first == 0 {
		return terms
	}
	guards, rest := terms[:len(keys)+first], terms[len(keys)+first:]
	return append(slices.Clip(guards), caseOf([]string{strings.Join(guards, " AND "), strings.Join(rest, " AND "), "FALSE"}))
}

// hideComparisons respells the terms of a join without keys so that DuckDB sorts by no
// more of them than it can. With any further term, its range join gives wrong rows if it
// has two comparisons and is a semi or anti join, or three and is an outer join. And such a
// semi or anti join cannot compare intervals.
func hideComparisons(j *plan.Join, terms []string) {
	if j.Kind == plan.Inner || j.Kind == plan.Mark {
		return
	}
	room, probes := 2, !j.Kind.Outputs(0) || !j.Kind.Outputs(1)
	if probes && len(terms) > 2 {
		room = 1
	}
	for i, s := range j.Filter {
		switch compared := comparison(s); {
		case compared == nil:
		case room == 0, probes && compared.Args[0].Type.Kind == catalog.Interval:
			terms[i] = "(" + terms[i] + " IS TRUE)"
		default:
			room--
		}
	}
}

// comparison returns the comparison of columns that s is or negates, unless s is an equality.
func comparison(s *plan.Scalar) *plan.Scalar {
	negated := false
	for s.Func == plan.Not {
		s, negated = s.Args[0], !negated
	}
	ranges := slices.Contains([]plan.Func{plan.Lt, plan.Le, plan.Gt, plan.Ge, plan.Ne}, s.Func)
	if s.Cols().Len() > 1 && (ranges || negated && (s.Func == plan.Eq || s.Func == plan.NotDistinct)) {
		return s
	}
	return nil
}

// mark writes the mark as a subquery.
func (w *writer) mark(j *plan.Join, n *plan.Node, condition []string, left, right *sql.Block) *sql.Block {
	b, matches := w.blocks.Open(left), w.blocks.Open(right)
	matches.Where = append(matches.Where, condition...)
	if cols := toldApart(j).Intersect(left.Cols); !cols.Empty() && w.syntax == (duckDB{}) {
		// DuckDB runs a subquery once for outer values that are equal. Their text is not.
		b.Define(j.Mark, "CAST(row("+columnList(cols.List())+") AS VARCHAR)")
		b.Cols = b.Cols.With(j.Mark)
		b, matches.Where = w.blocks.Open(b), append(matches.Where, Column(j.Mark)+" IS NOT NULL")
	}
	if j.Test == nil {
		b.Define(j.Mark, "EXISTS (SELECT 1"+source(matches)+")")
		return b
	}
	notNull := n.Inputs[0].Logical.NotNull.Union(n.Inputs[1].Logical.NotNull)
	b.Define(j.Mark, w.anyOf(w, j, matches, j.Test.NeverNull(notNull)))
	return b
}

// toldApart returns the columns of the terms that may differ for equal values, such as 0.0 and -0.0.
func toldApart(j *plan.Join) props.ColSet {
	return plan.ColsOf(slices.DeleteFunc(append(slices.Clone(j.Filter), j.Test), (*plan.Scalar).RespectsEquality))
}

// apply writes a correlated subquery, which sees outer columns by their names.
func (w *writer) apply(a *plan.Apply, n *plan.Node) *sql.Block {
	left, right := w.blocks.Node(n.Inputs[0]), w.blocks.Node(n.Inputs[1])
	switch a.Kind {
	case plan.Mark:
		j := &plan.Join{Mark: a.Mark, Test: a.Test}
		if reads(n.Inputs[1], left.Cols) {
			j.Filter = []*plan.Scalar{plan.Bool(true)} // It stands for the conditions in the subquery.
		}
		return w.mark(j, n, nil, left, right)
	case plan.Semi, plan.Anti:
		b, test := w.blocks.Open(left), "EXISTS ("+query(right)+")"
		if a.Kind == plan.Anti {
			test = "NOT " + test
		}
		b.Where = append(b.Where, test)
		return b
	case plan.Single:
		b := w.blocks.Open(left)
		from, _ := w.aliased(right)
		for c := range right.Cols.All() {
			b.Define(c, "(SELECT "+Column(c)+" FROM "+from+")")
		}
		return b
	case plan.Inner, plan.Left:
	default:
		w.failf("an Apply cannot be of kind %q", a.Kind)
	}
	outer, _ := w.aliased(left)
	inner, _ := w.aliased(right)
	return &sql.Block{From: []string{outer + " " + w.joinWords(a.Kind) + " LATERAL " + inner + " ON TRUE"}}
}

// reads reports whether an operator at or below n uses one of cols.
func reads(n *plan.Node, cols props.ColSet) bool {
	for below := range n.All() {
		if reader, ok := below.Op.(plan.Reader); ok && reader.Uses().Intersects(cols) {
			return true
		}
	}
	return false
}
