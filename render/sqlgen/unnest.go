package sqlgen

import (
	"fmt"
	"strconv"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/render/internal/sql"
)

// unnest relies on DuckDB's zipping the UNNEST calls of one select list. For Spark it
// takes only one array that sparkArray can write.
func (w *writer) unnest(u *plan.Unnest, b *sql.Block) *sql.Block {
	items, lengths := sql.Each(b.Cols.List(), Column), []string{"0"}
	for _, a := range u.Arrays {
		if w.Dialect != DuckDB {
			array := w.sparkArray(a.Expr)
			if len(u.Arrays) > 1 || u.Ordinality != 0 || u.Left || array == "" {
				return &sql.Block{Whole: w.failf("UNNEST has no translation for Spark")}
			}
			items = append(items, "explode("+array+") AS "+Column(a.Col))
			continue
		}
		array := w.scalar(a.Expr)
		items, lengths = append(items, "unnest("+array+") AS "+Column(a.Col)), append(lengths, "len("+array+")")
	}
	if u.Ordinality != 0 {
		items = append(items, "unnest(generate_series(1, greatest("+sql.List(lengths)+"))) AS "+Column(u.Ordinality))
	}
	if u.Left {
		items = append(items, "unnest([TRUE]) AS padding")
	}
	return w.blocks.Open(&sql.Block{Whole: "SELECT " + sql.List(items) + source(b), Cols: b.Cols.With(u.Defines()...)})
}

// sparkArray writes a list of values or a series of whole numbers, for explode. It returns "" for any other array.
func (w *writer) sparkArray(s *plan.Scalar) string {
	switch {
	case s.Func == "list_value" && len(s.Args) > 0:
		return "array(" + sql.List(sql.Each(s.Args, w.scalar)) + ")"
	case s.Func == "generate_series" && len(s.Args) == 2:
		// Spark's would count down.
		return fmt.Sprintf("IF(%[1]s <= %[2]s, sequence(%[1]s, %[2]s), NULL)", w.cast(w.scalar(s.Args[0]), s.Type.Elem()), w.cast(w.scalar(s.Args[1]), s.Type.Elem()))
	}
	return ""
}

func roundName(id int) string { return fmt.Sprint("weir_round_", id) }

// positional names column i of a working table.
func positional(i int) string { return "k" + strconv.Itoa(i) }

func (w *writer) recursion(r *plan.Recursion, n *plan.Node) *sql.Block {
	if w.Dialect != DuckDB {
		return &sql.Block{Whole: w.failf("WITH RECURSIVE has no translation for Spark")}
	}
	var branches [2]string
	for i := range branches {
		from, _ := w.aliased(w.blocks.Node(n.Inputs[i]))
		branches[i] = "SELECT " + columnList(r.From[i]) + " FROM " + from
	}
	union := " UNION ALL "
	if r.Distinct {
		union = " UNION "
	}
	names := make([]string, len(r.Cols))
	for i := range names {
		names[i] = positional(i)
	}
	all := workingTable(&plan.WorkingTable{ID: r.ID, Cols: r.Cols})
	return &sql.Block{Whole: "WITH RECURSIVE " + roundName(r.ID) + "(" + sql.List(names) + ") AS (" + branches[0] + union + branches[1] + ") " + query(all), Cols: all.Cols}
}

func workingTable(t *plan.WorkingTable) *sql.Block {
	b := &sql.Block{From: []string{roundName(t.ID)}}
	for i, c := range t.Cols {
		b.Cols = b.Cols.With(c)
		b.Define(c, positional(i))
	}
	return b
}
