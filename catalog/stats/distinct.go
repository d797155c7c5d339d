package stats

import (
	"math/bits"
	"slices"
)

// Groups is what a sample says of the number of combinations of some columns.
type Groups struct {
	// Seen is how many the sample has.
	Seen float64
	// Likely adds those that it has missed, by the estimator of Chao (Scandinavian
	// Journal of Statistics, 1984). It tends to be low if some are very rare.
	Likely float64
	// Once is how many were seen just once, and by chance. Repeats is how many
	// rows had a combination that was seen before: with few, Likely is only a
	// lower bound.
	Once, Repeats float64
	// Most, unless zero, is a number that they cannot exceed in the whole table,
	// because the columns never differ among rows with one value of some key.
	Most float64
	// Unique is set if hardly two rows of the table agree on the columns: no two of the
	// sample do, and it would have shown many such pairs.
	Unique bool
}

// Groups counts the combinations of some columns, with NULL as a value, in the
// given rows, or in all if rows is nil.
func (s *Sample) Groups(columns []*Vector, rows []uint16) Groups {
	var key, room [mostRemembered]*Vector
	columns = withoutRepeats(room[:0], columns)
	if rows != nil || len(columns) > len(key) || slices.ContainsFunc(columns, func(v *Vector) bool { return !v.stored }) {
		return s.countGroups(columns, rows)
	}
	copy(key[:], columns)
	return Remember(s, key, func() Groups { return s.countGroups(columns, nil) })
}

const mostRemembered = 16

// withoutRepeats appends each of the columns once. A query may list one many times.
func withoutRepeats(once, columns []*Vector) []*Vector {
	for _, v := range columns {
		if !slices.Contains(once, v) {
			once = append(once, v)
		}
	}
	return once
}

func (s *Sample) countGroups(columns []*Vector, rows []uint16) (g Groups) {
	whole := rows == nil
	if whole {
		rows = s.Rows()
	}
	weights, follows := s.Weights(), s.followers()
	group, n := numberGroups(columns, rows)
	// A row that came along with another of its key is no sighting of its own.
	const certain = 3
	sightings, counted := make([]uint8, n), 0
	for i, row := range rows {
		seen := sightings[group[i]]
		step := oneIf(seen == 0) | oneIf(!follows[row])
		sightings[group[i]] = min(seen+step, certain) | certain*oneIf(weights[row] <= 1)
		counted += int(step)
	}
	var groups [certain + 1]int
	for _, seen := range sightings {
		groups[seen]++
	}
	g.Seen, g.Once = float64(n-groups[0]), float64(groups[1])
	g.Likely, g.Repeats = g.Seen, float64(counted)-g.Seen
	if g.Once > 0 {
		chances := 0.0
		for i, row := range rows {
			if sightings[group[i]] == 1 {
				chances, sightings[group[i]] = chances+1/float64(weights[row]), certain
			}
		}
		chance := chances / g.Once
		g.Likely += g.Once * g.Once / (2*(float64(groups[2])+0.5) + g.Once*chance/(1-chance))
	}
	if g.Once > 0.9*float64(len(rows)) {
		g.Likely = max(g.Likely, s.unpaired(rows, group, n))
	}
	if whole {
		g.Most = s.determined(group)
		g.Unique = int(g.Seen) == len(rows) && (s.Whole() || slices.ContainsFunc(columns, (*Vector).showsTwins))
	}
	return g
}

// oneIf spares a loop over rows the branches that it would often mispredict.
func oneIf(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// unpaired returns the table's rows less the pairs of them that share a group. There are
// no fewer groups than that, and hardly more if few rows repeat.
func (s *Sample) unpaired(rows, group []uint16, groups int) float64 {
	const unseen = 3 // pairs that chance may have kept out of the sample
	weights, before := s.Weights(), make([]float32, groups)
	var all, pairs float64
	for i, row := range rows {
		all, pairs = all+float64(weights[row]), pairs+float64(weights[row]*before[group[i]])
		before[group[i]] += weights[row]
	}
	mean := all / float64(len(rows))
	return all - pairs - unseen*mean*mean
}

// showsTwins reports whether the rows of each value were drawn together so often that,
// if every row had a twin with its value, many would be in the sample with theirs.
func (v *Vector) showsTwins() bool {
	const many = 100
	if v.Key == nil {
		return false
	}
	starts, rows := v.Index()
	shown := 0.0
	for code, chance := range v.Key.Chance {
		own, all := rows[starts[code]:starts[code+1]], 0.0
		for _, row := range own {
			all += float64(v.Key.Within[row])
		}
		if chance > 0 && all > 1 {
			shown += float64(len(own)) * float64(len(own)-1) / (all - 1)
		}
	}
	return shown >= many
}

// numberGroups gives each of the rows a number below n, which is the same for
// those that agree on the columns.
func numberGroups(columns []*Vector, rows []uint16) (group []uint16, n int) {
	group, n = make([]uint16, len(rows)), 1
	for at, v := range columns {
		width := len(v.Values)
		if n > 1 && n*width > min(4*len(rows), MaxRows) {
			return group, renumber(group, columns[at:], rows)
		}
		for i, row := range rows {
			group[i] = group[i]*uint16(width) + v.Codes[row]
		}
		n *= width
	}
	return group, n
}

// renumber splits the groups of rows by further columns, and returns how many there are then.
// It tells them apart by 64 bits of hash, which is certain enough for an estimate.
func renumber(group []uint16, columns []*Vector, rows []uint16) (n int) {
	const golden = 0x9E3779B97F4A7C15
	hashes := make([]uint64, len(rows))
	for i, g := range group {
		hashes[i] = uint64(g) * golden
	}
	for _, v := range columns {
		for i, row := range rows {
			hashes[i] = (bits.RotateLeft64(hashes[i], 32) ^ uint64(v.Codes[row])) * golden
		}
	}
	// firsts has one more than the place of each group's first row, by open addressing.
	size := bits.Len(uint(2 * len(rows)))
	firsts := make([]uint16, 1<<size)
	for i, h := range hashes {
		slot := int(h >> (64 - size))
		for firsts[slot] != 0 && hashes[firsts[slot]-1] != h {
			slot = (slot + 1) & (len(firsts) - 1)
		}
		if first := firsts[slot]; first != 0 {
			group[i] = group[first-1]
		} else {
			firsts[slot], group[i] = uint16(i+1), uint16(n)
			n++
		}
	}
	return n
}

// followers marks the rows that were drawn together with an earlier one, by the
// hash of a key.
func (s *Sample) followers() []bool {
	s.followed.Do(func() {
		s.follows = make([]bool, s.rows)
		for _, v := range s.keys() {
			starts, rows := v.Index()
			for code, chance := range v.Key.Chance {
				for i := int(starts[code]) + 1; chance > 0 && chance < 0.5 && i < int(starts[code+1]); i++ {
					s.follows[rows[i]] = true
				}
			}
		}
	})
	return s.follows
}

func (s *Sample) keys() (keys []*Vector) {
	for _, c := range s.columns {
		if c.keyed() {
			keys = append(keys, c.Vector())
		}
	}
	return keys
}

// determined returns the fewest values of any key whose rows nearly always share
// their group, with as many more for each row that does not. It is zero if no
// key is like that.
func (s *Sample) determined(group []uint16) (most float64) {
	const fewestPairs, tolerated = 50, 0.25
	for _, v := range s.keys() {
		starts, rows := v.Index()
		// A pair counts for the values that its own stands for, lest a few hot ones decide.
		var values, tried, pairs, differing float64
		for code, chance := range v.Key.Chance {
			if chance == 0 {
				continue
			}
			values += 1 / float64(chance)
			for i := int(starts[code]) + 1; i < int(starts[code+1]); i++ {
				if tried, pairs = tried+1, pairs+1/float64(chance); group[rows[i]] != group[rows[i-1]] {
					differing += 1 / float64(chance)
				}
			}
		}
		if count := values + (s.Population()-values)*differing/2/max(1, pairs); tried >= fewestPairs && differing <= tolerated*pairs && (most == 0 || count < most) {
			most = count
		}
	}
	return most
}
