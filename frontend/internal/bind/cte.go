package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// cte is a query named by WITH. Each use binds a copy of it. If the text has
// several uses, one more copy is the producer that they may share.
type cte struct {
	def *pg.CommonTableExpr
	env environment
	// previous is the CTE declared before this one, in any enclosing WITH.
	previous *cte
	// recursive is set under WITH RECURSIVE, and rounds in the stand-in by which
	// such a CTE sees itself.
	recursive bool
	rounds    *rounds

	uses   map[*pg.RangeVar]bool
	copies []relation
	// large is set if a copy holds many of other CTEs, and unexpanded once a use has none.
	large, unexpanded bool
	// producer has a node if the CTE is used several times.
	producer relation
	// decided is set once with is final. It stays nil if the copies are inlined.
	decided bool
	with    *plan.With
}

func (c *cte) find(name string) *cte {
	for c != nil && !sameName(c.def.Ctename, name) {
		c = c.previous
	}
	return c
}

// declare returns env with the CTEs of a WITH clause, which may be nil.
func (b *binder) declare(env environment, with *pg.WithClause) environment {
	ctes := b.list(with.GetCtes(), "WITH")
	for i, n := range ctes {
		def := n.GetCommonTableExpr()
		switch {
		case def.SearchClause != nil || def.CycleClause != nil:
			b.failf(def.Location, "SEARCH and CYCLE are not supported")
		case def.Ctequery.GetSelectStmt() == nil:
			b.failf(def.Location, "a CTE must be a query")
		case slices.ContainsFunc(ctes[:i], func(n *pg.Node) bool { return sameName(n.GetCommonTableExpr().Ctename, def.Ctename) }):
			b.failf(def.Location, "WITH names %q twice", def.Ctename)
		}
		b.terms += 1 + i/16
		c := &cte{def: def, env: env, previous: env.ctes, recursive: with.Recursive, uses: map[*pg.RangeVar]bool{}}
		env.ctes = c
	}
	return env
}

func (b *binder) copyOf(c *cte) relation {
	names := identifiers(c.def.Aliascolnames)
	if c.recursive {
		return b.recursive(c).as(c.def.Ctename, names)
	}
	return b.subquery(c.env, c.def.Ctequery).as(c.def.Ctename, names)
}

// use binds a reference to a CTE.
func (b *binder) use(c *cte, ref *pg.RangeVar) relation {
	if c.rounds != nil {
		return b.again(c.rounds, ref)
	}
	copied := b.consumer(c, ref)
	c.copies = append(c.copies, copied)
	node := lower.Later(copied.node, func(input *plan.Node) *plan.Node {
		if b.decide(c); c.with == nil {
			return input
		}
		read := &plan.Ref{SharedRead: plan.SharedRead{ID: c.with.ID, Label: c.with.Label}, Once: c.with.Once}
		for i, f := range copied.fields {
			read.Cols = append(read.Cols, plan.Mapping{In: c.producer.fields[i].source.ID, Out: f.source.ID})
		}
		if c.unexpanded {
			return plan.NewNode(read, plan.NewNode(&plan.Unexpanded{Producer: c.producer.node, Cols: read.Cols}))
		}
		return plan.NewNode(read, lower.Keep(input, read.Uses()))
	})
	return relation{node: node, fields: slices.Clone(copied.fields)}
}

// bindProducers ends the scope of the CTEs from last back to, but without,
// outside. That order lets each see all its uses, those in later producers too.
func (b *binder) bindProducers(last, outside *cte) {
	for c := last; c != outside && b.err == nil; c = c.previous {
		if len(c.uses) < 2 {
			continue
		}
		c.producer = b.copyOf(c)
		for _, r := range append(c.copies, c.producer) {
			for _, f := range r.fields {
				b.id(f.source)
			}
			if b.columns.Len() > maxColumns {
				b.tooLarge(c.def.Ctequery, maxColumns, "columns")
				return
			}
		}
	}
}

// decide settles whether a CTE is shared, once the whole query is bound.
func (b *binder) decide(c *cte) {
	if c.decided || c.producer.node == nil {
		return
	}
	c.decided, c.producer.node = true, lower.Finish(c.producer.node)
	volatile, correlated := c.producer.node.Logical.Volatile, lower.Correlated(c.producer.node) || plan.ReadsWorkingTable(c.producer.node)
	switch {
	case !correlated && len(b.shared) < props.MaxShared:
		c.with = &plan.With{ID: props.SharedID(len(b.shared)), Label: c.def.Ctename, Once: volatile || c.unexpanded}
		b.shared = append(b.shared, c)
	case volatile && correlated:
		b.failf(c.def.Location, "CTE %q reads an enclosing query and may give other rows each time, so it can be used only once", c.def.Ctename)
	case volatile || c.unexpanded:
		b.failf(c.def.Location, "CTE %q must be computed once, and the query is past the limit of %d shared CTEs", c.def.Ctename, props.MaxShared)
	}
}

// withShared puts the producers above the whole query. None is correlated, so
// each may leave the place where it was declared.
func (b *binder) withShared(root *plan.Node) *plan.Node {
	for _, c := range slices.Backward(b.shared) {
		root = plan.NewNode(c.with, c.producer.node, root)
	}
	return root
}
