package sqlgen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

func (w *writer) window(op *plan.Window, b *sql.Block) *sql.Block {
	for _, c := range op.Calls {
		if c = w.windowCall(w, c); len(c.Order) > 0 && w.Dialect == Spark {
			w.failf("Spark has no ORDER BY in a call of %q", c.Func)
		}
		fromFirst, toLast := op.Spans(&c)
		whole := !fromFirst && !toLast || plan.AnyVolatile(c.Scalars()...)
		b.Define(c.Col, w.atOnce(c.Function(), c.Args, c.Type, whole, func(name string, args ...string) string {
			call := name + "(" + sql.Arguments(name, c.Distinct, args) + sql.Clause(" ORDER BY ", orderBy("", c.Order))
			switch {
			case !c.IgnoreNulls:
				call += ")"
			case w.Dialect == DuckDB:
				call += " IGNORE NULLS)"
			default:
				call += ") IGNORE NULLS"
			}
			return call + w.filter(c.Filter) + w.over(op.Partition, op.Order, w.frame(c.Frame))
		}))
	}
	return b
}

func (w *writer) over(partition []props.ColID, order props.Ordering, frame string) string {
	return " OVER (" + strings.TrimSpace(sql.Clause("PARTITION BY ", columnList(partition))+sql.Clause(" ORDER BY ", cmp.Or(orderBy("", order), w.anyOrder()))+frame) + ")"
}

func (w *writer) frame(f *plan.Frame) string {
	if f == nil {
		return ""
	}
	text := " " + keyword(w, f.Unit, plan.Rows, plan.Range, plan.Groups) + " BETWEEN " + w.bound(f.Start) + " AND " + w.bound(f.End)
	return text + sql.Clause(" EXCLUDE ", keyword(w, f.Exclude, "", plan.ExcludeCurrentRow, plan.ExcludeGroup, plan.ExcludeTies))
}

func (w *writer) bound(b plan.Bound) string {
	side := keyword(w, b.Side, plan.Preceding, plan.CurrentRow, plan.Following)
	switch {
	case b.Side == plan.CurrentRow:
		return side
	case b.Offset == nil:
		return "UNBOUNDED " + side
	}
	return w.scalar(b.Offset) + " " + side
}

// keyword writes a word that must be one of those allowed: a saved plan may
// hold any text in its place.
func keyword[T ~string](w *writer, word T, allowed ...T) string {
	for _, a := range allowed {
		if word == a {
			return strings.ToUpper(string(word))
		}
	}
	return w.failf("%q is not one of %q", word, allowed)
}

func (w *writer) markDistinct(m *plan.MarkDistinct, b *sql.Block) *sql.Block {
	b.Define(m.Marker, "(row_number()"+w.over(m.Keys, nil, "")+" = 1)")
	return b
}

func (w *writer) groupLimit(g *plan.GroupLimit, b *sql.Block) *sql.Block {
	ranks := sql.Each(g.Orders(), func(order props.Ordering) string {
		return keyword(w, g.Func, "row_number", "rank", "dense_rank") + "()" + w.over(g.Partition, order, "")
	})
	rank := ranks[0]
	if len(ranks) > 1 {
		rank = "least(" + sql.List(ranks) + ")"
	}
	items := append(sql.Each(b.Cols.List(), Column), rank+" AS ranking")
	b = w.blocks.Open(&sql.Block{Whole: "SELECT " + sql.List(items) + source(b), Cols: b.Cols})
	b.Where = []string{fmt.Sprint("ranking <= ", g.Count)}
	return b
}
