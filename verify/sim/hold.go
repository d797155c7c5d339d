package sim

import (
	"context"
	"fmt"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
)

// feeding is a fragment whose inputs are being computed. Some operators wait for
// all workers to have the whole of an input, which is then held in a store.
type feeding struct {
	section
	fragment *fragmenter.Fragment
	inputs   map[fragmenter.FragmentID]*store
	// holds are the nodes whose rows are held.
	holds []*plan.Node
}

// feed runs all that n waits for. A filter's source goes before its target.
func (f *feeding) feed(ctx context.Context, n *plan.Node) (err error) {
	inputs := n.Inputs
	switch op := n.Op.(type) {
	case *fragmenter.RemoteSource:
		f.inputs[op.Fragment], err = f.run(ctx, f.plan.Fragments[op.Fragment], f.fragment)
		return err
	case *plan.HashJoin:
		if op.Makes != nil {
			source := inputs[op.Makes.Source]
			if err := f.feed(ctx, source); err != nil {
				return err
			}
			if err := f.makeFilter(ctx, op.Makes, source); err != nil {
				return fmt.Errorf("fragment %d: %s: %w", f.fragment.ID, op.Makes.ID, err)
			}
			inputs = inputs[1-op.Makes.Source:][:1]
		}
	}
	for _, in := range inputs {
		if err := f.feed(ctx, in); err != nil {
			return err
		}
	}
	if w, ok := n.Op.(*plan.Window); ok && w.Ranged {
		err = f.joinRanges(ctx, w, n.Inputs[0])
	} else if ok {
		err = f.keepFromFilters(ctx, n)
	} else if j, ok := n.Op.(*plan.HashJoin); ok && j.Pooled {
		err = f.poolMatches(ctx, j, n.Inputs)
	}
	if err != nil {
		return fmt.Errorf("fragment %d: %w", f.fragment.ID, err)
	}
	return nil
}

// keepFromFilters gives a window a statement of its own if its fragment applies a
// filter. Together they would take quadratic time: see [Execution.rows].
func (f *feeding) keepFromFilters(ctx context.Context, window *plan.Node) error {
	if _, uses := f.fragment.Filters(); len(uses) == 0 || grouped(f.fragment) {
		return nil
	}
	if _, err := f.hold(ctx, window.Inputs[0]); err != nil {
		return err
	}
	_, err := f.hold(ctx, window)
	return err
}

// hold computes n on each worker, and keeps its rows there for the rest of the fragment.
func (f *feeding) hold(ctx context.Context, n *plan.Node) (*store, error) {
	if rows := f.held[n]; rows != nil {
		return rows, nil
	}
	// Rows that are held come all at once, even in a fragment that runs grouped.
	once := *f.fragment
	once.Execution = fragmenter.Execution{Strategy: fragmenter.Ungrouped, Lifespans: 1}
	p := newProgram(f.section, &once, f.inputs)
	rows := p.compile(n, false)
	out := &store{cols: n.Logical.Cols, lanes: rows.lane != 0}
	err := f.fill(ctx, out, p, rows, func(t task) []string {
		if out.lanes {
			return []string{t.worker + " AS target", column(rows.lane) + " AS lane"}
		}
		return []string{t.worker + " AS target"}
	})
	if err != nil {
		return nil, err
	}
	if f.opts.Profile {
		p.record(&f.result)
	}
	f.held[n], f.holds = out, append(f.holds, n)
	return out, nil
}

// free drops the stores that the fragment has read.
func (f *feeding) free(ctx context.Context) error {
	for _, n := range f.holds {
		if err := f.drop(ctx, f.held[n]); err != nil {
			return err
		}
		delete(f.held, n)
	}
	for _, in := range f.inputs {
		if err := f.drop(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

// worthDropping is the size from which a store is freed as soon as it has been
// read. For a smaller one the statement costs more than the memory.
const worthDropping = 10_000

func (e *Execution) drop(ctx context.Context, rows *store) error {
	if rows == nil || rows.rows < worthDropping {
		return nil
	}
	return e.exec(ctx, "DROP TABLE "+rows.name)
}

// newTable returns a name for a table of intermediate rows.
func (e *Execution) newTable() string {
	e.stores++
	return fmt.Sprint("temp.weir_rows_", e.stores)
}

// replace gives a store the rows of a query over it.
func (e *Execution) replace(ctx context.Context, rows *store, query string) error {
	old := *rows
	rows.name = e.newTable()
	if _, err := e.count(ctx, "CREATE TEMP TABLE "+rows.name+" AS "+query); err != nil {
		return err
	}
	return e.drop(ctx, &old)
}

// heldRows reads a worker's held rows, in the lanes that they were in.
func (p *program) heldRows(rows *store) stream {
	var s stream
	items := columns(rows.cols.List())
	if rows.lanes {
		s.lane = p.newCol()
		items = append(items, "lane AS "+column(s.lane))
	}
	if rows.placed {
		s.position = p.newCol()
		items = append(items, "place AS "+column(s.position))
	}
	return p.leaf(s, rows.cols, items, rows.name, func(t task) string { return "target = " + t.worker })
}
