package explain

import (
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/render"
)

const (
	pageWidth = 120
	// fewSteps is how much of a difference is shown where there are many.
	fewSteps = 3
)

const incomplete = "Incomplete: the search ran out of budget, so there may be cheaper plans than the winner and those below."

// page collects text.
type page struct{ strings.Builder }

// line writes text after margin, and wraps it to hang below itself.
func (p *page) line(margin, text string) {
	const hang, leastWidth = 4, 40
	indent := utf8.RuneCountInString(margin)
	for _, part := range words.Wrap(text, max(leastWidth, pageWidth-indent-hang)) {
		p.WriteString(strings.TrimRight(margin+part, " ") + "\n")
		margin = strings.Repeat(" ", indent+hang)
	}
}

func (p *page) linef(margin, format string, args ...any) {
	p.line(margin, fmt.Sprintf(format, args...))
}

func (p *page) gap() { p.WriteByte('\n') }

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

// title starts a page that is about a query, which may have no name.
func (p *page) title(what, query, rest string, complete bool) {
	if query != "" {
		what += " for " + query
	}
	p.line("", what+": "+rest)
	if !complete {
		p.line("", incomplete)
	}
}

// margin spells how far a cost is from another, as in "+1.2M, +3.4%".
func margin(cost, base float64) string {
	if sameCost(cost, base) {
		return "a tie"
	}
	text := signed(cost - base)
	switch percent := 100 * (cost - base) / base; {
	case base == 0:
		return text
	case percent >= 100:
		times := cost / base
		if times < 100 {
			return fmt.Sprintf("%s, %.1fx", text, times)
		}
		return fmt.Sprintf("%s, %sx", text, render.Number(times))
	case math.Abs(percent) < 0.01:
		return text + ", under 0.01%"
	case math.Abs(percent) < 10:
		return fmt.Sprintf("%s, %+.2g%%", text, percent)
	default:
		return fmt.Sprintf("%s, %+.0f%%", text, percent)
	}
}

func signed(x float64) string {
	if x < 0 {
		return "-" + render.Number(-x)
	}
	return "+" + render.Number(x)
}

func rows(x float64) string {
	if render.Number(x) == "1" {
		return "1 row"
	}
	return render.Number(x) + " rows"
}

// call spells an operator with its arguments.
func call(operator, arguments string) string { return strings.TrimSpace(operator + " " + arguments) }

func (s Step) text() string {
	if s.TooLarge {
		return s.Operator + ", which does not fit in memory"
	}
	return s.Operator
}

// difference leaves out what is free. It writes about that many added operators, as many removed ones,
// and the sum of the rest.
func (p *page) difference(indent string, d Difference, most int) {
	others, sum := 0, 0.0
	write := func(steps []Step, sign string, direction float64) {
		for i, s := range steps {
			if s.Cost == 0 {
				continue
			}
			if i < most || i == most && len(steps) == most+1 {
				p.linef(fmt.Sprintf("%s%7s  ", indent, sign+render.Number(s.Cost)), "%s (%s)", s.text(), rows(s.Rows))
			} else {
				others, sum = others+1, sum+direction*s.Cost
			}
		}
	}
	write(d.Added, "+", 1)
	write(d.Removed, "-", -1)
	if others > 0 {
		p.line(fmt.Sprintf("%s%7s  ", indent, signed(sum)), words.Count(others, "smaller change"))
	}
}
