package estimate

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// cells gives a column's values in the rows of a sample. A computed column
// gives nil if they cannot be computed.
type cells interface{ Vector() *stats.Vector }

// vector returns the column's values in its leaf's sample, or nil if any is missing.
func (c *column) vector() *stats.Vector {
	if c == nil || c.cells == nil {
		return nil
	}
	if v := c.cells.Vector(); v != nil && !v.Partial {
		return v
	}
	return nil
}

// unbounded reports whether the column's sample has a value such as infinity, which its
// bounds and histogram leave out.
func (c *column) unbounded() bool {
	v := c.vector()
	return v != nil && len(v.Values) > 1 && max(-v.Values[1].Number, v.Values[len(v.Values)-1].Number) == math.MaxFloat64
}

// selection is the rows of a table's sample that pass the filters.
type selection struct {
	sample *stats.Sample
	// rows ascend.
	rows []uint16
	// weight is how many of the table's rows they stand for, and variance that of weight.
	weight, variance float64
	// passes has a bit for each row. It is nil if there has been no filter.
	passes []uint64
}

func selectAll(sample *stats.Sample) *selection {
	return &selection{sample: sample, rows: sample.Rows(), weight: sample.Population()}
}

func newSelection(sample *stats.Sample, rows []uint16) *selection {
	s := &selection{sample: sample, rows: slices.Clone(rows), passes: make([]uint64, sample.Len()/64+1)}
	weights := sample.Weights()
	var weight, variance float64
	for _, row := range rows {
		w := float64(weights[row])
		s.passes[row/64] |= 1 << (row % 64)
		weight, variance = weight+w, variance+w*(w-1)
	}
	s.weight, s.variance = weight, variance
	return s
}

func (s *selection) has(row uint16) bool { return s.passes == nil || s.passes[row/64]>>(row%64)&1 != 0 }

// share returns that of the sample's rows that it has.
func (s *selection) share() float64 { return float64(len(s.rows)) / float64(s.sample.Len()) }

// repeats reports whether a few of the rows agree on c far more often than its values
// would let them, as after a filter on a column that goes with it.
func (s *selection) repeats(c *column) bool {
	const most, telling = 32, 4
	var seen [most]uint16
	codes, repeats, tried := c.vector().Codes, 0, min(most, len(s.rows))
	for i := range tried {
		if seen[i] = codes[s.rows[i*len(s.rows)/tried]]; seen[i] != 0 && slices.Contains(seen[:i], seen[i]) {
			repeats++
		}
	}
	return float64(repeats) > telling+float64(tried*tried)/c.Distinct
}

// rowLists are where filters are worked out.
var rowLists = sync.Pool{New: func() any { return new([stats.MaxRows]uint16) }}

// unit returns how many of the table's rows a sampled row stands for, besides itself.
func (s *selection) unit() float64 { return s.sample.Population()/float64(s.sample.Len()) - 1 }

// sieve returns those of the rows in which s is true, in the memory of into,
// which may be that of rows. It fails, and writes nothing, if s cannot be computed.
func (l *leaf) sieve(s *plan.Scalar, rows, into []uint16) ([]uint16, bool) {
	if s.Cols().Len() == 1 {
		return l.sieveColumn(s, rows, into)
	}
	p := l.program(s)
	if p == nil {
		return nil, false
	}
	into = into[:0]
	switch {
	case s.Func == plan.And:
		for _, arg := range s.Args {
			rows, _ = l.sieve(arg, rows, into)
		}
		return rows, true
	case s.Func == plan.Or:
		passed, scratch := make([]bool, l.sampled.sample.Len()), rowLists.Get().(*[stats.MaxRows]uint16)
		defer rowLists.Put(scratch)
		for _, arg := range s.Args {
			some, _ := l.sieve(arg, rows, scratch[:])
			for _, row := range some {
				passed[row] = true
			}
		}
		for _, row := range rows {
			if passed[row] {
				into = append(into, row)
			}
		}
		return into, true
	case outcomes(s.Func) != [3]bool{} && s.Args[0].Col != 0 && s.Args[1].Col != 0:
		a, b, holds := l.find(s.Args[0].Col).vector(), l.find(s.Args[1].Col).vector(), outcomes(s.Func)
		for _, row := range rows {
			if x, y := a.Codes[row], b.Codes[row]; x != 0 && y != 0 && holds[1+a.Scale.Compare(a.Values[x], b.Values[y])] {
				into = append(into, row)
			}
		}
		return into, true
	}
	for _, row := range rows {
		if p(int(row)).isTrue() {
			into = append(into, row)
		}
	}
	return into, true
}

// program compiles an expression over the rows of the sample.
func (l *leaf) program(s *plan.Scalar) program {
	return compiler(func(id props.ColID) program {
		v := l.find(id).vector()
		if v == nil {
			return nil
		}
		return func(row int) datum { return datum{v.Values[v.Codes[row]], v.Codes[row] == 0} }
	}).bounded(s)
}

// codeProgram compiles an expression over the codes of its one column.
func codeProgram(s *plan.Scalar, v *stats.Vector) program {
	return compiler(func(props.ColID) program {
		return func(code int) datum { return datum{v.Values[code], code == 0} }
	}).bounded(s)
}

// sieveColumn tests each value once, however many rows have it.
func (l *leaf) sieveColumn(s *plan.Scalar, rows, into []uint16) ([]uint16, bool) {
	v := l.find(s.Cols().First()).vector()
	if v == nil {
		return nil, false
	}
	if first, end, ok := codeRange(s, v); ok {
		return sieveRange(v, first, end, rows, into), true
	}
	passes := passingCodes(s, v, rows)
	if passes == nil {
		return nil, false
	}
	into, n := into[:len(rows)], 0
	for _, row := range rows {
		into[n] = row
		n += int(passes[v.Codes[row]])
	}
	return into[:n], true
}

// passingCodes returns 1 for each code of the rows that passes s, or nil if it cannot tell.
func passingCodes(s *plan.Scalar, v *stats.Vector, rows []uint16) []uint8 {
	passes := make([]uint8, len(v.Values))
	if s.Func == plan.In && s.Args[0].Col != 0 {
		if list, ok := constantList(s.Args[1:], v.Scale); ok {
			for _, value := range list {
				if code, found := codeOf(v, value); found {
					passes[code] = 1
				}
			}
			return passes
		}
	}
	if s.Func == plan.Ne {
		if first, end, ok := codeRange(plan.Test(plan.Eq, s.Args...), v); ok {
			for code := 1; code < len(passes); code++ {
				passes[code] = 1
			}
			clear(passes[first:end])
			return passes
		}
	}
	p := codeProgram(s, v)
	if p == nil {
		return nil
	}
	for _, row := range rows {
		passes[v.Codes[row]] = 1
	}
	// The values are read in the order in which they lie in memory.
	for code, present := range passes {
		if present != 0 && !p(code).isTrue() {
			passes[code] = 0
		}
	}
	return passes
}

// sievePartial is sieve for a column of which only some values were kept. Those
// are tested. Of the other rows it takes an even spread, so that all in all the
// expected share passes.
func (l *leaf) sievePartial(s *plan.Scalar, share float64, rows, into []uint16) ([]uint16, bool) {
	c := l.find(s.Cols().First())
	if s.Cols().Len() != 1 || c == nil || c.cells == nil || c.cells.Vector() == nil {
		return nil, false
	}
	v, weights := c.cells.Vector(), l.sampled.sample.Weights()
	p := codeProgram(s, v)
	if p == nil {
		return nil, false
	}
	passes := make([]bool, len(v.Values))
	for code := 1; code < len(passes); code++ {
		passes[code] = p(code).isTrue()
	}
	var passed, omitted float64
	for _, row := range l.sampled.rows {
		if code := v.Codes[row]; code == 0 {
			omitted += float64(weights[row])
		} else if passes[code] {
			passed += float64(weights[row])
		}
	}
	rate, due := clampShare((share*l.sampled.weight-passed)/max(1, omitted)), 0.5
	into = into[:0]
	for _, row := range rows {
		code := v.Codes[row]
		if code == 0 {
			due += rate
		}
		if passes[code] || code == 0 && due >= 1 {
			into, due = append(into, row), due-math.Floor(due)
		}
	}
	return into, true
}

func sieveRange(v *stats.Vector, first, end int, rows, into []uint16) []uint16 {
	into, n, codes := into[:len(rows)], 0, v.Codes
	for _, row := range rows {
		// The sign bits tell, without a branch that would often be mispredicted.
		code := int(codes[row])
		into[n] = row
		n += int(uint((first-1-code)&(code-end)) >> (bits.UintSize - 1))
	}
	return into[:n]
}

// codeRange returns the codes that pass s, if it compares the column with a constant.
func codeRange(s *plan.Scalar, v *stats.Vector) (first, end int, ok bool) {
	if s.Func == plan.Not && s.Args[0].Func == plan.IsNull && s.Args[0].Args[0].Col != 0 {
		return 1, len(v.Values), true
	}
	t, ok := asTest(s)
	holds := outcomes(t.f)
	if !ok || widened(t.subject).Col == 0 || t.f == plan.Ne || holds == [3]bool{} || t.against[0].Type.Order() != v.Scale {
		return 0, 0, false
	}
	bound, ok := constantValue(t.against[0])
	first, end = 1, len(v.Values)
	if !holds[0] {
		first = firstCode(v, bound, !holds[1])
	}
	if !holds[2] {
		end = firstCode(v, bound, holds[1])
	}
	return first, end, ok
}

// firstCode returns the first code whose value is not below bound, nor equal if so asked.
func firstCode(v *stats.Vector, bound stats.Value, norEqual bool) int {
	return 1 + sort.Search(len(v.Values)-1, func(i int) bool { return after(v.Scale.Compare(v.Values[i+1], bound), norEqual) })
}

// codeOf returns the code of a value, if the sample has it.
func codeOf(v *stats.Vector, value stats.Value) (code int, found bool) {
	code = firstCode(v, value, false)
	return code, code < len(v.Values) && v.Scale.Compare(v.Values[code], value) == 0
}

// evidence is a count measured on samples.
type evidence struct {
	count, variance float64
	// unit is what one hit would have counted, if there was none.
	unit float64
}

// hits returns how many equally telling sightings the count is worth.
func (e evidence) hits() float64 {
	switch {
	case e.count == 0 && e.unit > 0:
		return 0
	case e.variance <= 0:
		return math.Inf(1)
	}
	return e.count * e.count / e.variance
}

// correct returns the count that is most likely, given what was expected. It
// keeps the expected one unless chance can hardly explain the difference.
//
// The hits are taken to be Poisson, and the expectation to be either right or
// off by a log-normal factor.
func (e evidence) correct(expected float64) float64 {
	const (
		// tolerated is the deviance that chance exceeds one time in ten.
		tolerated = 2.7
		// spread is the variance of the logarithm of a wrong expectation's error.
		spread = 4
	)
	hits, unit := e.hits(), e.unit
	if math.IsInf(hits, 1) {
		return e.count
	}
	if hits >= tellingHits {
		unit = e.count / hits
	} else if hits > 0 {
		// A few hits that happen to weigh little do not show that the misses do too.
		unit = max(unit, e.count/hits)
		hits = e.count / unit
	}
	due := max(expected/unit, leastShare)
	deviance := 2 * (hits*math.Log(max(hits, leastShare)/due) - hits + due)
	if deviance <= tolerated {
		return expected
	}
	likeliest := math.Log(max(hits, 1))
	for range 8 { // Newton's method
		rate := math.Exp(likeliest)
		likeliest += (hits - rate - (likeliest-math.Log(due))/spread) / (rate + 1.0/spread)
	}
	trust := 1 - tolerated*tolerated/(deviance*deviance)
	return unit * math.Exp(trust*likeliest+(1-trust)*math.Log(due))
}
