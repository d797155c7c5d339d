package trinosql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/internal/sql"
)

// exchange pins a hash exchange that no operator above has accounted for.
// Trino makes the other kinds where it needs them.
func (w *writer) exchange(route plan.Routing, n *plan.Node) *sql.Block {
	b := w.blocks.Node(n.Inputs[0])
	if route.Kind != plan.Hash || route.Hot != nil || !w.pinned {
		return b
	}
	return w.partition(b, route.Keys)
}

// together returns the rows of n for an operator that has Trino bring them
// together on keys. An exchange on just those keys is then Trino's own.
func (w *writer) together(n *plan.Node, keys []props.ColID) *sql.Block {
	if route, ok := routeOf(n); ok && props.Cols(route.Keys...) == props.Cols(keys...) {
		n = n.Inputs[0]
	}
	return w.blocks.Node(n)
}

func routeOf(n *plan.Node) (plan.Routing, bool) {
	if remote, ok := n.Op.(plan.Remote); ok {
		return remote.Route(), true
	}
	return plan.Routing{}, false
}

// partition makes Trino hash the rows of b on keys, or with none gather them.
// Trino must number the rows, since it cannot tell that every number passes.
func (w *writer) partition(b *sql.Block, keys []props.ColID) *sql.Block {
	cols := b.Cols
	numbered, number := w.numbered(b, keys)
	b = w.over(numbered)
	b.Stem, b.Cols, b.Where = "partitioned", cols, []string{w.name(number) + " > 0"}
	return b
}

// numbered adds a column that tells apart the rows that agree on keys.
func (w *writer) numbered(b *sql.Block, keys []props.ColID) (*sql.Block, props.ColID) {
	b = w.blocks.Open(b)
	number := w.columns.New("row_no", catalog.BigInt.Type())
	b.Define(number, "row_number() OVER ("+sql.Clause("PARTITION BY ", w.refs(b, keys))+")")
	b.Cols = b.Cols.With(number)
	return b, number
}

// pin places the probe side of the join n as the plan has it, unless Trino will.
func (g *joining) pin(n *plan.Node) {
	route, moved := routeOf(n.Inputs[0])
	keys := g.keyCols(0)
	// A right semi join is written as an inner one, unless a GROUP BY or a right
	// join is part of it.
	broadcasts := g.broadcasting && (!g.kind.Tracks(1) || g.kind == plan.RightSemi && g.unique[0])
	switch {
	case route.Kind == plan.Gather && !g.kind.Tracks(1):
		keys = nil
	case !g.spread || len(keys) == 0:
		return
	case ownKeys(n):
		if !broadcasts {
			return
		}
	case !moved:
		if !broadcasts || placedInTrino(n.Inputs[0]) {
			return
		}
	case route.Func == nil && props.Cols(route.Keys...) != props.Cols(keys...):
		keys = route.Keys
	case !broadcasts:
		return
	case route.Func != nil:
		g.note("Trino shuffles both sides of a join where the plan sends one to the buckets of the other")
	}
	g.probe = g.partition(g.probe, keys)
}

// ownKeys reports whether Trino is given other keys for the join n than the plan has.
func ownKeys(n *plan.Node) bool {
	j, ok := n.Op.(plan.Joiner)
	return salted(n) || ok && slices.ContainsFunc(j.AsJoin().Keys, func(k plan.JoinKey) bool { return nullSafe(n, k) })
}

// placedInTrino reports whether Trino can tell that the rows of n are partitioned
// as the plan has them. Otherwise it would broadcast to them.
func placedInTrino(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case plan.Joiner:
		kind, side := op.AsJoin().Kind, 0
		if kind.Tracks(1) {
			side = 1
		}
		return kind != plan.Full && (!partitioned(n) || !ownKeys(n)) && placedInTrino(n.Inputs[side])
	case *plan.Scan, plan.Remote:
		return true
	case *plan.Filter, *plan.Project, *plan.ApplyFilter, *plan.Aggregate, *plan.Window:
		return placedInTrino(n.Inputs[0])
	}
	return false
}

// salted reports whether the join n keeps hot or NULL keys from meeting on one worker.
func salted(n *plan.Node) bool {
	j, ok := n.Op.(*plan.HashJoin)
	return ok && len(j.Keys) > 0 && (j.Hot != nil || len(nullsDealt(n, 0))+len(nullsDealt(n, 1)) > 0)
}

// nullsDealt returns the keys for which a side of the join n deals out the rows with NULL.
func nullsDealt(n *plan.Node, side int) []props.ColID {
	in := n.Inputs[side]
	route, _ := routeOf(in)
	if route.Kind != plan.Hash || route.Nulls != props.NullsAnywhere {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(route.Keys), func(c props.ColID) bool { return in.Logical.NotNull.Has(c) || in.Logical.NullFraction(c) == 0 })
}

// saltsPerWorker is above one because Trino's hash may put two salts on one worker.
const saltsPerWorker = 2

// addSalt adds a key that is zero for most rows. A row that is to be spread gets
// any of several values, and one that is to be copied is repeated with each.
func (g *joining) addSalt(n *plan.Node) {
	var salt [2]props.ColID
	count := saltsPerWorker * g.workers
	for side := range salt {
		b := g.over(*g.side(side))
		spread := sql.Each(nullsDealt(n, side), func(c props.ColID) string { return g.ref(b, c) + " IS NULL" })
		var copied []string
		if j, ok := n.Op.(*plan.HashJoin); ok && j.Hot != nil {
			key, hot := j.Hot.Key.Side(side), j.Hot.Side(side)
			spread, copied = append(spread, g.isSpread(b, key, hot)...), g.isSpread(b, key, hot.Mirror())
		}
		own := "0"
		if len(spread) > 0 {
			own = fmt.Sprintf("IF(%s, random(%d), 0)", strings.Join(spread, " OR "), count)
		}
		if salt[side] = g.columns.New("salt", catalog.BigInt.Type()); len(copied) == 0 {
			b.Define(salt[side], "CAST("+own+" AS BIGINT)")
		} else {
			b.From = append(b.From, fmt.Sprintf("CROSS JOIN UNNEST(IF(%s, sequence(0, %d), ARRAY[%s])) AS %s(%s)",
				strings.Join(copied, " OR "), count-1, own, g.fresh("salts", true), g.name(salt[side])))
		}
		b.Stem, b.Cols, *g.side(side) = "salted", b.Cols.With(salt[side]), b
	}
	g.keys = append(g.keys, plan.JoinKey{Left: salt[0], Right: salt[1]})
}

// isSpread returns the tests, of which one holds if a column has a value that hot spreads and does not copy.
func (w *writer) isSpread(b *sql.Block, c props.ColID, hot *props.HotKeys) (tests []string) {
	args := []*plan.Scalar{w.columns.Ref(c)}
	for _, value := range hot.Spread {
		if !slices.Contains(hot.Copied, value) {
			args = append(args, plan.Literal(value, args[0].Type))
		}
	}
	if hot.SpreadsNull && !hot.CopiesNull {
		tests = append(tests, w.ref(b, c)+" IS NULL")
	}
	if len(args) > 1 {
		tests = append(tests, w.in(b).top(plan.Test(plan.In, args...)))
	}
	return tests
}
