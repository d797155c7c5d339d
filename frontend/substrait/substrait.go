// Package substrait reads Substrait plans as logical plans.
//
// [Parse] takes a plan as JSON or in binary, with extension URIs or URNs. It
// reads what Isthmus, DuckDB and DataFusion produce, and what package render/substrait
// writes. The plan's exchanges and aggregation phases are undone, so that the
// optimizer may place its own. Whatever cannot be planned rightly is refused;
// docs/substrait.md lists what is supported. The package does not need cgo.
package substrait

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/declared"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/plan"
)

// DuckDBExtension is the URN of the extension whose functions are DuckDB's of the
// same name, and whose types are "json" and "unknown", which stands for any other.
const DuckDBExtension = "extension:com.github.weir.weir:duckdb"

// The limits on a plan, counted after its references are expanded.
const (
	maxDepth     = 3_000
	maxRelations = 20_000
	maxColumns   = 40_000
	maxTerms     = 1_000_000
	maxWidth     = 4_096
)

// Parse returns the logical plan of a Substrait plan. Tables and columns are
// found in the catalog by name, in any letter case. With a nil catalog, the
// plan's own schemas describe them.
func Parse(data []byte, cat *catalog.Catalog) (*plan.Query, error) {
	p, err := decode(data)
	if err != nil {
		return nil, err
	}
	r := newReader(p, cat)
	q, err := r.query()
	if err != nil && r.byDuckDB && !r.sawEmit {
		r = newReader(p, cat)
		r.projectReplaces = true
		return r.query()
	}
	return q, err
}

// reader keeps the first error that it meets. From then on its methods return
// harmless placeholders, so callers need not check each step.
type reader struct {
	plan      *pb.Plan
	functions map[uint32]function
	// types are the user-defined types that the planner models.
	types   map[uint32]catalog.Type
	catalog *catalog.Catalog
	// ownSchemas is set if the catalog is made of the plan's schemas.
	ownSchemas bool
	columns    *plan.Columns

	producer
	// projectReplaces reads a ProjectRel as DuckDB and DataFusion wrote it until
	// they began to use emit: the expressions replace the input's fields.
	projectReplaces bool
	sawEmit         bool

	// outer are the scopes of the subqueries being read, the nearest last.
	outer []*scope
	// anchor is that of the relation being read, and anchored has the fields of
	// each finished relation that has one.
	anchor   uint64
	anchored map[uint64][]*lower.Source
	subtrees map[int32]*subtree
	// constants has the constant arguments of partial calls, by the name of their field in the state.
	constants map[string]*plan.Scalar
	// shared are the subtrees that may be computed once, each after those it reads.
	shared []*subtree

	// path names the relations from the root to the one being read.
	path                    []string
	depth, relations, terms int
	err                     error
}

func newReader(p *pb.Plan, cat *catalog.Catalog) *reader {
	r := &reader{plan: p, catalog: cat, columns: &plan.Columns{}, subtrees: map[int32]*subtree{}, constants: map[string]*plan.Scalar{}}
	if r.ownSchemas = cat == nil; r.ownSchemas {
		r.catalog = &catalog.Catalog{}
	}
	r.producer, r.anchored = producerOf(p), map[uint64][]*lower.Source{}
	r.projectReplaces = r.byDataFusion
	r.declare()
	return r
}

// root returns the plan's result. A lone relation needs no RelRoot.
func root(p *pb.Plan) (*pb.RelRoot, error) {
	isRoot := func(rel *pb.PlanRel) bool { return rel.GetRoot() != nil }
	switch at := slices.IndexFunc(p.Relations, isRoot); {
	case at < 0 && len(p.Relations) == 1:
		return &pb.RelRoot{Input: p.Relations[0].GetRel()}, nil
	case at < 0:
		return nil, errors.New("not a Substrait plan: it has no root relation")
	case slices.ContainsFunc(p.Relations[at+1:], isRoot):
		return nil, errors.New("the plan has several root relations; give one query at a time")
	default:
		return p.Relations[at].GetRoot(), nil
	}
}

func (r *reader) query() (*plan.Query, error) {
	top, err := root(r.plan)
	if err != nil {
		return nil, err
	}
	r.plain(r.plan.AdvancedExtensions)
	result := r.relation(top.Input)
	if len(top.Names) == len(result.fields)-1 {
		result = result.withoutSetIndex()
	}
	names := r.outerNames(top.Names, result.fields)
	if len(result.fields) == 0 || len(names) > 0 && len(names) != len(result.fields) {
		r.failf("the root has %d names for %d fields", len(top.Names), len(result.fields))
	}
	if r.err != nil {
		return nil, r.err
	}
	output := &plan.Output{Order: result.order, Names: names}
	for _, f := range result.fields {
		if output.Cols = append(output.Cols, f.Col(r.columns)); len(top.Names) == 0 {
			output.Names = append(output.Names, r.columns.Get(f.ID).Name)
		}
	}
	node := r.withShared(lower.Finish(result.trimmed()))
	if r.err != nil {
		return nil, r.err
	}
	return declared.Apply(&plan.Query{Root: plan.NewNode(output, node), Columns: r.columns}, nil), nil
}

// outerNames leaves out the names of the fields inside structs, if the root gives them.
func (r *reader) outerNames(names []string, fields []*lower.Source) []string {
	if len(names) <= len(fields) || r.err != nil {
		return slices.Clone(names)
	}
	var outer []string
	for _, f := range fields {
		if len(names) > 0 {
			outer, names = append(outer, names[0]), names[min(len(names), 1+namedMembers(f.Read(r.columns).Type)):]
		}
	}
	return append(outer, names...)
}

func (r *reader) failf(format string, args ...any) {
	const shown = 8
	if r.err != nil {
		return
	}
	r.err = fmt.Errorf(format, args...)
	if path := r.path; len(path) > 0 {
		if len(path) > shown {
			path = append([]string{"..."}, path[len(path)-shown:]...)
		}
		r.err = fmt.Errorf("in %s: %w", strings.Join(path, " > "), r.err)
	}
}

// check records an error, and reports whether reading may go on.
func (r *reader) check(err error) bool {
	if err != nil {
		r.failf("%w", err)
	}
	return r.err == nil
}

// descend enters a level of nesting, and reports whether reading may go on. If
// so, the caller must ascend.
func (r *reader) descend() bool {
	const tooLarge = "with its references expanded, the plan is past the limit of %d %s"
	switch {
	case r.err != nil:
	case r.depth >= maxDepth:
		r.failf(tooLarge, maxDepth, "levels")
	case r.relations > maxRelations:
		r.failf(tooLarge, maxRelations, "relations")
	case r.columns.Len() > maxColumns:
		r.failf(tooLarge, maxColumns, "columns")
	case r.terms > maxTerms:
		r.failf(tooLarge, maxTerms, "expression terms")
	default:
		r.depth++
	}
	return r.err == nil
}

func (r *reader) ascend() { r.depth-- }

// narrow reports whether a list is within the limit on width.
func (r *reader) narrow(items int, what string) bool {
	if items > maxWidth {
		r.failf("the relation is past the limit of %d %s", maxWidth, what)
	}
	return r.err == nil
}
