package estimate

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// computedCells is the values of an expression over a leaf, computed on first use.
type computedCells struct {
	from   *leaf
	expr   *plan.Scalar
	once   sync.Once
	done   atomic.Bool
	vector *stats.Vector
	// counted is the vector whose values were counted. Few are asked for again, so it may be freed.
	counted weak.Pointer[stats.Vector]
	// drawnAs has, by code, the stored value by whose hash the rows were drawn, if
	// the vector has a Key.
	drawnAs []stats.Value
}

func (c *computedCells) Vector() *stats.Vector {
	c.once.Do(func() {
		if c.vector = c.counted.Value(); c.vector == nil {
			c.vector = c.compute(c.from.sampled.rows)
		}
		if c.vector != nil {
			c.inheritKey()
		}
		c.done.Store(true)
	})
	return c.vector
}

// compute returns the values in some rows, with NULL in the others, or nil if the
// expression cannot be computed.
func (c *computedCells) compute(rows []uint16) *stats.Vector {
	var p program
	var codes []uint16
	var n int
	if v := c.from.find(c.expr.Cols().First()).vector(); v != nil && c.expr.Cols().Len() == 1 {
		p, codes, n = codeProgram(c.expr, v), v.Codes, len(v.Values)
	} else {
		p, codes = c.from.program(c.expr), c.from.sampled.sample.Rows()
		n = len(codes)
	}
	if p == nil || c.expr.Type.Order() == stats.None {
		return nil
	}
	recode := make([]uint16, n)
	for _, row := range rows {
		recode[codes[row]] = 1
	}
	// Codes ascend with their values, so a function that keeps the order leaves nothing to sort.
	values, scale, ascending := make([]stats.Value, 1, 1+min(n, len(rows))), c.expr.Type.Order(), true
	for code, wanted := range recode {
		if recode[code] = 0; wanted != 0 {
			if d := p(code); !d.null {
				ascending = ascending && (len(values) == 1 || scale.Compare(values[len(values)-1], d.Value) < 0)
				recode[code], values = uint16(len(values)), append(values, d.Value)
			}
		}
	}
	recoded := make([]uint16, len(codes))
	for row, code := range codes {
		recoded[row] = recode[code]
	}
	v := &stats.Vector{Scale: scale, Values: values, Codes: recoded}
	if !ascending {
		v = stats.NewVector(scale, values, recoded)
	}
	for code := 1; code < len(v.Values); code++ {
		v.Values[code] = spelt(v.Values[code], c.expr.Type)
	}
	return v
}

// vectorIn is vector for a caller that reads only some rows. It computes no others.
func (c *column) vectorIn(rows []uint16) *stats.Vector {
	if computed, ok := c.cells.(*computedCells); ok && !computed.done.Load() && 2*len(rows) < len(computed.from.sampled.rows) {
		return computed.compute(rows)
	}
	return c.vector()
}

// stored reports whether the column's sample is that of a table's column.
func (c *column) stored() bool {
	_, ok := c.cells.(*stats.Column)
	return ok
}

// mayRepeat reports whether the column is computed from others whose commonest values
// would together make a heavy one, however many combinations their other values have.
func (c *column) mayRepeat() bool {
	computed, ok := c.cells.(*computedCells)
	if !ok {
		return false
	}
	share := 1.0
	for id := range computed.expr.Cols().All() {
		from := computed.from.values(id)
		top := 1 / from.Distinct
		if from.shape != nil {
			top = max(top, from.shape.top/from.shape.total)
		}
		share *= max(from.NullFraction, top*from.present())
	}
	return share >= props.MinHeavyShare
}

// inheritKey passes on how the rows were drawn, if the expression keeps the values of
// a key apart, as trim and lower do. Two tables' samples share such values far more often
// than chance would have it, so a join that did not know would count too many.
func (c *computedCells) inheritKey() {
	var keys []*column
	for id := range c.expr.Cols().All() {
		if from := c.from.find(id); from.vector() != nil && from.vector().Key != nil {
			keys = append(keys, from)
		}
	}
	if len(keys) == 0 {
		return
	}
	v, weights := c.vector, c.from.sampled.sample.Weights()
	// keyOf returns the key that has a row's value, as one of coalesce's does, or else the first.
	keyOf := func(row uint16) (*column, uint16) {
		key := keys[max(0, slices.IndexFunc(keys, func(k *column) bool { return k.vector().Values[k.vector().Codes[row]] == v.Values[v.Codes[row]] }))]
		return key, key.vector().Codes[row]
	}
	drawnAs, lumped := make([]stats.Value, len(v.Values)), 0
	key := &stats.Key{Chance: make([]float32, len(v.Values)), Within: slices.Clone(weights), Apart: slices.Repeat([]float32{1}, len(weights))}
	starts, sorted := v.Index()
	for code := 1; code < len(v.Values); code++ {
		rows, single := sorted[starts[code]:starts[code+1]], true
		for i, row := range rows {
			from, at := keyOf(row)
			single = single && at != 0 && (i == 0 || drawnAs[code] == from.drawnAs(at))
			drawnAs[code], key.Chance[code] = from.drawnAs(at), max(key.Chance[code], from.vector().Key.Chance[at])
		}
		if !single {
			key.Chance[code], lumped = 1, lumped+1
			continue
		}
		for _, row := range rows {
			from, at := keyOf(row)
			if key.Apart[row] = from.vector().Key.Apart[row]; key.Chance[code] > 0 {
				key.Within[row] = from.vector().Key.Weight(row, at, weights[row], key.Chance[code])
			}
		}
	}
	// A sample shows only a small part of the values that are lumped together.
	const tolerated = 0.03
	if float64(lumped) <= tolerated*float64(len(v.Values)) {
		v.Key, c.drawnAs = key, drawnAs
	}
}

// drawnAs returns the value by whose hash the rows with a code were drawn. The column's
// vector must have a Key.
func (c *column) drawnAs(code uint16) stats.Value {
	if computed, ok := c.cells.(*computedCells); ok {
		return computed.drawnAs[code]
	}
	return c.vector().Values[code]
}

// drawnAlike reports whether equal values of two columns with a Key were drawn by one
// hash. A number and its digits as text were not.
func drawnAlike(a, b *column) bool {
	_, aComputed := a.cells.(*computedCells)
	if _, bComputed := b.cells.(*computedCells); !aComputed && !bComputed {
		return true
	}
	balance := 0
	for code, other := range a.vector().CodesIn(b.vector()) {
		if other == 0 {
			continue
		}
		if x, y := a.drawnAs(uint16(code)), b.drawnAs(other); x == y || x.Number == y.Number && x.Number != 0 {
			balance++
		} else {
			balance--
		}
	}
	return balance > 0
}
