package substrait

import (
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
)

// producer is who wrote a plan. docs/substrait.md lists where each departs from
// the specification.
type producer struct {
	byDuckDB, byDataFusion, byWeir bool
	// release is the minor version of Substrait, or 0 if the plan does not say.
	release uint32
}

// The releases of Substrait at which the meaning of a plan changes.
const (
	// DataFusion has had a field for the grouping set since it wrote this one.
	releaseOfGroupingID = 57
	// Since this one, a FetchRel with no count returns all rows. Before, it returned none.
	releaseOfCountExpr = 63
	// Since this one, extensions have URNs.
	releaseOfURNs = 75
)

func producerOf(p *pb.Plan) producer {
	name := strings.ToLower(p.GetVersion().GetProducer())
	by := producer{byDuckDB: name == "duckdb", byDataFusion: name == "datafusion", byWeir: name == "weir", release: p.GetVersion().GetMinorNumber()}
	if by.release == 0 && (len(p.ExtensionUrns) > 0 || p.GetVersion().GetMajorNumber() > 0) {
		by.release = releaseOfURNs
	}
	return by
}

// keepsOwnMeaning reports whether a producer's function of a name that Substrait
// also has is its own, and like DuckDB's.
func (p producer) keepsOwnMeaning(name string) bool {
	switch name {
	case "concat", "least", "greatest", "regexp_replace", "median":
		return p.byDuckDB || p.byDataFusion
	case "corr", "extract", "quantile":
		return p.byDuckDB
	}
	return false
}
