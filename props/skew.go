package props

// HeavyValue is a value that many rows of a result hold.
type HeavyValue struct {
	// Value is spelt so that CAST('value' AS the column's type) gives it. It is
	// never NULL.
	Value string
	// Share is its share of all the rows, those with NULL included.
	Share float64
}

// MinHeavyShare is the least share of the rows that makes a value heavy.
const MinHeavyShare = 1.0 / 256

// determining is the share of the combinations of some columns that one of them must
// have by itself, to be taken to determine the others.
const determining = 0.8

// SkewEstimates is implemented by [ValueEstimates] that know of heavy values.
type SkewEstimates interface {
	// Heavy lists the known values of a column that have at least
	// [MinHeavyShare] of the rows, heaviest first. It may leave out those that are
	// small and no more common than the rest. The caller must not change the list.
	Heavy(ColID) []HeavyValue
}

// Heavy returns the heavy values of a column, if any are known. They are
// estimates, so no answer may depend on them.
func (e *Estimate) Heavy(c ColID) []HeavyValue {
	if skew, ok := e.Values.(SkewEstimates); ok {
		return skew.Heavy(c)
	}
	return nil
}

// Heaviest returns the share of the rows that have the most common combination of
// keys. That is taken to be as common as the rarest of its columns' heaviest values, shared
// evenly among the values of the columns that have none, unless one column all but determines the others, as an id does a name.
// NULL counts as a value unless nulls lets it be anywhere.
func (l *Logical) Heaviest(keys []ColID, nulls Nulls) float64 {
	heaviest, evenly, uneven := 1.0, 1.0, false
	for _, c := range keys {
		if l.Constant.Has(c) {
			continue // It tells no rows apart, whatever its statistics say.
		}
		most := l.heaviestValue(c)
		if nulls != NullsAnywhere && !l.NotNull.Has(c) {
			most = max(most, l.NullFraction(c))
		}
		if most > 0 {
			heaviest, uneven = min(heaviest, most), true
		} else if len(keys) < 2 || l.Values == nil {
			return 0
		} else if evenly /= max(1, l.Values.Column(c).Distinct); evenly < MinHeavyShare {
			break
		}
	}
	if heaviest *= evenly; evenly < 1 && (!uneven || heaviest < MinHeavyShare) {
		heaviest = 0
	}
	if len(keys) < 2 || l.Values == nil {
		return heaviest
	}
	widest := 0.0
	for _, c := range keys {
		widest = max(widest, l.Values.Column(c).Distinct)
	}
	for _, c := range keys {
		if values := l.Values.Column(c).Distinct; values >= determining*widest && l.heaviestValue(c) > heaviest && values >= determining*l.Distinct(keys) {
			heaviest = l.heaviestValue(c)
		}
	}
	return heaviest
}

func (e *Estimate) heaviestValue(c ColID) float64 {
	if values := e.Heavy(c); len(values) > 0 {
		return values[0].Share
	}
	return 0
}

// NullFraction returns the share of the rows in which a column is NULL.
func (e *Estimate) NullFraction(c ColID) float64 {
	if e.Values == nil {
		return 0
	}
	return e.Values.Column(c).NullFraction
}
