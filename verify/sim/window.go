package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/function"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// carryTotals holds the input of a ranged window, and gives each worker a row for
// each of its partitions, with the totals of the workers before it. Only those of its
// first and last partitions are sent, since no other worker has rows of the rest.
func (f *feeding) carryTotals(ctx context.Context, w *plan.Window, in *plan.Node) error {
	rows, err := f.hold(ctx, in)
	if err != nil {
		return err
	}
	p := newProgram(f.section, f.fragment, f.inputs)
	worker, ties, count, peers := p.newCol(), p.newCol(), p.newCol(), p.newCol()
	partition := props.Cols(w.Partition...).List()
	inTurn := over(partition, props.Ascending(worker))
	before := strings.TrimSuffix(inTurn, ")") + " ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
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
		if merge := c.Function().Steps.Merge; merge != "" {
			totals.Calls, out = append(totals.Calls, plan.AggCall{Col: c.Col, Func: c.Func, Args: c.Args, Filter: c.Filter, Type: c.Type}), out.With(c.Col)
			items = append(items, fmt.Sprintf("%s(%s)%s AS total_%d", merge, column(c.Col), before, i))
		} else if edge := edgeFor(c.Func); edge != "" {
			totals.Calls, out = append(totals.Calls, plan.AggCall{Col: c.Col, Func: edge, Args: c.Args[:1], Order: w.Order, Type: c.Type}), out.With(c.Col)
			items = append(items, fmt.Sprintf("%s(%s)%s AS total_%d, %[1]s(true)%[3]s AS beside_%[4]d", c.Func, column(c.Col), inTurn, i))
		} else if averages(&c) {
			n := p.newCol()
			totals.Calls = append(totals.Calls, plan.AggCall{Col: c.Col, Func: "sum", Args: c.Args, Filter: c.Filter}, plan.AggCall{Col: n, Func: "count", Args: c.Args, Filter: c.Filter})
			out, items = out.With(c.Col, n), append(items, fmt.Sprintf("sum(%s)%s AS total_%d, coalesce(sum(%s)%[2]s, 0) AS count_%[3]d", column(c.Col), before, i, column(n)))
		}
	}
	held := stream{}.then(text(func([]string) string {
		return fmt.Sprintf("SELECT *, target AS %s, row(%s) AS %s FROM %s", column(worker), list(columns(w.Order.Cols().List())), column(ties), rows.name)
	}), rows.cols.With(worker, ties))
	query, err := sqlgen.DuckDB.Tree(held.then(totals, out, held.node).node, f.plan.Columns)
	if err != nil {
		return err
	}
	f.totals[w] = f.newTable()
	if err := f.exec(ctx, "CREATE TEMP TABLE "+f.totals[w]+" AS SELECT "+list(items)+" FROM ("+query+")"); err != nil {
		return err
	}
	var sent int64
	err = f.row(ctx, "SELECT coalesce(sum(n), 0)::BIGINT FROM (SELECT least(2, count(*)) AS n FROM "+f.totals[w]+" GROUP BY worker)", &sent)
	f.report(Message{From: f.fragment, What: "totals of ranges", Sent: sent, Received: sent * int64(f.plan.Workers), Busiest: sent})
	return err
}

// edgeFor returns the aggregate that picks the row of a range which a lag or a lead in
// the range beside it reads, or nothing for any other function.
func edgeFor(f plan.Func) plan.Func {
	return map[plan.Func]plan.Func{"lag": "last", "lead": "first"}[f]
}

// averages reports whether a call carries a sum and a count.
func averages(c *plan.WindowCall) bool { return c.Function().Steps.State == function.SumAndCount }

// rangedWindow computes a window over the worker's own rows, and adds the totals
// of the workers before it.
func (p *program) rangedWindow(n *plan.Node, w *plan.Window) stream {
	partition := props.Cols(w.Partition...).List()
	in, local := p.compile(n.Inputs[0], false), plan.Window{Order: w.Order, Calls: slices.Clone(w.Calls)}
	local.Partition = in.within(partition...)
	final := &plan.Project{Pass: in.cols()}
	var items []string
	var own, whole props.ColSet
	for i, c := range w.Calls {
		part, sum := p.newCol(), p.newCol()
		local.Calls[i].Col, own, whole = part, own.With(part), whole.With(sum)
		var expr string
		switch x, total := column(part), fmt.Sprint("total_", i); {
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
		case edgeFor(c.Func) != "":
			inside := p.newCol()
			local.Calls, own = append(local.Calls, plan.WindowCall{Col: inside, Func: c.Func, Args: []*plan.Scalar{plan.Bool(true)}}), own.With(inside)
			expr = fmt.Sprintf("CASE WHEN %s OR beside_%d IS NULL THEN %s ELSE %s END", column(inside), i, x, total)
		case averages(&c):
			n := p.newCol()
			local.Calls[i] = plan.WindowCall{Col: part, Func: "sum", Args: c.Args, Filter: c.Filter, Frame: c.Frame}
			local.Calls, own = append(local.Calls, plan.WindowCall{Col: n, Func: "count", Args: c.Args, Filter: c.Filter, Frame: c.Frame}), own.With(n)
			expr = quotient(fmt.Sprintf("coalesce(%s + %s, %[1]s, %[2]s)", x, total), fmt.Sprintf("(%s + count_%d)", column(n), i), c.Args[0].Type)
		case c.Function().Steps.Merge == "min": // DuckDB's least orders intervals otherwise than its min.
			expr = fmt.Sprintf("CASE WHEN %s < %s OR %[2]s IS NULL THEN %[1]s ELSE %[2]s END", total, x)
		case c.Function().Steps.Merge == "max":
			expr = fmt.Sprintf("CASE WHEN %s > %s OR %[2]s IS NULL THEN %[1]s ELSE %[2]s END", total, x)
		default:
			expr = fmt.Sprintf("coalesce(%s + %s, %[1]s, %[2]s)", x, total)
		}
		value := untyped(sum)
		if c.Type.Kind != catalog.Unknown && edgeFor(c.Func) == "" {
			value = plan.Call(plan.Cast, c.Type, value)
		}
		items, final.Items = append(items, expr+" AS "+column(sum)), append(final.Items, plan.Item{Col: c.Col, Expr: value})
	}
	items = append(items, columns(in.cols().List())...)
	var samePartition strings.Builder
	for i, key := range partition {
		fmt.Fprintf(&samePartition, " AND key_%d IS NOT DISTINCT FROM %s", i, column(key))
	}
	rows := in.then(&local, in.cols().Union(own), in.node)
	rows = in.then(text(func(from []string) string {
		t := p.task
		if p.batch {
			t = p.taskNumbered(column(in.task))
		}
		return "SELECT " + list(items) + " FROM (" + from[0] + ") JOIN " + p.totals[w] + " ON worker = " + t.worker + samePartition.String()
	}), in.cols().Union(whole), rows.node)
	return in.then(final, n.Logical.Cols, rows.node)
}

// quotient returns an expression for the average of values of type t. As in an aggregate's
// steps, a sum of decimals is first made whole, so that the result is rounded once.
func quotient(sum, count string, t catalog.Type) string {
	const maxScale = 6
	divided := func(unit string) string {
		return "CAST(" + sum + unit + " AS DOUBLE) / CAST(" + count + unit + " AS DOUBLE)"
	}
	if t.Kind != catalog.Decimal || t.Scale > maxScale {
		return divided("")
	}
	// A larger sum has no places left in a double, and might overflow.
	return "CASE WHEN abs(" + sum + ") < 1e20 THEN " + divided(" * 1"+strings.Repeat("0", int(t.Scale))) + " ELSE " + divided("") + " END"
}

// tileOf returns an expression for the tile of the row that has so many before it.
// The first tiles take one each of the rows that are left over.
func tileOf(before, tiles string) string {
	size, larger := "(all_rows // "+tiles+")", "(all_rows % "+tiles+")"
	return fmt.Sprintf("1 + CASE WHEN %[1]s < %[3]s * (%[2]s + 1) THEN %[1]s // (%[2]s + 1) ELSE (%[1]s - %[3]s) // %[2]s END", before, size, larger)
}
