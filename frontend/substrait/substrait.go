// Package substrait reads Substrait plans as logical plans.
package substrait

import (
	"errors"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// Parse returns the logical plan of a Substrait plan.
func Parse([]byte, *catalog.Catalog) (*plan.Query, error) {
	return nil, errors.New("Substrait is not supported")
}
