package function

import (
	"sync"

	"github.com/weir/weir/internal/average/quotient"
)

// averageOfParts makes an average of a sum and a count, to the last bit of what the steps of avg give.
// It is in no index, so a query cannot call it.
var averageOfParts = sync.OnceValue(func() *Function {
	portable := func(c *Call) (string, error) {
		return quotient.Portable(quotient.PortableFraction(c.Args[0].SQL, c.Args[1].SQL, c.Args[0].Type)), nil
	}
	return &Function{
		Name: quotient.Func, Signatures: "(any, any) double", Resembles: "/", Strict: true, Infallible: true,
		DuckDB: func(c *Call) (string, error) {
			return quotient.Of(quotient.Fraction(c.Args[0].SQL, c.Args[1].SQL, c.Args[0].Type)), nil
		},
		Spark: portable, Trino: portable,
	}
})
