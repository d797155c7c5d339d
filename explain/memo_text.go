package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/render"
)

// WriteText prints each group with its expressions, and each of its goals with
// the winner and the losers.
func (m *Memo) WriteText(w io.Writer) error {
	var p page
	p.title("Memo", m.Query, m.summary(), m.Complete)
	if note := m.note(); note != "" {
		p.line("", note)
	}
	p.line("", "A * marks what is in the winning plan. Choices show their total cost, then their own.")
	for i := range m.Groups {
		p.gap()
		p.group(&m.Groups[i])
	}
	return p.writeTo(w)
}

func (m *Memo) summary() string {
	return fmt.Sprintf("%s, %s; the root is %v, and the winner costs %s",
		words.Count(m.TotalGroups, "group"), words.Count(m.TotalExprs, "expression"), m.Root, render.Number(m.Cost))
}

// note says what was left out.
func (m *Memo) note() string {
	switch {
	case m.Truncated:
		return fmt.Sprintf("Showing the %s nearest to the winning plan, in %s; there are more.",
			words.Count(len(m.ids), "requirement"), words.Count(len(m.Groups), "group"))
	case len(m.Groups) < m.TotalGroups:
		return fmt.Sprintf("Showing %s.", words.Count(len(m.Groups), "group"))
	}
	return ""
}

func star(set bool) string {
	if set {
		return "* "
	}
	return "  "
}

func (p *page) group(g *Group) {
	p.linef("", "%v %s: %s of %s bytes", g.ID, g.Subject, rows(g.Rows), render.Number(g.Width))
	var keys, equal []string
	for _, key := range g.Keys {
		keys = append(keys, "("+strings.Join(key, ", ")+")")
	}
	for _, class := range g.Equal {
		equal = append(equal, strings.Join(class, " = "))
	}
	notNull := g.NotNull
	if len(notNull) > 1 && len(notNull) == len(g.Columns) {
		notNull = []string{"all"}
	}
	for i, list := range [][]string{g.Columns, keys, equal, g.Constant, notNull} {
		if len(list) > 0 {
			p.line(fmt.Sprintf("    %-10s", []string{"columns", "keys", "equal", "constant", "not null"}[i]), strings.Join(list, ", "))
		}
	}
	for _, x := range g.Exprs {
		p.line(fmt.Sprintf("  %s%-10s", star(x.InWinner), fmt.Sprint("e", x.ID)), x.text()+"  "+x.origin())
	}
	for i := range g.Goals {
		p.goal(&g.Goals[i])
	}
}

// text spells the expression, as in "Join(G1, G2) inner on (a = b)".
func (x *Expr) text() string {
	if len(x.Inputs) == 0 {
		return call(x.Operator, x.Arguments)
	}
	inputs := make([]string, len(x.Inputs))
	for i, in := range x.Inputs {
		inputs[i] = in.String()
	}
	return call(x.Operator+"("+strings.Join(inputs, ", ")+")", x.Arguments)
}

func (x *Expr) origin() string {
	if x.Rule == "" {
		return "[query]"
	}
	return "[" + x.Rule + "]"
}

func (p *page) goal(g *Goal) {
	if len(g.Choices) == 0 {
		p.linef("    ", "required %s: no plan", g.Required)
		return
	}
	p.linef("  "+star(g.InWinner), "required %s:", g.Required)
	const below = "                            "
	for i := range g.Choices {
		c, verdict := &g.Choices[i], "lost"
		if i == 0 {
			verdict = "won"
		}
		p.line(fmt.Sprintf("      %-4s %7s %7s  ", verdict, render.Number(c.Total), render.Number(c.Cost)), c.text())
		if c.Lost != "" {
			p.line(below+"  ", c.Lost)
		}
	}
	if g.Omitted > 0 {
		p.linef("      ", "and %s", words.Count(g.Omitted, "dearer choice"))
	}
}

// text spells the choice with what it asks of each input. An expression's
// arguments are left to the list of expressions.
func (c *Choice) text() string {
	text := "[enforcer " + c.Enforcer + "] " + call(c.Operator, c.Arguments)
	if c.Expr != nil {
		if text = fmt.Sprintf("e%d %s", *c.Expr, c.Operator); len(c.Inputs) == 0 {
			return call(text, c.Arguments)
		}
	}
	inputs := make([]string, len(c.Inputs))
	for i, in := range c.Inputs {
		inputs[i] = fmt.Sprintf("%v [%s] %s", in.Group, in.Required, render.Number(in.Cost))
	}
	return text + " over " + strings.Join(inputs, ", ")
}
