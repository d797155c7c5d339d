package bind

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weir/weir/frontend/internal/syntax"
	"github.com/weir/weir/plan"
)

// spelt returns an alias in the letter case in which it was typed, which the
// parser has lost. The entry that it names starts at the given offset.
func (b *binder) spelt(alias string, from int32) string {
	const reach = 4096
	if alias != strings.ToLower(alias) {
		return alias
	}
	text := b.sql.Text[max(0, int(from)):]
	text = text[:min(len(text), reach)]
	found, previous := alias, ""
	for at, depth := 0, 0; at < len(text) && depth >= 0; {
		word := text[at : at+tokenLength(text[at:])]
		switch at += len(word); {
		case word == "(" || word == "[":
			depth++
		case word == ")" || word == "]":
			depth--
		case depth > 0 || word[0] <= ' ':
			continue
		case word == "," || strings.EqualFold(word, "from") && !strings.EqualFold(previous, "distinct"):
			return found
		case strings.EqualFold(strings.Trim(word, `"`), alias):
			if found = strings.Trim(word, `"`); strings.EqualFold(previous, "as") {
				return found
			}
		}
		previous = word
	}
	return found
}

// tokenLength returns the length of the word, quoted text or byte that starts a text.
func tokenLength(text string) int {
	if text[0] == '\'' || text[0] == '"' {
		return strings.IndexByte(text[1:], text[0]) + 2
	}
	n := 0
	for n < len(text) && syntax.IsWordByte(text[n]) {
		n++
	}
	return max(n, 1)
}

// heading returns the name of an entry that has no alias: a column's declared
// name, or the expression as DuckDB prints it.
func (b *binder) heading(fields []field, n *pg.Node) string {
	if ref := n.GetColumnRef(); ref != nil {
		if f, _ := b.find(fields, nameOf(ref)); f != nil {
			return f.name
		}
		return nameOf(ref).name
	}
	var p printer
	p.node(n)
	if p.Len() > maxHeading {
		return strings.ToValidUTF8(p.String()[:maxHeading], "") + "..."
	}
	return p.String()
}

// printer spells expressions for headings. It abbreviates subqueries, window
// definitions and whatever goes past maxHeading bytes.
type printer struct{ strings.Builder }

const maxHeading = 400

// printf writes the format with each % replaced by the next node.
func (p *printer) printf(format string, nodes ...*pg.Node) {
	for _, n := range nodes {
		var before string
		before, format, _ = strings.Cut(format, "%")
		p.WriteString(before)
		p.node(n)
	}
	p.WriteString(format)
}

func (p *printer) list(open string, nodes []*pg.Node, separator, end string) {
	p.WriteString(open)
	for i, n := range nodes {
		if i > 0 {
			p.WriteString(separator)
		}
		if p.node(n); p.Len() > maxHeading {
			break
		}
	}
	p.WriteString(end)
}

func (p *printer) node(n *pg.Node) {
	if p.Len() > maxHeading {
		return
	}
	switch v := n.GetNode().(type) {
	case nil:
	case *pg.Node_ColumnRef:
		p.WriteString(strings.Join(identifiers(v.ColumnRef.Fields), "."))
	case *pg.Node_AConst:
		p.constant(v.AConst)
	case *pg.Node_AExpr:
		p.operator(v.AExpr)
	case *pg.Node_BoolExpr:
		if v.BoolExpr.Boolop == pg.BoolExprType_NOT_EXPR {
			p.printf("(NOT %)", v.BoolExpr.Args...)
		} else {
			p.list("(", v.BoolExpr.Args, " "+strings.TrimSuffix(v.BoolExpr.Boolop.String(), "_EXPR")+" ", ")")
		}
	case *pg.Node_NullTest:
		p.printf("(% "+strings.ReplaceAll(v.NullTest.Nulltesttype.String(), "_", " ")+")", v.NullTest.Arg)
	case *pg.Node_FuncCall:
		p.call(v.FuncCall)
	case *pg.Node_CoalesceExpr:
		p.list("COALESCE(", v.CoalesceExpr.Args, ", ", ")")
	case *pg.Node_MinMaxExpr:
		p.list(minMaxName(v.MinMaxExpr)+"(", v.MinMaxExpr.Args, ", ", ")")
	case *pg.Node_GroupingFunc:
		p.list("GROUPING(", v.GroupingFunc.Args, ", ", ")")
	case *pg.Node_TypeCast:
		typ, _ := Type(v.TypeCast.TypeName, "")
		p.printf("CAST(% AS "+strings.ToUpper(typ.String())+")", v.TypeCast.Arg)
	case *pg.Node_CaseExpr:
		p.caseExpr(v.CaseExpr)
	case *pg.Node_AIndirection:
		p.indirection(v.AIndirection)
	case *pg.Node_AArrayExpr:
		p.list("[", v.AArrayExpr.Elements, ", ", "]")
	case *pg.Node_RowExpr:
		p.list("row(", v.RowExpr.Args, ", ", ")")
	case *pg.Node_NamedArgExpr:
		p.printf(v.NamedArgExpr.Name+" := %", v.NamedArgExpr.Arg)
	case *pg.Node_ParamRef:
		fmt.Fprint(p, "$", v.ParamRef.Number)
	case *pg.Node_SubLink:
		p.WriteString("(SELECT ...)")
	case *pg.Node_SqlvalueFunction:
		p.WriteString(strings.ToLower(strings.TrimPrefix(v.SqlvalueFunction.Op.String(), "SVFOP_")))
	default:
		p.WriteString("...")
	}
}

func (p *printer) indirection(e *pg.A_Indirection) {
	p.node(e.Arg)
	for _, step := range e.Indirection {
		switch index := step.GetAIndices(); {
		case p.Len() > maxHeading:
		case index == nil:
			p.WriteString("." + step.GetString_().GetSval())
		case index.IsSlice:
			p.printf("[%:%]", index.Lidx, index.Uidx)
		default:
			p.printf("[%]", index.Uidx)
		}
	}
}

func (p *printer) constant(c *pg.A_Const) {
	if number := c.GetFval(); number != nil {
		p.WriteString(number.Fval)
	} else if s, err := constant(c); err == nil {
		p.WriteString(s.String())
	}
}

func (p *printer) operator(e *pg.A_Expr) {
	name, list := lastWord(e.Name), e.Rexpr.GetList().GetItems()
	switch {
	case e.Lexpr == nil:
		p.WriteString(name)
		p.printf("(%)", e.Rexpr)
		return
	case e.Kind == pg.A_Expr_Kind_AEXPR_NULLIF:
		p.printf(`"nullif"(%, %)`, e.Lexpr, e.Rexpr)
		return
	case e.Kind == pg.A_Expr_Kind_AEXPR_IN:
		name = map[bool]string{true: "IN", false: "NOT IN"}[name == "="]
	case e.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT:
		name = "IS DISTINCT FROM"
	case e.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		name = "IS NOT DISTINCT FROM"
	case name == string(plan.Ne):
		name = "!="
	}
	p.printf("(% ", e.Lexpr)
	p.WriteString(strings.ToUpper(name))
	switch {
	case e.Kind == pg.A_Expr_Kind_AEXPR_IN:
		p.list(" (", list, ", ", "))")
	case list != nil:
		p.list(" ", list, " AND ", ")")
	default:
		p.printf(" %)", e.Rexpr)
	}
}

func (p *printer) call(c *pg.FuncCall) {
	open := lastWord(c.Funcname) + "("
	switch {
	case c.AggStar && c.Over == nil:
		open = "count_star("
	case c.AggDistinct:
		open += "DISTINCT "
	}
	p.list(open, c.Args, ", ", ")")
	if c.AggFilter != nil {
		p.printf(" FILTER (WHERE %)", c.AggFilter)
	}
	if c.Over != nil {
		p.WriteString(" OVER (...)")
	}
}

func (p *printer) caseExpr(e *pg.CaseExpr) {
	p.WriteString("CASE ")
	for _, n := range e.Args {
		switch when := n.GetCaseWhen(); {
		case p.Len() > maxHeading:
		case e.Arg == nil:
			p.printf(" WHEN (%) THEN (%)", when.Expr, when.Result)
		default:
			p.printf(" WHEN ((% = %)) THEN (%)", e.Arg, when.Expr, when.Result)
		}
	}
	if e.Defresult == nil {
		p.WriteString(" ELSE NULL END")
	} else {
		p.printf(" ELSE % END", e.Defresult)
	}
}
