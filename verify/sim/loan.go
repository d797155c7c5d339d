package sim

import (
	"context"
	"fmt"
	"strings"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// lend adds to held rows the results of a ranged window whose calls borrow. Each worker
// settles the order of its rows, and copies some to the others that have their partition.
// Those compute the calls with the copies in place, and then drop them.
func (f *feeding) lend(ctx context.Context, w *plan.Window, rows *store) error {
	p := newProgram(f.section, f.fragment, f.inputs)
	partition := props.Cols(w.Partition...).List()
	byWorker := "PARTITION BY " + list(append(columns(partition), "target"))
	err := f.replace(ctx, rows, fmt.Sprintf("SELECT *, row_number() OVER (ORDER BY target, %s) AS place FROM %s", w.Order.Format(column), rows.name))
	if err != nil {
		return err
	}
	lent, reached := []string{"false"}, []string{}
	for _, c := range w.Calls {
		lent = append(lent, p.lentFor(&c, byWorker)...)
		if c.Loan().Near {
			reached = append(reached, p.ends(c.Frame, w.Order[0].Descending, p.onLine(w.Order[0].Col))...)
		}
	}
	borrowers, wanted := list(append(columns(partition), "target")), "lent"
	lenders := fmt.Sprintf("*, %s AS lent, %s AS own_value", strings.Join(lent, " OR "), p.onLine(w.Order[0].Col))
	if len(reached) > 0 {
		borrowers += fmt.Sprintf(", min(least(%s)) AS low, max(greatest(%[1]s)) AS high", list(reached))
		wanted = "(lent OR own_value BETWEEN low AND high)"
	}
	for _, key := range partition {
		wanted += fmt.Sprintf(" AND lender.%s IS NOT DISTINCT FROM borrower.%[1]s", column(key))
	}
	copies := f.newTable()
	err = f.exec(ctx, fmt.Sprintf("CREATE TEMP TABLE %s AS SELECT lender.* EXCLUDE (lent, own_value) REPLACE (borrower.target AS target) FROM (SELECT %s FROM %s) lender "+
		"JOIN (SELECT %s FROM %[3]s GROUP BY ALL) borrower ON lender.target <> borrower.target AND %[5]s",
		copies, lenders, rows.name, borrowers, wanted))
	if err != nil {
		return err
	}
	m := Message{From: f.fragment, What: "rows lent to other ranges"}
	err = f.row(ctx, "SELECT count(DISTINCT place), count(*), coalesce(max(n), 0) FROM (SELECT place, count(*) OVER (PARTITION BY target) n FROM "+copies+")", &m.Sent, &m.Received, &m.Busiest)
	if f.report(m); err != nil {
		return err
	}

	worker, own, place := p.newCol(), p.newCol(), p.newCol()
	both := stream{position: place}.then(text(func([]string) string {
		return fmt.Sprintf("SELECT *, target AS %s, place AS %s FROM (SELECT *, true AS %s FROM %s UNION ALL SELECT *, false FROM %s)", column(worker), column(place), column(own), rows.name, copies)
	}), rows.cols.With(worker, own))
	both = both.windowed(&plan.Window{Partition: append(partition, worker), Order: w.Order, Calls: w.Calls})
	query, err := sqlgen.DuckDB.Tree(both.node, f.plan.Columns)
	if p.fail(err); p.err != nil {
		return p.err
	}
	rows.cols, rows.lanes, rows.placed = both.cols().Without(worker, own, place), false, true
	return f.replace(ctx, rows, fmt.Sprintf("SELECT %s, %s AS target, %s AS place FROM (%s) WHERE %s", list(columns(rows.cols.List())), column(worker), column(place), query, column(own)))
}

// lentFor returns the tests of whether a worker lends a row for a call.
func (p *program) lentFor(c *plan.WindowCall, byWorker string) (tests []string) {
	loan, counted := c.Loan(), "true"
	if loan.SkipsNulls {
		counted = p.scalar(c.Args[0]) + " IS NOT NULL"
	}
	among := func(rows int64, order string) {
		if rows > 0 {
			tests = append(tests, fmt.Sprintf("%s AND row_number() OVER (%s, %[1]s ORDER BY %[3]s) <= %[4]d", "("+counted+")", byWorker, order, rows))
		}
	}
	among(loan.First, "place")
	among(loan.Last, "place DESC")
	if loan.Least+loan.Greatest > 0 {
		if c.Filter != nil {
			counted += " AND (" + p.scalar(c.Filter) + ") IS TRUE"
		}
		key := "CASE WHEN " + counted + " THEN " + p.scalar(c.Args[1]) + " END"
		among(loan.Least, key+" NULLS LAST")
		among(loan.Greatest, key+" DESC NULLS LAST")
	}
	return tests
}

// onLine returns a column as a value whose arithmetic does not wrap, as that of a time of day does.
func (p *program) onLine(col props.ColID) string {
	if p.plan.Columns.Get(col).Type.Kind == catalog.Time {
		return "(DATE '2000-01-01' + " + column(col) + ")"
	}
	return column(col)
}

// ends returns the values of the order between which the RANGE frame of a row with its own lies.
func (p *program) ends(f *plan.Frame, descending bool, own string) []string {
	values := []string{own}
	for _, b := range []plan.Bound{f.Start, f.End} {
		sign := " + "
		if (b.Side == plan.Preceding) != descending {
			sign = " - "
		}
		if b.Offset != nil {
			values = append(values, own+sign+"("+p.scalar(b.Offset)+")")
		}
	}
	return values
}
