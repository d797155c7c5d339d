package estimate

import (
	"slices"
	"sync"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// valuesLeaf describes rows that the query spells out, and so are their own sample.
func valuesLeaf(v *plan.Values) *leaf {
	columns := make([]column, len(v.Cols))
	cells, ones := make([]column, len(v.Rows)), slices.Repeat([]float64{1}, len(v.Rows))
	for i, id := range v.Cols {
		columns[i] = plainColumn(1, defaultWidth).named(id)
		for r, row := range v.Rows {
			cells[r] = describe(row[i], &leaf{rows: 1})
		}
		if len(cells) > 0 {
			columns[i] = mixture(cells, ones).named(id)
		}
	}
	l := newLeaf(float64(len(v.Rows)), columns).sourced(props.FromCatalog)
	if len(v.Rows) == 0 || len(v.Rows) > stats.MaxRows || len(columns) == 0 {
		return l
	}
	for i, id := range v.Cols {
		l.find(id).cells = &literalCells{sync.OnceValue(func() *stats.Vector { return literalVector(v.Rows, i) })}
	}
	l.sampled = selectAll(stats.WholeSample(len(v.Rows)))
	return l.renew()
}

type literalCells struct{ vector func() *stats.Vector }

func (c *literalCells) Vector() *stats.Vector { return c.vector() }

// literalVector returns the values of one column, or nil if some cannot be computed.
func literalVector(rows [][]*plan.Scalar, column int) *stats.Vector {
	values, codes, scale := make([]stats.Value, 1), make([]uint16, len(rows)), rows[0][column].Type.Order()
	for row, cells := range rows {
		if v, ok := constantValue(cells[column]); ok && cells[column].Type.Order() == scale {
			codes[row], values = uint16(len(values)), append(values, v)
		} else if !cells[column].Null {
			return nil
		}
	}
	return stats.NewVector(scale, values, codes)
}
