package fragmenter

import "slices"

// SectionID is a position in [Plan.Sections].
type SectionID int

// TableID names a temporary table. Ids start at 1, and a finished table keeps
// its id when the rest of the plan is made again.
type TableID int

// Section is a set of fragments linked by streaming exchanges. They run
// together, once the sections that they need have finished.
type Section struct {
	ID SectionID
	// Fragments are the section's fragments, each before those that feed it.
	// The first is its root.
	Fragments []FragmentID
	// Table is the temporary table that the section writes. It is zero in
	// section 0, which returns the result.
	Table TableID
	// Needs are the sections whose tables this one scans, ascending.
	Needs []SectionID
}

// Writer returns the section that writes a temporary table, or nil.
func (p *Plan) Writer(table TableID) *Section {
	for _, s := range p.Sections[1:] {
		if s.Table == table {
			return s
		}
	}
	return nil
}

// Waves groups the sections by when they can start. Those of one wave may run
// together, and need only sections of earlier waves. Section 0 is alone in the
// last wave.
func (p *Plan) Waves() [][]SectionID {
	var waves [][]SectionID
	done := make([]bool, len(p.Sections))
	pending := func(id SectionID) bool { return !done[id] }
	for {
		var wave []SectionID
		for _, s := range p.Sections[1:] {
			if pending(s.ID) && !slices.ContainsFunc(s.Needs, pending) {
				wave = append(wave, s.ID)
			}
		}
		if wave == nil {
			return append(waves, []SectionID{0})
		}
		for _, id := range wave {
			done[id] = true
		}
		waves = append(waves, wave)
	}
}

// Order returns the sections in an order in which they can run one at a time.
func (p *Plan) Order() []SectionID { return slices.Concat(p.Waves()...) }

// Rerun returns the sections to run again if one fails or its table is lost:
// that one and all that depend on it, in an order in which they can run.
func (p *Plan) Rerun(failed SectionID) []SectionID {
	var again []SectionID
	lost := func(id SectionID) bool { return slices.Contains(again, id) }
	for _, id := range p.Order() {
		if id == failed || slices.ContainsFunc(p.Sections[id].Needs, lost) {
			again = append(again, id)
		}
	}
	return again
}
