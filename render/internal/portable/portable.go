// Package portable keeps an optimizer to the plans that engines other than DuckDB can run.
package portable

import "github.com/weir/weir"

// Narrow removes from o the rewrites that use DuckDB's own functions, such as its sort keys,
// and the parts that one engine lacks besides.
func Narrow(o *weir.Optimizer, lacks ...string) {
	for _, name := range append(lacks, "AbsorbWindows", "CountCopies", "FactorSums", "GroupWindows", "LimitLists", "PickFirsts", "SearchArrays", "TallyValues", "WindowExclusions", "WindowFirstRows") {
		_ = o.Disable(name) // fails only if the part is gone already
	}
}
