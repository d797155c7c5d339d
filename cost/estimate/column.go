package estimate

import (
	"math"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// column describes the values of a column or an expression. If it is bounded
// and has no shape, its Domain is pictured as evenly spaced points from Min to Max.
type column struct {
	props.ColumnEstimate
	id props.ColID
	// kept is the share of the stored values that filters on this very column
	// have left in Domain.
	kept float64
	// truth is the share of the rows in which a boolean is true.
	truth float64
	// shape has its common values and histogram, if they are known.
	shape *shape
	// cells has its values in its leaf's sample, if the leaf has one.
	cells cells
	// aggregated is set for the result of an aggregate call.
	aggregated *aggregated
	// favoured, if above 1, is how many times more common than the mean its values were
	// in the input of an aggregate, whose groups a filter has picked from.
	favoured float64
	// place, if positive, is for values that were picked by their rank. It is the share of the rows
	// that were below them.
	place float64
	// bound is set where a reducer compares the values with those that they were picked from,
	// partition by partition. Of other columns and rows, place says nothing.
	bound bool
	// literal is set if it is one.
	literal *plan.Scalar
	// guessed is set if no statistic stands behind Domain.
	guessed bool
	// opaque is set for the result of a function that statistics cannot be put through.
	// Distinct is then only the most values that it can have.
	opaque bool
	// selected is set for the result of an aggregate such as max, which is one row's value.
	selected bool
}

func newColumn(e props.ColumnEstimate) column {
	e.Distinct = clampRows(e.Distinct)
	e.Domain = max(e.Distinct, clampRows(e.Domain))
	e.NullFraction = clampShare(e.NullFraction)
	e.Bounded = e.Bounded && e.Min <= e.Max && e.Max-e.Min <= math.MaxFloat64
	return column{ColumnEstimate: e, kept: 1, truth: (1 - e.NullFraction) / 2}
}

// plainColumn has so many values, of which nothing else is known.
func plainColumn(distinct, width float64) column {
	return newColumn(props.ColumnEstimate{Distinct: distinct, Width: width})
}

// countingColumn holds the whole numbers from first to last.
func countingColumn(first, last, width float64) column {
	return newColumn(props.ColumnEstimate{Distinct: last - first + 1, Min: first, Max: last, Bounded: true, Width: width})
}

// boolColumn is true in a share of the rows.
func boolColumn(truth float64) column {
	c := plainColumn(2, catalog.Boolean.Type().Width())
	c.truth = truth
	return c
}

// guessColumn stands for a column with no statistics in a result of so many rows.
func guessColumn(rows, width float64) column {
	c := plainColumn(max(rows/rowsPerValue, min(rows, rowsPerValue)), width)
	c.guessed = true
	return c
}

// storedColumn reads the statistics of a column in a table of so many rows.
func storedColumn(stored *catalog.Column, rows float64, unique bool) column {
	e := props.ColumnEstimate{Width: stored.Type.Width()}
	if stored.Width != nil {
		e.Width = *stored.Width
	}
	if stored.NullFraction != nil && !stored.NotNull && !unique {
		e.NullFraction = *stored.NullFraction
	}
	var hasMin, hasMax bool
	e.Min, hasMin = stored.Type.Ordinal(stored.Min)
	e.Max, hasMax = stored.Type.Ordinal(stored.Max)
	e.Bounded = hasMin && hasMax

	guessed := false
	switch {
	case unique:
		e.Distinct = rows
	case stored.Distinct != nil:
		e.Distinct = *stored.Distinct
	case stored.Type.Kind == catalog.Boolean:
		e.Distinct = 2
	case e.Bounded && (stored.Type.Integral() || stored.Type.Kind == catalog.Date):
		e.Distinct = e.Max - e.Min + 1
	default:
		e.Distinct, guessed = guessColumn(rows, 0).Distinct, true
	}
	e.Distinct = min(e.Distinct, rows)
	c := newColumn(e)
	c.guessed = guessed
	if stored.Distribution != nil {
		c.shape = storedShape(stored.Distribution, &c)
	}
	if s := c.shape; s != nil && s.scale != stats.Text && !c.Bounded {
		c.Min, c.Max, c.Bounded = s.extent()
	}
	if s := c.shape; s != nil && s.scale == stats.Truth {
		c.truth, _ = s.share(stats.Value{Number: 1})
	}
	return c
}

func (c column) named(id props.ColID) column {
	c.id = id
	return c
}

// present returns the share of the rows that are not NULL.
func (c *column) present() float64 { return 1 - c.NullFraction }

// single reports whether the column is known to have one value.
func (c *column) single() bool { return c.Bounded && c.Min == c.Max }

// padded returns the column with NULL put in a share of its rows.
func (c column) padded(share float64) column {
	c.NullFraction += c.present() * share
	c.truth *= 1 - share
	return c
}

// slack absorbs rounding when a bound falls on a point of the domain.
const slack = 1e-6

// position returns where x falls among the points of the domain, from 0.
func (c *column) position(x float64) float64 {
	switch {
	case c.Max > c.Min && c.Domain > 1:
		return max(-1, min((x-c.Min)/(c.Max-c.Min)*(c.Domain-1), c.Domain))
	case x < c.Min:
		return -1
	case x > c.Max:
		return c.Domain
	}
	return 0
}

// point is the inverse of position.
func (c *column) point(position float64) float64 {
	return c.Min + (c.Max-c.Min)*clampShare(position/max(1, c.Domain-1))
}

// coverage returns the share of the domain that lies from low to high. It is
// never less than one value, since statistics may be stale.
func (c *column) coverage(low, high float64) float64 {
	if !c.Bounded || low <= c.Min && high >= c.Max {
		return 1
	}
	if s := c.shape; s != nil && len(s.bounds) > 2 {
		// Stray values may stretch the range, so go by the histogram.
		part := s.span(low, high)
		return clampShare(max(part/s.values(), 1/c.Domain))
	}
	points := min(c.position(high), c.Domain-1) - max(c.position(low), 0) + 1
	return clampShare(max(1, points) / c.Domain)
}

// keep leaves a share of the values and no NULL, and returns the share of the
// rows that is left.
func (c *column) keep(share float64) float64 {
	share = min(1, max(share, 1/c.Domain))
	rows := share * c.present()
	c.Distinct, c.Domain = max(1, c.Distinct*share), max(1, c.Domain*share)
	c.kept *= share
	c.NullFraction = 0
	return rows
}

// keepValues is keep for n values that a query names, and so expects to exist.
func (c *column) keepValues(n float64) float64 {
	share := n / c.Distinct
	if c.guessed {
		share = max(share, n*equalShare)
	}
	n = min(n, c.Distinct)
	rows := c.keep(share)
	c.Distinct, c.Domain, c.guessed = n, n, false
	return rows
}

// keepBelow is keep for the values less than x, or equal to it too.
func (c *column) keepBelow(x float64, orEqual bool) float64 {
	last := math.Ceil(c.position(x)-slack) - 1
	if orEqual {
		last = math.Floor(c.position(x) + slack)
	}
	share := (last + 1) / c.Domain
	c.Max = c.point(last)
	return c.keep(share)
}

// keepAbove is keep for the values greater than x, or equal to it too.
func (c *column) keepAbove(x float64, orEqual bool) float64 {
	c.Min, c.Max = -c.Max, -c.Min
	rows := c.keepBelow(-x, orEqual)
	c.Min, c.Max = -c.Max, -c.Min
	return rows
}

// mixture describes a column that takes its rows from parts, so many from each.
// Parts draw on one domain, except that each constant is a value of its own.
func mixture(parts []column, rows []float64) column {
	e := props.ColumnEstimate{Min: math.Inf(1), Max: math.Inf(-1), Bounded: true}
	var total, constants float64
	guessed := false
	for i := range parts {
		p := &parts[i]
		total += rows[i]
		e.NullFraction += rows[i] * p.NullFraction
		e.Width += rows[i] * p.Width
		if p.NullFraction == 1 {
			continue
		}
		e.Min, e.Max, e.Bounded = min(e.Min, p.Min), max(e.Max, p.Max), e.Bounded && p.Bounded
		guessed = guessed || p.guessed
		if p.Domain > 1 {
			e.Domain = max(e.Domain, p.Domain)
		} else {
			constants++
		}
	}
	absent := 1.0
	for i := range parts {
		if p := &parts[i]; p.Domain > 1 && p.NullFraction < 1 {
			absent *= 1 - p.Distinct/e.Domain
		}
	}
	if e.Bounded && e.Min == e.Max {
		constants = min(constants, 1)
	}
	e.Distinct, e.Domain = e.Domain*(1-absent)+constants, e.Domain+constants
	e.NullFraction, e.Width = e.NullFraction/total, e.Width/total
	c := newColumn(e)
	c.guessed, c.shape = guessed, mixedShape(parts, rows, &c)
	return c
}
