package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/plan"
)

// Option changes what [Text] and [Tree] print.
type Option uint8

const (
	// ShapeOnly leaves out rows and costs, for tests that are not about them.
	ShapeOnly Option = 1
	// Sources adds where each estimate of rows came from.
	Sources Option = 2
)

const (
	// pageWidth is the width past which a line wraps.
	pageWidth = 120
	// leastWidth is the room that an operator gets however deep it is.
	leastWidth = 50
	// deepestIndent is the indentation past which a subtree starts again at the margin.
	deepestIndent = 120
)

// Text prints a plan fragment by fragment, from the one that returns the result.
// Each operator has its estimated rows and its own cost, without its inputs'.
// An exchange is paid for where its rows arrive.
func Text(w io.Writer, p *fragmenter.Plan, options ...Option) error {
	t := newPage(w, viewOf(p), "  ", options)
	t.paragraph("", t.summary(t.estimates))
	for _, note := range t.notes() {
		t.paragraph("", note)
	}
	if len(p.Sections) > 1 {
		t.sections()
	}
	receivers := receivers(p)
	for _, f := range p.Fragments {
		fmt.Fprintln(t.text)
		t.fragment(f, receivers[f.ID])
	}
	return t.text.Flush()
}

// Tree prints a logical or physical tree. With nil columns, each goes by its id.
func Tree(w io.Writer, root *plan.Node, columns *plan.Columns, options ...Option) error {
	whole := fragmenter.Plan{Columns: columns, Fragments: []*fragmenter.Fragment{{Root: root}}}
	t := newPage(w, view{columns: columns, names: whole.Namer()}, "", options)
	t.tree(root)
	return t.text.Flush()
}

// page writes text.
type page struct {
	view
	estimates, sources bool
	// indent goes before each line of a tree.
	indent string
	// text keeps its first error for Flush.
	text *bufio.Writer
}

func newPage(w io.Writer, v view, indent string, options []Option) *page {
	return &page{view: v, text: bufio.NewWriter(w), indent: indent, estimates: !slices.Contains(options, ShapeOnly), sources: slices.Contains(options, Sources)}
}

// paragraph writes a wrapped line, whose later parts hang below its first.
func (t *page) paragraph(indent, text string) { t.hang(indent, indent+"    ", text) }

// hang writes text after first, and the lines that it wraps to after rest.
func (t *page) hang(first, rest, text string) {
	for _, line := range words.Wrap(text, max(leastWidth, pageWidth-utf8.RuneCountInString(rest))) {
		_, _ = t.text.WriteString(first)
		_, _ = t.text.WriteString(line)
		_ = t.text.WriteByte('\n')
		first = rest
	}
}

// sections lists the sections in an order in which they can run. Those of one
// wave may run together.
func (t *page) sections() {
	for wave, ids := range t.plan.Waves() {
		for _, id := range ids {
			s, does := t.plan.Sections[id], "returns the result"
			if id != 0 {
				does = "writes " + plan.Describe(t.plan.Fragments[s.Fragments[0]].Root.Op, t.names)
			}
			text := fmt.Sprintf("Wave %d: section %d (%s) %s", wave+1, id, numbered("fragment", s.Fragments), does)
			if len(s.Needs) > 0 {
				text += ", after " + numbered("section", s.Needs)
			}
			t.paragraph(t.indent, text)
		}
	}
}

// receivers maps each fragment that streams its rows to the one that takes them.
func receivers(p *fragmenter.Plan) map[fragmenter.FragmentID]*fragmenter.Fragment {
	to := map[fragmenter.FragmentID]*fragmenter.Fragment{}
	for _, f := range p.Fragments {
		for _, source := range f.RemoteSources() {
			to[source.Fragment] = f
		}
	}
	return to
}

func (t *page) fragment(f, receiver *fragmenter.Fragment) {
	heading := t.heading(f)
	if t.estimates {
		heading += ", cost " + Number(f.Cost())
	}
	t.paragraph("", heading)
	if receiver != nil {
		t.paragraph(t.indent, fmt.Sprintf("Output partitioning: %s, to fragment %d", t.routing(f.Output), receiver.ID))
		if len(f.Output.Cols) > 0 {
			t.paragraph(t.indent, "Output layout: "+t.names.List(f.Output.Cols))
		}
	}
	t.tree(f.Root)
}

func (t *page) tree(root *plan.Node) {
	if t.estimates {
		t.columnHeads()
	}
	t.node(root, "", "")
}

func (t *page) columnHeads() {
	fmt.Fprintln(t.text, strings.TrimRight(t.margin("rows", "from", "cost"), " "))
}

// margin returns what goes to the left of the tree's lines.
func (t *page) margin(rows, source, cost string) string {
	if !t.estimates {
		return t.indent
	}
	if t.sources {
		rows = fmt.Sprintf("%7s %-9s", rows, source)
	}
	return fmt.Sprintf("%s%7s %7s  ", t.indent, rows, cost)
}

// node writes n after branch, and everything below it after trunk.
func (t *page) node(n *plan.Node, branch, trunk string) {
	if utf8.RuneCountInString(trunk) > deepestIndent {
		branch, trunk = "… ", "… "
	}
	name, arguments := t.operator(n)
	hanging := "     "
	if len(n.Inputs) > 0 {
		hanging = "│    "
	}
	t.hang(t.margin(Number(n.Logical.Rows), source(n), Number(n.Cost))+branch, t.margin("", "", "")+trunk+hanging, strings.TrimSpace(name+" "+arguments))
	for i, in := range n.Inputs {
		if i < len(n.Inputs)-1 {
			t.node(in, trunk+"├─ ", trunk+"│  ")
		} else {
			t.node(in, trunk+"└─ ", trunk+"   ")
		}
	}
}
