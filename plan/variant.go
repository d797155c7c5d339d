package plan

// These methods spare a memo most comparisons of operators that have the same inputs.

// Variant tells apart most forms of one join.
func (j *HashJoin) Variant() (bits uint64) {
	for i, has := range [...]bool{j.Makes != nil, j.Hot != nil, j.Drops[0] != nil, j.Drops[1] != nil, j.Pooled} {
		if has {
			bits |= 1 << i
		}
	}
	return bits
}

// Variant tells apart the steps of an aggregate, and most sets of keys.
func (a *Aggregate) Variant() uint64 {
	variant := uint64(len(a.Step))<<32 | uint64(len(a.Calls))<<16
	for _, key := range a.Keys {
		variant += uint64(key)
	}
	return variant
}

// Variant tells apart projections by the first column that they define.
func (p *Project) Variant() uint64 {
	if len(p.Items) == 0 {
		return 0
	}
	return uint64(p.Items[0].Col)
}
