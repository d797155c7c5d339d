package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/frontend/internal/typing"
	"github.com/weir/weir/plan"
)

// expansion is an UNNEST in FROM, which can be put over the items to its left.
type expansion struct {
	// before computes what the arrays need, and after the fields of their rows.
	before, after lower.Stage
	op            plan.Unnest
}

// over returns the expansion of input's rows.
func (e *expansion) over(input *plan.Node, left bool) *plan.Node {
	op := e.op
	op.Left = left
	return e.after.Over(lower.Draft(&op, e.before.Over(input)))
}

// tableFunction binds UNNEST, generate_series and range in FROM.
func (b *binder) tableFunction(env environment, n *pg.Node) relation {
	ref, e := n.GetRangeFunction(), &expansion{}
	sc := newBlock().scope(env, nil, "a table function")
	sc.stage = &e.before
	var fields []field
	for _, entry := range b.list(ref.Functions, "ROWS FROM") {
		call := first(entry.GetList().GetItems()).GetFuncCall()
		name := lastWord(call.GetFuncname())
		arrays, err := b.arraysOf(sc, name, call)
		if err != nil || b.err != nil {
			b.failf(location(n), "%v", err)
			return nothing()
		}
		for _, array := range arrays {
			fields = append(fields, b.elements(e, name, array)...)
		}
	}
	if alias := ref.Alias; len(fields) == 1 && alias != nil && len(alias.Colnames) == 0 && b.sql.Dialect != syntax.Trino {
		if b.renamedResults == nil {
			b.renamedResults = map[*lower.Source]string{}
		}
		b.renamedResults[fields[0].source], fields[0].name = fields[0].name, alias.Aliasname
	}
	if ref.Ordinality {
		e.op.Ordinality = b.columns.New("ordinality", catalog.BigInt.Type())
		fields = append(fields, field{name: "ordinality", source: &lower.Source{ID: e.op.Ordinality}})
	}
	if len(ref.Coldeflist) > 0 {
		b.failf(location(n), "a list of column types after a table function is not supported")
	}
	r := b.renamed(relation{node: e.over(lower.OneRow(), false), fields: fields}, ref.Alias, n)
	for _, f := range r.fields {
		b.columns.Rename(f.source.ID, f.name)
	}
	r.expansion = e
	return r
}

// unnested is an array whose elements become rows.
type unnested struct {
	array *plan.Scalar
	// byFields gives each field of an element a column, as Trino does.
	byFields bool
}

// arraysOf returns the arrays whose elements a table function returns. A map is
// an array of its keys and one of its values.
func (b *binder) arraysOf(sc *scope, name string, call *pg.FuncCall) ([]unnested, error) {
	if name == "generate_series" || name == "range" {
		series, err := typing.Call(name, b.exprs(sc, call.Args)...)
		return []unnested{{array: b.reusable(sc, series, 1)}}, err
	}
	if name != "unnest" || len(call.Args) == 0 {
		return nil, unsupported("the table function " + strings.ToUpper(name))
	}
	var arrays []unnested
	for _, s := range b.exprs(sc, b.list(call.Args, "UNNEST")) {
		switch s = b.reusable(sc, s, 1); s.Type.Kind {
		case catalog.Array, catalog.Unknown:
			arrays = append(arrays, unnested{array: s, byFields: b.sql.Dialect == syntax.Trino && s.Type.Elem().Kind == catalog.Row})
		case catalog.Map:
			keys, values := plan.Call("map_keys", catalog.ArrayOf(s.Type.Key()), s), plan.Call("map_values", catalog.ArrayOf(s.Type.Elem()), s)
			arrays = append(arrays, unnested{array: keys}, unnested{array: values})
		default:
			return nil, fmt.Errorf("UNNEST needs an array or a map, not %s", s.Type)
		}
	}
	return arrays, nil
}

// elements adds an array to an expansion and returns its columns.
func (b *binder) elements(e *expansion, name string, u unnested) []field {
	element := b.columns.Ref(b.columns.New(name, u.array.Type.Elem()))
	e.op.Arrays = append(e.op.Arrays, plan.Item{Col: element.Col, Expr: u.array})
	if !u.byFields {
		return []field{{name: name, source: &lower.Source{ID: element.Col}}}
	}
	var fields []field
	for i, f := range element.Type.Fields() {
		name := cmp.Or(f.Name, fmt.Sprint("field", i))
		fields = append(fields, field{name: name, source: &lower.Source{ID: e.after.Compute(b.columns, name, plan.FieldOf(element, i))}})
	}
	return fields
}

// unnestEntry binds UNNEST in the select list. All such calls of a block are
// zipped, after its windows.
func (b *binder) unnestEntry(sc *scope, n *pg.Node) (*plan.Scalar, error) {
	blk, args := sc.block, n.GetFuncCall().Args
	if !sc.windows || sc.clause == qualifyClause || len(sc.variables) > 0 || len(args) != 1 {
		return nil, errors.New("UNNEST can be in FROM or, with one argument and outside any other UNNEST, in the select list; to group by it, use a subquery")
	}
	inner := *sc
	inner.stage, inner.windows, inner.clause = &blk.beforeWindows, false, "UNNEST"
	array := b.reusable(&inner, inner.lift(b.expr(&inner, args[0])), 1)
	if kind := array.Type.Kind; kind != catalog.Array && kind != catalog.Unknown {
		return nil, fmt.Errorf("UNNEST in the select list needs an array, not %s", array.Type)
	}
	at := slices.IndexFunc(blk.unnested, func(a plan.Item) bool { return a.Expr.Equal(array) })
	if at < 0 {
		at = len(blk.unnested)
		blk.unnested = append(blk.unnested, plan.Item{Col: b.columns.New(sc.nameFor(n, "unnest"), array.Type.Elem()), Expr: array})
	}
	return b.columns.Ref(blk.unnested[at].Col), nil
}

// expanded returns the rows of input, repeated by the select list's UNNEST calls.
func (blk *block) expanded(input *plan.Node) *plan.Node {
	if len(blk.unnested) == 0 {
		return input
	}
	return lower.Draft(&plan.Unnest{Arrays: blk.unnested}, input)
}
