package advise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/google/btree"
)

const (
	// rounding is the share by which two sums of the same costs may differ.
	rounding = 1e-9
	// batch is how many queries are planned before a bound is looked at again. It
	// is fixed, so that the search is the same on any number of cores.
	batch = 8
	// The search may do passes times the work of planning the workload once, but
	// no less than leastWork and no more than mostWork.
	passes    = 150
	leastWork = 10_000_000
	mostWork  = 60_000_000
	// nodeWork is what a node takes for each query that it need not plan.
	nodeWork = 10
)

// node is a set of designs.
type node struct {
	design design
	// floor is a lower bound on their cost.
	floor float64
	// serial orders nodes of one floor, the newest first.
	serial int
}

// searcher runs branch and bound. It takes the open node with the lowest floor,
// and dives from it to a finished design.
type searcher struct {
	*workload
	maxChanges    int
	maxReplicated float64
	budget        int
	progress      func(done, total int)

	open  *btree.BTreeG[node]
	nodes int
	// best is the cheapest design so far.
	best     design
	bestCost float64
	// sound is cleared once a floor may have been too high.
	sound bool
}

func newSearch(w *workload, opts Options) *searcher {
	return &searcher{
		workload:      w,
		maxChanges:    *cmp.Or(opts.MaxChanges, new(len(w.tables))),
		maxReplicated: max(float64(opts.ReplicateUpTo), w.replicatedBytes(w.start())),
		budget:        int(min(math.Ceil(cmp.Or(opts.Effort, 1)*float64(max(leastWork, min(passes*w.work, mostWork)))), math.MaxInt/2)),
		progress:      opts.Progress,
		open:          btree.NewG(8, func(a, b node) bool { return cmp.Or(cmp.Compare(a.floor, b.floor), b.serial-a.serial) < 0 }),
		bestCost:      math.Inf(1),
		sound:         true,
	}
}

func (s *searcher) run(ctx context.Context) error {
	if _, err := s.try(ctx, s.start()); err != nil {
		return err
	}
	everything := make(design, len(s.tables))
	for id, t := range s.tables {
		everything[id] = t.candidates()
	}
	s.push(everything, 0)
	// The first dive always ends, so that even a small budget gives advice.
	for first := true; !s.finished() && (first || s.work < s.budget); first = false {
		n, _ := s.open.DeleteMin()
		if err := s.dive(ctx, n.design); err != nil {
			return err
		}
	}
	if !s.sound {
		return s.polish(ctx)
	}
	return nil
}

// polish tries each other layout of one table at a time, for as long as that helps.
// A floor that was too high may have hidden such a design. It seldom has, so this
// takes no more work than the search did.
func (s *searcher) polish(ctx context.Context) error {
	s.budget = min(s.budget, 2*s.work)
	for before := math.Inf(1); s.bestCost < before; {
		before = s.bestCost
		for id, t := range s.tables {
			for c := range t.candidates().all() {
				d := slices.Clone(s.best)
				if d[id] = c; c == s.best[id] || s.work >= s.budget {
					continue
				}
				if err := s.dive(ctx, d); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// finished reports whether no open node can beat the best design.
func (s *searcher) finished() bool {
	lowest, ok := s.open.Min()
	return !ok || !s.beats(lowest.floor)
}

func (s *searcher) beats(cost float64) bool { return cost < s.bestCost*(1-rounding) }

func (s *searcher) push(d design, floor float64) {
	s.nodes++
	s.open.ReplaceOrInsert(node{d, floor, s.nodes})
}

// try plans a finished design, keeps it if it is the best, and returns each query's cost.
func (s *searcher) try(ctx context.Context, d design) ([]float64, error) {
	costs, err := s.costs(ctx, d)
	if err == nil && s.beats(s.total(costs)) {
		s.best, s.bestCost = d, s.total(costs)
	}
	return costs, err
}

// dive splits d again and again, goes on in the more promising part, and leaves the other open.
func (s *searcher) dive(ctx context.Context, d design) error {
	for s.narrow(d) {
		plans, floor, err := s.bound(ctx, d)
		if err != nil || !s.beats(floor) {
			return err
		}
		wanted := s.wanted(d, plans)
		id, part := s.split(d, wanted)
		if part == 0 {
			costs, err := s.try(ctx, wanted.design)
			if err != nil || !s.beats(floor) {
				return err
			}
			if id, part = s.splitHindered(d, wanted.design, plans, costs); part == 0 {
				s.sound = false
				return nil
			}
		}
		rest := slices.Clone(d)
		d[id], rest[id] = part, d[id]&^part
		s.push(rest, floor)
	}
	return nil
}

// narrow takes from d the choices that would break a limit, and reports whether
// any design is left.
func (s *searcher) narrow(d design) bool {
	for before := design(nil); !slices.Equal(before, d); {
		before = slices.Clone(d)
		room, spare := s.maxReplicated-s.replicatedBytes(d), s.maxChanges-changes(d)
		if room < 0 || spare < 0 {
			return false
		}
		for id, t := range s.tables {
			if !d[id].single() && t.bytes() > room {
				d[id] &^= t.replicated
			}
			if spare == 0 && d[id].has(unchanged) {
				d[id] = unchanged
			}
		}
	}
	return true
}

// changes counts the tables that d leaves no choice but to change.
func changes(d design) int {
	n := 0
	for _, c := range d {
		if !c.has(unchanged) {
			n++
		}
	}
	return n
}

// bound returns each query's plan with all of d on offer, and their cost. A query
// is planned again only if it has lost a layout that it took. Once the cost is
// sure to be too high, the rest are not planned, and the plans are nil.
func (s *searcher) bound(ctx context.Context, d design) ([]*outcome, float64, error) {
	plans, floors := make([]*outcome, len(s.queries)), make([]float64, len(s.queries))
	var stale []int
	for i, q := range s.queries {
		if plans[i], floors[i] = q.known(s.relaxed(q, d)); plans[i] == nil {
			stale = append(stale, i)
		}
	}
	s.work += nodeWork * len(s.queries)
	// The queries that may rise furthest for the least planning go first.
	promise := func(i int) float64 {
		start := s.queries[i].plans[0]
		return s.queries[i].Weight * (start.cost - floors[i]) / float64(start.work)
	}
	slices.SortStableFunc(stale, func(i, j int) int { return cmp.Compare(promise(j), promise(i)) })
	for some := range slices.Chunk(stale, batch) {
		if !s.beats(s.total(floors)) {
			return nil, s.total(floors), nil
		}
		requests := make([]request, len(some))
		for k, i := range some {
			requests[k] = request{s.queries[i], s.relaxed(s.queries[i], d)}
		}
		outcomes, err := s.planAll(ctx, requests)
		if err != nil {
			return nil, 0, err
		}
		for k, i := range some {
			plans[i], floors[i] = outcomes[k], outcomes[k].cost
			s.sound = s.sound && outcomes[k].complete
		}
		if s.progress != nil {
			s.progress(min(s.work, s.budget), s.budget)
		}
	}
	return plans, s.total(floors), ctx.Err()
}

// demand is what the plans of a node ask of the tables.
type demand struct {
	// design has the layout of each table that the plans read most bytes in.
	design design
	// stake is those bytes, and dissent the bytes that they read in its other layouts.
	stake, dissent []float64
}

func (s *searcher) wanted(d design, plans []*outcome) demand {
	scanned := make([][maxCandidates]float64, len(d))
	for i, q := range s.queries {
		for k, u := range q.uses {
			for c := range plans[i].taken[k].all() {
				// Even a scan of no bytes must count.
				scanned[u.table][c.index()] += q.Weight * (1 + plans[i].scanned[k][c])
			}
		}
	}
	w := demand{make(design, len(d)), make([]float64, len(d)), make([]float64, len(d))}
	for id := range d {
		w.design[id] = d[id].first()
		for c := range d[id].all() {
			bytes := scanned[id][c.index()]
			if w.dissent[id] += min(bytes, w.stake[id]); bytes > w.stake[id] {
				w.design[id], w.stake[id] = c, bytes
			}
		}
	}
	return w
}

// split returns a table, and the part of its choices to go on with. That is empty
// if the plans agree on a design that keeps the limits.
func (s *searcher) split(d design, w demand) (tableID, choices) {
	if changes(w.design) > s.maxChanges {
		id := s.heaviest(func(id tableID) float64 { return when(d[id].has(unchanged) && w.design[id] != unchanged, w.stake[id]) })
		return id, d[id] &^ unchanged
	}
	tooLarge := s.replicatedBytes(w.design) > s.maxReplicated
	id := s.heaviest(func(id tableID) float64 {
		if t := s.tables[id]; tooLarge && w.design[id] == t.replicated && !d[id].single() {
			return 1 + w.stake[id] + w.dissent[id]
		}
		return w.dissent[id]
	})
	if id < 0 {
		return 0, 0
	}
	return id, w.design[id]
}

// splitHindered is for a design that costs more than its floor. It finds a layout
// that hinders one of the dearer queries, and that the floor has not paid for.
func (s *searcher) splitHindered(d, tried design, plans []*outcome, costs []float64) (tableID, choices) {
	for i, q := range s.queries {
		for _, u := range q.uses {
			if costs[i] > plans[i].cost && !d[u.table].single() && s.hinders(u, tried[u.table]) {
				return u.table, tried[u.table]
			}
		}
	}
	return 0, 0
}

// heaviest returns the first table with the highest positive weight, or -1.
func (s *searcher) heaviest(weight func(tableID) float64) tableID {
	best, most := tableID(-1), 0.0
	for id := range tableID(len(s.tables)) {
		if w := weight(id); w > most {
			best, most = id, w
		}
	}
	return best
}

func when(condition bool, x float64) float64 {
	if condition {
		return x
	}
	return 0
}
