package sql

import (
	"fmt"

	"github.com/weir/weir/catalog"
)

// SparkOrderNote returns the note for an order of arrays or rows, within which Spark puts
// NULL first and DuckDB last. No other type needs one.
func SparkOrderNote(t catalog.Type) (note string, needed bool) {
	if !t.Nested() {
		return "", false
	}
	return fmt.Sprintf("Spark orders values of type %s otherwise if they hold a NULL", t), true
}
