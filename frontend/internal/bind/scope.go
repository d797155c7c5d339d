package bind

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend/internal/declared"
	"github.com/weir/weir/frontend/internal/lower"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// field is a name for a column.
type field struct {
	name, table string
	// postgresName, if set, is the name that PostgreSQL gives it where DuckDB gives another.
	postgresName string
	// hidden is set if a USING column stands for it, unless its table is named.
	hidden bool
	// joined is set on either side of USING. In Trino it is then no longer its table's.
	joined bool
	source *lower.Source
}

// relation is a draft with named columns.
type relation struct {
	node   *plan.Node
	fields []field
	// order is the ORDER BY of a query. It matters only in the outermost one.
	order props.Ordering
	// expansion is set in an UNNEST.
	expansion *expansion
}

// nothing is the relation that stands in after an error.
func nothing() relation { return relation{node: lower.OneRow()} }

// environment is what a query can see outside itself.
type environment struct {
	outer *scope
	ctes  *cte
}

// scope is the place of an expression: the names that it sees and what it may hold.
type scope struct {
	environment
	block  *block
	fields []field
	// clause names the place in messages.
	clause string
	// condition is the whole clause, if it is one that keeps or drops rows.
	condition *pg.Node
	// stage receives the expression's subqueries.
	stage *lower.Stage
	// grouped is set where expressions come after any aggregation of the block.
	grouped bool
	// aliases makes the select list's names visible, and windows allows OVER.
	aliases, windows bool
	// item is the entry of the select list that is being bound.
	item *item
	// aliasUses are the aliases that are being spelt out, from the outermost.
	aliasUses []aliasUse
	// variables are the parameters of the lambdas around the expression.
	variables []variable
	// reads collects the columns that subqueries take from this scope.
	reads props.ColSet
	// byName indexes the fields by their names in lower case, once searching
	// has cost more than that would.
	byName   map[string][]field
	searches int
}

// reference is a name used in one scope, and found in that or one around it.
type reference struct{ from, owner *scope }

// candidates returns the fields that may have a name.
func (sc *scope) candidates(name string) []field {
	const manyFields, manySearches = 256, 32
	if sc.searches++; len(sc.fields) < manyFields || sc.searches < manySearches {
		return sc.fields
	}
	if sc.byName == nil {
		sc.byName = map[string][]field{}
		for _, f := range sc.fields {
			key := strings.ToLower(f.name)
			sc.byName[key] = append(sc.byName[key], f)
		}
	}
	return sc.byName[strings.ToLower(name)]
}

// inner returns the environment of a subquery in the scope.
func (sc *scope) inner() environment { return environment{outer: sc, ctes: sc.ctes} }

func (b *binder) id(s *lower.Source) props.ColID { return s.Col(b.columns) }

// read returns the value of a source. In Trino's dialect, one without a type is NULL, and so takes any.
func (b *binder) read(s *lower.Source) *plan.Scalar {
	value := s.Read(b.columns)
	if s.Scan != nil && declared.Padded(&s.Scan.Table.Columns[s.Index]) {
		b.padded = b.padded.With(value.Col)
	}
	if b.inTrino() && !b.opaque && value.Type.Kind == catalog.Unknown {
		return placeholder()
	}
	return value
}

func (r relation) sources() []*lower.Source {
	sources := make([]*lower.Source, len(r.fields))
	for i, f := range r.fields {
		sources[i] = f.source
	}
	return sources
}

// sameName reports whether a name in the query means the declared one. As in
// DuckDB, only the case of ASCII letters makes no difference.
func sameName(declared, used string) bool {
	if len(declared) != len(used) {
		return false
	}
	// Names that differ mostly do so at the end.
	for i := len(used) - 1; i >= 0; i-- {
		if a, b := declared[i], used[i]; a != b && (a|0x20 != b|0x20 || a|0x20 < 'a' || a|0x20 > 'z') {
			return false
		}
	}
	return true
}

// foldName returns what is the same for all spellings that [sameName] takes for one.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

// columnName is a column reference. Any catalog and schema are dropped.
type columnName struct{ table, name string }

func (c columnName) String() string {
	if c.table == "" {
		return c.name
	}
	return c.table + "." + c.name
}

// nameOf returns the parts of a reference. The name of a * is empty.
func nameOf(ref *pg.ColumnRef) columnName { return nameIn(ref.Fields) }

func nameIn(parts []*pg.Node) columnName {
	last := len(parts) - 1
	c := columnName{name: parts[last].GetString_().GetSval()}
	if last > 0 {
		c.table = parts[last-1].GetString_().GetSval()
	}
	return c
}

// bareName returns the name in n if it is a reference without a table.
func bareName(n *pg.Node) string {
	if ref := n.GetColumnRef(); ref != nil && len(ref.Fields) == 1 {
		return nameOf(ref).name
	}
	return ""
}

func (f *field) visibleFrom(table string) bool {
	if table == "" {
		return !f.hidden
	}
	return sameName(f.table, table)
}

// find returns the one field that c names, or nil. If there is none, a name may
// also differ in the case of its other letters.
func (b *binder) find(fields []field, c columnName) (*field, error) {
	f, err := b.findBy(sameName, fields, c)
	if f == nil && err == nil && utf8.RuneCountInString(c.name) < len(c.name) {
		return b.findBy(strings.EqualFold, fields, c)
	}
	for i := 0; f == nil && err == nil && b.renamedResults != nil && i < len(fields); i++ {
		if fields[i].visibleFrom(c.table) && b.renamedResults[fields[i].source] == c.name {
			f = &fields[i]
		}
	}
	return f, err
}

func (b *binder) findBy(same func(declared, used string) bool, fields []field, c columnName) (*field, error) {
	// A search of very many names counts against the limit on size.
	b.terms += len(fields)/1024 + len(c.name)/64
	var found *field
	for i := range fields {
		f := &fields[i]
		switch {
		case len(f.name) != len(c.name) || !f.visibleFrom(c.table) || !same(f.name, c.name):
		case found != nil && found.table == f.table && f.table != "":
			return nil, fmt.Errorf("column %q is ambiguous: %q has two of that name, or names two tables", c, f.table)
		case found != nil:
			return nil, fmt.Errorf("column %q is ambiguous: it may be %s or %s", c, columnName{found.table, found.name}, columnName{f.table, f.name})
		default:
			found = f
		}
	}
	return found, nil
}

// borrow returns an expression of owner, which is the scope or encloses it, for use in the scope.
func (sc *scope) borrow(owner *scope, s *plan.Scalar) *plan.Scalar {
	if owner != sc {
		s = owner.lift(s)
		owner.reads = owner.reads.Union(s.Cols())
	}
	if owner.block != sc.block {
		sc.block.outer = sc.block.outer.Union(s.Cols())
	}
	return s
}

// columnIn resolves c in one scope, or returns nil. A column comes before an
// alias of the select list, unless grouping has made the column unusable.
func (b *binder) columnIn(sc *scope, c columnName, at int32) (*plan.Scalar, error) {
	f, err := b.find(sc.candidates(c.name), c)
	if b.inTrino() {
		if it := sc.trinoOutput(c); it != nil {
			return b.aliased(sc, it)
		}
	} else if sc.aliases && c.table == "" && (f == nil || sc.block.prefersAlias(sc, f.source.ID)) {
		if it := sc.block.alias(c.name); it != nil {
			return b.aliased(sc, it)
		}
	}
	if f == nil {
		return nil, err
	}
	return b.input(sc, f.source, at), nil
}

func unknownColumn(sc *scope, c columnName) error {
	var tables, inTable, all []string
	for ; sc != nil; sc = sc.outer {
		for _, f := range sc.fields {
			if f.table != "" && (len(tables) == 0 || tables[len(tables)-1] != f.table) {
				tables = append(tables, f.table)
			}
			if all = append(all, f.name); c.table != "" && f.visibleFrom(c.table) {
				inTable = append(inTable, f.name)
			}
		}
		for _, it := range sc.block.items {
			if sc.aliases && it.alias && !it.busy {
				if c.table == "" && sameName(it.name, c.name) {
					return fmt.Errorf("%q is an alias, which in Trino's dialect only ORDER BY can use", c.name)
				}
				all = append(all, it.name)
			}
		}
	}
	switch {
	case c.table == "" && slices.ContainsFunc(tables, func(t string) bool { return sameName(t, c.name) }):
		return fmt.Errorf("%q is a table, and its whole row as a value is not supported; name its columns", c.name)
	case c.table == "":
		return fmt.Errorf("unknown column %q%s", c.name, words.Hint(c.name, all))
	case len(inTable) == 0:
		return fmt.Errorf("no table in FROM is called %q%s", c.table, words.Hint(c.table, tables))
	}
	return fmt.Errorf("table %q has no column %q%s", c.table, c.name, words.Hint(c.name, inTable))
}

// materialize returns a column of the scope's input that holds s.
func (b *binder) materialize(sc *scope, name string, s *plan.Scalar) props.ColID {
	if s.Col != 0 && !sc.block.outer.Has(s.Col) {
		return s.Col
	}
	if col := sc.stage.Find(s); col != 0 {
		return col
	}
	return sc.stage.Compute(b.columns, name, s)
}

// reusable returns an expression for the value of s that may be written
// several more times.
func (b *binder) reusable(sc *scope, s *plan.Scalar, times int) *plan.Scalar {
	if s.Volatile && len(sc.variables) > 0 {
		b.failf(0, "a lambda cannot test a volatile value twice, as BETWEEN, NULLIF and a simple CASE do")
	}
	if s.Volatile {
		return b.columns.Ref(b.materialize(sc, "operand", sc.lift(s)))
	}
	if b.terms += times * lower.Size(s); b.terms > maxTerms {
		b.tooLarge(nil, maxTerms, "expression terms")
		return placeholder()
	}
	return s
}
