package spark

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
	"github.com/weir/weir/render/sqlgen"
)

// writer rewrites each fragment as a tree whose SQL pins it, and follows what
// Spark will make of that. It keeps the first error and carries on.
type writer struct {
	// views names the temporary view of each table whose own name cannot be used.
	views map[string]string
	// readsFiles is set if the tables are views of files, which have no buckets.
	readsFiles bool
	plan       *fragmenter.Plan
	names      props.Namer
	// stored holds the placement of each cached table.
	stored map[fragmenter.TableID]placement
	// fragment is the one being rewritten, and ctes are those of its section so far.
	fragment *fragmenter.Fragment
	ctes     []string
	notes    []string
	err      error
}

// rows is the rewritten form of a node.
type rows struct {
	node *plan.Node
	placement
}

// text is an operator given by its SQL.
type text func(inputs []string) string

func (text) Name() string                          { return "SQL" }
func (text) Derive([]*props.Logical) props.Logical { return props.Logical{} }

func (t text) SQL(_ sqlgen.Dialect, inputs []string) (string, error) { return t(inputs), nil }

// table is a leaf that selects items from a CTE or a cached table.
type table struct {
	text
	name string
}

func read(name, items string, l *props.Logical) *plan.Node {
	sql := func([]string) string { return "SELECT " + items + " FROM " + name }
	if items != "*" {
		return &plan.Node{Op: text(sql), Logical: l}
	}
	return &plan.Node{Op: table{sql, name}, Logical: l}
}

// hinted returns n under a hint. One that names no relation applies to all of n.
func hinted(n *plan.Node, hint string) *plan.Node {
	head := "SELECT /*+ " + hint + " */ * FROM "
	if t, ok := n.Op.(table); ok {
		return &plan.Node{Op: text(func([]string) string { return head + t.name }), Logical: n.Logical}
	}
	return &plan.Node{Op: text(func(in []string) string { return head + "(" + in[0] + ")" }), Inputs: []*plan.Node{n}, Logical: n.Logical}
}

// section returns the query for the rows that s stores or returns.
func (w *writer) section(s *fragmenter.Section) (string, error) {
	w.ctes, w.fragment = nil, w.plan.Fragments[s.Fragments[0]]
	if s.ID != 0 {
		w.fragment = w.plan.Fragments[s.Fragments[1]] // Spark commits a table by itself.
	}
	var query string
	if root := w.fragment.Root; s.ID == 0 {
		query = w.sql(&plan.Node{Op: root.Op, Inputs: []*plan.Node{w.result(root).node}, Logical: root.Logical})
	} else {
		stored := w.visit(root.Inputs[0])
		query, w.stored[s.Table] = w.sql(stored.node), stored.placement
	}
	if len(w.ctes) > 0 {
		query = "WITH\n" + strings.Join(w.ctes, ",\n") + "\n" + query
	}
	return query, w.err
}

func (w *writer) sql(n *plan.Node) string {
	query, err := sqlgen.Spark.Tree(n, w.plan.Columns)
	if _, ok := n.Op.(*plan.Output); ok {
		query, err = sqlgen.Spark.Query(&plan.Query{Root: n, Columns: w.plan.Columns})
	}
	w.err = cmp.Or(w.err, err)
	for _, doubt := range sqlgen.Spark.Doubts(n, w.plan.Columns) {
		w.add(doubt)
	}
	return query
}

func (w *writer) add(note string) {
	if !slices.Contains(w.notes, note) {
		w.notes = append(w.notes, note)
	}
}

// departs notes what Spark does at n in place of the plan.
func (w *writer) departs(n *plan.Node, instead string) {
	const longest = 60
	what := []rune(strings.TrimSpace(n.Op.Name() + " " + plan.Describe(n.Op, w.names)))
	if len(what) > longest {
		what = append(what[:longest], '…')
	}
	w.add(fmt.Sprintf("fragment %d, %s: Spark %s", w.fragment.ID, string(what), instead))
}

// result returns the input of the Output. A last gather needs no hint, since
// Spark collects the result.
func (w *writer) result(output *plan.Node) rows {
	n := output.Inputs[0]
	from := w.sender(n)
	if from == nil || from.Output.Kind != plan.Gather {
		return w.visit(n)
	}
	if len(from.Output.Order) > 0 {
		w.departs(n, "shuffles by ranges and sorts, in place of a merge")
	}
	return w.define(from, from.Root)
}

// sender returns the fragment that n receives, if n is a remote source.
func (w *writer) sender(n *plan.Node) *fragmenter.Fragment {
	if source, ok := n.Op.(*fragmenter.RemoteSource); ok {
		return w.plan.Fragments[source.Fragment]
	}
	return nil
}

// define gives the name of f to the rows of n, and returns a leaf that reads them.
func (w *writer) define(f *fragmenter.Fragment, n *plan.Node) rows {
	consumer := w.fragment
	w.fragment = f
	r, name := w.visit(n), fmt.Sprint("weir_fragment_", f.ID)
	query := "(" + w.sql(r.node) + ")"
	if w.fragment = consumer; f.Section == 0 {
		w.ctes = append(w.ctes, name+" AS "+query)
	} else {
		// Spark fails to find a cached table again if its query has a CTE.
		name = "\n" + query + " AS " + name
	}
	r.node = read(name, "*", n.Logical)
	return r
}

// route moves r as the remote source n receives it.
func (w *writer) route(r rows, n *plan.Node) rows {
	out := w.sender(n).Output
	switch {
	case out.Kind == plan.Broadcast: // The join that reads it has the hint.
		return rows{node: r.node}
	case out.Kind == plan.Gather:
		return rows{hinted(r.node, "REPARTITION(1)"), placement{single: true}}
	case out.Kind == plan.RoundRobin:
		return rows{node: hinted(r.node, fmt.Sprintf("REPARTITION(%d)", w.plan.Workers))}
	case out.Kind != plan.Hash || out.Via != nil:
		w.departs(n, "has no such exchange, and shuffles as it sees fit")
		return r
	case out.Func != nil || out.Nulls == props.NullsEverywhere:
		w.departs(n, "shuffles by its own hash, and sends each row once")
	}
	args := []string{fmt.Sprint(w.plan.Workers)}
	for _, c := range out.Keys {
		args = append(args, sqlgen.Column(c))
	}
	if len(out.Keys) == 0 {
		args[0] = "1"
	}
	return rows{hinted(r.node, "REPARTITION("+strings.Join(args, ", ")+")"), hashedOn(out.Keys)}
}

func (w *writer) tempScan(n *plan.Node, op *fragmenter.TempScan) rows {
	items, cols := []string{"1 AS " + sqlgen.Column(0)}, props.ColSet{}
	for _, c := range op.Cols {
		items, cols = append(items, sqlgen.Column(c.In)+" AS "+sqlgen.Column(c.Out)), cols.With(c.Out)
	}
	scan := read(tableName(op.Table), strings.Join(items[min(1, len(op.Cols)):], ", "), &props.Logical{Cols: cols})
	return rows{over(n, &plan.Filter{Conjuncts: op.Filter}, scan), w.stored[op.Table].copied(op.Cols)}
}

// over returns op in the place of n.
func over(n *plan.Node, op plan.Operator, inputs ...*plan.Node) *plan.Node {
	return &plan.Node{Op: op, Inputs: inputs, Logical: n.Logical}
}

// noteDifferences tells of inputs without rows, which Spark plans anew, and of sorts that it has otherwise.
func (w *writer) noteDifferences(root *plan.Node) {
	var keys props.Ordering
	for n := range root.All() {
		switch op := n.Op.(type) {
		case *plan.Values:
			if len(op.Rows) == 0 {
				w.add("Spark places its own exchanges above an input that has no rows")
			}
		case *plan.Output:
			keys = append(keys, op.Order...)
		case *plan.Limit:
			keys = append(keys, op.Order...)
		case *plan.Window:
			keys = append(keys, op.Order...)
		case *plan.GroupLimit:
			keys = append(keys, slices.Concat(op.Orders()...)...)
		}
	}
	for _, key := range keys {
		if note, needed := sql.SparkOrderNote(w.plan.Columns.Get(key.Col).Type); needed {
			w.add(note)
		}
	}
}
