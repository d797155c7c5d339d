package fragmenter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// format is the version of the saved form that this package reads and writes.
const format = 1

// savedPlan is a plan in JSON. Here and below, a field that must be present is
// a pointer if its zero value would be valid, and one marked as derived is
// written for other programs and never read.
type savedPlan struct {
	Format     int             `json:"format"`
	Query      string          `json:"query"`
	Cost       *float64        `json:"cost"`
	Complete   *bool           `json:"complete"`
	Limits     []string        `json:"limits,omitempty"`
	Origin     Origin          `json:"origin,omitempty"`
	Workers    int             `json:"workers"`
	Streams    int             `json:"streams"`
	Warnings   []string        `json:"warnings,omitempty"`
	Unrunnable string          `json:"unrunnable,omitempty"`
	Fragments  []savedFragment `json:"fragments"`
	Sections   []savedSection  `json:"sections"` // derived
	Columns    *plan.Columns   `json:"columns"`
	Tables     []savedTable    `json:"tables"`
}

type savedFragment struct {
	ID           *FragmentID  `json:"id"`
	Section      *SectionID   `json:"section"`
	Partitioning Handle       `json:"partitioning"`
	Lifespans    int          `json:"lifespans"`
	Strategy     Strategy     `json:"strategy"`
	Output       *savedScheme `json:"output"`
	// These seven are derived.
	Cost          float64         `json:"cost"`
	Children      []FragmentID    `json:"children"`
	RemoteSources []FragmentID    `json:"remote_sources"`
	ScanOrder     []string        `json:"scan_order"`
	Variables     []props.ColID   `json:"variables"`
	MakesFilters  []plan.FilterID `json:"makes_filters,omitempty"`
	UsesFilters   []plan.FilterID `json:"uses_filters,omitempty"`

	Root *savedNode `json:"root"`
}

type savedScheme struct {
	plan.Routing
	Cols []props.ColID `json:"cols"`
	Via  *savedOp      `json:"via,omitempty"`
}

type savedOp struct {
	Op     string `json:"op"`
	Detail string `json:"detail,omitempty"` // derived
	// Table names the table of a scan or a writer.
	Table string          `json:"table,omitempty"`
	Args  json.RawMessage `json:"args"`
}

type savedNode struct {
	savedOp
	Rows   float64      `json:"rows"`
	Width  float64      `json:"width"`
	Cost   float64      `json:"cost"`
	Inputs []*savedNode `json:"inputs,omitempty"`
}

type savedSection struct {
	ID        SectionID    `json:"id"`
	Table     TableID      `json:"table,omitempty"`
	Fragments []FragmentID `json:"fragments"`
	Needs     []SectionID  `json:"needs"`
}

type savedTable struct {
	Table *catalog.Table `json:"table"`
	// Offers stands in for a connector of the table's own, which is code: it
	// lists the stored layouts, and the alternatives that the plan asked for.
	Offers []catalog.Layout `json:"offers,omitempty"`
}

// MarshalJSON writes the plan in format 1, with the tables that it scans. Equal
// plans give equal bytes. An operator from another package is written with its
// name, its description and what [encoding/json] makes of it.
func (p *Plan) MarshalJSON() ([]byte, error) {
	w := writer{names: p.Namer(), tables: []savedTable{}}
	out := savedPlan{
		Format: format, Query: p.Query, Cost: &p.Cost, Complete: &p.Complete, Limits: p.Limits, Origin: p.Origin,
		Workers: p.Workers, Streams: p.Streams, Warnings: p.Warnings, Unrunnable: p.Unrunnable, Columns: p.Columns,
	}
	for _, f := range p.Fragments {
		saved, err := w.fragment(f)
		if err != nil {
			return nil, fmt.Errorf("fragment %d: %w", f.ID, err)
		}
		out.Fragments = append(out.Fragments, saved)
	}
	for _, s := range p.Sections {
		out.Sections = append(out.Sections, savedSection{s.ID, s.Table, s.Fragments, array(s.Needs)})
	}
	out.Tables = w.tables
	return marshal(out)
}

// writer collects the tables of a plan as it saves the fragments.
type writer struct {
	names  props.Namer
	tables []savedTable
}

func (w *writer) fragment(f *Fragment) (savedFragment, error) {
	out := savedFragment{
		ID: &f.ID, Section: &f.Section, Partitioning: f.Partitioning,
		Lifespans: f.Execution.Lifespans, Strategy: f.Execution.Strategy,
		Output: &savedScheme{Routing: f.Output.Routing, Cols: array(f.Output.Cols)},
		Cost:   f.Cost(), Children: array(f.Children), Variables: f.Variables().List(),
		RemoteSources: []FragmentID{}, ScanOrder: []string{},
	}
	out.MakesFilters, out.UsesFilters = f.Filters()
	out.Output.Keys = array(out.Output.Keys)
	for _, source := range f.RemoteSources() {
		out.RemoteSources = append(out.RemoteSources, source.Fragment)
	}
	for _, scan := range f.ScanOrder() {
		out.ScanOrder = append(out.ScanOrder, plan.Describe(scan.Op, w.names))
	}
	if f.Output.Via != nil {
		via, err := w.operator(f.Output.Via)
		if err != nil {
			return out, err
		}
		out.Output.Via = &via
	}
	var err error
	out.Root, err = w.node(f.Root)
	return out, err
}

func (w *writer) node(n *plan.Node) (*savedNode, error) {
	op, err := w.operator(n.Op)
	if err != nil {
		return nil, err
	}
	out := &savedNode{savedOp: op, Rows: n.Logical.Rows, Width: n.Logical.Width, Cost: n.Cost, Inputs: make([]*savedNode, len(n.Inputs))}
	for i, in := range n.Inputs {
		if out.Inputs[i], err = w.node(in); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (w *writer) operator(op plan.Operator) (savedOp, error) {
	args, err := marshal(op)
	if err != nil {
		return savedOp{}, fmt.Errorf("%s cannot be saved: %w", op.Name(), err)
	}
	out := savedOp{Op: op.Name(), Detail: plan.Describe(op, w.names), Args: args}
	switch op := op.(type) {
	case *plan.Scan:
		out.Table = op.Table.Name
		w.table(op)
	case *plan.TableWriter:
		out.Table = op.Table.Name
		w.table(&plan.Scan{Table: op.Table})
	}
	return out, nil
}

// table notes the table of a scan, and what its connector offers that scan.
func (w *writer) table(scan *plan.Scan) {
	t := scan.Table
	at := slices.IndexFunc(w.tables, func(s savedTable) bool { return s.Table.Name == t.Name })
	if at < 0 {
		at, w.tables = len(w.tables), append(w.tables, savedTable{Table: t})
	}
	if t.Connector == nil {
		return
	}
	saved := &w.tables[at]
	offer := func(l catalog.Layout) {
		if !slices.ContainsFunc(saved.Offers, func(m catalog.Layout) bool { return sameLayout(l, m) }) {
			saved.Offers = append(saved.Offers, l)
		}
	}
	stored := t.Connector.Layouts(t)
	for _, l := range stored {
		offer(l)
	}
	if want := t.Bucketing(scan.Layout); want != nil {
		for _, l := range stored {
			if other, ok := t.Connector.Alternative(t, l, *want); ok && sameLayout(other, scan.Layout) {
				offer(other)
			}
		}
	}
}

func sameLayout(a, b catalog.Layout) bool {
	return a.Kind == b.Kind && a.Buckets == b.Buckets && a.Function == b.Function && a.NullsFirst == b.NullsFirst &&
		slices.Equal(a.Columns, b.Columns) && slices.Equal(a.SortedBy, b.SortedBy)
}

// marshal is [json.Marshal] that leaves < and > to the caller's encoder.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(out.Bytes()), err
}

// array returns a list that is written as an array even if it is empty.
func array[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
