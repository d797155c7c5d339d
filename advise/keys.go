package advise

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// key is a list of a table's columns, by their positions.
type key struct {
	table   tableID
	columns []int
}

func (k key) equal(other key) bool {
	return k.table == other.table && slices.Equal(k.columns, other.columns)
}

// origin is a stored column in one scan.
type origin struct {
	scan   *plan.Scan
	column int
}

// keyFinder collects the keys on which a workload brings rows together, in classes
// of those that are joined or united with each other.
type keyFinder struct {
	*workload
	// usable reports whether a key spreads its table well enough.
	usable  func(key) bool
	classes [][]key
	// copies each hold a column that is written, and then those that it is copied from.
	copies [][]key
	// origins has the stored columns whose values each column of a query holds.
	origins map[props.ColID][]origin
}

func (w *workload) keyClasses(usable func(key) bool) [][]key {
	f := &keyFinder{workload: w, usable: usable}
	for _, q := range w.queries {
		f.origins = map[props.ColID][]origin{}
		f.visit(q.normal.Root)
	}
	// A source is worth bucketing like a key that it is copied to, and so on back.
	for waiting := -1; waiting != len(f.copies); {
		waiting = len(f.copies)
		f.copies = slices.DeleteFunc(f.copies, func(copied []key) bool {
			isKey := slices.ContainsFunc(f.classes, func(class []key) bool { return slices.ContainsFunc(class, copied[0].equal) })
			if isKey {
				f.unite(copied)
			}
			return isKey
		})
	}
	return f.classes
}

func (f *keyFinder) visit(n *plan.Node) {
	for _, in := range n.Inputs {
		f.visit(in)
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		for _, c := range op.Cols {
			f.origins[c.Col] = []origin{{op, c.Index}}
		}
	case *plan.Project:
		for _, item := range op.Items {
			f.inherit(item.Col, item.Expr.Col)
		}
	case *plan.UnionAll:
		for _, from := range op.From {
			for i, c := range from {
				f.inherit(op.Cols[i], c)
			}
		}
	case *plan.Ref:
		for _, m := range op.Cols {
			f.inherit(m.Out, m.In)
		}
	case *plan.Expand:
		for _, m := range op.Keys {
			f.inherit(m.Out, m.In)
		}
	case plan.Joiner:
		f.join(op.AsJoin())
	case *plan.TableWriter:
		f.writer(op)
	case plan.GroupWise:
		f.group(op.GroupKeys().List())
	}
}

func (f *keyFinder) inherit(c, from props.ColID) {
	for _, o := range f.origins[from] {
		if !slices.Contains(f.origins[c], o) {
			f.origins[c] = append(f.origins[c], o)
		}
	}
}

// keysOf returns the one-column key of each origin of cols.
func (f *keyFinder) keysOf(cols ...props.ColID) (keys []key) {
	for _, c := range cols {
		for _, o := range f.origins[c] {
			keys = append(keys, key{f.ids[o.scan.Table.Name], []int{o.column}})
		}
	}
	return keys
}

// A key of one column serves every operator that a longer key with that column
// would. So longer keys count only where no single column is usable.
func (f *keyFinder) group(cols []props.ColID) {
	for _, c := range cols {
		f.unite(f.keysOf(c))
	}
	for _, scan := range f.scans(cols) {
		k := f.within(scan, cols)
		k.columns = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(k.columns, func(c int) bool { return c < 0 }))))
		if !slices.ContainsFunc(k.columns, func(c int) bool { return f.usable(key{k.table, []int{c}}) }) {
			f.unite([]key{k})
		}
	}
}

func (f *keyFinder) join(j *plan.Join) {
	left, right := j.KeyCols(0), j.KeyCols(1)
	if j.Test != nil {
		if a, b, ok := j.Test.Equates(); ok {
			f.unite(f.keysOf(a, b))
		}
	}
	for i := range left {
		f.unite(f.keysOf(left[i], right[i]))
	}
	for _, m := range j.Merged {
		f.inherit(m.Col, m.Left)
		f.inherit(m.Col, m.Right)
	}
	f.group(left)
	f.group(right)
	for _, a := range f.scans(left) {
		for _, b := range f.scans(right) {
			f.pair(f.within(a, left), f.within(b, right))
		}
	}
}

// pair unites the columns on which two scans meet, in one order for both.
func (f *keyFinder) pair(a, b key) {
	if a.table > b.table {
		a, b = b, a
	}
	var pairs [][2]int
	for i, c := range a.columns {
		d := b.columns[i]
		if c < 0 || d < 0 || slices.ContainsFunc(pairs, func(p [2]int) bool { return p[0] == c || p[1] == d }) {
			continue
		}
		if f.usable(key{a.table, []int{c}}) && f.usable(key{b.table, []int{d}}) {
			return
		}
		pairs = append(pairs, [2]int{c, d})
	}
	slices.SortFunc(pairs, func(p, q [2]int) int { return cmp.Compare(p[0], q[0]) })
	a.columns, b.columns = nil, nil
	for _, p := range pairs {
		a.columns, b.columns = append(a.columns, p[0]), append(b.columns, p[1])
	}
	if len(pairs) > 1 {
		f.unite([]key{a, b})
	}
}

// writer notes that a table which is bucketed like its source is written in place.
func (f *keyFinder) writer(w *plan.TableWriter) {
	if by, bucketed := w.Buckets(); bucketed {
		f.group(by.Keys)
	}
	id, stored := f.ids[w.Table.Name]
	if !stored {
		return
	}
	for i, c := range w.Cols {
		copied := append([]key{{id, []int{i}}}, f.keysOf(c)...)
		if l := w.Table.Layout; len(l.Columns) == 1 && w.Table.ColumnIndex(l.Columns[0]) == i {
			f.unite(copied)
		}
		f.copies = append(f.copies, copied)
	}
}

// scans returns those that any of cols comes from.
func (f *keyFinder) scans(cols []props.ColID) (scans []*plan.Scan) {
	for _, c := range cols {
		for _, o := range f.origins[c] {
			if !slices.Contains(scans, o.scan) {
				scans = append(scans, o.scan)
			}
		}
	}
	return scans
}

// within returns cols as columns of a scan, with -1 for one from elsewhere.
func (f *keyFinder) within(scan *plan.Scan, cols []props.ColID) key {
	k := key{f.ids[scan.Table.Name], slices.Repeat([]int{-1}, len(cols))}
	for i, c := range cols {
		if at := slices.IndexFunc(f.origins[c], func(o origin) bool { return o.scan == scan }); at >= 0 {
			k.columns[i] = f.origins[c][at].column
		}
	}
	return k
}

// unite puts keys in one class.
func (f *keyFinder) unite(keys []key) {
	var united []key
	add := func(more []key) {
		for _, k := range more {
			if !slices.ContainsFunc(united, k.equal) {
				united = append(united, k)
			}
		}
	}
	f.classes = slices.DeleteFunc(f.classes, func(class []key) bool {
		meets := slices.ContainsFunc(keys, func(k key) bool { return slices.ContainsFunc(class, k.equal) })
		if meets {
			add(class)
		}
		return meets
	})
	if add(keys); len(united) > 0 {
		f.classes = append(f.classes, united)
	}
}
