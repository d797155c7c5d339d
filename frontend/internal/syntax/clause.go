package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// This file puts clauses of DuckDB's that PostgreSQL lacks into its grammar.

var (
	// clauseWords start a clause of a query, or the next query.
	clauseWords  = strings.Fields("select from where group having window qualify order limit offset fetch for union intersect except ;")
	setOperators = []string{"union", "intersect", "except"}
	// closers end an operand, as names and constants do.
	closers = strings.Fields(") ] end null true false isnull notnull ? current_date current_timestamp")
	// joinForms are the words that PostgreSQL takes for an alias before JOIN.
	joinForms = []string{"semi", "anti", "asof"}
	// starForms follow a *.
	starForms = []string{"exclude", "replace", "rename", "except"}
)

// mayHaveJoinForm is a quick test of a text in lower case.
func mayHaveJoinForm(lower string) bool {
	return slices.ContainsFunc(joinForms, func(word string) bool {
		for _, rest, found := strings.Cut(lower, word); found; _, rest, found = strings.Cut(rest, word) {
			if rest != "" && !IsWordByte(rest[0]) {
				return true
			}
		}
		return false
	})
}

// joinForm respells the SEMI, ANTI or ASOF at token i, if it belongs to a join. Spark
// has LEFT before the first two.
func (r *respelling) joinForm(i int) {
	form, first, join := Semi+Form(slices.Index(joinForms, r.word(i))), i, i+1
	for form == AsOf && slices.Contains([]string{"inner", "left", "right", "full", "outer"}, r.word(join)) {
		join++
	}
	if form != AsOf && r.word(i-1) == "left" {
		first--
	}
	if r.word(join) == "join" && r.endsOperand(first-1) {
		r.standIn(first, i, form, " CROSS JOIN "+r.word(i))
	}
}

func (r *respelling) endsOperand(i int) bool {
	constants := []pg.Token{pg.Token_SCONST, pg.Token_ICONST, pg.Token_FCONST, pg.Token_PARAM}
	return i >= 0 && (r.isName(i) || r.word(i-1) == "." || slices.Contains(closers, r.word(i)) || slices.Contains(constants, r.tokens[i].Token))
}

// qualifiesByName reports whether the text may have QUALIFY (name), which PostgreSQL takes for a table's alias.
func (r *respelling) qualifiesByName() bool {
	for i := range r.tokens {
		if r.word(i) == "qualify" && r.word(i+1) == "(" && r.endsOperand(i-1) {
			return true
		}
	}
	return false
}

// clauses respells those of every query in the text.
func (r *respelling) clauses() {
	// within has the latest clause of each bracket, by the token that opens it.
	within := map[int]string{}
	// stars has the tokens that end a *, or a list after one.
	stars := map[int]bool{}
	for i := range r.tokens {
		bracket, word := r.partner[i], r.word(i)
		if word == ")" || word == "]" {
			r.endClause(within[bracket], i)
			continue
		}
		switch clause := within[bracket]; {
		case word == "*" && clause == "select":
			stars[i] = r.startsEntry(i) || r.word(i-1) == "."
		case stars[i-1] && slices.Contains(starForms, word):
			stars[r.starList(i)] = true
		case word == "all" && r.word(i-1) == "by" && (clause == "group" || clause == "order"):
			r.standIn(i, i, All, `"all"`)
		case word == "filter" && r.word(i-1) == ")" && r.word(i+1) == "(" && r.word(i+2) != "where":
			r.insert(r.tokens[i+1].End, "WHERE ")
		case word == "by" && r.word(i+1) == "name":
			r.byName(i)
		case word == "," && (r.word(i+1) == "]" || r.word(i+1) == ")" && r.word(bracket-1) == "in"):
			r.replace(i, i, " ")
		case r.startsClause(i, clause):
			r.endClause(clause, i)
			r.startClause(i, clause)
			within[bracket] = word
		}
	}
	r.endClause(within[-1], len(r.tokens))
}

// startsClause reports whether token i does, after the given clause.
func (r *respelling) startsClause(i int, after string) bool {
	switch word, before := r.word(i), r.word(i-1); {
	case word == "with":
		return after != "" && slices.Contains([]string{"data", "no", "check", "local"}, r.word(i+1))
	case !slices.Contains(clauseWords, word) || before == "." || before == "as" && after != "" && word != "select":
		return false
	case word == "from":
		return after == "select" && before != "distinct" || r.startsQuery(i)
	case word == "group" || word == "order":
		return after != "" && r.word(i+1) == "by"
	case word == "qualify":
		return after != "" && after != "select" && after != "qualify" && (r.endsOperand(i-1) || before == "all")
	}
	return true
}

// startsQuery reports whether the FROM at token i stands where SELECT would.
func (r *respelling) startsQuery(i int) bool {
	if first := r.word(0); r.partner[i] < 0 && (first == "create" || first == "insert") && r.word(i-1) != "distinct" {
		return true
	}
	switch r.word(i - 1) {
	case "name":
		return r.word(i-2) == "by"
	case "distinct":
		return slices.Contains(setOperators, r.word(i-2))
	case "(":
		return r.word(i-2) != "trim"
	case ")":
		return r.word(r.partner[i-1]-1) == "as" || r.word(r.partner[i-1]-1) == "materialized"
	}
	return i == 0 || r.word(i-1) == "all" || slices.Contains(setOperators, r.word(i-1))
}

func (r *respelling) startClause(i int, after string) {
	switch word := r.word(i); {
	case word == "from" && after != "select":
		r.insert(r.tokens[i].Start, " SELECT * ")
	case word == "qualify" && after == "window":
		r.standIn(i, i, Qualify, `, "qualify clause" AS (PARTITION BY (`)
	case word == "qualify":
		r.standIn(i, i, Qualify, `WINDOW "qualify clause" AS (PARTITION BY (`)
	}
}

// endClause ends the clause before token i.
func (r *respelling) endClause(clause string, i int) {
	switch {
	case clause == "qualify":
		r.insert(r.tokens[i-1].End, ")) ")
	case r.word(i-1) == "," && (clause == "select" || clause == "group" || clause == "order"):
		r.replace(i-1, i-1, " ")
	}
}

// startsEntry reports whether token i is the first of an entry of its select list.
func (r *respelling) startsEntry(i int) bool {
	before := r.word(i - 1)
	return slices.Contains([]string{"select", "distinct", "all", ","}, before) || before == ")" && r.word(r.partner[i-1]-1) == "on"
}

// starList respells the clause of a * that starts at token i, and returns its last token.
func (r *respelling) starList(i int) (last int) {
	form := Exclude + Form(slices.Index(starForms, r.word(i))%3)
	switch {
	case r.word(i+1) == "(" && r.partner[i+1] > i:
		r.standIn(i, i+1, form, ", (SELECT ")
		if last = r.partner[i+1]; r.word(last-1) == "," {
			r.replace(last-1, last-1, " ")
		}
	case form == Exclude && r.isName(i+1):
		for last = i + 1; r.word(last+1) == "." && last+2 < len(r.tokens); {
			last += 2
		}
		r.standIn(i, i, form, ", (SELECT ")
		r.insert(r.tokens[last].End, ")")
	}
	return last
}

// byName respells the BY NAME at token i, if it belongs to a UNION.
func (r *respelling) byName(i int) {
	switch before := r.word(i - 1); {
	case before == "union":
		r.standIn(i, i+1, ByName, `TABLE "by name" UNION`)
	case r.word(i-2) == "union":
		r.standIn(i, i+1, ByName, `TABLE "by name" UNION `+before)
	}
}
