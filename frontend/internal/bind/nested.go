package bind

import (
	"errors"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// column resolves a dotted name: a lambda's parameter, or a column with any
// table before it, and then any fields. Of two readings, that with the longer
// name for the column wins, and the nearer scope before that. But a schema's
// name, which is not checked, yields to a reading without one.
func (b *binder) column(sc *scope, ref *pg.ColumnRef) (*plan.Scalar, error) {
	if nameOf(ref).name == "" {
		return nil, errors.New("* is not allowed here")
	}
	if s := sc.variable(ref.Fields[0].GetString_().GetSval()); s != nil {
		return fieldsOf(s, ref.Fields[1:])
	}
	if s := b.outputField(sc, ref.Fields); s != nil {
		return s, nil
	}
	longest := len(ref.Fields)
	if longest > 2 && b.namesField(sc, ref.Fields) {
		longest = 2
	}
	for owner := sc; owner != nil; owner = owner.outer {
		for end := longest; end > 0; end-- {
			s, err := b.columnIn(owner, nameIn(ref.Fields[:end]), ref.Location)
			if err != nil {
				return nil, err
			}
			if s == nil || end < len(ref.Fields) && !typing.HasFields(s.Type) {
				continue
			}
			if s, err = fieldsOf(s, ref.Fields[end:]); err != nil {
				return nil, err
			}
			b.references = append(b.references, reference{sc, owner})
			return sc.borrow(owner, s), nil
		}
	}
	for owner := sc; owner != nil; owner = owner.outer {
		if at := b.byPostgresName(owner.fields, nameOf(ref)); at >= 0 {
			b.references = append(b.references, reference{sc, owner})
			return sc.borrow(owner, b.input(owner, owner.fields[at].source, ref.Location)), nil
		}
	}
	return nil, unknownColumn(sc, nameOf(ref))
}

// namesField reports whether a dotted name is a column of a row type, with or without its table, and then fields.
func (b *binder) namesField(sc *scope, parts []*pg.Node) bool {
	for ; sc != nil; sc = sc.outer {
		for end := 2; end > 0; end-- {
			c := nameIn(parts[:end])
			if f, _ := b.find(sc.candidates(c.name), c); f != nil && rowField(b.read(f.source), parts[end:]) != nil {
				return true
			}
		}
	}
	return false
}

// rowField is fieldsOf for a value of a row type that has those fields, and nil for any other.
func rowField(s *plan.Scalar, names []*pg.Node) *plan.Scalar {
	if s.Type.Kind != catalog.Row {
		return nil
	}
	if member, err := fieldsOf(s, names); err == nil {
		return member
	}
	return nil
}

func fieldsOf(s *plan.Scalar, names []*pg.Node) (_ *plan.Scalar, err error) {
	for i := 0; i < len(names) && err == nil; i++ {
		s, err = typing.Field(s, names[i].GetString_().GetSval())
	}
	return s, err
}

// indirection binds the subscripts, slices and fields after an expression.
func (b *binder) indirection(sc *scope, e *pg.A_Indirection) (s *plan.Scalar, err error) {
	s = b.expr(sc, e.Arg)
	for _, step := range b.list(e.Indirection, "a chain of subscripts") {
		switch index := step.GetAIndices(); {
		case step.GetString_() != nil:
			s, err = typing.Field(s, step.GetString_().Sval)
		case index == nil:
			err = unsupported(".* after an expression")
		case index.IsSlice:
			s, err = typing.Call("array_slice", s, b.sliceBound(sc, index.Lidx, 1), b.sliceBound(sc, index.Uidx, -1))
		default:
			s, err = typing.Subscript(s, b.expr(sc, index.Uidx))
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (b *binder) sliceBound(sc *scope, n *pg.Node, absent int64) *plan.Scalar {
	if n == nil {
		return typing.Integer(absent)
	}
	return b.expr(sc, n)
}

// try binds TRY(x).
func (b *binder) try(sc *scope, args []*pg.Node) (*plan.Scalar, error) {
	if len(args) != 1 {
		return nil, fmt.Errorf("TRY takes one argument, not %d", len(args))
	}
	s := b.expr(sc, args[0])
	if s.Volatile {
		return nil, unsupported("a volatile function inside TRY")
	}
	return plan.Call(plan.Try, s.Type, s), nil
}

// withNamedFields returns a query's result with a name for each field of its
// rows, as clients need: field0, field1 and so on.
func (b *binder) withNamedFields(r relation) relation {
	var casts lower.Stage
	named := func(col props.ColID) props.ColID {
		c := b.columns.Get(col)
		if t := namedFields(c.Type); t != c.Type {
			return casts.Compute(b.columns, c.Name, plan.Call(plan.Cast, t, b.columns.Ref(col)))
		}
		return col
	}
	for i, f := range r.fields {
		if col := named(b.id(f.source)); col != f.source.ID {
			r.fields[i].source = &lower.Source{ID: col}
		}
	}
	if order := slices.Clone(r.order); slices.ContainsFunc(order, func(k props.SortKey) bool { return b.columns.Get(k.Col).Type.Nested() }) {
		for i := range order {
			order[i].Col = named(order[i].Col)
		}
		r.order = order
	}
	r.node = casts.Over(r.node)
	return r
}

func namedFields(t catalog.Type) catalog.Type {
	if !t.Holds(catalog.Row) {
		return t
	}
	fields := t.Fields()
	for i, f := range fields {
		if f.Type.Kind == catalog.Unknown {
			f.Type = catalog.Integer.Type() // It holds only NULLs.
		}
		if fields[i].Type = namedFields(f.Type); t.Kind == catalog.Row && f.Name == "" {
			fields[i].Name = fmt.Sprint("field", i)
		}
	}
	return t.WithFields(fields...)
}
