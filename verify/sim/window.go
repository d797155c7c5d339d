package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/average/quotient"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// joinRanges holds the input of a ranged window, and gets each worker what it needs of the others.
func (f *feeding) joinRanges(ctx context.Context, w *plan.Window, in *plan.Node) error {
	rows, err := f.hold(ctx, in)
	if err != nil {
		return err
	}
	carried, borrowing := partCalls(w)
	if len(carried.Calls) > 0 {
		if f.totals[w], err = f.carryTotals(ctx, carried, rows); err != nil {
			return err
		}
	}
	if len(borrowing.Calls) == 0 {
		return nil
	}
	return f.lend(ctx, borrowing, rows)
}

// partCalls returns w with the calls that need totals, and with those that borrow rows.
func partCalls(w *plan.Window) (carried, borrowing *plan.Window) {
	carried, borrowing = &plan.Window{Partition: w.Partition, Order: w.Order}, &plan.Window{Partition: w.Partition, Order: w.Order}
	for _, c := range w.Calls {
		if c.Loan().Any() {
			borrowing.Calls = append(borrowing.Calls, c)
		} else {
			carried.Calls = append(carried.Calls, c)
		}
	}
	return carried, borrowing
}

// carryTotals returns a table with a row for each partition of each worker, which has the
// totals of the others. Only those of a worker's first and last partitions are sent,
// since no other has rows of the rest.
func (f *feeding) carryTotals(ctx context.Context, w *plan.Window, rows *store) (table string, err error) {
	p := newProgram(f.section, f.fragment, f.inputs)
	worker, ties, count, peers := p.newCol(), p.newCol(), p.newCol(), p.newCol()
	partition := props.Cols(w.Partition...).List()
	others := func(earlier, later bool) string {
		bound := map[bool][2]string{false: {"CURRENT ROW", "CURRENT ROW"}, true: {"UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"}}
		return fmt.Sprintf("%s ROWS BETWEEN %s AND %s EXCLUDE CURRENT ROW)", strings.TrimSuffix(over(partition, props.Ascending(worker)), ")"), bound[earlier][0], bound[later][1])
	}
	before := others(true, false)
	totals := &plan.Aggregate{Keys: append([]props.ColID{worker}, partition...), Calls: []plan.AggCall{
		{Col: count, Func: "count"}, {Col: peers, Func: "count", Args: []*plan.Scalar{untyped(ties)}, Distinct: true},
	}}
	items := []string{
		column(worker) + " AS worker", "sum(" + column(count) + ")" + over(partition, nil) + " AS all_rows",
		"coalesce(sum(" + column(count) + ")" + before + ", 0) AS rows_before", "coalesce(sum(" + column(peers) + ")" + before + ", 0) AS ranks_before",
	}
	for i, key := range partition {
		items = append(items, fmt.Sprintf("%s AS key_%d", column(key), i))
	}
	out := props.Cols(totals.Keys...).With(count, peers)
	for i, c := range w.Calls {
		framed := others(w.Spans(&c))
		if merge := c.Function().Steps.Merge; merge != "" {
			totals.Calls, out = append(totals.Calls, plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Filter: c.Filter, Type: c.Type}), out.With(c.Col)
			items = append(items, fmt.Sprintf("%s(%s)%s AS total_%d", merge, column(c.Col), framed, i))
		} else if averages(&c) {
			n := p.newCol()
			totals.Calls = append(totals.Calls, plan.AggCall{Col: c.Col, Func: "sum", Args: c.Args, Filter: c.Filter}, plan.AggCall{Col: n, Func: "count", Args: c.Args, Filter: c.Filter})
			out, items = out.With(c.Col, n), append(items, fmt.Sprintf("sum(%s)%s AS total_%d, coalesce(sum(%s)%[2]s, 0) AS count_%[3]d", column(c.Col), framed, i, column(n)))
		}
	}
	held := stream{}.then(text(func([]string) string {
		return fmt.Sprintf("SELECT *, target AS %s, row(%s) AS %s FROM %s", column(worker), list(columns(w.Order.Cols().List())), column(ties), rows.name)
	}), rows.cols.With(worker, ties))
	query, err := sqlgen.DuckDB.Tree(held.then(totals, out, held.node).node, f.plan.Columns)
	if err != nil {
		return "", err
	}
	table = f.newTable()
	if err := f.exec(ctx, "CREATE TEMP TABLE "+table+" AS SELECT "+list(items)+" FROM ("+query+")"); err != nil {
		return "", err
	}
	var sent int64
	err = f.row(ctx, "SELECT coalesce(sum(n), 0)::BIGINT FROM (SELECT least(2, count(*)) AS n FROM "+table+" GROUP BY worker)", &sent)
	f.report(Message{From: f.fragment, What: "totals of ranges", Sent: sent, Received: sent * int64(f.plan.Workers), Busiest: sent})
	return table, err
}

// averages reports whether a call carries a sum and a count.
func averages(c *plan.WindowCall) bool { return c.Function().Steps.State == function.SumAndCount }

// rangedWindow computes a window over the worker's own rows, and adds the totals
// of the others. The held rows have the results of the calls that borrow.
func (p *program) rangedWindow(n *plan.Node, w *plan.Window) stream {
	partition := props.Cols(w.Partition...).List()
	in, totals := p.compile(n.Inputs[0], false), p.totals[w]
	if w, _ = partCalls(w); len(w.Calls) == 0 {
		return in.unordered(n.Logical.Cols)
	}
	local := plan.Window{Partition: in.within(partition...), Order: w.Order, Calls: slices.Clone(w.Calls)}
	final := &plan.Project{Pass: in.cols()}
	var items []string
	var whole props.ColSet
	for i, c := range w.Calls {
		part, sum := p.newCol(), p.newCol()
		local.Calls[i].Col, whole = part, whole.With(sum)
		var expr string
		switch x, total, merge := column(part), fmt.Sprint("total_", i), c.Function().Steps.Merge; {
		case c.Func == "row_number", c.Func == "rank":
			expr = x + " + rows_before"
		case c.Func == "dense_rank":
			expr = x + " + ranks_before"
		case c.Func == "percent_rank":
			local.Calls[i] = plan.WindowCall{Col: part, Func: "rank"}
			expr = "(" + x + " + rows_before - 1) / greatest(1, all_rows - 1)"
		case c.Func == "cume_dist":
			local.Calls[i] = plan.WindowCall{Col: part, Func: "count"}
			expr = "(" + x + " + rows_before) / all_rows"
		case c.Func == "ntile":
			local.Calls[i] = plan.WindowCall{Col: part, Func: "row_number"}
			expr = tileOf("("+x+" + rows_before - 1)", c.Args[0].Value)
		case averages(&c):
			n := p.newCol()
			local.Calls[i] = plan.WindowCall{Col: part, Func: "sum", Args: c.Args, Filter: c.Filter, Frame: c.Frame}
			local.Calls = append(local.Calls, plan.WindowCall{Col: n, Func: "count", Args: c.Args, Filter: c.Filter, Frame: c.Frame})
			expr = quotient.Of(quotient.Fraction(fmt.Sprintf("coalesce(%s + %s, %[1]s, %[2]s)", x, total), fmt.Sprintf("(%s + count_%d)", column(n), i), c.Args[0].Type))
		case merge == "min" || merge == "bool_and": // DuckDB's least orders intervals otherwise than its min.
			expr = fmt.Sprintf("CASE WHEN %s < %s OR %[2]s IS NULL THEN %[1]s ELSE %[2]s END", total, x)
		case merge == "max" || merge == "bool_or":
			expr = fmt.Sprintf("CASE WHEN %s > %s OR %[2]s IS NULL THEN %[1]s ELSE %[2]s END", total, x)
		default:
			expr = fmt.Sprintf("coalesce(%s + %s, %[1]s, %[2]s)", x, total)
		}
		value := untyped(sum)
		if c.Type.Kind != catalog.Unknown {
			value = plan.Call(plan.Cast, c.Type, value)
		}
		items, final.Items = append(items, expr+" AS "+column(sum)), append(final.Items, plan.Item{Col: c.Col, Expr: value})
	}
	items = append(items, columns(in.cols().List())...)
	var samePartition strings.Builder
	for i, key := range partition {
		fmt.Fprintf(&samePartition, " AND key_%d IS NOT DISTINCT FROM %s", i, column(key))
	}
	rows := in.windowed(&local)
	rows = in.then(text(func(from []string) string {
		t := p.task
		if p.batch {
			t = p.taskNumbered(column(in.task))
		}
		return "SELECT " + list(items) + " FROM (" + from[0] + ") JOIN " + totals + " ON worker = " + t.worker + samePartition.String()
	}), in.cols().Union(whole), rows.node)
	return in.then(final, n.Logical.Cols, rows.node).unordered(n.Logical.Cols)
}

// unordered returns the rows with those columns, and no position.
func (s stream) unordered(cols props.ColSet) stream {
	if s.position == 0 {
		return s
	}
	s.position = 0
	return s.then(&plan.Project{Pass: cols.With(s.task, s.lane).Without(0)}, cols, s.node)
}

// windowed adds the calls of w. If the rows have a position, that settles ties for them all.
func (s stream) windowed(w *plan.Window) stream {
	byOrder, byPosition := &plan.Window{Partition: w.Partition, Order: w.Order}, &plan.Window{Partition: w.Partition, Order: props.Ascending(s.position)}
	for _, c := range w.Calls {
		name := c.Function().Bare()
		if s.position != 0 && (name == "row_number" || name == "lag" || name == "lead" || c.Frame != nil && c.Frame.Unit == plan.Rows && !c.Function().Ranks) {
			byPosition.Calls = append(byPosition.Calls, c)
			continue
		}
		if s.position != 0 && c.Function().Navigates {
			c.Order = byPosition.Order
		}
		byOrder.Calls = append(byOrder.Calls, c)
	}
	for _, w := range []*plan.Window{byOrder, byPosition} {
		cols := s.cols()
		for _, c := range w.Calls {
			cols = cols.With(c.Col)
		}
		if len(w.Calls) > 0 {
			s = s.then(w, cols, s.node)
		}
	}
	return s
}

// tileOf returns an expression for the tile of the row that has so many before it.
// The first tiles take one each of the rows that are left over.
func tileOf(before, tiles string) string {
	size, larger := "(all_rows // "+tiles+")", "(all_rows % "+tiles+")"
	return fmt.Sprintf("1 + CASE WHEN %[1]s < %[3]s * (%[2]s + 1) THEN %[1]s // (%[2]s + 1) ELSE (%[1]s - %[3]s) // %[2]s END", before, size, larger)
}
