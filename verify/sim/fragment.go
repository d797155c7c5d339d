package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
)

// section runs the fragments of one section, each after those that feed it.
type section struct {
	*Execution
	plan *fragmenter.Plan
}

// run runs f and the fragments that feed it, and returns what f sends to
// consumer. That is nil if f writes a table or has no consumer.
func (s section) run(ctx context.Context, f, consumer *fragmenter.Fragment) (*store, error) {
	fed := feeding{section: s, fragment: f, inputs: map[fragmenter.FragmentID]*store{}}
	if err := fed.feed(ctx, f.Root); err != nil {
		return nil, err
	}
	if s.opts.Progress != nil {
		s.opts.Progress(f)
	}
	out, err := s.execute(ctx, newProgram(s, f, fed.inputs), consumer)
	if err == nil {
		err = fed.free(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("fragment %d: %w", f.ID, err)
	}
	return out, nil
}

func (s section) execute(ctx context.Context, p *program, consumer *fragmenter.Fragment) (out *store, err error) {
	if err := s.writeFiles(ctx, p); err != nil {
		return nil, err
	}
	switch op := p.fragment.Root.Op.(type) {
	case *fragmenter.TempFinish:
		return nil, nil
	case *fragmenter.TempWrite:
		err = s.write(ctx, p, op.Table)
	default:
		if consumer != nil {
			out, err = s.send(ctx, p, s.workers(consumer))
		} else {
			err = s.answer(ctx, p)
		}
	}
	if err == nil && s.opts.Profile {
		p.record(&s.result)
	}
	return out, err
}

// write leaves the rows on the workers that computed them.
func (s section) write(ctx context.Context, p *program, table fragmenter.TableID) error {
	if err := s.Drop(ctx, table); err != nil {
		return err
	}
	in := p.fragment.Root.Inputs[0]
	out := &store{cols: in.Logical.Cols}
	err := s.fill(ctx, out, p, p.compile(in, false), func(t task) []string { return []string{t.worker + " AS target"} })
	if err == nil {
		s.tables[table] = out
	}
	return err
}

// send routes the rows to the given number of workers, and counts them.
func (s section) send(ctx context.Context, p *program, receivers int) (*store, error) {
	f := p.fragment
	keepsOrder := s.keepsOrder(f)
	rows := p.compile(f.Root, keepsOrder)
	if len(f.Output.Order) > 0 {
		rows = p.positioned(rows)
	}
	out := &store{cols: f.Root.Logical.Cols, ordered: keepsOrder && rows.position != 0}
	out.lanes = f.Partitioning.Distributed() || grouped(f) || rows.lane != 0
	err := s.fill(ctx, out, p, rows, func(t task) []string {
		items := []string{p.target(f.Output.Routing, rows, t) + " AS target"}
		if out.ordered {
			items = append(items, rows.sender(t)+" AS sender", column(rows.position)+" AS position")
		}
		return items
	})
	if err == nil && f.Output.Kind == plan.ByRange {
		err = s.divide(ctx, f, out)
	}
	if err == nil && s.opts.Profile {
		err = s.countReceived(ctx, out, receivers)
	}
	if err != nil {
		return nil, err
	}
	received, busiest, err := s.received(ctx, out, f.Output.Routing, receivers)
	s.result.RowsMoved += received
	s.result.BusiestReceived += busiest
	s.result.Exchanges = append(s.result.Exchanges, Exchange{From: f, Estimated: f.Root.Logical.Rows, Sent: out.rows, Received: received, Busiest: busiest})
	return out, err
}

// keepsOrder reports whether the order in which f sends its rows can matter.
func (s section) keepsOrder(f *fragmenter.Fragment) bool {
	return f.Output.Kind == plan.Gather && (len(f.Output.Order) > 0 || !f.Partitioning.Distributed())
}

// fill makes the table of out from the rows of every task, with the extra
// columns of each.
func (s section) fill(ctx context.Context, out *store, p *program, rows stream, extra func(task) []string) error {
	out.name = s.newTable()
	statement := "CREATE TEMP TABLE " + out.name + " AS "
	for _, round := range p.rounds(rows) {
		query, err := p.query(rows.node, round, func(t task) []string { return append(columns(out.cols.List()), extra(t)...) })
		if err != nil {
			return err
		}
		if out.rows, err = p.grow(ctx, out, statement+query); err != nil {
			return err
		}
		statement = "INSERT INTO " + out.name + " "
	}
	return nil
}

// grow runs a statement that adds rows to out, and returns how many it then has.
func (p *program) grow(ctx context.Context, out *store, statement string) (int64, error) {
	if !p.opts.Profile {
		added, err := p.count(ctx, statement)
		return out.rows + added, err
	}
	if err := p.measure(ctx, statement); err != nil {
		return 0, err
	}
	return p.count(ctx, "SELECT count(*) FROM "+out.name)
}

// answer reads the rows of the root fragment in the order in which they come.
func (s section) answer(ctx context.Context, p *program) error {
	out, ok := p.fragment.Root.Op.(*plan.Output)
	if !ok || len(out.Names) != len(out.Cols) {
		return errors.New("the root of a section must be an Output that names each column, or a TempFinish")
	}
	rows, cols, order := p.compile(p.fragment.Root.Inputs[0], len(out.Order) > 0), columns(out.Cols), ""
	if len(out.Order) > 0 {
		rows, order = p.positioned(rows), " ORDER BY sender, position"
	}
	for _, k := range out.Order {
		cols = append(cols, column(k.Col))
	}
	query, err := p.query(rows.node, slices.Concat(p.rounds(rows)...), func(t task) []string {
		items := append(slices.Clone(cols), rows.sender(t)+" AS sender")
		if rows.position != 0 {
			items = append(items, column(rows.position)+" AS position")
		}
		return items
	})
	if err != nil {
		return err
	}
	if s.opts.Profile {
		// A statement gives either its rows or its profile.
		if err := p.measure(ctx, query); err != nil {
			return err
		}
	}
	if most := s.opts.MaxAnswerBytes; most > 0 { // or DuckDB would collect all the rows first
		order += fmt.Sprint(" LIMIT ", most/(bytesPerValue*int64(len(cols)+1))+1)
	}
	a, err := querier(s.rows).answer(ctx, query+order, s.opts.MaxAnswerBytes)
	if err != nil {
		return err
	}
	a.Columns, a.Written = out.Names, s.written
	for i, row := range a.Rows {
		a.Rows[i] = slices.Clip(row[:len(out.Cols)])
		if len(out.Order) > 0 {
			a.SortKeys = append(a.SortKeys, row[len(out.Cols):len(cols)])
		}
	}
	s.result.Answer = a
	return nil
}
