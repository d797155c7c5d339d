package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// rounds is the state of a CTE of WITH RECURSIVE, as its own query sees it.
type rounds struct {
	// op and anchor are set while the step is being bound.
	op     *plan.Recursion
	anchor []field
	// read is set once the step has named the CTE.
	read bool
}

// recursive binds the query of a CTE that may name itself. If it does not, the
// query is bound again as any other.
func (b *binder) recursive(c *cte) relation {
	self, s := &rounds{}, c.def.Ctequery.GetSelectStmt()
	env := c.env
	env.ctes = &cte{def: c.def, previous: env.ctes, rounds: self}
	if s.Op != pg.SetOperation_SETOP_UNION || !readsTable(asNode(s.Rarg), c.def.Ctename) {
		return b.subquery(env, c.def.Ctequery)
	}
	if b.isByName(s) {
		b.failf(c.def.Location, "a recursive CTE cannot be a UNION BY NAME")
	}
	if !b.descend(c.def.Ctequery) {
		return nothing()
	}
	defer b.ascend()
	inner := b.declare(env, s.WithClause)
	anchor := b.subquery(inner, asNode(s.Larg)).as(c.def.Ctename, identifiers(c.def.Aliascolnames))
	b.recursions++
	op := &plan.Recursion{ID: b.recursions, Label: c.def.Ctename, Distinct: !s.All}
	self.op, self.anchor = op, anchor.fields
	step := b.subquery(inner, asNode(s.Rarg))
	b.bindProducers(inner.ctes, env.ctes)
	switch {
	case !self.read:
		self.op = nil
		return b.subquery(env, c.def.Ctequery)
	case len(step.fields) != len(anchor.fields):
		b.failf(location(asNode(s.Rarg)), "the recursive branch has %d columns, and the first has %d", len(step.fields), len(anchor.fields))
	case len(s.SortClause) > 0 || s.LimitCount != nil || s.LimitOffset != nil:
		b.failf(c.def.Location, "a recursive CTE cannot have ORDER BY, LIMIT or OFFSET")
	}
	if b.err != nil {
		return nothing()
	}
	var casts lower.Stage
	op.From = make([][]props.ColID, 2)
	result := b.workingTable(self)
	for i, f := range anchor.fields {
		// The first branch decides the types.
		next, t := b.read(step.fields[i].source), b.columns.Get(result.fields[i].source.ID).Type
		value, err := typing.Cast(next, t)
		switch {
		case t.Kind == catalog.Unknown && b.read(f.source).Null && !next.Null:
			b.failf(c.def.Location, "column %q of the recursive CTE starts as NULL, which needs a cast to its type", f.name)
		case b.inTrino() && t.Kind == catalog.TimestampTZ && next.Type.Kind == t.Kind && next.Type.Zone() != t.Zone():
			b.failf(c.def.Location, "column %q of the recursive CTE changes its time zone, which is not supported", f.name)
		case err != nil:
			b.failf(location(asNode(s.Rarg)), "column %q of the recursive CTE: %v", f.name, err)
		}
		if b.err != nil {
			return nothing()
		}
		op.Cols = append(op.Cols, result.fields[i].source.ID)
		op.From[0] = append(op.From[0], b.id(f.source))
		op.From[1] = append(op.From[1], casts.Compute(b.columns, f.name, value))
	}
	result.node = lower.Draft(op, anchor.node, casts.Over(step.node))
	return result
}

// readsTable reports whether a part of the syntax tree reads a table of that name.
func readsTable(n *pg.Node, table string) bool {
	return syntaxHas(n.ProtoReflect(), func(ref *pg.RangeVar) bool { return ref.Schemaname == "" && sameName(table, ref.Relname) })
}

// workingTable returns a read of the rows last added.
func (b *binder) workingTable(self *rounds) relation {
	op, fields := &plan.WorkingTable{ID: self.op.ID}, slices.Clone(self.anchor)
	for i, f := range fields {
		op.Cols = append(op.Cols, b.columns.New(f.name, b.columns.Get(b.id(f.source)).Type))
		fields[i].source = &lower.Source{ID: op.Cols[i]}
	}
	return relation{node: lower.Draft(op), fields: fields}
}

// again binds a CTE's reference to itself.
func (b *binder) again(self *rounds, ref *pg.RangeVar) relation {
	if self.op == nil {
		b.failf(ref.Location, "a recursive CTE must be a UNION whose last branch alone reads %q", ref.Relname)
		return nothing()
	}
	self.read = true
	return b.workingTable(self)
}
