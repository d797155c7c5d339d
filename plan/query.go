package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/props"
)

// Node is an operator with its inputs.
type Node = memo.Node

// Operator is a step of a plan, without its inputs.
type Operator = memo.Operator

// NewNode returns op over inputs, with its logical properties derived.
func NewNode(op Operator, inputs ...*Node) *Node { return memo.NewNode(op, inputs...) }

// Describer is an operator that can print its arguments.
type Describer interface {
	Describe(names props.Namer) string
}

// Describe returns the arguments of op as text, if it is a [Describer].
func Describe(op Operator, names props.Namer) string {
	if d, ok := op.(Describer); ok {
		return d.Describe(names)
	}
	return ""
}

// Reader is an operator that says which columns it needs from its inputs,
// besides those that it passes on whatever they are. Every built-in operator
// with an input is one.
type Reader interface {
	Uses() props.ColSet
}

// Query is a logical plan. Its root is an [Output].
type Query struct {
	Root    *Node
	Columns *Columns
	// Hints steer the search, as in "LEADING(a b c) BROADCAST(c)". The SQL reader
	// puts here the text of each /*+ */ comment.
	Hints string
	// Unrunnable, unless empty, says why the query needs an engine that has a column's
	// declared type. It can be planned, but not run on the text that stands for the values.
	Unrunnable string
}

// Column is the name and type behind a column id.
type Column struct {
	Name string `json:"name"`
	// Table is the name or alias of the table that the column is read from.
	Table string       `json:"table,omitempty"`
	Type  catalog.Type `json:"type"`
}

// Columns hands out the column ids of one query. The zero value is ready.
type Columns struct {
	list   []Column
	states map[stateKey]props.ColID
	// subqueries are in the order in which they were named.
	subqueries []Subquery
}

// Subquery is one use of a derived table, a view or a CTE, which a hint may name.
type Subquery struct {
	Name string
	// Leaves has the columns of the tables and other leaves in it.
	Leaves props.ColSet
}

// AddSubquery records a subquery.
func (t *Columns) AddSubquery(s Subquery) { t.subqueries = append(t.subqueries, s) }

// Subqueries returns those recorded. Do not change the slice.
func (t *Columns) Subqueries() []Subquery { return t.subqueries }

// stateKey names the column that holds the partial state of another.
type stateKey struct {
	of     props.ColID
	branch int
}

// Add returns a fresh id for c.
func (t *Columns) Add(c Column) props.ColID {
	t.list = append(t.list, c)
	return props.ColID(len(t.list))
}

// New returns a fresh id for a computed column.
func (t *Columns) New(name string, typ catalog.Type) props.ColID {
	return t.Add(Column{Name: name, Type: typ})
}

// Len returns the number of columns, which is also the highest id.
func (t *Columns) Len() int { return len(t.list) }

// Get returns the column with that id, or the zero value if there is none.
func (t *Columns) Get(c props.ColID) Column {
	if c < 1 || int(c) > len(t.list) {
		return Column{}
	}
	return t.list[c-1]
}

// Rename gives a column another name.
func (t *Columns) Rename(c props.ColID, name string) { t.list[c-1].Name = name }

// Ref returns an expression that reads column c.
func (t *Columns) Ref(c props.ColID) *Scalar { return Col(c, t.Get(c).Type) }

// Clone returns a copy that hands out ids apart from t.
func (t *Columns) Clone() *Columns {
	return &Columns{list: slices.Clone(t.list), states: maps.Clone(t.states), subqueries: slices.Clip(t.subqueries)}
}

// Derived returns the column that holds an earlier stage of column c, such as
// its partial aggregate. Asking again with the same c and branch gives the same
// id, so that a rule makes the same expression each time it fires.
func (t *Columns) Derived(c props.ColID, branch int, typ catalog.Type) props.ColID {
	key := stateKey{c, branch}
	if t.states[key] == 0 {
		if t.states == nil {
			t.states = map[stateKey]props.ColID{}
		}
		t.states[key] = t.New(t.Get(c).Name, typ)
	}
	return t.states[key]
}

// Namer returns display names that tell the columns apart: the plain name if
// it is unique, else with its table, else with its id.
func (t *Columns) Namer() props.Namer {
	plain, qualified := map[string]int{}, map[Column]int{}
	for _, c := range t.list {
		plain[c.Name]++
		qualified[Column{Name: c.Name, Table: c.Table}]++
	}
	return func(id props.ColID) string {
		switch c := t.Get(id); {
		case plain[c.Name] == 1:
			return c.Name
		case c.Table != "" && qualified[Column{Name: c.Name, Table: c.Table}] == 1:
			return c.Table + "." + c.Name
		default:
			return fmt.Sprintf("%s#%d", c.Name, id)
		}
	}
}

// MarshalJSON writes the columns as an array, id 1 first.
func (t *Columns) MarshalJSON() ([]byte, error) { return json.Marshal(t.list) }

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Columns) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &t.list) }
