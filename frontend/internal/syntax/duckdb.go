package syntax

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// This file puts expressions of DuckDB's that PostgreSQL lacks into its grammar.

// mayHaveDuckDBForms is a quick test of a text in lower case. A bracket after a quote is never respelt.
func mayHaveDuckDBForms(lower string) bool {
	for i := 1; i < len(lower); i++ {
		switch before, c := lower[i-1], lower[i]; {
		case c == '[' && before != '\'' || c == '?' || c == '>' && before == '-' || c == before && (c == '/' || c == '*'):
			return true
		case (c == '-' || c == '+') && strings.IndexByte("=%^|&~", before) >= 0:
			return true
		}
	}
	has := func(word string) bool { return strings.Contains(lower, word) }
	return slices.ContainsFunc([]string{"interval", "try_cast", "lambda", "ignore", "respect", "qualify"}, has) || mayHaveJoinForm(lower)
}

// expressions respells those of the text.
func (r *respelling) expressions() {
	for i, t := range r.tokens {
		switch word := r.word(i); {
		case word == "->":
			r.arrow(i)
		case t.Token == pg.Token_Op:
			r.operator(i)
		case word == "lambda":
			r.lambda(i)
		case word == "[":
			r.bracket(i)
		case (word == "ignore" || word == "respect") && r.word(i+1) == "nulls":
			r.nullTreatment(i)
		case word == "try_cast" && r.word(i+1) == "(":
			r.standIn(i, i, TryCast, "CAST")
		case word == "interval":
			r.interval(i)
		case slices.Contains(joinForms, word):
			r.joinForm(i)
		}
	}
}

// operator parts what PostgreSQL reads as one operator: the signs after it, and parameters.
func (r *respelling) operator(i int) {
	if first := r.word(0); (first == "create" || first == "alter") && strings.Contains(r.word(i), "?") {
		return // A definition has no parameters, but may have PostgreSQL's JSON operators.
	}
	start := int(r.tokens[i].Start)
	for n, run := range strings.Split(r.word(i), "?") {
		if n > 0 {
			r.parameters++
			r.edits = append(r.edits, edit{start - 1, start, " $" + strconv.Itoa(r.parameters) + " ", Plain})
		}
		name := strings.TrimRight(run, "+-")
		switch name {
		case "**":
			r.edits = append(r.edits, edit{start, start + 2, "^ ", Plain})
		case "//":
			r.edits = append(r.edits, edit{start, start + 2, "/ ", IntegerDivision})
		}
		for sign := len(name); sign < len(run); sign++ {
			r.insert(int32(start+sign), " ")
		}
		start += len(run) + 1
	}
}

// body brackets the rest of the argument after token i.
func (r *respelling) body(i int) {
	end := i + 1
	for ; end < len(r.tokens) && r.word(end) != "," && r.word(end) != ")"; end++ {
		if word := r.word(end); word == "(" || word == "[" {
			end = max(end, r.partner[end])
		}
	}
	if end < len(r.tokens) {
		r.insert(r.tokens[i].End, "(")
		r.insert(r.tokens[end].Start, ")")
	}
}

// lambda respells "lambda x, y: body" as "(x, y) -> (body)".
func (r *respelling) lambda(i int) {
	colon := i + 2
	for r.isName(colon-1) && r.word(colon) == "," && r.word(colon+1) != "lambda" {
		colon += 2
	}
	if r.isName(colon-1) && r.word(colon) == ":" {
		r.replace(i, i, "(")
		r.replace(colon, colon, ") -> ")
		r.body(colon)
	}
}

// sizedTypes may be followed by a size and then the bounds of an array.
const sizedTypes = " varchar char character varying numeric decimal bit timestamp time "

// bracket respells the list [1, 2], and brackets a call or a list before its subscript.
func (r *respelling) bracket(i int) {
	switch before := r.word(i - 1); {
	case before == ")" && r.isName(r.partner[i-1]-1) && !strings.Contains(sizedTypes, " "+r.word(r.partner[i-1]-1)+" ") && r.word(i+1) != "]":
		r.insert(r.tokens[r.partner[i-1]-1].Start, "(")
		r.insert(r.tokens[i].Start, ")")
	case r.startsList(i):
		start, word := r.tokens[i].Start, "ARRAY"
		if before == "array" {
			start, word = r.tokens[i-1].Start, ""
		}
		if end := r.partner[i]; end > 0 && r.word(end+1) == "[" {
			word = "(" + word
			r.insert(r.tokens[end].End, ")")
		}
		r.insert(start, " "+word)
	}
}

func (r *respelling) startsList(i int) bool {
	before := r.word(i - 1)
	return before != ")" && before != "]" && before != "end" && r.word(i-2) != "." && !r.isName(i-1) && !strings.HasPrefix(before, "'") && !strings.HasPrefix(before, "$")
}

// nullTreatment moves IGNORE NULLS, from inside a call or after it, to where the
// syntax tree has a schema. RESPECT NULLS is what calls do anyway.
func (r *respelling) nullTreatment(i int) {
	open := r.partner[i]
	if r.word(i+2) == "over" && r.word(i-1) == ")" {
		open = r.partner[i-1]
	} else if r.word(i+2) != ")" || r.word(i+3) != "over" {
		return
	}
	if !r.isName(open - 1) {
		return
	}
	if r.replace(i, i+1, ""); r.word(i) == "ignore" {
		r.insert(r.tokens[open-1].Start, `"ignore nulls".`)
	}
}

// interval respells interval 3 day and interval '2' weeks as literals, and interval (n) day as a
// product with the whole part of n.
func (r *respelling) interval(i int) {
	last := i + 1
	if r.word(last) == "(" {
		last = max(last, r.partner[last])
	}
	count, unit := strings.Trim(r.word(i+1), "'"), strings.TrimSuffix(r.word(last+1), "s")
	switch {
	case !isUnit(unit) || r.word(last+2) == "to" || r.word(last+2) == "(":
	case isWhole(count):
		r.replace(last, last+1, "'"+count+" "+unit+"'")
	case count == "(" && !strings.HasSuffix(unit, "second"):
		r.replace(i, i, "(CAST(trunc(CAST(")
		r.replace(last+1, last+1, " AS double)) AS integer) * interval '1 "+unit+"')")
	}
}

func isWhole(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

func isUnit(word string) bool {
	return slices.Contains([]string{
		"millennium", "century", "decade", "year", "quarter", "month", "week", "day",
		"hour", "minute", "second", "millisecond", "microsecond",
	}, word)
}
