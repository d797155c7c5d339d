package bind

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
)

func (b *binder) from(env environment, blk *block, items []*pg.Node) relation {
	if len(items) == 0 {
		return relation{node: lower.OneRow()}
	}
	if len(items) > syntax.MaxDepth {
		b.failf(location(items[syntax.MaxDepth]), "FROM is past the limit of %d items", syntax.MaxDepth)
		return nothing()
	}
	left := b.fromItem(env, blk, items[0])
	const usualWidth = 24
	left.fields = slices.Grow(left.fields, usualWidth*(len(items)-1))
	for _, n := range items[1:] {
		right, lateral := b.beside(env, blk, left, n)
		var node *plan.Node
		switch {
		case !lateral:
			node = lower.Draft(&plan.Join{Kind: plan.Inner}, left.node, right.node)
		case right.expansion != nil:
			node = right.expansion.over(left.node, false)
		default:
			node = lower.Draft(&plan.Apply{Kind: plan.Inner}, left.node, right.node)
		}
		left = relation{node: node, fields: append(left.fields, right.fields...)}
	}
	return left
}

// beside binds an item of FROM, and reports whether it reads the items to its
// left. In DuckDB, a subquery may do so without the word LATERAL.
func (b *binder) beside(env environment, blk *block, left relation, n *pg.Node) (r relation, lateral bool) {
	if query := n.GetRangeSubselect(); query != nil && !query.Lateral && b.inTrino() {
		return b.fromItem(env, blk, n), false
	}
	sc := &scope{environment: env, block: blk, fields: left.fields}
	r = b.fromItem(sc.inner(), blk, n)
	return r, !sc.reads.Empty()
}

func (b *binder) fromItem(env environment, blk *block, n *pg.Node) relation {
	if !b.descend(n) {
		return nothing()
	}
	defer b.ascend()
	switch v := n.Node.(type) {
	case *pg.Node_RangeVar:
		b.relations++
		r := b.noted(b.named(env, v.RangeVar), v.RangeVar.Relname, v.RangeVar.Alias)
		return b.marked(blk, b.renamed(r, v.RangeVar.Alias, n))
	case *pg.Node_RangeSubselect:
		r := b.noted(b.subquery(env, v.RangeSubselect.Subquery).as("", nil), "", v.RangeSubselect.Alias)
		return b.marked(blk, b.renamed(r, v.RangeSubselect.Alias, n))
	case *pg.Node_JoinExpr:
		return b.renamed(b.join(env, blk, v.JoinExpr), v.JoinExpr.Alias, n)
	case *pg.Node_RangeFunction:
		return b.tableFunction(env, n)
	case *pg.Node_RangeTableSample:
		return b.sample(env, blk, v.RangeTableSample)
	default:
		b.failf(location(n), "this kind of table is not supported")
	}
	return nothing()
}

// marked readies a table for count(t.*), if the statement may have that.
func (b *binder) marked(blk *block, r relation) relation {
	if !b.starArgument || len(r.fields) == 0 {
		return r
	}
	if blk.markers == nil {
		blk.markers = map[string]*lower.Marker{}
	}
	marker := &lower.Marker{}
	blk.markers[foldName(r.fields[0].table)], r.node = marker, marker.Over(r.node)
	return r
}

// mayHaveStarArgument is a quick test for t.* before a closing bracket.
func mayHaveStarArgument(text string) bool {
	for {
		before, after, found := strings.Cut(text, "*")
		if !found || strings.HasSuffix(strings.TrimSpace(before), ".") && strings.HasPrefix(strings.TrimSpace(after), ")") {
			return found
		}
		text = after
	}
}

// named binds a reference to a CTE, table or view. A schema counts only if the
// catalog has a name such as "sales.orders".
func (b *binder) named(env environment, ref *pg.RangeVar) relation {
	names := []string{ref.Relname}
	if ref.Schemaname != "" {
		names = []string{ref.Catalogname + "." + ref.Schemaname + "." + ref.Relname, ref.Schemaname + "." + ref.Relname, ref.Relname}
	} else if c := env.ctes.find(ref.Relname); c != nil {
		return b.use(c, ref)
	}
	for _, name := range names {
		if t := b.catalog.Table(name); t != nil {
			b.opaque = b.opaque || slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return c.Type.Holds(catalog.Unknown) })
			return scan(t, ref)
		}
		if v := b.catalog.View(name); v != nil {
			return b.view(v, ref)
		}
	}
	var known []string
	for c := env.ctes; c != nil; c = c.previous {
		known = append(known, c.def.Ctename)
	}
	for _, t := range b.catalog.Tables {
		known = append(known, t.Name)
	}
	for _, v := range b.catalog.Views {
		known = append(known, v.Name)
	}
	b.failf(ref.Location, "unknown table %q%s", ref.Relname, words.Hint(ref.Relname, known))
	return nothing()
}

func scan(t *catalog.Table, ref *pg.RangeVar) relation {
	op := &plan.Scan{Table: t, Alias: ref.Alias.GetAliasname()}
	sources, fields := make([]lower.Source, len(t.Columns)), make([]field, len(t.Columns))
	for i := range t.Columns {
		sources[i] = lower.Source{Scan: op, Index: i}
		fields[i] = field{name: t.Columns[i].Name, table: ref.Relname, source: &sources[i]}
	}
	return relation{node: lower.Draft(op), fields: fields}
}

// as makes a query's result a table. Its first columns take the given names,
// and repeated names are numbered: a, a_1.
func (r relation) as(table string, names []string) relation {
	r.fields = slices.Clone(r.fields)
	next := make(map[string]int, len(r.fields))
	for i := range r.fields {
		f := &r.fields[i]
		if f.table = table; i < len(names) {
			f.name, f.postgresName = names[i], ""
		}
		base, key := f.name, foldName(f.name)
		for next[foldName(f.name)] > 0 {
			f.name = fmt.Sprintf("%s_%d", base, next[key])
			next[key]++
		}
		next[foldName(f.name)] = 1
	}
	return r
}

// renamed applies an alias, which may be nil.
func (b *binder) renamed(r relation, alias *pg.Alias, n *pg.Node) relation {
	if alias == nil {
		return r
	}
	r.fields = slices.DeleteFunc(r.fields, func(f field) bool { return f.hidden })
	for i := range r.fields {
		r.fields[i].table, r.fields[i].joined = alias.Aliasname, false
	}
	if len(alias.Colnames) > len(r.fields) {
		b.failf(location(n), "%q has %d columns, but %d are named", alias.Aliasname, len(r.fields), len(alias.Colnames))
	}
	if len(alias.Colnames) > 0 {
		return r.as(alias.Aliasname, identifiers(alias.Colnames))
	}
	return r
}
