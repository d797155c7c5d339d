package explain

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/constraint"
	"github.com/weir/weir/internal/words"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/render"
	"github.com/weir/weir/search"
)

// Exchanges explains every exchange of the winning plan.
type Exchanges struct {
	Query string  `json:"query"`
	Cost  float64 `json:"cost"`
	// Complete is false if the budget cut the search short.
	Complete bool `json:"complete"`
	// List is in order of fragment.
	List []Exchange `json:"exchanges"`
}

// Exchange says why the winning plan has an exchange.
type Exchange struct {
	// Fragment is the one that sends the rows.
	Fragment fragmenter.FragmentID `json:"fragment"`
	Step
	// Source says where the estimate of its rows came from: a [props.Source].
	Source string `json:"source"`
	// NeededBy is the first operator above that would be wrong without the
	// exchange, and Needed is what it asked of the Input that leads there. All
	// three are empty if the exchange is there only to save cost.
	NeededBy string `json:"needed_by,omitempty"`
	Input    string `json:"input,omitempty"`
	Needed   string `json:"needed,omitempty"`
	// Had says where the rows were before the exchange.
	Had string `json:"had"`
	// Without is the best plan that lacks this exchange. It may route the same
	// rows in another way. InPlace is the best that does not move them at all.
	Without Alternative `json:"without"`
	InPlace Alternative `json:"in_place"`
}

// Exchanges explains the winning plan's exchanges.
func (e *Explainer) Exchanges(ctx context.Context) (*Exchanges, error) {
	all := &Exchanges{Query: e.result.Plan.Query, Cost: e.search.Root.Cost(), Complete: e.search.Complete, List: []Exchange{}}
	for _, x := range e.exchanges() {
		out := Exchange{Fragment: x.fragment, Step: e.stepOf(x.node.Goal, x.node.Goal.Winner()), Had: e.had(x), Source: x.node.Goal.Group().Logical().Source().String()}
		out.NeededBy, out.Input, out.Needed = e.need(x)
		var err error
		if out.Without, _, err = e.alternative(ctx, e.without(x)); err != nil {
			return nil, err
		}
		if out.InPlace, _, err = e.alternative(ctx, e.inPlace(x)); err != nil {
			return nil, err
		}
		all.List = append(all.List, out)
	}
	return all, nil
}

// placed is a node of the winning plan with the way up from it.
type placed struct {
	node   *plan.Node
	parent *placed
	// input is the node's position in its parent.
	input int
	// fragment is the one that sends the rows, if the node is an exchange.
	fragment fragmenter.FragmentID
}

// exchanges returns those of the winning plan, by fragment. A remote source keeps
// the goal or the logical properties of its exchange, and several that have the
// same are numbered from the top down.
func (e *Explainer) exchanges() []*placed {
	var sources []*plan.Node
	for _, f := range e.winner.Fragments {
		for n := range f.Root.All() {
			if _, ok := n.Op.(*fragmenter.RemoteSource); ok {
				sources = append(sources, n)
			}
		}
	}
	sender := func(n *plan.Node) fragmenter.FragmentID { return n.Op.(*fragmenter.RemoteSource).Fragment }
	slices.SortFunc(sources, func(a, b *plan.Node) int { return int(sender(a) - sender(b)) })
	var all []*placed
	var walk func(x *placed)
	walk = func(x *placed) {
		if _, remote := x.node.Op.(plan.Remote); remote {
			if at := slices.IndexFunc(sources, func(n *plan.Node) bool { return n.Logical == x.node.Logical || n.Goal == x.node.Goal }); at >= 0 {
				x.fragment, all = sender(sources[at]), append(all, x)
				sources = slices.Delete(sources, at, at+1)
			}
		}
		for i, in := range x.node.Inputs {
			walk(&placed{node: in, parent: x, input: i})
		}
	}
	walk(&placed{node: e.search.Plan})
	slices.SortFunc(all, func(a, b *placed) int { return int(a.fragment - b.fragment) })
	return all
}

func (e *Explainer) exchangeFrom(id fragmenter.FragmentID) (*placed, error) {
	var ids []string
	for _, x := range e.exchanges() {
		if x.fragment == id {
			return x, nil
		}
		ids = append(ids, strconv.Itoa(int(x.fragment)))
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("fragment %d feeds no exchange: the winning plan has none", id)
	}
	return nil, fmt.Errorf("fragment %d feeds no exchange; those that do are %s", id, strings.Join(ids, ", "))
}

// had says where the rows of an exchange come from.
func (e *Explainer) had(x *placed) string {
	d := &x.node.Inputs[0].Delivered
	if text := d.Format(e.names); d.Place == props.Spread && len(d.Partitionings) == 0 {
		return strings.Replace(text, "spread", "spread on no key", 1)
	}
	return inWords(d.Format(e.names), d.Place, len(d.Partitionings) > 0)
}

// inWords turns the terse start of a property's text into a predicate.
func inWords(text string, place props.Place, partitioned bool) string {
	switch {
	case partitioned:
		return "partitioned by " + text
	case place == props.OneNode:
		return strings.Replace(text, place.String(), "on one node", 1)
	case place == props.EveryWorker:
		return strings.Replace(text, place.String(), "on every worker", 1)
	}
	return text
}

// need takes an exchange out of the plan, and derives the operators above it
// again until one refuses its input. That one needs the exchange.
func (e *Explainer) need(x *placed) (by, input, needed string) {
	changed := x.node.Inputs[0]
	for ; x.parent != nil; x = x.parent {
		above := *x.parent.node
		above.Inputs = slices.Clone(above.Inputs)
		above.Inputs[x.input] = changed
		var err error
		if above.Delivered, err = above.Op.(search.Physical).Deliver(above.Logical, above.Inputs); err != nil {
			return e.inFull(above.Goal), inputName(above.Op, x.input, len(above.Inputs)), e.requirement(x.node.Goal)
		}
		changed = &above
	}
	return "", "", ""
}

// inFull is the phrase of the winner for g, with the arguments that say what it needs.
func (e *Explainer) inFull(g *memo.Goal) string {
	c := g.Winner()
	text := e.phrase(g, c)
	switch op := c.Op.(type) {
	case *plan.Output:
		return "the query's output"
	case *plan.Aggregate:
		if len(op.Keys) > 0 {
			text += ", by (" + e.names.List(op.Keys) + ")"
		}
	case plan.Joiner:
		j := op.AsJoin()
		text += strings.TrimPrefix(strings.TrimPrefix(j.Describe(e.names), string(j.Kind)), "cross")
	}
	return text
}

// requirement spells what a goal asks, without the search's own bookkeeping.
func (e *Explainer) requirement(g *memo.Goal) string {
	want := g.Required
	want.Bare, want.Shared = false, nil
	return inWords(e.required(e.search.Memo.Constrained(g, nil), want), want.Placement().Place, want.Kind == props.Exact || want.Kind == props.Skewed)
}

// whyNeeded is the reason that no plan does without x.
func (e *Explainer) whyNeeded(q *constraint.Inquiry, x *placed) string {
	by, input, needed := e.need(x)
	if by == "" {
		return q.Otherwise()
	}
	return fmt.Sprintf("%s needs its %s %s, the rows are %s, and no other plan gets round that", by, input, needed, e.had(x))
}

// WriteText prints each exchange with who needs it and what doing without costs.
func (all *Exchanges) WriteText(w io.Writer) error {
	var p page
	p.title("Winner", all.Query, fmt.Sprintf("cost %s, %s", render.Number(all.Cost), words.Count(len(all.List), "exchange")), all.Complete)
	label := func(name string) string { return fmt.Sprintf("  %-12s", name) }
	alternative := func(name string, a *Alternative) {
		if a.Illegal != "" {
			p.line(label(name), "no plan")
			return
		}
		p.linef(label(name), "%s (%s)", render.Number(a.Cost), margin(a.Cost, all.Cost))
		p.difference(label(""), a.Difference, fewSteps)
	}
	for i := range all.List {
		x := &all.List[i]
		p.gap()
		p.linef("", "Fragment %d: %s, %s, cost %s", x.Fragment, x.text(), rows(x.Rows), render.Number(x.Cost))
		if x.NeededBy == "" {
			p.line(label("needed by"), "no operator: it saves more than it costs")
		} else {
			p.line(label("needed by"), x.NeededBy)
			p.line(label("needs"), "its "+x.Input+" "+x.Needed)
		}
		p.line(label("rows were"), x.Had)
		p.line(label("estimate"), x.Source+": "+sourceMeanings[x.Source])
		alternative("without it", &x.Without)
		if x.Without.Illegal == "" && (x.InPlace.Illegal != "" || !sameCost(x.InPlace.Cost, x.Without.Cost)) {
			alternative("not moved", &x.InPlace)
		}
	}
	return p.writeTo(w)
}
