package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/props"
)

// member is a column of a leaf.
type member struct {
	*column
	leaf *leaf
}

func compareMembers(a, b member) int { return cmp.Compare(a.id, b.id) }

// class is a set of columns that joins have equated.
type class struct {
	// members ascend by column.
	members  []member
	nullSafe bool
	// largest is the index of the member with the largest table.
	largest int
	// factor is the share of the combinations of rows in which all are equal.
	factor factor
	// lift is the part of factor that comes from comparing common values.
	lift factor
	// values describes the values that they have in common.
	values column
	// uneven is set if some member has values that are far more common than others.
	uneven bool
	heavy  byColumn[[]props.HeavyValue]
}

// mostShaped is the most members of a class whose common values are compared.
const mostShaped = 32

// classOf returns the class of some members, which is made once if their common
// values make that costly.
func classOf(members []member, nullSafe bool) *class {
	at := slices.IndexFunc(members, func(m member) bool { return m.leaf.cache != nil })
	if at < 0 || len(members) > mostShaped {
		return newClass(members, nullSafe)
	}
	const prime = 1099511628211
	cache, key := members[at].leaf.cache, uint64(0)
	for _, m := range members {
		key = (key*prime^uint64(m.id))*prime ^ math.Float64bits(m.leaf.rows)
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	c := cache.classes[key]
	if c == nil || c.nullSafe != nullSafe || !slices.Equal(c.members, members) {
		if c = newClass(members, nullSafe); cache.classes == nil {
			cache.classes = map[uint64]*class{}
		}
		cache.classes[key] = c
	}
	return c
}

// newClass assumes containment: where the members' ranges overlap, the smallest
// domain lies within all the others. Each of its values then turns up in one
// row out of Domain of each member.
func newClass(members []member, nullSafe bool) *class {
	c := &class{members: members, nullSafe: nullSafe}
	v := props.ColumnEstimate{Min: math.Inf(-1), Max: math.Inf(1), Domain: maxRows}
	known := 0.0
	for i, m := range members {
		if len(members) > 2 && compareSizes(m.leaf, members[c.largest].leaf) > 0 {
			c.largest = i
		}
		if m.Bounded {
			v.Min, v.Max, v.Bounded = max(v.Min, m.Min), min(v.Max, m.Max), true
		}
		if !m.guessed {
			known = max(known, m.Domain)
		}
	}
	chance, found, nulls := 1.0, 1.0, 1.0
	var shapes []*shape
	var narrowest, largest, lumpiest *shape
	mostRows, uneven := 0.0, 0
	for _, m := range members {
		domain := m.Domain
		if m.guessed && known > 0 {
			domain = min(domain, known)
		}
		covered := m.coverage(v.Min, v.Max)
		lift, part := m.contained(covered), m.shape
		if len(members) > mostShaped {
			part = nil
		}
		if part != nil && v.Bounded && m.Bounded && (m.Min < v.Min || m.Max > v.Max) {
			// The overlap may have more or fewer of the rows than of the values.
			part = part.within(v.Min, v.Max)
			if m.shape.uneven() {
				chance *= max(part.total/m.shape.total, 1/m.leaf.rows) / covered
			}
		}
		if part != nil && part.total > 0 {
			if shapes = append(shapes, part); part.uneven() {
				uneven, lumpiest = uneven+1, part
			}
		} else {
			part = nil
		}
		if domain*covered < v.Domain {
			v.Domain, narrowest = domain*covered, part
		}
		if m.leaf.rows > mostRows {
			mostRows, largest = m.leaf.rows, part
		}
		found *= min(1, lift*m.Distinct/m.Domain)
		chance *= lift * m.favour(members) / domain
		chance, nulls = chance*max(m.present(), 1/m.leaf.rows), nulls*m.NullFraction
		if chance < 1/math.Sqrt(maxRows) {
			c.factor, chance = c.factor+factorOf(chance), 1
		}
	}
	c.factor += factorOf(chance * v.Domain)
	v.Distinct = v.Domain * found
	c.values = newColumn(v)
	c.values.guessed, c.values.shape, c.uneven = known == 0, cmp.Or(lumpiest, largest), uneven > 0
	// Against even members, an uneven one joins as if it were even too, unless
	// they list all their values.
	listing := len(shapes) > 1 && narrowest != nil && narrowest.rest == 0
	if uneven > 1 || listing && (uneven > 0 || narrowest.scale == stats.Text) {
		c.compareCommon(shapes, narrowest)
	}
	if nullSafe && nulls > 0 {
		all := c.factor.value() + nulls
		c.factor, c.values.NullFraction = factorOf(all), nulls/all
	}
	return c
}

// hot reports whether the class has a heavy value that stands out.
func (c *class) hot() bool {
	s := c.values.shape
	return c.uneven && s != nil && s.top >= props.MinHeavyShare*s.total
}

// compareCommon corrects the class for the members' common values. Each of those
// counts with its own share in each member, and all other values with the mean.
// narrowest, if known, is the shape of the member with the smallest domain.
func (c *class) compareCommon(shapes []*shape, narrowest *shape) {
	scale, domain := shapes[0].scale, c.values.Domain
	var values []stats.Common
	for _, s := range shapes {
		if s.scale != scale {
			return
		}
		if s.uneven() || s == narrowest {
			values = withCommon(values, s)
		}
	}
	// listed is the share of each shape's rows, and of its values, that are among values.
	listed := make([][2]float64, len(shapes))
	next := make([]int, len(shapes))
	var total, used float64
	for at := range values {
		v, product, fewest := &values[at], 1.0, maxRows
		for i, s := range shapes {
			share, common := s.rest/max(1, s.restValues), false
			for ; next[i] < len(s.common) && !common; next[i]++ {
				order := scale.Compare(s.common[next[i]].Value, v.Value)
				if order > 0 {
					break
				}
				if common = order == 0; common {
					share = s.common[next[i]].Share
				}
			}
			if product *= share / s.total * s.values(); share > 0 {
				listed[i][0], listed[i][1] = listed[i][0]+share/s.total, listed[i][1]+1/s.values()
			}
			if common {
				fewest = min(fewest, s.values())
			}
		}
		// The smallest domain has the value as likely as any other of a member that lists it.
		inDomain := min(1, domain/fewest)
		if v.Share = inDomain * product; product > 0 {
			total, used = total+v.Share, used+inDomain
		}
	}
	others := max(0, domain-used)
	for _, l := range listed {
		others *= clampShare(1-l[0]) / max(1-l[1], slack)
	}
	total = max(total+others, domain*leastShare)
	c.lift = factorOf(total / domain)
	c.factor += c.lift
	values = slices.DeleteFunc(values, func(v stats.Common) bool { return v.Share < total*props.MinHeavyShare/4 })
	for i := range values {
		values[i].Share /= total
	}
	c.values.shape = listedShape(scale, values, &c.values)
}

// withCommon returns values, which ascend, with those common values of s that it lacks.
func withCommon(values []stats.Common, s *shape) []stats.Common {
	same := func(a, b stats.Common) bool { return a.Value == b.Value || s.scale.Compare(a.Value, b.Value) == 0 }
	if slices.EqualFunc(values, s.common, same) {
		return values
	}
	return slices.CompactFunc(merged(values, s.common, 0, func(a, b stats.Common) int { return s.scale.Compare(a.Value, b.Value) }), same)
}

// firstReader returns the position of the first condition that reads a member of the class, or their number.
func (c *class) firstReader(conditions []*condition) int {
	if len(conditions) == 0 {
		return 0
	}
	ids := make([]props.ColID, 0, 32)
	for _, m := range c.members {
		ids = append(ids, m.id)
	}
	cols := props.Cols(ids...)
	if at := slices.IndexFunc(conditions, func(cond *condition) bool { return cond.reads.Intersects(cols) }); at >= 0 {
		return at
	}
	return len(conditions)
}
