package collect

import (
	"cmp"
	"database/sql"
	"math"
	"slices"

	"github.com/weir/weir/catalog"
)

const (
	// mostRows bounds the time that an estimate takes. A table of up to
	// mostWholeRows may have more, if that makes its sample exact.
	mostRows      = 16_000
	mostWholeRows = 32_000
	// mostCells bounds what is read of a wide table.
	mostCells  = 1_000_000
	fewestRows = 100
	// columnOverhead is about what a sampled column takes before its first row.
	columnOverhead = 130

	// widestText is the mean width from which a column, even a key, is only in a sample
	// that is whole. Many of its values would be cut short.
	widestText = 72

	mostHashed = 6
	// uniformShare is the part of a sample that is not drawn by any key.
	uniformShare = 0.2
	// RowsPerValue is how many rows are drawn of a value that is just certain to
	// be taken, or less than certain.
	RowsPerValue = 4
)

// Pool is a set of rows from which a sample is picked. A row is in it if its
// lot is below Chance, or if a stratum takes it.
type Pool struct {
	// Population is the table's row count.
	Population float64
	Chance     float64
	Strata     []Stratum
	Rows       []Row
}

// Stratum draws rows by the value of a key, in two stages. A value of
// importance i is taken if its lot is below Rate × i. Each of its n rows is then
// taken if its own lot is below RowsPerValue × max(1, Rate × i) / n.
//
// A value's importance is its largest share of the rows in any column of the
// domain. So the values that make a join large are in every table's sample.
type Stratum struct {
	Key
	Rate float64

	classes []Class
}

// Class is so many values of a key that are alike.
type Class struct{ Values, Rows, Importance float64 }

// Row is a row of a pool. Lots are independent, and uniform from 0 to 1.
type Row struct {
	Cells []sql.NullString
	Lot   float64
	// Keys has an entry for each stratum.
	Keys []RowKey
}

// RowKey is a row's value of a key. For NULL it is zero.
type RowKey struct {
	// Rows is the number of rows with the value.
	Rows, Importance float64
	ValueLot, RowLot float64
}

// NewPool plans the draw from t, which has these keys. classes is asked for the
// values of each key that gets a stratum. The caller then fills in Rows.
func NewPool(t *catalog.Table, keys []Key, classes func(Key) ([]Class, error)) (*Pool, error) {
	p := &Pool{Population: *t.Rows, Chance: 1}
	limit := float64(max(fewestRows, mostCells/len(t.Columns)))
	keys = slices.DeleteFunc(slices.Clone(keys), func(k Key) bool { return !k.wanted || p.Population <= fewestRows })
	slices.SortStableFunc(keys, func(a, b Key) int { return cmp.Compare(*t.Columns[b.Column].Distinct, *t.Columns[a.Column].Distinct) })
	for _, k := range keys[:min(len(keys), mostHashed)] {
		list, err := classes(k)
		if err != nil {
			return nil, err
		}
		p.Strata = append(p.Strata, Stratum{Key: k, classes: list})
	}
	if p.Population > min(limit, mostWholeRows) {
		p.Chance, p.Strata = p.design(min(limit, mostRows))
	}
	return p, nil
}

// design returns the chance and the strata that draw about so many rows.
func (p *Pool) design(rows float64) (chance float64, strata []Stratum) {
	strata = slices.Clone(p.Strata)
	uniform := rows
	for i := range strata {
		uniform = rows * uniformShare
		strata[i].target((rows - uniform) / float64(len(strata)))
	}
	return min(1, uniform/p.Population), strata
}

// target sets the rate at which the stratum takes about so many rows.
func (s *Stratum) target(rows float64) {
	low, high := 0.0, 40.0
	for range 20 {
		s.Rate = math.Exp2((low + high) / 2)
		taken := 0.0
		for _, c := range s.classes {
			value, row := s.chances(c.Importance, c.Rows)
			taken += c.Values * value * c.Rows * row
		}
		if taken > rows {
			high = (low + high) / 2
		} else {
			low = (low + high) / 2
		}
	}
}

// chances returns the chance of a value, and then that of each of its rows.
func (s *Stratum) chances(importance, rows float64) (value, row float64) {
	return min(1, s.Rate*importance), min(1, RowsPerValue*max(1, s.Rate*importance)/max(1, rows))
}
