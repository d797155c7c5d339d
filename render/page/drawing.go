package page

import (
	"github.com/weir/weir/explain"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/render"
)

// drawing is a plan in words and figures. The page's script lays it out.
type drawing struct {
	Cost float64 `json:"cost"`
	// Sections are in the reverse of an order in which they can run, so that
	// rows always flow up the page.
	Sections  []section  `json:"sections"`
	Fragments []fragment `json:"fragments"`
}

type section struct {
	ID    fragmenter.SectionID   `json:"id"`
	Root  fragmenter.FragmentID  `json:"root"`
	Table fragmenter.TableID     `json:"table,omitempty"`
	Needs []fragmenter.SectionID `json:"needs,omitempty"`
}

type fragment struct {
	ID           fragmenter.FragmentID `json:"id"`
	Partitioning fragmenter.Handle     `json:"partitioning"`
	Lifespans    int                   `json:"lifespans"`
	// Kind is that of the output's routing, which Routing spells in full.
	Kind    plan.RouteKind `json:"kind"`
	Routing string         `json:"routing"`
	Root    step           `json:"root"`
}

// step is an operator.
type step struct {
	Name      string  `json:"name"`
	Arguments string  `json:"arguments,omitempty"`
	Rows      float64 `json:"rows"`
	Cost      float64 `json:"cost"`
	Join      bool    `json:"join,omitempty"`
	// Differs is set on a join or an exchange that the other plan lacks.
	Differs bool `json:"differs,omitempty"`
	// From is the fragment that sends the rows or, if Stored is set, that
	// finishes their table.
	From   fragmenter.FragmentID `json:"from,omitempty"`
	Stored bool                  `json:"stored,omitempty"`
	Group  memo.GroupID          `json:"group,omitempty"`
	Goal   explain.GoalID        `json:"goal,omitempty"`
	Inputs []step                `json:"inputs,omitempty"`
}

// drawer makes the steps of one plan.
type drawer struct {
	plan    *fragmenter.Plan
	labels  render.Labels
	differs map[*plan.Node]bool
	links   links
}

// draw describes p, and marks where it differs from other.
func draw(p, other *fragmenter.Plan, links links) *drawing {
	d := drawer{plan: p, labels: render.LabelsOf(p), differs: map[*plan.Node]bool{}, links: links}
	for _, n := range d.labels.Unlike(render.LabelsOf(other)) {
		d.differs[n] = true
	}
	out := &drawing{Cost: p.Cost}
	order := p.Order()
	for i := range order {
		s := p.Sections[order[len(order)-1-i]]
		out.Sections = append(out.Sections, section{ID: s.ID, Root: s.Fragments[0], Table: s.Table, Needs: s.Needs})
	}
	for _, f := range p.Fragments {
		out.Fragments = append(out.Fragments, fragment{
			ID: f.ID, Partitioning: f.Partitioning, Lifespans: f.Execution.Lifespans,
			Kind: f.Output.Kind, Routing: d.labels.Routing(f), Root: d.step(f.Root),
		})
	}
	return out
}

func (d *drawer) step(n *plan.Node) step {
	s := step{Rows: n.Logical.Rows, Cost: n.Cost, Differs: d.differs[n]}
	s.Name, s.Arguments = d.labels.Operator(n)
	s.Group, s.Goal = d.links.of(n)
	switch op := n.Op.(type) {
	case *plan.HashJoin, *plan.MergeJoin:
		s.Join = true
	case *fragmenter.RemoteSource:
		s.From = op.Fragment
	case *fragmenter.TempScan:
		if writer := d.plan.Writer(op.Table); writer != nil {
			s.From, s.Stored = writer.Fragments[0], true
		}
	}
	for _, in := range n.Inputs {
		s.Inputs = append(s.Inputs, d.step(in))
	}
	return s
}
