package explain

import (
	"fmt"
	"io"
	"slices"

	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/render"
)

// WriteDOT prints the memo for Graphviz. Each group is a box of its
// expressions, and of its goals with their winners and best losers. An edge
// leads to each group that it takes rows from, and the winning plan is bold.
func (m *Memo) WriteDOT(w io.Writer) error {
	var p page
	heading := []string{call("Memo", m.Query) + ": " + m.summary()}
	if note := m.note(); note != "" {
		heading = append(heading, note)
	}
	if !m.Complete {
		heading = append(heading, incomplete)
	}
	fmt.Fprintf(&p, "digraph memo {\n  label=%s;\n", words.Label(heading...))
	p.WriteString("  labelloc=t; labeljust=l; fontname=Helvetica;\n")
	p.WriteString("  node [shape=box, style=\"rounded,filled\", fillcolor=gray97, color=gray60, fontname=Helvetica, fontsize=10];\n")
	p.WriteString("  edge [dir=back, color=gray70];\n")
	shown := map[memo.GroupID]bool{}
	for _, g := range m.Groups {
		shown[g.ID] = true
	}
	const bold = "color=royalblue, penwidth=2.5"
	for i := range m.Groups {
		g, style := &m.Groups[i], ""
		inputs, winning := g.inputs()
		if slices.ContainsFunc(g.Goals, func(goal Goal) bool { return goal.InWinner }) {
			style = ", fillcolor=aliceblue, " + bold
		}
		fmt.Fprintf(&p, "  %v [label=%s%s];\n", g.ID, words.Label(g.box()...), style)
		for _, in := range inputs {
			switch {
			case !shown[in]:
			case slices.Contains(winning, in):
				fmt.Fprintf(&p, "  %v -> %v [%s, weight=10];\n", g.ID, in, bold)
			default:
				fmt.Fprintf(&p, "  %v -> %v;\n", g.ID, in)
			}
		}
	}
	p.WriteString("}\n")
	return p.writeTo(w)
}

// inputs returns the groups that g's expressions read, and those that the winning plan's do.
func (g *Group) inputs() (all, winning []memo.GroupID) {
	for _, x := range g.Exprs {
		if all = append(all, x.Inputs...); x.InWinner {
			winning = append(winning, x.Inputs...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all), winning
}

// box returns the lines of a group's box, which has room for only so many.
func (g *Group) box() []string {
	const mostExprs, mostGoals, mostChoices, width = 8, 4, 3, 80
	lines := []string{fmt.Sprintf("%v %s: %s", g.ID, g.Subject, rows(g.Rows)), ""}
	hidden := 0
	for i, x := range g.Exprs {
		if i < mostExprs || x.InWinner {
			lines = append(lines, fmt.Sprintf("%se%d %s %s", star(x.InWinner), x.ID, x.origin(), x.text()))
		} else {
			hidden++
		}
	}
	if hidden > 0 {
		lines = append(lines, "  and "+words.Count(hidden, "more expression"))
	}
	for _, goal := range g.Goals[:min(len(g.Goals), mostGoals)] {
		lines = append(lines, "", star(goal.InWinner)+"required "+goal.Required+":")
		verdict := "won"
		for _, c := range goal.Choices[:min(len(goal.Choices), mostChoices)] {
			lines = append(lines, fmt.Sprintf("      %s %s: %s", verdict, render.Number(c.Total), c.text()))
			verdict = "lost"
		}
		if more := len(goal.Choices) + goal.Omitted - mostChoices; len(goal.Choices) == 0 {
			lines = append(lines, "      no plan")
		} else if more = max(more, goal.Omitted); more > 0 {
			lines = append(lines, "      and "+words.Count(more, "dearer choice"))
		}
	}
	if more := len(g.Goals) - mostGoals; more > 0 {
		lines = append(lines, "", "  and "+words.Count(more, "more requirement"))
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > width {
			lines[i] = string(runes[:width]) + "…"
		}
	}
	return lines
}
