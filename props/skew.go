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
// keys, which is taken to be as common as the rarest of its columns' heaviest values.
// NULL counts as a value unless nulls lets it be anywhere.
func (l *Logical) Heaviest(keys []ColID, nulls Nulls) float64 {
	heaviest := 1.0
	for _, c := range keys {
		if l.Constant.Has(c) {
			continue // It tells no rows apart, whatever its statistics say.
		}
		most := 0.0
		if values := l.Heavy(c); len(values) > 0 {
			most = values[0].Share
		}
		if nulls != NullsAnywhere && !l.NotNull.Has(c) {
			most = max(most, l.NullFraction(c))
		}
		if heaviest = min(heaviest, most); heaviest == 0 {
			break
		}
	}
	return heaviest
}

// NullFraction returns the share of the rows in which a column is NULL.
func (e *Estimate) NullFraction(c ColID) float64 {
	if e.Values == nil {
		return 0
	}
	return e.Values.Column(c).NullFraction
}
