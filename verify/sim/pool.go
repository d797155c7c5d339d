package sim

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render/sqlgen"
)

// poolMatches holds both inputs of a pooled join, and finds the workers on which each
// copied build row has a match. It leaves the row with those, or with one worker if there
// are none or the join returns it only once, so that an ordinary join can follow.
func (f *feeding) poolMatches(ctx context.Context, j *plan.HashJoin, inputs []*plan.Node) error {
	probe, err := f.hold(ctx, inputs[0])
	if err != nil {
		return err
	}
	build, err := f.hold(ctx, inputs[1])
	if err != nil {
		return err
	}
	p := newProgram(f.section, f.fragment, f.inputs)
	copied := "TRUE"
	if j.Hot != nil {
		copied = p.copiedHot(inputs[1])
	}
	id, worker, copies := p.newCol(), p.newCol(), &store{name: f.newTable()}
	copies.rows, err = f.count(ctx, fmt.Sprintf("CREATE TEMP TABLE %s AS SELECT *, row_number() OVER () AS %s FROM %s WHERE target = 0 AND %s",
		copies.name, column(id), build.name, copied))
	if err != nil {
		return err
	}
	table := func(query string, cols props.ColSet) *plan.Node {
		return stream{}.then(text(func([]string) string { return query }), cols).node
	}
	pairs := stream{}.then(&plan.Join{Kind: plan.Inner, Keys: j.Keys, Filter: j.Filter}, props.Cols(id, worker),
		table("SELECT *, target AS "+column(worker)+" FROM "+probe.name, probe.cols.With(worker)), table("SELECT * FROM "+copies.name, build.cols.With(id)))
	matches, err := sqlgen.DuckDB.Tree(pairs.then(&plan.Aggregate{Keys: []props.ColID{id, worker}}, pairs.cols(), pairs.node).node, f.plan.Columns)
	if err != nil {
		return err
	}
	if j.Kind == plan.RightSemi {
		matches = fmt.Sprintf("SELECT %s, arg_min(%s, hash(%[1]s, %[2]s)) AS %[2]s FROM (%s) GROUP BY 1", column(id), column(worker), matches)
	}
	items := func(target string) string { return list(append(columns(build.cols.List()), target)) }
	keeper := fmt.Sprintf("coalesce(%s, %s %% %d)", column(worker), column(id), f.plan.Workers)
	err = f.replace(ctx, build, fmt.Sprintf("SELECT %s FROM %s WHERE NOT %s UNION ALL SELECT %s FROM %s LEFT JOIN (%s) USING (%s)",
		items("target"), build.name, copied, items(keeper), copies.name, matches, column(id)))
	if err != nil {
		return err
	}
	build.lanes = false
	// Each worker owns a slice of the copies, and gets a bit for each from every worker.
	workers := int64(f.plan.Workers)
	slice := (copies.rows + workers - 1) / workers
	words := (workers*((slice+7)/8) + 7) / 8
	f.report(Message{From: f.fragment, What: "matches of copied rows", Sent: copies.rows, Received: words * workers, Busiest: words})
	return cmp.Or(p.err, f.drop(ctx, copies))
}

// copiedHot returns a test of whether the exchange at or below n gave a row to every worker.
func (p *program) copiedHot(n *plan.Node) string {
	for below := range n.All() {
		if source, ok := below.Op.(*fragmenter.RemoteSource); ok {
			r := p.plan.Fragments[source.Fragment].Output.Routing
			if r.Hot == nil {
				break
			}
			spread, copied := p.hot(r)
			test := copied + " AND NOT " + spread
			if r.Nulls == props.NullsAnywhere {
				test += " AND " + notNull(r.Keys)
			}
			return "(" + test + ")"
		}
	}
	return "FALSE"
}
