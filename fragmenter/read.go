package fragmenter

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/textfile"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Read loads a plan that [Plan.MarshalJSON] wrote, from UTF-8 or UTF-16. To
// read operators from other packages, pass a value of each type under each name
// that it has; they are filled in by [encoding/json].
//
// The plan is well formed, as [Plan.Validate] defines that, but may be wrong.
// Its nodes have their costs and logical properties, with the estimated rows
// and width, but no Delivered.
func Read(data []byte, operators ...plan.Operator) (*Plan, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(text); err != nil {
		return nil, err
	}
	var saved savedPlan
	if err := json.Unmarshal([]byte(text), &saved); err != nil {
		return nil, explain(text, err)
	}
	r := reader{types: builtinTypes(), tables: map[string]*catalog.Table{}, columns: saved.Columns}
	for _, op := range operators {
		r.types[op.Name()] = reflect.TypeOf(op)
	}
	return r.plan(&saved)
}

// UnmarshalJSON reads a plan of built-in operators with [Read].
func (p *Plan) UnmarshalJSON(data []byte) error {
	read, err := Read(data)
	if err == nil {
		*p = *read
	}
	return err
}

// checkFormat looks at the version alone, since a newer format may differ in
// everything else.
func checkFormat(text string) error {
	var head struct {
		Format *int   `json:"format"`
		Error  string `json:"error"`
	}
	switch err := json.Unmarshal([]byte(text), &head); {
	case err != nil:
		return explain(text, err)
	case head.Format == nil && head.Error != "":
		return fmt.Errorf("there is no plan, only the error of a query that failed: %s", head.Error)
	case head.Format == nil:
		return errors.New(`not a saved plan: "format" is missing`)
	case *head.Format > format:
		return fmt.Errorf("format %d is newer than this version of Weir, which reads format %d", *head.Format, format)
	case *head.Format != format:
		return fmt.Errorf("format must be %d, not %d", format, *head.Format)
	}
	return nil
}

// explain puts an error of [encoding/json] in terms of the file.
func explain(text string, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return plainly(err)
	}
	at := max(0, int(syntax.Offset)-1)
	if json.Valid([]byte(text[:at])) {
		return textfile.At(text, at, errors.New("more follows the plan, and a file holds only one"))
	}
	return textfile.At(text, at, fmt.Errorf("not JSON: %w", err))
}

// plainly rewords an error about a value's type without Go's names for it.
func plainly(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return fmt.Errorf("found a JSON %s where none can stand", wrong.Value)
	}
	return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
}

// builtinTypes returns the operators that a fragment can have, by name.
func builtinTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, op := range []plan.Operator{
		&plan.Scan{}, &plan.Values{}, &plan.Filter{}, &plan.Project{}, &plan.HashJoin{}, &plan.HashJoin{Join: plan.Join{Keys: make([]plan.JoinKey, 1)}}, &plan.MergeJoin{},
		&plan.Aggregate{}, &plan.MarkDistinct{}, &plan.Expand{}, &plan.Window{}, &plan.GroupLimit{},
		&plan.Limit{}, &plan.Limit{Order: props.Ascending(1)}, &plan.Sort{}, &plan.UnionAll{}, &plan.Output{},
		&plan.Unnest{}, &plan.Loop{}, &plan.LocalExchange{}, &plan.ApplyFilter{}, &RemoteSource{}, &TempWrite{}, &TempFinish{}, &TempScan{},
		&plan.TableWriter{}, &plan.TableFinish{},
	} {
		types[op.Name()] = reflect.TypeOf(op)
	}
	return types
}

type reader struct {
	types   map[string]reflect.Type
	tables  map[string]*catalog.Table
	columns *plan.Columns
}

func (r *reader) plan(saved *savedPlan) (*Plan, error) {
	err := require(field{"cost", saved.Cost != nil}, field{"complete", saved.Complete != nil},
		field{"fragments", saved.Fragments != nil}, field{"columns", saved.Columns != nil}, field{"tables", saved.Tables != nil})
	if err != nil {
		return nil, err
	}
	for i, t := range saved.Tables {
		if err := r.table(t); err != nil {
			return nil, fmt.Errorf("entry %d of \"tables\": %w", i, err)
		}
	}
	p := &Plan{
		Query: saved.Query, Cost: *saved.Cost, Complete: *saved.Complete, Limits: saved.Limits, Origin: saved.Origin,
		Workers: saved.Workers, Streams: saved.Streams,
		Columns: saved.Columns, Warnings: saved.Warnings, Unrunnable: saved.Unrunnable, Fragments: make([]*Fragment, len(saved.Fragments)),
	}
	for i := range saved.Fragments {
		if p.Fragments[i], err = r.fragment(&saved.Fragments[i]); err != nil {
			return nil, fmt.Errorf("fragment %d: %w", i, err)
		}
	}
	if err := p.validateParts(); err != nil {
		return nil, err
	}
	if err := p.link(); err != nil {
		return nil, err
	}
	if err := p.validateWriters(); err != nil {
		return nil, err
	}
	return p, nil
}

// field is a member of a JSON object that must be present.
type field struct {
	name    string
	present bool
}

func require(fields ...field) error {
	for _, f := range fields {
		if !f.present {
			return fmt.Errorf("%q is missing", f.name)
		}
	}
	return nil
}

func (r *reader) table(saved savedTable) error {
	t := saved.Table
	if err := require(field{"table", t != nil}); err != nil {
		return err
	}
	if r.tables[t.Name] != nil {
		return fmt.Errorf("table %q is given twice", t.Name)
	}
	for _, layout := range saved.Offers {
		if err := validLayout(t, layout); err != nil {
			return err
		}
	}
	if len(saved.Offers) > 0 {
		t.Connector = savedConnector(saved.Offers)
	}
	r.tables[t.Name] = t
	return nil
}

// savedConnector offers the layouts that a connector did when a plan was saved.
type savedConnector []catalog.Layout

func (c savedConnector) Layouts(*catalog.Table) []catalog.Layout { return c }

func (savedConnector) Common(a, b props.Bucketing) (props.Bucketing, bool) { return a, a == b }

func (savedConnector) Alternative(t *catalog.Table, stored catalog.Layout, want props.Bucketing) (catalog.Layout, bool) {
	return stored, t.Bucketing(stored).Equal(&want)
}

func (r *reader) fragment(saved *savedFragment) (*Fragment, error) {
	err := require(field{"id", saved.ID != nil}, field{"section", saved.Section != nil},
		field{"output", saved.Output != nil}, field{"root", saved.Root != nil})
	if err != nil {
		return nil, err
	}
	f := &Fragment{ID: *saved.ID, Section: *saved.Section, Partitioning: saved.Partitioning}
	if f.Output, err = r.scheme(saved.Output); err != nil {
		return nil, fmt.Errorf("output: %w", err)
	}
	if f.Root, err = r.node(saved.Root); err != nil {
		return nil, err
	}
	f.Execution = Execution{Strategy: saved.Strategy, Lifespans: saved.Lifespans, Scans: f.groupedScans()}
	return f, nil
}

// scheme reads an output. Its kind says which of the other members count, so
// that changing the kind is enough to route the rows another way.
func (r *reader) scheme(saved *savedScheme) (Scheme, error) {
	if err := require(field{"keys", saved.Keys != nil}, field{"cols", saved.Cols != nil}); err != nil {
		return Scheme{}, err
	}
	out := Scheme{Routing: plan.Routing{Kind: saved.Kind}, Cols: saved.Cols}
	switch saved.Kind {
	case plan.Hash:
		out.Partitioning = saved.Partitioning
	case plan.Gather:
		out.Order, out.InTurn = saved.Order, saved.InTurn
	case plan.ByRange:
		out.Ranges = saved.Ranges
	case plan.Computed:
		out.Target = saved.Target
	case plan.Broadcast, plan.RoundRobin:
	}
	if saved.Via == nil {
		return out, nil
	}
	op, err := r.operator(saved.Via)
	if err != nil {
		return out, err
	}
	var remote bool
	if out.Via, remote = op.(plan.Remote); !remote {
		return out, fmt.Errorf("%s is not a remote exchange", op.Name())
	}
	return out, nil
}

func (r *reader) node(saved *savedNode) (*plan.Node, error) {
	if saved == nil {
		return nil, errors.New("an input is null")
	}
	op, err := r.operator(&saved.savedOp)
	if err != nil {
		return nil, err
	}
	if err := validOperator(op, len(saved.Inputs), r.columns); err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name(), err)
	}
	inputs := make([]*plan.Node, len(saved.Inputs))
	for i, in := range saved.Inputs {
		if inputs[i], err = r.node(in); err != nil {
			return nil, err
		}
	}
	n, err := derive(op, inputs)
	if err != nil {
		return nil, err
	}
	n.Logical.Estimate, n.Cost = props.Estimate{Rows: saved.Rows, Width: saved.Width}, saved.Cost
	return n, nil
}

// derive is [plan.NewNode] for an operator from a file. Only the built-in ones
// have been validated: one from another package may panic on what it is given.
func derive(op plan.Operator, inputs []*plan.Node) (n *plan.Node, err error) {
	if !builtin(op) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%s cannot take these arguments and %d inputs: %v", op.Name(), len(inputs), cause)
			}
		}()
	}
	return plan.NewNode(op, inputs...), nil
}

func (r *reader) operator(saved *savedOp) (plan.Operator, error) {
	if err := require(field{"op", saved.Op != ""}); err != nil {
		return nil, err
	}
	typ := r.types[saved.Op]
	if typ == nil {
		return nil, fmt.Errorf("unknown operator %q%s", saved.Op, words.Hint(saved.Op, slices.Sorted(maps.Keys(r.types))))
	}
	if err := require(field{"args", len(saved.Args) > 0 && string(saved.Args) != "null"}); err != nil {
		return nil, fmt.Errorf("%s: %w", saved.Op, err)
	}
	value := reflect.New(typ)
	if err := json.Unmarshal(saved.Args, value.Interface()); err != nil {
		return nil, fmt.Errorf("%s: %w", saved.Op, plainly(err))
	}
	op, _ := reflect.TypeAssert[plan.Operator](value.Elem()) // typ is that of an operator
	switch op := op.(type) {
	case *plan.Scan:
		if op.Table = r.tables[saved.Table]; op.Table == nil {
			return nil, fmt.Errorf("a scan reads table %q, which is not in \"tables\"", saved.Table)
		}
	case *plan.TableWriter:
		if op.Table = r.tables[saved.Table]; op.Table == nil {
			return nil, fmt.Errorf("a writer writes table %q, which is not in \"tables\"", saved.Table)
		}
	}
	return op, nil
}
