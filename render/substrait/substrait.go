// Package substrait writes distributed plans as Substrait.
//
// Each remote exchange between several workers becomes an ExchangeRel, and each step of an aggregation
// has its phase. A temporary table becomes a relation of the plan, which a
// ReferenceRel reads. Local exchanges are left to the consumer. Package
// frontend/substrait reads the result back; docs/substrait.md has the details.
package substrait

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	reader "github.com/weir/weir/frontend/substrait"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// release is the minor version of Substrait that plans are written in.
const release = 85

// Binary returns p as a substrait.Plan message. Equal plans give equal bytes.
// It fails on what Substrait cannot say, such as an operator from another package.
func Binary(p *fragmenter.Plan) ([]byte, error) {
	message, err := write(p)
	if err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(message)
}

// JSON is [Binary] in protobuf's JSON form, on one line.
func JSON(p *fragmenter.Plan) ([]byte, error) {
	message, err := write(p)
	if err != nil {
		return nil, err
	}
	// protojson varies its spacing on purpose.
	spaced, err := protojson.Marshal(message)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Compact(&out, spaced)
	return append(out.Bytes(), '\n'), err
}

// writer keeps the first error that it meets, and goes on with placeholders.
type writer struct {
	source  *fragmenter.Plan
	columns *plan.Columns
	plan    *pb.Plan
	// anchors number the declared functions.
	anchors map[declaration]uint32
	// tables are the temporary tables written so far, as references to them.
	tables map[fragmenter.TableID]relation
	// aggregated is the type of the values behind each column of partial states.
	aggregated map[props.ColID][]catalog.Type
	// required are the columns whose fields exclude NULL, by Substrait's rules.
	required props.ColSet
	err      error
}

func write(p *fragmenter.Plan) (*pb.Plan, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	w := &writer{
		source: p, columns: p.Columns.Clone(), plan: &pb.Plan{Version: &pb.Version{MinorNumber: release, Producer: "weir"}},
		anchors: map[declaration]uint32{}, tables: map[fragmenter.TableID]relation{}, aggregated: map[props.ColID][]catalog.Type{},
	}
	top := p.Fragments[0].Root
	output, ok := top.Op.(*plan.Output)
	if !ok {
		return nil, fmt.Errorf("the plan's root is %s, not Output", top.Op.Name())
	}
	result := w.project(w.sorted(w.node(top.Inputs[0]), output.Order), output.Cols)
	root := &pb.RelRoot{Input: result.rel, Names: output.Names}
	w.plan.Relations = append(w.plan.Relations, &pb.PlanRel{RelType: &pb.PlanRel_Root{Root: root}})
	return w.plan, w.err
}

func (w *writer) failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// declaration is a function of an extension, with its signature.
type declaration struct{ urn, name string }

func (d declaration) isNative() bool { return d.urn == reader.DuckDBExtension }

// extension returns the anchor of an extension.
func (w *writer) extension(urn string) uint32 {
	at := slices.IndexFunc(w.plan.ExtensionUrns, func(e *extensions.SimpleExtensionURN) bool { return e.Urn == urn })
	if at < 0 {
		at = len(w.plan.ExtensionUrns)
		w.plan.ExtensionUrns = append(w.plan.ExtensionUrns, &extensions.SimpleExtensionURN{ExtensionUrnAnchor: uint32(at + 1), Urn: urn})
	}
	return uint32(at + 1)
}

// anchor returns the anchor of a function.
func (w *writer) anchor(d declaration) uint32 {
	if w.anchors[d] == 0 {
		w.anchors[d] = uint32(len(w.anchors) + 1)
		f := &extensions.SimpleExtensionDeclaration_ExtensionFunction{ExtensionUrnReference: w.extension(d.urn), FunctionAnchor: w.anchors[d], Name: d.name}
		w.plan.Extensions = append(w.plan.Extensions, &extensions.SimpleExtensionDeclaration{
			MappingType: &extensions.SimpleExtensionDeclaration_ExtensionFunction_{ExtensionFunction: f},
		})
	}
	return w.anchors[d]
}

func each[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
