package cost

import (
	"math"

	"github.com/weir/weir/props"
)

// mostDoubt bounds what doubt adds, so that it decides only between plans of like cost.
const mostDoubt = 2

// doubt returns the factor by which an exchange is priced above its estimate. A row
// count that filters have brought far below its ceiling can be much too low and
// hardly too high, and the less is known of them the likelier that is. So the rows
// are taken a little way up to the ceiling, on a scale of logarithms. A broadcast
// pays most, since every worker gets each row that was not expected.
func doubt(l *props.Logical) float64 {
	room := l.Ceiling() / max(1, l.Kept())
	if room <= 1 {
		return 1
	}
	source := l.Source()
	if l.Dropped > 0 {
		source = max(source, props.FromSample)
	}
	way := [...]float64{props.FromHistogram: 0.01, props.FromSample: 0.04, props.FromUniform: 0.06, props.FromGuess: 0.1}
	return min(mostDoubt, math.Exp(way[min(source, props.FromGuess)]*math.Log(room)))
}
