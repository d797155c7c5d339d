package collect

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
)

// Fit gives t the largest sample from the pool that keeps it within the budget.
// keys are all its keys, which are kept however long their values are. Other bulky
// columns are kept, the narrowest first, while that costs few rows.
func (p *Pool) Fit(t *catalog.Table, keys []Key) error {
	var columns, spare []int
	for i := range t.Columns {
		switch c := &t.Columns[i]; {
		case c.Type.Order() == stats.None:
		case !bulky(c) || slices.ContainsFunc(keys, func(k Key) bool { return k.Column == i && *c.Width < widestText }):
			columns = append(columns, i)
		default:
			spare = append(spare, i)
		}
	}
	before, err := size(t)
	if err != nil || len(p.Rows) == 0 {
		return err
	}
	room := max(1, Budget-before)
	without := p.fill(t, columns, room)
	if len(spare) == 0 {
		return nil
	}
	slices.SortStableFunc(spare, func(a, b int) int { return cmp.Compare(*t.Columns[a].Width, *t.Columns[b].Width) })
	kept := sort.Search(len(spare), func(i int) bool {
		with := p.fill(t, slices.Concat(columns, spare[:i+1]), room)
		return !worthKeeping(&t.Columns[spare[i]], with, without)
	})
	p.fill(t, slices.Concat(columns, spare[:kept]), room)
	return nil
}

// worthKeeping judges a bulky column by the samples with it and without, which may be nil.
func worthKeeping(c *catalog.Column, with, without *stats.Sample) bool {
	switch {
	case with == nil || with.Whole():
		return with != nil
	case *c.Width >= widestText:
		return false
	}
	return without == nil || !without.Whole() && 4*with.Len() >= 3*without.Len()
}

// fill gives t the largest sample of some columns that has room, if any, and returns it.
func (p *Pool) fill(t *catalog.Table, columns []int, room int) *stats.Sample {
	rows := min(float64(len(p.Rows)), mostRows)
	if p.Chance >= 1 && len(p.Rows) <= mostWholeRows {
		bytes := p.pick(t, columns, 1, nil)
		if bytes <= room {
			return t.Sample
		}
		rows = min(rows, float64(len(p.Rows)*room)/float64(bytes))
	}
	for rows >= fewestRows {
		chance, strata := p.design(rows)
		for i := range strata {
			if p.Chance < 1 {
				strata[i].Rate = min(strata[i].Rate, p.Strata[i].Rate)
			}
		}
		bytes := p.pick(t, columns, min(chance, p.Chance), strata)
		if bytes <= room {
			return t.Sample
		}
		// Rows cost more each as they get fewer, since they share less.
		rows *= 0.98 / math.Pow(float64(bytes)/float64(room), 1.1)
	}
	dropSample(t)
	return nil
}

func dropSample(t *catalog.Table) {
	t.Sample = nil
	for i := range t.Columns {
		t.Columns[i].Sample = nil
	}
}

// picked is a row of a sample.
type picked struct {
	*Row
	chance float64
	draws  []stats.Draw
}

// pick gives t the sample that a chance and strata draw, and returns its bytes.
func (p *Pool) pick(t *catalog.Table, columns []int, chance float64, strata []Stratum) int {
	dropSample(t)
	var rows []picked
	for i := range p.Rows {
		if row, ok := draw(&p.Rows[i], chance, strata); ok {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 || len(columns) == 0 {
		return 0
	}
	sortRows(t, columns, rows)
	chances, cells := make([]float64, len(rows)), make([]stats.Cell, len(rows))
	for i, row := range rows {
		chances[i] = row.chance
	}
	const field = len(`,"sample":""`)
	t.Sample = stats.NewSample(chances, p.Population)
	bytes := field + len(t.Sample.String())
	for _, column := range columns {
		stratum := slices.IndexFunc(strata, func(s Stratum) bool { return s.Column == column })
		for i, row := range rows {
			cell := row.Cells[column]
			if cells[i] = (stats.Cell{Text: cell.String, Null: !cell.Valid}); stratum >= 0 {
				cells[i].Draw = row.draws[stratum]
			}
		}
		c := &t.Columns[column]
		c.Sample = t.Sample.NewColumn(c.Type.Order(), cells)
		bytes += field + len(c.Sample.String())
	}
	for column := range t.Columns {
		if c := &t.Columns[column]; c.Sample == nil && bulky(c) && p.excerpt(c, column, rows, cells) {
			c.Sample = t.Sample.NewColumn(c.Type.Order(), cells)
			bytes += field + len(c.Sample.String())
		}
	}
	return bytes
}

// excerpt fills cells with what is worth keeping of a bulky column, if anything:
// its common values, and those in the rows that many others refer to.
func (p *Pool) excerpt(c *catalog.Column, column int, rows []picked, cells []stats.Cell) (some bool) {
	const hot = 1.0 / 500
	common := map[string]bool{}
	if c.Distribution != nil {
		for _, v := range c.Distribution.Common() {
			common[v.Text] = true
		}
	}
	for i, row := range rows {
		cell := row.Cells[column]
		keep := common[cell.String]
		for at, k := range row.Keys {
			keep = keep || p.Strata[at].Unique && k.Importance >= hot
		}
		cells[i], some = stats.Cell{Text: cell.String, Omitted: !keep || !cell.Valid}, some || keep && cell.Valid
	}
	return some
}

// draw reports whether a row is taken, and works out the chance that it had.
func draw(row *Row, chance float64, strata []Stratum) (picked, bool) {
	var missed [mostHashed]float64
	var draws [mostHashed]stats.Draw
	taken, missedByAll := row.Lot < chance || chance >= 1, 1-chance
	for i := range strata {
		k := row.Keys[i]
		value, within := strata[i].chances(k.Importance, k.Rows)
		if k.ValueLot < value {
			draws[i], taken = stats.Draw{Chance: value, Rows: k.Rows}, taken || k.RowLot < within
		}
		missed[i] = 1 - value*within
		missedByAll *= missed[i]
	}
	if !taken {
		return picked{}, false
	}
	for i := range strata {
		missedByOthers := 1 - chance
		for j := range strata {
			if j != i {
				missedByOthers *= missed[j]
			}
		}
		draws[i].Apart = (1 - missedByOthers) / (1 - missedByAll)
	}
	return picked{row, 1 - missedByAll, slices.Clone(draws[:len(strata)])}, true
}

// sortRows orders rows by the column with most values, which then packs into
// almost nothing, as do those that rise with it.
func sortRows(t *catalog.Table, columns []int, rows []picked) {
	by := slices.MaxFunc(columns, func(a, b int) int {
		return cmp.Compare(*cmp.Or(t.Columns[a].Distinct, new(0.0)), *cmp.Or(t.Columns[b].Distinct, new(0.0)))
	})
	scale, values := t.Columns[by].Type.Order(), make(map[*Row]stats.Value, len(rows))
	for _, row := range rows {
		values[row.Row], _ = scale.Parse(row.Cells[by].String)
	}
	slices.SortFunc(rows, func(a, b picked) int {
		return cmp.Or(scale.Compare(values[a.Row], values[b.Row]), cmp.Compare(a.Lot, b.Lot))
	})
}
