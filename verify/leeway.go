package verify

import (
	"context"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
	"github.com/weir/weir/verify/sim"
)

// This file measures the leeway that SQL gives an answer, by running variants
// of the query on one node. It is asked only about rows that differ from the
// reference's.

// variant returns the answer to the query with some nodes changed, or nil if
// change leaves them all alone or the result fails.
func (o *Oracle) variant(ctx context.Context, change func(*plan.Node) *plan.Node) *sim.Answer {
	changed := false
	var rewrite func(*plan.Node) *plan.Node
	rewrite = func(n *plan.Node) *plan.Node {
		copied := *n
		copied.Inputs = make([]*plan.Node, len(n.Inputs))
		for i, in := range n.Inputs {
			copied.Inputs[i] = rewrite(in)
		}
		out := change(&copied)
		changed = changed || out != &copied
		return out
	}
	q := *o.query
	if q.Root = rewrite(q.Root); !changed {
		return nil
	}
	answer, err := sim.Evaluate(ctx, o.db, &q)
	if err != nil {
		return nil
	}
	return o.lineage.pin(answer)
}

// shake adds noise, in the fifteenth digit, to what an aggregate computes a double of.
func shake(n *plan.Node) *plan.Node {
	double := catalog.Double.Type()
	noisy := func(args []*plan.Scalar) []*plan.Scalar {
		args = slices.Clone(args)
		for i, arg := range args {
			if arg.Type.Numeric() && !arg.Constant() {
				noise := plan.Call(plan.Mul, double, plan.VolatileCall("random", double), plan.Literal("4e-15", double))
				args[i] = plan.Call(plan.Mul, double, arg, plan.Call(plan.Add, double, plan.Literal("0.999999999999998", double), noise))
			}
		}
		return args
	}
	out := *n
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		a := *op
		a.Calls, out.Op = slices.Clone(op.Calls), &a
		for i, c := range a.Calls {
			if c.Type == double && !c.Distinct && rounds(c.Function()) {
				a.Calls[i].Args, n = noisy(c.Args), &out
			}
		}
	case *plan.Window:
		w := *op
		w.Calls, out.Op = slices.Clone(op.Calls), &w
		for i, c := range w.Calls {
			if c.Type == double && !c.Distinct && rounds(c.Function()) {
				w.Calls[i].Args, n = noisy(c.Args), &out
			}
		}
	}
	return n
}

// rounds reports whether f adds its arguments up, and does not pick or count them.
func rounds(f *function.Function) bool {
	return f.Kind == function.Aggregate && f.Order != function.Ignores && f.Order != function.Follows && f.Steps.State != function.NoState
}

func picks(f plan.Func) bool { return f == "min" || f == "max" }

// respelt is an operator that gives the values of some columns another of their
// equal spellings.
type respelt []string

func (respelt) Name() string                             { return "Respelt" }
func (respelt) Derive(in []*props.Logical) props.Logical { return *in[0] }

func (r respelt) SQL(_ sqlgen.Dialect, inputs []string) (string, error) {
	return "SELECT * REPLACE (" + strings.Join(r, ", ") + ") FROM (" + inputs[0] + ")", nil
}

// picked returns the columns in which op keeps any one of several equal values.
func picked(op plan.Operator) (cols props.ColSet) {
	switch op := op.(type) {
	case *plan.Aggregate:
		cols = op.GroupKeys()
		for _, c := range op.Calls {
			if picks(c.Func) {
				cols = cols.With(c.Col)
			}
		}
	case *plan.Window:
		for _, c := range op.Calls {
			if picks(c.Func) {
				cols = cols.With(c.Col)
			}
		}
	}
	return cols
}

// picksInterval reports whether the query keeps one of several equal intervals.
func (o *Oracle) picksInterval() bool {
	for n := range o.query.Root.All() {
		for c := range picked(n.Op).All() {
			if o.query.Columns.Get(c).Type.Kind == catalog.Interval {
				return true
			}
		}
	}
	return false
}

// respell returns the answer if every grouping key, minimum and maximum that is
// a zero or an interval is spelt by the given formats.
func (o *Oracle) respell(ctx context.Context, zero, interval string) *sim.Answer {
	return o.variant(ctx, func(n *plan.Node) *plan.Node {
		var items respelt
		for c := range picked(n.Op).All() {
			switch name, t := sqlgen.Column(c), o.query.Columns.Get(c).Type; t.Kind {
			case catalog.Real, catalog.Double:
				items = append(items, fmt.Sprintf("CASE WHEN %s = 0 THEN '%s'::%s ELSE %[1]s END AS %[1]s", name, zero, t))
			case catalog.Interval:
				items = append(items, fmt.Sprintf(interval+" AS %[1]s", name))
			}
		}
		if len(items) == 0 {
			return n
		}
		return &plan.Node{Op: items, Inputs: []*plan.Node{n}, Logical: n.Logical}
	})
}

// admitSpelling is for a query that keeps one of several equal values, which can
// be told apart: 0.0 and -0.0, or 1 day and 24 hours. It returns nil if got
// shows another choice among those, and else fault, as undecided if the choice
// matters to the answer.
func (o *Oracle) admitSpelling(ctx context.Context, got *sim.Answer, fault error) error {
	a := o.respell(ctx, "0.0", "normalized_interval(%[1]s)")
	b := o.respell(ctx, "-0.0", "to_microseconds(epoch_us(%[1]s))")
	if a == nil || b == nil {
		return fault
	}
	want := o.want()
	if o.picksInterval() {
		got, want, a, b = inSeconds(got), inSeconds(want), inSeconds(a), inSeconds(b)
		if sameRows(got.Rows, want.Rows) && o.inOrder(ctx, got, want, sameRows) {
			return nil
		}
	}
	if a.SortKeys = nil; sim.Compare(a, b) == nil {
		return fault
	}
	// Each row may show either choice, and those that show none must all be there.
	inB := map[string]int{}
	for _, row := range b.Rows {
		inB[row.String()]++
	}
	var fixed []sim.Row
	for _, row := range a.Rows {
		if inB[row.String()]--; inB[row.String()] >= 0 {
			fixed = append(fixed, row)
		}
	}
	if len(got.Rows) == len(want.Rows) && len(got.Rows) > len(fixed) &&
		(run{rows: got.Rows}).admit(fixed) == nil && o.eachRunFrom(ctx, got, a, b, want) {
		return nil
	}
	return fmt.Errorf("%w: the answer depends on which of some equal values is kept: %w", ErrUndecided, fault)
}

// eachRunFrom reports whether, in each run of ties, the rows of got are among those that
// some answers have there.
func (o *Oracle) eachRunFrom(ctx context.Context, got *sim.Answer, answers ...*sim.Answer) bool {
	t, err := o.findTies(ctx)
	if t == nil {
		t = &ties{runs: []run{{takes: len(got.Rows)}}}
	}
	at := 0
	for _, r := range t.runs {
		var rows []sim.Row
		for _, a := range answers {
			rows = append(rows, a.Rows[min(at, len(a.Rows)):min(at+r.takes, len(a.Rows))]...)
		}
		if (run{rows: rows}).admit(got.Rows[at:at+r.takes]) != nil {
			return false
		}
		at += r.takes
	}
	return err == nil
}

var duration = regexp.MustCompile(`^P(-?\d+)M(-?\d+)DT(-?[\d.]+)S$`)

// inSeconds spells equal intervals alike. A month equals 30 days.
func inSeconds(a *sim.Answer) *sim.Answer {
	convert := func(rows []sim.Row) (out []sim.Row) {
		for _, row := range rows {
			row = slices.Clone(row)
			for i, v := range row {
				text, _ := v.(string)
				if parts := duration.FindStringSubmatch(text); parts != nil {
					total := new(big.Rat)
					for at, unit := range []int64{30 * 86400, 86400, 1} {
						if n, ok := new(big.Rat).SetString(parts[at+1]); ok {
							total.Add(total, n.Mul(n, big.NewRat(unit, 1)))
						}
					}
					row[i] = "PT" + total.FloatString(6) + "S"
				}
			}
			out = append(out, row)
		}
		return out
	}
	return &sim.Answer{Columns: a.Columns, Rows: convert(a.Rows), SortKeys: convert(a.SortKeys)}
}
