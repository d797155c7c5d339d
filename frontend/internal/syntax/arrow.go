package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/plan/function"
)

// This file tells the arrow of a lambda from the one that extracts JSON. In DuckDB
// both bind more loosely than any operator, and in PostgreSQL as || does.

var (
	// starters are followed by the start of an expression.
	starters = strings.Fields("( [ , : select distinct where on by having case when then else")
	// testers make a boolean of what is before them.
	testers = strings.Fields("= == <> != < <= > >= is isnull notnull in like ilike similar between not and or")
	// tight are the symbols that bind more tightly than an arrow in both grammars, and the arrows.
	tight = strings.Fields(". :: + - * / % ^ -> ->>")
)

// arrow brackets the body of x -> body, which PostgreSQL would end at a comparison, or
// marks an arrow that extracts JSON. The binder refuses any other.
func (r *respelling) arrow(i int) {
	if r.followsArgument(i) {
		if f := function.Lookup(r.word(r.partner[i] - 1)); f == nil {
			return
		} else if f.TakesLambda() {
			r.body(i)
			return
		}
	}
	c := r.chains[r.partner[i]]
	if i >= c.end {
		c = r.chainAround(i)
		r.chains[r.partner[i]] = c
	}
	if c.certain {
		r.standIn(i, i, JSONArrow, "->")
	}
}

// chain is a run of operands and tight operators, up to the token end. It is
// certain if its arrows have one reading.
type chain struct {
	end     int
	certain bool
}

func (r *respelling) chainAround(i int) chain {
	first, last := r.chainEnd(i, -1), r.chainEnd(i, 1)
	whole := slices.Contains(starters, r.word(first-1)) && r.endsExpression(last+1)
	// DuckDB would take such a test for the key, and fail.
	tested := slices.Contains(testers, r.word(last+1))
	return chain{last + 1, (whole || tested) && !slices.Contains(tight, r.word(last))}
}

// followsArgument reports whether token i follows the first name or brackets of a call's argument.
func (r *respelling) followsArgument(i int) bool {
	start, callee := i-1, r.partner[i]-1
	if r.word(start) == ")" {
		start = r.partner[start]
	}
	// Keywords that may name a column, such as coalesce, name no function.
	return (r.word(start-1) == "(" || r.word(start-1) == ",") && r.isName(callee) && r.tokens[callee].KeywordKind != pg.KeywordKind_COL_NAME_KEYWORD
}

// chainEnd returns the furthest token of a chain, in a direction from its arrow i.
func (r *respelling) chainEnd(i, step int) int {
	for {
		next := i + step
		if next < 0 || next >= len(r.tokens) {
			return i
		}
		switch word, kind := r.word(next), r.tokens[next].Token; {
		case step > 0 && (word == "(" || word == "[") && r.partner[next] > next, step < 0 && (word == ")" || word == "]") && r.partner[next] >= 0:
			i = r.partner[next]
		case r.isName(next) && word != "operator", word == "cast", slices.Contains(tight, word), kind == pg.Token_SCONST, kind == pg.Token_ICONST, kind == pg.Token_PARAM:
			i = next
		default:
			return i
		}
	}
}

// endsExpression reports whether token i ends an expression, or is a tester.
func (r *respelling) endsExpression(i int) bool {
	word := r.word(i)
	return i == len(r.tokens) || slices.Contains([]string{")", "]", ",", ";"}, word) || r.tokens[i].KeywordKind != pg.KeywordKind_NO_KEYWORD && word != "collate" && word != "operator"
}
