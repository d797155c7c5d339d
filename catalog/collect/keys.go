package collect

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/stats"
)

// Candidate is a column that queries may join on.
type Candidate struct {
	table  *catalog.Table
	column int
	// stem is the name in lower case, less a short prefix and all punctuation,
	// and entity the same of the table, in the singular.
	stem, entity string
	unique       bool
	low, high    float64
	// values ascend by hash, and have no text.
	values []Count
	listed float64
	// group leads to the candidate that stands for all those of one domain.
	group *Candidate
}

// Candidates returns the columns of t that could be join keys, with what
// [FindKeys] needs of their counts.
func Candidates(t *catalog.Table, counts []Counts) []*Candidate {
	const fewestValues = 20
	var list []*Candidate
	for i, c := range t.Columns {
		scale := c.Type.Order()
		fraction := func(v Count) bool {
			x, _ := scale.Parse(v.Text)
			return x.Number != math.Trunc(x.Number)
		}
		if c.Distinct == nil || *c.Distinct < fewestValues || scale == stats.None || scale == stats.Number && slices.ContainsFunc(counts[i].Values, fraction) {
			continue
		}
		k := &Candidate{table: t, column: i, stem: stemOf(c.Name), entity: singular(stemOf(t.Name)), listed: max(1, counts[i].Listed)}
		k.unique = *c.Distinct >= 0.98*counts[i].Rows*(1-*cmp.Or(c.NullFraction, new(0.0)))
		k.low, _ = c.Type.Ordinal(c.Min)
		k.high, _ = c.Type.Ordinal(c.Max)
		for _, v := range counts[i].Values {
			k.values = append(k.values, Count{Rows: v.Rows, Hash: v.Hash})
		}
		slices.SortFunc(k.values, func(a, b Count) int { return cmp.Compare(a.Hash, b.Hash) })
		list = append(list, k)
	}
	return list
}

func stemOf(name string) string {
	const longestPrefix = 3
	if prefix, rest, ok := strings.Cut(name, "_"); ok && len(prefix) <= longestPrefix && len(rest) > longestPrefix {
		name = rest
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func singular(name string) string {
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(name, "s")
}

// Key is a column that is likely to be joined.
type Key struct {
	// Column is its position in its table.
	Column int
	// Unique is set if its values hardly repeat.
	Unique bool
	// Shares has, by hash, the largest share of the rows that a value is known to
	// have in any column of the key's domain. Do not change it.
	Shares map[uint64]float64

	// wanted is set if sampling by its hash pays.
	wanted bool
}

// FindKeys groups the candidates of all tables into domains, by the values that
// they share and by their names, and returns the keys of each table. It only
// decides where a sample's rows are spent: a wrong guess biases no estimate.
func FindKeys(candidates []*Candidate) map[*catalog.Table][]Key {
	for _, a := range candidates {
		var parent *Candidate
		best := 0.0
		for _, b := range candidates {
			switch score := a.refersTo(b); {
			case score == 0:
			case !b.unique:
				a.join(b)
			case score > best:
				parent, best = b, score
			}
		}
		if parent != nil {
			a.join(parent)
		}
	}
	domains := map[*Candidate][]*Candidate{}
	for _, c := range candidates {
		domains[c.root()] = append(domains[c.root()], c)
	}
	keys, shares := map[*catalog.Table][]Key{}, map[*Candidate]map[uint64]float64{}
	for _, c := range candidates {
		domain := domains[c.root()]
		if len(domain) == 1 {
			continue
		}
		if shares[c.root()] == nil {
			shares[c.root()] = sharesOf(domain)
		}
		keys[c.table] = append(keys[c.table], Key{Column: c.column, Unique: c.unique, Shares: shares[c.root()], wanted: c.needsHash(domain)})
	}
	return keys
}

func (c *Candidate) root() *Candidate {
	for c.group != nil {
		c = c.group
	}
	return c
}

func (c *Candidate) join(other *Candidate) {
	if a, b := c.root(), other.root(); a != b {
		a.group = b
	}
}

func (c *Candidate) stored() *catalog.Column { return &c.table.Columns[c.column] }

// refersTo returns how likely c is to hold values of b, or zero if it is not.
// Numbers overlap by accident unless they are rare in their range, as 64-bit ids are, so
// others need more than overlap. A unique column that fills its range is a counter.
func (c *Candidate) refersTo(b *Candidate) float64 {
	scale := c.stored().Type.Order()
	if c == b || scale != b.stored().Type.Order() || c.high < b.low || c.low > b.high {
		return 0
	}
	const shortestStem, rare, few = 4, 1e-4, 1000
	named := c.table != b.table && c.stem == b.stem && b.stem != "id" ||
		b.unique && len(b.stem) >= shortestStem && strings.HasSuffix(c.stem, b.stem) ||
		b.unique && len(b.entity) >= shortestStem && strings.Contains(c.stem, b.entity) && c.table != b.table
	// span is how much of b's range c covers.
	span := 1.0
	if b.high > b.low {
		span = (min(c.high, b.high) - max(c.low, b.low)) / (b.high - b.low)
	}
	switch {
	case named:
	case c.table == b.table && (b.stem != "id" || !strings.HasSuffix(c.stem, "id")):
		return 0
	case scale == stats.Number && max(b.density(), c.density()) < rare:
	case scale == stats.Number && (c.unique && (c.density() > 0.5 || *c.stored().Distinct < few) || !b.unique || span < 0.7), scale == stats.Time && !b.unique:
		return 0
	}
	contained := c.containedIn(b)
	switch {
	case named && contained > 0.2:
		return 2*contained + contained*span
	case contained > 0.6:
		return contained * span
	}
	return 0
}

// density returns the share of the whole numbers in its range that c has.
func (c *Candidate) density() float64 { return *c.stored().Distinct / (c.high - c.low + 1) }

// containedIn estimates the share of the values of c that b has, from those
// that b would have listed.
func (c *Candidate) containedIn(b *Candidate) float64 {
	const mostTrials = 64
	trials, found := 0.0, 0.0
	for _, v := range c.values[:min(len(c.values), mostTrials)] {
		if Lot(v.Hash) >= 1/b.listed {
			break
		}
		trials++
		if _, ok := slices.BinarySearchFunc(b.values, v.Hash, func(a Count, hash uint64) int { return cmp.Compare(a.Hash, hash) }); ok {
			found++
		}
	}
	return (found + 0.5) / (trials + 1)
}

// Lot returns a hash as a number from 0 to 1.
func Lot(hash uint64) float64 { return float64(hash) / (1 << 64) }

func sharesOf(domain []*Candidate) map[uint64]float64 {
	shares := map[uint64]float64{}
	for _, c := range domain {
		present := *c.table.Rows * (1 - *cmp.Or(c.stored().NullFraction, new(0.0)))
		for _, v := range c.values {
			if v.Rows >= c.listed {
				shares[v.Hash] = max(shares[v.Hash], v.Rows/present)
			}
		}
	}
	return shares
}

// needsHash reports whether rows drawn at random would miss much of a join on c:
// they hold every value of a column that has few.
func (c *Candidate) needsHash(domain []*Candidate) bool {
	const many = 2500
	return c.unique || *c.stored().Distinct > many && slices.ContainsFunc(domain, func(other *Candidate) bool {
		return other != c && *other.table.Rows > 2*many
	})
}
