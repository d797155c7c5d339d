package estimate

import (
	"math"
	"slices"

	"github.com/weir/weir/internal/near"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

const (
	// guessedRounds is how deep a recursion goes, if it follows the rows of a table or nothing tells.
	guessedRounds = 5
	// inexact is the part of a round by which a value that is read off a histogram may miss.
	inexact = 1e-3
)

// loop summarizes a recursion, by estimating each round from the one before.
func (e Estimator) loop(l *plan.Loop, inputs []*props.Logical) *summary {
	r := &l.Recursion
	all := &union{cols: r.Cols, branches: []unionBranch{{summaryOf(inputs[0]), r.From[0]}}}
	w := &rounds{Estimator: e, loop: l, inputs: inputs, last: all.branches[0], counted: math.Inf(1)}
	w.findCounters()
	table := 0.0
	for _, in := range inputs[1:] {
		table = max(table, in.Rows)
	}
	// The rows that a hierarchy reaches first have more children than the usual row, which
	// has one. So if the first round fans out, the others do by at least the root of that.
	growth := 0.0
	for w.round = 1; w.round <= guessedRounds; w.round++ {
		added := summaryOf(w.run(l.Body))
		if float64(w.round) > w.counted {
			break
		}
		rows, most := max(added.rows, growth*w.last.rows), max(w.last.rows, table)
		if w.round == 1 && rows > w.last.rows {
			growth, most = math.Sqrt(rows/w.last.rows), rows
		}
		w.last = unionBranch{added.corrected(min(rows, most)), r.From[1]}
		if all.branches = append(all.branches, w.last); rows > most {
			break // It has reached the whole table.
		}
	}
	added := all.leaf().sourced(props.FromGuess)
	if table <= 1 && !w.tested && !math.IsInf(w.counted, 1) {
		added = w.series(all)
	}
	if r.Distinct {
		added = added.resized(added.distinct(r.Cols))
	}
	return added.summary()
}

// rounds estimates the rounds of a loop in turn.
type rounds struct {
	Estimator
	loop   *plan.Loop
	inputs []*props.Logical
	// round counts from 1, and last is what the one before has added.
	round    int
	last     unionBranch
	counters []counter
	// counted is the mean number of rounds after which a bound on a counter stops a row, or infinite.
	counted float64
	// tested is set if another condition may stop it sooner.
	tested bool
}

// counter is a column of a recursion to which each round adds the same, if only zero.
type counter struct {
	// at is its place, and read its column in the working table.
	at   int
	read props.ColID
	step float64
}

// findCounters follows each column of the step down to the working table.
func (w *rounds) findCounters() {
	for at, col := range w.loop.Recursion.From[1] {
		if c := w.follow(w.loop.Body, counter{at: at, read: col}); c.read != 0 {
			w.counters = append(w.counters, c)
		}
	}
}

// follow takes a counter in the output of s to the working table. It returns the zero value if it is none.
func (w *rounds) follow(s *plan.LoopStep, c counter) counter {
	if t, ok := s.Op.(*plan.WorkingTable); ok && t.ID == w.loop.Recursion.ID && t.Cols[c.at] == c.read {
		return c
	}
	if p, ok := s.Op.(*plan.Project); ok {
		if i := slices.IndexFunc(p.Items, func(item plan.Item) bool { return item.Col == c.read }); i >= 0 {
			col, added := shifted(p.Items[i].Expr)
			c.read, c.step = col, c.step+added
		}
	}
	for _, in := range s.Inputs {
		if found := w.follow(in, c); found.read != 0 {
			return found
		}
	}
	return counter{}
}

// shifted reads s as a column and a constant that is added to it. The column is zero if s is anything else.
func shifted(s *plan.Scalar) (col props.ColID, added float64) {
	switch s.Func {
	case plan.Cast:
		return shifted(s.Args[0])
	case plan.Add, plan.Sub:
		value, by := s.Args[0], s.Args[1]
		if s.Func == plan.Add && value.Constant() {
			value, by = by, value
		}
		amount, ok := near.Amount(by)
		if !ok {
			return 0, 0
		} else if s.Func == plan.Sub {
			amount = -amount
		}
		col, added = shifted(value)
		return col, added + amount
	}
	return s.Col, 0
}

// run estimates a part of the step, without the conditions that only count rounds.
func (w *rounds) run(s *plan.LoopStep) *props.Logical {
	inputs := make([]*props.Logical, len(s.Inputs))
	for i, in := range s.Inputs {
		inputs[i] = w.run(in)
	}
	op := s.Op
	out := new(op.Derive(inputs))
	switch own := op.(type) {
	case *plan.LoopInput:
		return w.inputs[own.Input]
	case *plan.WorkingTable:
		if own.ID == w.loop.Recursion.ID {
			rows := (&union{cols: own.Cols, branches: []unionBranch{w.last}}).leaf().summary()
			out.Estimate = props.Estimate{Rows: rows.rows, Width: rows.width(out.Cols), Values: rows}
			return out
		}
	case *plan.Filter:
		op = &plan.Filter{Conjuncts: w.uncounted(own.Conjuncts, inputs)}
	case *plan.Join:
		j := *own
		j.Filter = w.uncounted(own.Filter, inputs)
		op = &j
	}
	out.Estimate = w.Estimate(op, out, inputs)
	return out
}

// uncounted returns the terms that do not bound a counter. In the first round, it notes how long the others hold.
func (w *rounds) uncounted(terms []*plan.Scalar, inputs []*props.Logical) []*plan.Scalar {
	return slices.DeleteFunc(slices.Clone(terms), func(term *plan.Scalar) bool {
		lasts, ok := w.lasts(term, inputs)
		if ok && w.round == 1 {
			w.counted = min(w.counted, lasts)
		}
		w.tested = w.tested || !ok
		return ok
	})
}

// lasts returns for how many more rounds a term holds on average, if it bounds a counter.
func (w *rounds) lasts(term *plan.Scalar, inputs []*props.Logical) (float64, bool) {
	if !slices.Contains([]plan.Func{plan.Lt, plan.Le, plan.Gt, plan.Ge}, term.Func) {
		return 0, false
	}
	for side, f := range []plan.Func{term.Func, near.Mirrored(term.Func)} {
		col, added := shifted(term.Args[side])
		i := slices.IndexFunc(w.counters, func(c counter) bool { return c.read == col && c.step != 0 })
		if i < 0 || (w.counters[i].step > 0) != (f == plan.Lt || f == plan.Le) {
			continue
		}
		from, to := w.last.column(w.last.from[w.counters[i].at]), describeAmong(term.Args[1-side], inputs)
		if !from.Bounded || !to.Bounded {
			return 0, false
		}
		const points = 16
		total := 0.0
		for point := range points {
			share := (float64(point) + 0.5) / points
			if steps := (to.valueAt(share) - from.valueAt(share) - added) / w.counters[i].step; f == plan.Lt || f == plan.Gt {
				total += max(0, math.Ceil(steps-inexact))
			} else {
				total += max(0, math.Floor(steps+inexact)+1)
			}
		}
		return total / points, true
	}
	return 0, false
}

// describeAmong describes an expression over the one input that has its columns, or returns the zero value.
func describeAmong(s *plan.Scalar, inputs []*props.Logical) column {
	for _, in := range inputs {
		if s.Cols().SubsetOf(in.Cols) {
			return describe(s, result{summaryOf(in)})
		}
	}
	return column{}
}

// series describes a recursion that only counters stop, of which first has the first rounds.
func (w *rounds) series(first *union) *leaf {
	anchor, some := first.branches[0], first.leaf()
	rows := clampRows(some.rows * (w.counted + 1) / float64(len(first.branches)))
	columns := make([]column, len(first.cols))
	for at, id := range first.cols {
		columns[at] = guessColumn(rows, some.find(id).Width).named(id)
	}
	for _, c := range w.counters {
		values := anchor.column(anchor.from[c.at])
		if reach := c.step * w.counted; reach != 0 {
			values.Min, values.Max = values.Min+min(0, reach), values.Max+max(0, reach)
			values.Distinct, values.Domain = min(rows, values.Distinct+w.counted), 0
		}
		columns[c.at] = newColumn(values.ColumnEstimate).named(first.cols[c.at])
	}
	return newLeaf(rows, columns)
}
