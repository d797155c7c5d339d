package syntax

import "sort"

// Form is a construct that PostgreSQL's grammar lacks. Respelling leaves a
// stand-in for it, which the binder knows by its place in the text.
type Form uint8

// The forms, each with its stand-in in the syntax tree.
const (
	// Plain is for a node that means what it says.
	Plain Form = iota
	// TryCast is a CAST.
	TryCast
	// IntegerDivision is a /, typed as //.
	IntegerDivision
	// JSONArrow is a -> that can only extract JSON, and in one way.
	JSONArrow
	// All is the one key of GROUP BY ALL or ORDER BY ALL.
	All
	// Qualify is a last entry of WINDOW, partitioned by the condition.
	Qualify
	// Exclude is an entry after its *: a subquery that selects the clause's list. So are Replace and Rename.
	Exclude
	Replace
	Rename
	// Semi is a table, cross joined to the left side of its join. So are Anti and AsOf.
	Semi
	Anti
	AsOf
	// ByName is a table, united with the left side of its UNION.
	ByName
)

// placedForm is the place of a form in Text.
type placedForm struct {
	Span
	form Form
}

// Form returns what the node at an offset of Text stands for.
func (s *Statement) Form(offset int32) Form {
	at := sort.Search(len(s.forms), func(i int) bool { return s.forms[i].End > int(offset) })
	if at == len(s.forms) || s.forms[at].Start > int(offset) {
		return Plain
	}
	return s.forms[at].form
}

// IsTryCast reports whether the cast at an offset of Text was typed as TRY_CAST.
func (s *Statement) IsTryCast(offset int32) bool {
	if s.Dialect == Trino {
		return offset >= 0 && s.Text[offset]|0x20 == 't'
	}
	return s.Form(offset) == TryCast
}
