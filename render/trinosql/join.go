package trinosql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// partitioned reports whether each worker has a share of a join's build side.
func partitioned(n *plan.Node) bool { return n.Inputs[1].Delivered.Place == props.Spread }

// joining is a join on its way to SQL. Trino builds on the right, as Weir does.
type joining struct {
	*writer
	kind         plan.JoinKind
	probe, build *sql.Block
	// keys are compared by =, which is all that Trino hashes on.
	keys   []plan.JoinKey
	filter []*plan.Scalar
	// spread is set if the join is partitioned, and unique for a side that has no
	// two rows with one key.
	spread bool
	unique [2]bool
}

func (w *writer) join(j *plan.Join, n *plan.Node) *sql.Block {
	if hashed, ok := n.Op.(*plan.HashJoin); ok && hashed.Pooled && w.pinned {
		return &sql.Block{Whole: w.failf("Trino has no join whose workers pool their matches")}
	}
	g := w.joining(j, n)
	switch j.Kind {
	case plan.Inner, plan.Left, plan.Right, plan.Full:
		b := g.joined(j.Kind)
		for _, m := range j.Merged {
			b.Define(m.Col, "COALESCE("+w.refs(b, []props.ColID{m.Left, m.Right})+")")
		}
		return b
	case plan.Semi:
		return g.semi()
	case plan.RightSemi:
		return g.rightSemi()
	case plan.Anti, plan.RightAnti:
		return g.anti()
	case plan.Mark:
		notNull := n.Inputs[0].Logical.NotNull.Union(n.Inputs[1].Logical.NotNull)
		return g.mark(j, j.Test != nil && j.Test.NeverNull(notNull))
	}
	return &sql.Block{Whole: w.failf("a join cannot be of kind %q", j.Kind)}
}

// joining writes the inputs of a join. Trino places the build side to suit the
// probe side, so only the probe side's exchange may need to be pinned.
func (w *writer) joining(j *plan.Join, n *plan.Node) *joining {
	g := &joining{writer: w, kind: j.Kind, filter: slices.Clone(j.Filter), spread: w.pinned && partitioned(n)}
	var sides [2]*sql.Block
	for side, in := range n.Inputs {
		g.unique[side] = in.Logical.Unique(props.Cols(j.KeyCols(side)...))
		if _, ok := routeOf(in); ok {
			in = in.Inputs[0]
		}
		sides[side] = w.blocks.Node(in)
	}
	g.probe, g.build = sides[0], sides[1]
	for _, k := range j.Keys {
		if nullSafe(n, k) {
			g.addNullSafe(k)
		} else {
			g.keys = append(g.keys, plan.JoinKey{Left: k.Left, Right: k.Right})
		}
	}
	if g.spread && salted(n) {
		g.addSalt(n)
	}
	if w.pinned {
		g.pin(n)
	}
	return g
}

// nullSafe reports whether a NULL can match another under a key of the join n.
func nullSafe(n *plan.Node, k plan.JoinKey) bool {
	return k.NullSafe && !n.Inputs[0].Logical.NotNull.Has(k.Left) && !n.Inputs[1].Logical.NotNull.Has(k.Right)
}

// side returns the place of the probe side, 0, or of the build side, 1.
func (g *joining) side(i int) **sql.Block { return []**sql.Block{&g.probe, &g.build}[i] }

func (g *joining) keyCols(side int) []props.ColID {
	var cols []props.ColID
	for _, k := range g.keys {
		if !slices.Contains(cols, k.Side(side)) {
			cols = append(cols, k.Side(side))
		}
	}
	return cols
}

// addNullSafe adds a key under which NULL matches NULL. Trino would run that as a
// nested loop, so the key is whether the value is NULL, and the value or a
// stand-in. For a type that has none, or has NaN, it is a filter.
func (g *joining) addNullSafe(k plan.JoinKey) {
	typ := g.columns.Get(k.Left).Type
	standIn := standInFor(typ)
	if standIn == "" {
		g.filter = append(g.filter, plan.Test(plan.NotDistinct, g.columns.Ref(k.Left), g.columns.Ref(k.Right)))
		g.note("Trino compares all pairs of rows for a key of type " + typ.String() + " on which NULL matches NULL")
		return
	}
	var value, isNull [2]props.ColID
	for side, b := range []**sql.Block{&g.probe, &g.build} {
		if (*b).Computed[k.Side(side)] != "" || (*b).Tail != "" || (*b).Whole != "" {
			*b = g.over(*b)
		}
		name, ref := g.columns.Get(k.Side(side)).Name, g.ref(*b, k.Side(side))
		value[side], isNull[side] = g.columns.New(name+"_key", typ), g.columns.New(name+"_is_null", catalog.Boolean.Type())
		if typ.Floating() {
			(*b).Define(value[side], "IF("+ref+" = "+ref+", "+ref+", 0)")
			(*b).Define(isNull[side], "CASE WHEN "+ref+" IS NULL THEN 1 WHEN is_nan("+ref+") THEN 2 ELSE 0 END")
		} else {
			(*b).Define(value[side], "COALESCE("+ref+", "+standIn+")")
			(*b).Define(isNull[side], ref+" IS NULL")
		}
		(*b).Cols = (*b).Cols.With(value[side], isNull[side])
	}
	g.keys = append(g.keys, plan.JoinKey{Left: value[0], Right: value[1]}, plan.JoinKey{Left: isNull[0], Right: isNull[1]})
}

// standInFor returns any value of a type, or "".
func standInFor(t catalog.Type) string {
	switch {
	case t.Numeric():
		return "0"
	case t.Kind == catalog.Varchar:
		return "''"
	case t.Kind == catalog.Boolean:
		return "FALSE"
	case t.HasDate():
		return "DATE '1970-01-01'"
	case t.Kind == catalog.Array && !t.Holds(catalog.Real, catalog.Double, catalog.Map):
		return "ARRAY[]"
	}
	return ""
}

// key writes a side of k for Trino's =.
func (g *joining) key(side string, k plan.JoinKey) string {
	return g.withoutNulls(side, g.columns.Get(k.Left).Type)
}

// condition returns the conjuncts on which two rows match.
func (g *joining) condition() []string {
	b := &sql.Block{}
	keys := sql.Each(g.keys, func(k plan.JoinKey) string { return g.key(g.ref(b, k.Left), k) + " = " + g.key(g.ref(b, k.Right), k) })
	return append(keys, g.in(b).conditions(g.filter)...)
}

// joined returns a join of SQL. A run of joins shares one FROM clause, which
// Trino reads from the left.
func (g *joining) joined(kind plan.JoinKind) *sql.Block {
	b := g.probe
	// A join that returns one side may repeat columns that the run has hidden.
	if !b.Joins || b.Where != nil || b.Computed != nil || b.Tail != "" || g.kind != kind {
		b = g.over(b)
	}
	item, _ := g.relation(g.build)
	if slices.ContainsFunc(b.From, func(other string) bool { return other == item || strings.Contains(other, "JOIN "+item+" ") }) {
		item += " AS " + g.fresh(g.build.Stem, true)
	}
	on := cmp.Or(strings.Join(g.condition(), " AND "), "TRUE")
	b.From = append(b.From, strings.TrimPrefix(strings.ToUpper(string(kind))+" JOIN ", "INNER ")+item+" ON "+on)
	b.Stem, b.Cols, b.Joins = "joined", b.Cols.Union(g.build.Cols), g.kind == kind
	return b
}

// distinct leaves one row for each key on a side, and only the keys.
func (g *joining) distinct(side int) {
	b, keys := g.side(side), g.keyCols(side)
	if !g.unique[side] {
		*b = g.blocks.Open(*b)
		(*b).Cols, (*b).Tail = props.Cols(keys...), "\nGROUP BY "+g.refs(*b, keys)
	}
}

// byKeys reports whether rows match on keys alone.
func (g *joining) byKeys() bool { return len(g.keys) > 0 && len(g.filter) == 0 }

// single reports whether a side can be left with one row for each key.
func (g *joining) single(side int) bool { return g.byKeys() || len(g.keys) > 0 && g.unique[side] }

// asIn reports whether the join is Trino's own semi join, which takes one key
// and follows the session even if the probe side is partitioned.
func (g *joining) asIn() bool {
	return g.byKeys() && len(g.keys) == 1 && !g.spread && takesIn(g.columns.Get(g.keys[0].Left).Type)
}

// takesIn reports whether Trino can look for a value of a type IN a subquery. It takes a row for several columns.
func takesIn(t catalog.Type) bool { return t.Kind != catalog.Row }

// among returns the probe side, and a test of whether its value is among the build side's.
func (g *joining) among(k plan.JoinKey) (*sql.Block, string) {
	b := g.blocks.Open(g.probe)
	item, name := g.relation(g.build)
	return b, g.key(g.ref(b, k.Left), k) + " IN (SELECT " + g.key(name+"."+g.name(k.Right), k) + " FROM " + item + ")"
}

// exists returns the probe side, and a test of whether the build side has a row
// that matches, for each of some further conditions.
func (g *joining) exists(further ...*plan.Scalar) (*sql.Block, []string) {
	item, _ := g.relation(g.build)
	var tests []string
	b := g.correlated(g.probe, func() {
		for _, condition := range further {
			where := append(g.condition(), g.in(&sql.Block{}).conditions(plan.Conjuncts(condition))...)
			tests = append(tests, "EXISTS (SELECT 1 FROM "+item+sql.Clause(" WHERE ", strings.Join(where, " AND "))+")")
		}
	})
	return b, tests
}

func (g *joining) semi() *sql.Block {
	switch {
	case g.asIn():
		b, test := g.among(g.keys[0])
		b.Where = append(b.Where, test)
		return b
	case g.single(1):
		g.distinct(1)
		return g.joined(plan.Inner)
	}
	b, tests := g.exists(nil)
	b.Where = tests
	return b
}

// rightSemi returns each row of the build side once, if it has a match.
func (g *joining) rightSemi() *sql.Block {
	if g.single(0) {
		g.distinct(0)
		return g.joined(plan.Inner)
	}
	// A right join is never broadcast, and its rows stay together on the keys.
	keys, cols := g.keyCols(1), g.build.Cols
	var number props.ColID
	g.build, number = g.numbered(g.build, keys)
	witness := g.witness(0)
	b := g.joined(plan.Right)
	for c := range cols.Minus(props.Cols(keys...)).All() {
		b.Define(c, "arbitrary("+g.name(c)+")")
	}
	b.Tail = "\nGROUP BY " + g.refs(b, append(keys, number)) + "\nHAVING count(" + witness + ") > 0"
	return b
}

// witness returns a column of a side that is NULL only where an outer join pads it.
func (g *joining) witness(side int) string {
	if len(g.keys) > 0 {
		return g.name(g.keys[0].Side(side))
	}
	b, c := g.side(side), g.columns.New("is_match", catalog.Boolean.Type())
	*b = g.blocks.Open(*b)
	(*b).Define(c, "TRUE")
	(*b).Cols = (*b).Cols.With(c)
	return g.name(c)
}

func (g *joining) anti() *sql.Block {
	side, outer := 1, plan.Left
	switch {
	case g.kind == plan.RightAnti:
		side, outer = 0, plan.Right
	case g.asIn():
		b, test := g.among(g.keys[0])
		b.Where = append(b.Where, "NOT COALESCE("+test+", FALSE)")
		return b
	case len(g.keys) == 0:
		b, tests := g.exists(nil)
		b.Where = []string{"NOT " + tests[0]}
		return b
	}
	if g.byKeys() && g.spread {
		g.distinct(side) // Trino does most of this before the exchange.
	}
	witness := g.witness(side)
	b := g.joined(outer)
	b.Where = []string{witness + " IS NULL"}
	return b
}

func (g *joining) mark(j *plan.Join, neverNull bool) *sql.Block {
	var b *sql.Block
	var mark string
	var tests []string
	key, isIn := j.NullAwareKey(g.probe.Cols)
	switch {
	case isIn && takesIn(g.columns.Get(key.Left).Type):
		b, mark = g.among(key)
	case j.Test == nil && g.asIn():
		b, mark = g.among(g.keys[0])
		mark = "COALESCE(" + mark + ", FALSE)"
	case j.Test == nil && g.single(1):
		g.distinct(1)
		b, mark = g.joined(plan.Left), g.witness(1)+" IS NOT NULL"
	case j.Test == nil || neverNull:
		b, tests = g.exists(j.Test)
		mark = tests[0]
	default:
		b, tests = g.exists(j.Test, plan.Test(plan.IsNull, j.Test))
		mark = anyOf(tests)
	}
	b.Define(j.Mark, mark)
	return b
}

// anyOf writes a three-valued OR, given whether any term is true and whether any is NULL.
func anyOf(tests []string) string {
	return "CASE WHEN " + tests[0] + " THEN TRUE WHEN NOT " + tests[1] + " THEN FALSE END"
}
