package estimate

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// sharedFanout corrects for left joins on one uneven key. Each is weighed alone, but a value
// that is common in one right input is often so in another, and its matches multiply.
func (s *summary) sharedFanout() (total factor) {
	if !s.shaped || len(s.conditions) < 2 {
		return 0
	}
	type fan struct {
		*condition
		left, right member
	}
	var fans []fan
	for _, c := range s.conditions {
		p := c.probe
		if p == nil || p.kind != plan.Left || len(p.keys) != 1 || c.expected.size <= 1+slack {
			continue
		}
		if own := p.right.find(p.keys[0].Right); own != nil && own.shape.uneven() && s.members(p.keys[0].Left) != nil && !s.keepsUnmatched(p) {
			fans = append(fans, fan{c, s.members(p.keys[0].Left)[0], member{own, p.right}})
		}
	}
	slices.SortFunc(fans, func(a, b fan) int {
		return cmp.Or(compareMembers(a.left, b.left), cmp.Compare(b.matches, a.matches), compareMembers(a.right, b.right))
	})
	for len(fans) > 1 {
		// The rows with a match in every input are as many as an inner join has. An input
		// that seldom matches hides that, so the largest are also tried without it.
		key, own := fans[0].left.id, s.members(fans[0].left.id)
		all, apart, share, most := own, factor(0), 1.0, 0.0
		for ; len(fans) > 0 && fans[0].left.id == key; fans = fans[1:] {
			if f := fans[0]; len(all) < mostShaped && !slices.ContainsFunc(all, func(m member) bool { return m.id == f.right.id }) {
				apart += s.alsoEqual(key, withMember(own, f.right))
				all, share = withMember(all, f.right), share*f.matches/f.factor.value()*f.hottestKept(own)
				most = max(most, share*((s.alsoEqual(key, all)-apart).value()-1))
			}
		}
		total += factorOf(1 + most)
	}
	return total
}

// keepsUnmatched reports whether a condition asks for the rows that p pads, or an anti
// join on its key for rows without a match. The hot keys are not among those.
func (s *summary) keepsUnmatched(p *probe) bool {
	onKey := func(k plan.JoinKey) bool {
		return slices.ContainsFunc(s.members(k.Left), func(m member) bool { return m.id == p.keys[0].Left })
	}
	return slices.ContainsFunc(s.conditions, func(c *condition) bool {
		if c.probe != nil {
			return c.probe.kind == plan.Anti && slices.ContainsFunc(c.probe.keys, onKey)
		}
		return c.filter.Func == plan.IsNull && p.right.find(c.filter.Args[0].Col) != nil
	})
}

// hottestKept returns the chance that filters on the left keys' tables keep the commonest
// key of a left join's right input. They do not if the samples find that share of the matches missing.
func (c *condition) hottestKept(left []member) float64 {
	heavy, expected := c.probe.right.heavy(c.probe.keys[0].Right), c.expected.matches*c.expected.passing
	if len(heavy) == 0 || c.matches >= expected || !slices.ContainsFunc(left, func(m member) bool { return len(m.leaf.filters) > 0 }) {
		return 1
	}
	return max(0, 1-(1-c.matches/expected)/heavy[0].Share)
}

func withMember(members []member, m member) []member {
	return merged(members, []member{m}, 0, compareMembers)
}

// alsoEqual returns the chance that members agree, given that those of key's class do.
func (s *summary) alsoEqual(key props.ColID, members []member) factor {
	chance := classOf(members, false).factor
	if known := s.classOf(key); known != nil {
		chance -= known.factor
	}
	return chance
}
