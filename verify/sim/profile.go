package sim

import (
	"context"
	"slices"

	"github.com/weir/weir/plan"
)

// profile counts the rows of each operator by running it again.
func (s section) profile(ctx context.Context, p *program) error {
	r := &s.result
	if r.Operators == nil {
		r.Operators = map[*plan.Node]Rows{}
	}
	r.Work = append(r.Work, make([]int64, max(0, s.plan.Workers-len(r.Work)))...)
	for n := range p.fragment.Root.All() {
		compiled := p.compiled[n]
		if compiled == nil {
			continue
		}
		byWorker := make([]int64, s.plan.Workers)
		for _, t := range slices.Concat(s.rounds(p.fragment)...) {
			query, err := p.query(compiled, []task{t}, func(task) []string { return []string{"count(*)"} })
			if err != nil {
				return err
			}
			count, err := s.count(ctx, query)
			if err != nil {
				return err
			}
			byWorker[t.worker] += count
		}
		rows := Rows{Busiest: slices.Max(byWorker)}
		for worker, count := range byWorker {
			rows.Total += count
			r.Work[worker] += count
		}
		r.Operators[n] = rows
	}
	return nil
}
