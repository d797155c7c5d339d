package explain

import (
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/render"
)

// WriteText prints the firings in order, and then a table of the rules.
func (t *Trace) WriteText(w io.Writer) error {
	var p page
	p.title("Trace", t.Query, fmt.Sprintf("cost %s, planned in %s with tracing on", render.Number(t.Cost), milliseconds(t.Elapsed)), t.Complete)
	if len(t.Firings) > 0 {
		p.gap()
	}
	for _, f := range t.Firings {
		heading := f.Rule + " rewrote the query"
		if f.Kind == Rule {
			heading = f.Rule + " on " + f.Match
		}
		p.line(fmt.Sprintf("%5d  ", f.Step), heading)
		for _, text := range f.Removed {
			p.line("         - ", text)
		}
		for _, text := range f.Added {
			p.line("         + ", text)
		}
	}
	p.gap()
	width := len("name")
	for _, r := range t.Rules {
		width = max(width, utf8.RuneCountInString(words.Visible(r.Rule)))
	}
	const row = "%-*s  %-8s %8v %8v %8v %10v %10v\n"
	fmt.Fprintf(&p, row, width, "name", "kind", "tried", "fired", "added", "in winner", "time")
	for _, r := range t.Rules {
		added, won, elapsed := strconv.Itoa(r.Added), strconv.Itoa(r.InWinner), milliseconds(r.Elapsed)
		switch r.Kind {
		case Rewrite:
			added, won = "-", "-"
		case Enforcer:
			added, elapsed = "-", "-"
		default:
		}
		fmt.Fprintf(&p, row, width, words.Visible(r.Rule), r.Kind, r.Tried, r.Fired, added, won, elapsed)
	}
	return p.writeTo(w)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
