package stats

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxRows is the most rows that a sample can have.
const MaxRows = math.MaxUint16 - 1

// Sample is a set of rows drawn from a table, not all with the same chance. It
// holds their weights. Their values are in a [Column] for each column.
//
// Samples and columns stay packed until they are first used.
type Sample struct {
	rows   int
	packed []byte

	columns []*Column

	once    sync.Once
	all     []uint16
	weights []float32
	total   float64

	followed sync.Once
	follows  []bool

	facts  sync.Map
	nFacts atomic.Int32
}

// NewSample returns a sample of rows that were drawn with these chances, from a
// table of so many rows.
func NewSample(chances []float64, population float64) *Sample {
	return &Sample{rows: len(chances), packed: packSample(chances, population)}
}

// WholeSample returns the sample that has all of so many rows, for vectors that are not
// saved. Its String is empty.
func WholeSample(rows int) *Sample {
	s := &Sample{rows: rows, all: make([]uint16, rows), weights: slices.Repeat([]float32{1}, rows), total: float64(rows)}
	for row := range s.all {
		s.all[row] = uint16(row)
	}
	s.once.Do(func() {})
	return s
}

// Len returns the number of rows.
func (s *Sample) Len() int { return s.rows }

// Rows returns the numbers of all the rows, from 0. Do not change the list.
func (s *Sample) Rows() []uint16 {
	s.once.Do(s.unpack)
	return s.all
}

// Weights returns how many of the table's rows each row stands for. Do not
// change the list.
func (s *Sample) Weights() []float32 {
	s.once.Do(s.unpack)
	return s.weights
}

// Population returns how many rows the table had, which the weights add up to.
func (s *Sample) Population() float64 {
	s.once.Do(s.unpack)
	return s.total
}

// Whole reports whether the sample has every row of the table.
func (s *Sample) Whole() bool { return s.Population() <= float64(s.rows) }

// Remember returns a fact about the sample, which compute works out the first time
// that it is asked for under that key. The fact must not depend on any query.
func Remember[K comparable, V any](s *Sample, key K, compute func() V) V {
	const mostFacts = 1 << 12
	if known, ok := s.facts.Load(key); ok {
		return known.(V)
	}
	fact := compute()
	if s.nFacts.Add(1)%mostFacts == 0 {
		s.facts.Clear()
	}
	s.facts.Store(key, fact)
	return fact
}

// Column holds one column's values in the rows of a [Sample].
type Column struct {
	sample *Sample
	scale  Scale
	packed []byte

	once sync.Once
	data *Vector
}

// Cell is a value in a sampled row.
type Cell struct {
	Text string
	Null bool
	// Omitted is set if the value was left out to save room.
	Omitted bool
	// Draw is for a key column, and otherwise zero.
	Draw Draw
}

// Draw says how a row came to be sampled by the hash of its key. All tables
// hash a value alike, and each takes the values whose hash is below a chance of
// its own choosing, so samples tend to hold the same keys.
type Draw struct {
	// Chance is the chance that the value had, or zero if its hash was too high.
	// Rows is the number of rows with that value in the table.
	Chance, Rows float64
	// Apart is the share of the row's chance that did not depend on this hash.
	Apart float64
}

// NewColumn returns the column with a cell for each row of the sample. Make all
// columns before the sample is used.
func (s *Sample) NewColumn(scale Scale, cells []Cell) *Column {
	return s.add(scale, packColumn(scale, cells))
}

func (s *Sample) add(scale Scale, packed []byte) *Column {
	s.columns = append(s.columns, &Column{sample: s, scale: scale, packed: packed})
	return s.columns[len(s.columns)-1]
}

// Sample returns the sample that the column is part of.
func (c *Column) Sample() *Sample { return c.sample }

// Vector returns the values.
func (c *Column) Vector() *Vector {
	c.once.Do(c.unpack)
	return c.data
}

// Vector is a sampled column, ready to be read. Do not change it.
type Vector struct {
	Scale Scale
	// Values ascend and differ, from index 1 on. Index 0 stands for NULL.
	Values []Value
	// Codes has each row's index in Values.
	Codes []uint16
	// Partial is set if some values were omitted. Code 0 then stands for those too.
	Partial bool
	// Key is set for a column that was sampled by its hash.
	Key *Key

	// stored is set if the vector belongs to a catalog.
	stored bool

	once    sync.Once
	starts  []uint16
	rows    []uint16
	matches sync.Map // *Vector to []uint16
}

// Key is the [Draw] of each row, in the form that joining samples needs.
type Key struct {
	// Chance is indexed by code.
	Chance []float32
	// Within is indexed by row. For the rows of a value with a Chance, it gives
	// weights that add up to the value's rows in the table.
	Within []float32
	// Apart is indexed by row.
	Apart []float32
}

// NewVector returns a vector whose rows have these indexes in values, where 0
// stands for NULL. The values may repeat and come in any order.
func NewVector(scale Scale, values []Value, codes []uint16) *Vector {
	v, _ := newVector(scale, values, codes)
	return v
}

// newVector also returns the new code of each old one.
func newVector(scale Scale, values []Value, codes []uint16) (*Vector, []uint16) {
	order := make([]uint16, len(values))
	for i := range order {
		order[i] = uint16(i)
	}
	slices.SortFunc(order[1:], func(a, b uint16) int { return scale.Compare(values[a], values[b]) })
	v := &Vector{Scale: scale, Values: make([]Value, 1, len(values)), Codes: make([]uint16, len(codes))}
	recode := make([]uint16, len(values))
	for _, old := range order[1:] {
		if last := len(v.Values) - 1; last == 0 || scale.Compare(v.Values[last], values[old]) != 0 {
			v.Values = append(v.Values, values[old])
		}
		recode[old] = uint16(len(v.Values) - 1)
	}
	for row, old := range codes {
		v.Codes[row] = recode[old]
	}
	return v, recode
}

// Index returns the rows in the order of their codes. Those with code c are
// rows[starts[c]:starts[c+1]].
func (v *Vector) Index() (starts, rows []uint16) {
	v.once.Do(func() {
		v.starts, v.rows = make([]uint16, len(v.Values)+1), make([]uint16, len(v.Codes))
		for _, code := range v.Codes {
			v.starts[code]++
		}
		for code := range v.Values {
			v.starts[code+1] += v.starts[code]
		}
		for row, code := range slices.Backward(v.Codes) {
			v.starts[code]--
			v.rows[v.starts[code]] = uint16(row)
		}
	})
	return v.starts, v.rows
}

// CodesIn returns the code in other of each value of v, or 0 if it is not there.
func (v *Vector) CodesIn(other *Vector) []uint16 {
	if known, ok := v.matches.Load(other); ok {
		return known.([]uint16)
	}
	codes := make([]uint16, len(v.Values))
	for i, j := 1, 1; v.Scale == other.Scale && i < len(v.Values) && j < len(other.Values); {
		order := v.Scale.Compare(v.Values[i], other.Values[j])
		if order == 0 {
			codes[i] = uint16(j)
		}
		if order <= 0 {
			i++
		} else {
			j++
		}
	}
	// A catalog must not hold on to what one query has computed.
	if other.stored || !v.stored {
		v.matches.Store(other, codes)
	}
	return codes
}
