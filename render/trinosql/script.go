package trinosql

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Script is a query for Trino, and the session in which to run it.
type Script struct {
	// SQL is one statement, with no closing semicolon.
	SQL string `json:"sql"`
	// Session holds the session properties to set. It is never nil.
	Session map[string]string `json:"session"`
	// Notes say where Trino will not follow the plan, or may give another answer.
	Notes []string `json:"notes,omitempty"`
}

// The session properties that decide how Trino joins.
const (
	Reordering   = "join_reordering_strategy"
	Distribution = "join_distribution_type"
)

// NewScript writes a plan, made under [Target], so that Trino follows it. It
// fails if the plan has something that Trino lacks.
func NewScript(r *weir.Result) (*Script, error) { return planned(r, true) }

// NewOrder is [NewScript] without the distribution: Trino keeps the plan's
// rewrites and its tree of joins, and chooses the sides and exchanges itself.
func NewOrder(r *weir.Result) (*Script, error) { return planned(r, false) }

func planned(r *weir.Result, pinned bool) (*Script, error) {
	w := newWriter(r.Plan.Columns)
	w.workers = r.Plan.Workers
	session := map[string]string{
		Reordering:   "NONE",
		Distribution: "AUTOMATIC",
		// Trino's own rewrites of these would undo choices that the plan has made.
		"rewrite_filtering_semi_join_to_inner_join": "false",
		"push_aggregation_through_outer_join":       "false",
	}
	if w.pinned = pinned; pinned {
		session[Distribution] = "PARTITIONED"
		if w.broadcasting = has(r.Root, needsBroadcast); w.broadcasting {
			session[Distribution] = "BROADCAST"
		}
	}
	if has(r.Root, sortsOnOneNode) {
		session["distributed_sort"] = "false"
	}
	return w.script(r.Root, session)
}

// Translate writes a query as it was bound, and leaves all planning to Trino.
func Translate(q *plan.Query) (*Script, error) {
	return newWriter(q.Columns).script(q.Root, map[string]string{})
}

func (w *writer) script(root *plan.Node, session map[string]string) (*Script, error) {
	sql := w.statement(root)
	if w.err == nil && strings.ContainsRune(sql, 0) {
		w.err = errors.New("a name holds a NUL character, which SQL text cannot")
	}
	if w.err != nil {
		return nil, w.err
	}
	return &Script{SQL: sql, Session: session, Notes: w.notes}, nil
}

func has(root *plan.Node, test func(*plan.Node) bool) bool {
	for n := range root.All() {
		if test(n) {
			return true
		}
	}
	return false
}

// needsBroadcast reports whether n is a join that Trino would partition unless
// told otherwise, and the plan does not.
func needsBroadcast(n *plan.Node) bool {
	op, ok := n.Op.(plan.Joiner)
	if !ok {
		return false
	}
	j := op.AsJoin()
	return (len(j.Keys) > 0 || j.Test != nil) && !partitioned(n) && !j.Kind.Tracks(1)
}

func sortsOnOneNode(n *plan.Node) bool {
	_, sorts := n.Op.(*plan.Sort)
	return sorts && n.Delivered.Place == props.OneNode
}

// String returns the text of a file for Trino's command line.
func (s *Script) String() string {
	var b strings.Builder
	for _, note := range s.Notes {
		b.WriteString("-- Note: " + strings.Join(strings.FieldsFunc(note, unicode.IsControl), " ") + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Session)) {
		value := s.Session[name]
		if _, err := strconv.ParseBool(value); err != nil {
			value = Text(value)
		}
		b.WriteString("SET SESSION " + name + " = " + value + ";\n")
	}
	// A user's own text may end in a comment.
	if last := s.SQL[strings.LastIndexByte(s.SQL, '\n')+1:]; strings.Contains(last, "--") {
		return b.String() + s.SQL + "\n;\n"
	}
	return b.String() + s.SQL + ";\n"
}
