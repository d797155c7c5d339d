package props

import "strings"

// SortKey is one column of an ordering. The zero options are ascending with
// NULLs last.
type SortKey struct {
	Col        ColID `json:"col"`
	Descending bool  `json:"descending,omitempty"`
	NullsFirst bool  `json:"nulls_first,omitempty"`
}

// Ordering is the order of the rows within each stream.
type Ordering []SortKey

// Ascending returns the ordering on cols with the default options.
func Ascending(cols ...ColID) Ordering {
	order := make(Ordering, len(cols))
	for i, c := range cols {
		order[i].Col = c
	}
	return order
}

// Cols returns the columns that the ordering mentions.
func (o Ordering) Cols() ColSet {
	var s ColSet
	for _, k := range o {
		s = s.With(k.Col)
	}
	return s
}

// Format prints the ordering as SQL spells it.
func (o Ordering) Format(names Namer) string {
	parts := make([]string, len(o))
	for i, k := range o {
		parts[i] = names.Name(k.Col)
		if k.Descending {
			parts[i] += " DESC"
		}
		if k.NullsFirst {
			parts[i] += " NULLS FIRST"
		}
	}
	return strings.Join(parts, ", ")
}

// simplify rewrites the ordering over representatives and drops the keys that
// decide nothing: constants, and repeats of an earlier column.
func (o Ordering) simplify(l *Logical) Ordering {
	var out Ordering
	seen := l.Constant
	for _, k := range o {
		k.Col = l.Equal.Representative(k.Col)
		if !seen.Has(k.Col) {
			seen = seen.With(k.Col)
			out = append(out, k)
		}
	}
	return out
}
