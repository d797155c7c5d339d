// Package declared gives a plan the meaning of its columns' declared types, such as
// enums, money and citext, whose values are held as text. The SQL and Substrait
// readers share it.
//
// It follows each such value through the finished plan, so no alias, view or set
// operation hides one. An enum is ordered by the places of its labels. Any use that
// is not known to have the same result on the text cannot be run, if the answer needs it.
package declared

import (
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Literals are the string literals of a query that were cast to a declared type.
type Literals map[*plan.Scalar]*catalog.DeclaredType

// Add returns the cast of a string literal to the named type. That is the literal
// itself if no column of the catalog has the type.
func (l *Literals) Add(cat *catalog.Catalog, s *plan.Scalar, name string) *plan.Scalar {
	typ := Type(cat, name)
	if typ == nil {
		return s
	}
	if *l == nil {
		*l = Literals{}
	}
	(*l)[s] = typ
	return plan.Call(plan.Cast, catalog.Type{}, s)
}

// Type returns the declared type of that name, or nil if no column has it.
func Type(cat *catalog.Catalog, name string) *catalog.DeclaredType {
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			if c.Declared != nil && c.Declared.Name == name && c.Type.Kind == catalog.Unknown {
				return c.Declared
			}
		}
	}
	return nil
}

// Apply gives q the meaning of its declared types and returns it. If a column's meaning
// cannot be given, q stays as written, which suits an engine with the type, and is marked unrunnable.
func Apply(q *plan.Query, literals Literals) *plan.Query {
	if len(literals) == 0 && !readsAny(q.Root) {
		return q
	}
	t := &tracer{
		columns: q.Columns, cols: map[props.ColID]*value{}, scalars: map[*plan.Scalar]*value{},
		constants: map[props.ColID]*plan.Scalar{}, rowKeys: map[props.ColID]props.ColSet{},
		producers: map[*plan.Node]*plan.Node{}, anchors: map[int][]props.ColID{},
	}
	for s, typ := range literals {
		t.scalars[s] = newValue(s.String(), typ)
	}
	if root := t.node(q.Root); t.err == nil {
		q.Root = root
	} else {
		q.Unrunnable = t.err.Error()
	}
	return q
}

// Padded reports whether a column is a char(n).
func Padded(c *catalog.Column) bool { return c.Declared != nil && kinds[c.Declared.Name] == padded }

func readsAny(root *plan.Node) bool {
	for n := range root.All() {
		scan, ok := n.Op.(*plan.Scan)
		if ok && slices.ContainsFunc(scan.Cols, func(c plan.ScanCol) bool { return columnValue(scan.Table, &scan.Table.Columns[c.Index]) != nil }) {
			return true
		}
	}
	return false
}

// tracer walks a plan from its leaves up.
type tracer struct {
	columns *plan.Columns
	// cols and scalars describe those that come from a declared type.
	cols    map[props.ColID]*value
	scalars map[*plan.Scalar]*value
	// constants are the columns that hold one literal, or NULL.
	constants map[props.ColID]*plan.Scalar
	// rowKeys has, for a column of a table, the primary key that determines it.
	rowKeys map[props.ColID]props.ColSet
	// producers has the new form of each shared subplan, and anchors the first columns of each recursion.
	producers map[*plan.Node]*plan.Node
	anchors   map[int][]props.ColID
	err       error
}

// need refuses the query if v, which may be nil, is refused.
func (t *tracer) need(v *value) {
	if v != nil && t.err == nil {
		t.err = v.err
	}
}
