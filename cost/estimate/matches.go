package estimate

import "slices"

// This file finds the rows of a leaf's sample that match a tuple.

// sortedRows are the rows with one value of the key that pass the leaf's filters.
type sortedRows struct {
	// first and end bound them in scratch.packed.
	first, end int32
	// all is the weight of the value's rows, with those that fail.
	all float32
}

// find returns the match of a tuple whose key has that code, or nil.
func (m *matching) find(t *tuple, code uint16) *match {
	if m.byCode[code] == 0 {
		switch key := m.key.own.Key; {
		case key != nil && key.Chance[code] == 0:
			m.byCode[code] = -1
		case len(m.others) > 0:
			m.byCode[code] = m.sortRows(code)
		default:
			m.byCode[code] = m.gather(code)
		}
	}
	at := m.byCode[code]
	if at > 0 && len(m.others) > 0 {
		at = m.among(m.sorted[at-1], t)
	}
	if at < 0 {
		return nil
	}
	return &m.matches[at-1]
}

// gather makes the match of the rows with a code. It returns its place from 1, or -1 for none.
func (m *matching) gather(code uint16) int32 {
	starts, rows := m.key.own.Index()
	rows = rows[starts[code]:starts[code+1]]
	found, all := match{first: int32(len(m.rows)), exists: 1}, float32(0)
	for _, row := range rows {
		if all += m.weights[row]; m.leaf.sampled.has(row) {
			m.take(&found, row)
		}
	}
	if found.weight == 0 {
		missed := all - float32(len(rows))
		if missed < 0.5 || m.unique {
			return -1
		}
		// The rows that were not drawn may pass, though these make it less likely.
		found.exists = float32(anyOf(m.chanceAfter(len(rows)), float64(missed)))
	}
	return m.keep(found, all)
}

// sortRows orders the rows with a code by the other linked columns, so that a common value
// is not read again for each combination. It returns their place from 1, or -1 for none.
func (m *matching) sortRows(code uint16) int32 {
	starts, rows := m.key.own.Index()
	first, all := len(m.packed), float32(0)
rows:
	for _, row := range rows[starts[code]:starts[code+1]] {
		if all += m.weights[row]; !m.leaf.sampled.has(row) {
			continue
		}
		var codes uint64
		for i := range m.others {
			own := m.others[i].own.Codes[row]
			if codes = codes<<16 | uint64(own); own == 0 {
				continue rows
			}
		}
		m.packed, m.made = append(m.packed, codes<<16|uint64(row)), append(m.made, 0)
	}
	if len(m.packed) == first {
		return -1
	}
	slices.Sort(m.packed[first:])
	m.sorted = append(m.sorted, sortedRows{int32(first), int32(len(m.packed)), all})
	return int32(len(m.sorted))
}

// among is gather for those of some rows that agree with a tuple on the other columns.
func (m *matching) among(rows sortedRows, t *tuple) int32 {
	var codes uint64
	for i := range m.others {
		s := &m.others[i]
		codes = codes<<16 | uint64(s.codes[s.other.Codes[t.rows[s.slot]]])
	}
	packed := m.packed[:rows.end]
	at, _ := slices.BinarySearch(packed[rows.first:], codes<<16)
	if at += int(rows.first); at == len(packed) || packed[at]>>16 != codes {
		return -1
	}
	if m.made[at] == 0 {
		found := match{first: int32(len(m.rows)), exists: 1}
		for i := at; i < len(packed) && packed[i]>>16 == codes; i++ {
			m.take(&found, uint16(packed[i]))
		}
		if m.made[at] = -1; found.weight > 0 {
			m.made[at] = m.keep(found, rows.all)
		}
	}
	return m.made[at]
}

// take adds a row to the match that is being made.
func (m *matching) take(found *match, row uint16) {
	w := m.weights[row]
	found.weight, found.doubt = found.weight+w, found.doubt+w*(w-1)
	m.rows, m.running = append(m.rows, row), append(m.running, found.weight)
}

// keep ends a match among rows of so much weight, and returns its place from 1.
func (m *matching) keep(found match, all float32) int32 {
	if found.end, found.all = int32(len(m.rows)), all; found.weight > 0 {
		if found.doubt /= found.weight * found.weight; m.key.own.Key != nil {
			// The value's row count is known, and only the share that passes is not.
			found.doubt *= 1 - found.weight/all
		}
	}
	m.matches = append(m.matches, found)
	return int32(len(m.matches))
}

// chanceAfter returns the chance that a row of the leaf passes its filters when so many
// others with its key have failed. Each failure tells the more, the more such rows are
// seen to go together, as the lines of one order do in their dates.
func (m *matching) chanceAfter(failures int) float64 {
	const tried = 200
	s := m.leaf.sampled
	share := max(s.weight/s.sample.Population(), leastShare)
	if m.together == 0 {
		starts, rows := m.key.own.Index()
		failed, parted := 1.0, share/2
		for code := 1; code+1 < len(starts); code += 1 + len(starts)/tried {
			if own := rows[starts[code]:starts[code+1]]; len(own) > 1 && !s.has(own[0]) {
				if failed++; s.has(own[len(own)-1]) {
					parted++
				}
			}
		}
		m.together = max(share, share*failed/parted-1)
	}
	return share / (1 + m.together*float64(failures))
}
