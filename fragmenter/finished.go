package fragmenter

import (
	"slices"

	"github.com/weir/weir/internal/stored"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/search"
)

// Finished is a leaf, logical and physical, that reads a table which a section
// of an earlier plan has written. It is how the rest of that plan is made again.
// [Cut] turns it into its [TempScan], and copies the section and all that it
// needs into the new plan, where each table keeps its id.
type Finished struct {
	TempScan
	// From is the earlier plan. It must come from [Cut], not from a file.
	From *Plan `json:"-"`
}

// Written returns the operator whose rows a temporary table holds, or nil.
func (p *Plan) Written(table TableID) *plan.Node {
	s := p.Writer(table)
	if s == nil {
		return nil
	}
	return p.Fragments[s.Fragments[1]].Root.Inputs[0]
}

// rows returns the rows that f reads, with their logical and physical properties.
func (f *Finished) rows() (*plan.Node, error) {
	written := f.From.Written(f.Table).Logical
	n := &plan.Node{Logical: &props.Logical{Cols: written.Cols, NotNull: written.NotNull, Constant: written.Constant, Equal: written.Equal, Keys: written.Keys}}
	n.Delivered.Place = f.Stored.Placement().Place
	if f.Stored.Kind == props.Exact {
		n.Delivered.Partitionings = []props.Partitioning{f.Stored.Partitioning}
		n.Logical.Layouts = n.Delivered.Partitionings
	}
	if buckets := f.Stored.Func; buckets != nil {
		n.Logical.BucketCounts = []int{buckets.Buckets}
		if f.Grouped {
			n.Delivered.Lifespans = int32(buckets.Buckets) //nolint:gosec // bucket counts are bounded
		}
	}
	var err error
	for _, op := range stored.Reading(plan.SharedRead{Cols: f.Cols, Filter: f.Filter, Omit: f.Omit}, written.Cols) {
		if n = plan.NewNode(op, n); err == nil {
			err = deliver(n)
		}
	}
	return n, err
}

// Derive implements [plan.Operator]. All that was true of the rows still is.
func (f *Finished) Derive([]*props.Logical) props.Logical {
	n, _ := f.rows() // only Deliver can fail
	return *n.Logical
}

// Require implements [search.Physical]. The rows are where they were written.
func (f *Finished) Require(site *search.Site, want *props.Required) {
	read := *f
	read.Grouped = want.Lifespans != 0
	if d, err := read.Deliver(site.Out, nil); err == nil && d.Satisfies(want, site.Out) {
		site.Offer(&read)
	}
}

// Deliver implements [search.Physical].
func (f *Finished) Deliver(*props.Logical, []*plan.Node) (props.Delivered, error) {
	n, err := f.rows()
	return n.Delivered, err
}

// reserve keeps the ids of the finished tables below root from new tables.
func (c *cutter) reserve(root *plan.Node) {
	for n := range root.All() {
		if f, ok := n.Op.(*Finished); ok {
			c.reserveSection(f.From, f.From.Writer(f.Table))
		}
	}
}

func (c *cutter) reserveSection(from *Plan, s *Section) {
	if slices.Contains(c.reserved, s.Table) {
		return
	}
	c.reserved = append(c.reserved, s.Table)
	for _, need := range s.Needs {
		c.reserveSection(from, from.Sections[need])
	}
}

// newTable returns the lowest id that no table has.
func (c *cutter) newTable() TableID {
	for c.tables++; slices.Contains(c.reserved, c.tables); {
		c.tables++
	}
	return c.tables
}

// adopt copies the section that wrote a table of an earlier plan, unless it has.
func (c *cutter) adopt(from *Plan, table TableID) {
	if !slices.Contains(c.adopted, table) {
		c.adopted = append(c.adopted, table)
		c.sections++
		c.adoptFragment(from, from.Writer(table).Fragments[0], c.sections)
	}
}

func (c *cutter) adoptFragment(from *Plan, id FragmentID, section SectionID) FragmentID {
	f := *from.Fragments[id]
	f.ID, f.Section, f.Root = FragmentID(len(c.fragments)), section, clone(f.Root)
	c.fragments = append(c.fragments, &f)
	c.spent += f.Cost()
	for n := range f.Root.All() {
		switch op := n.Op.(type) {
		case *RemoteSource:
			n.Op = &RemoteSource{Fragment: c.adoptFragment(from, op.Fragment, section), Cols: op.Cols}
		case *TempScan:
			c.adopt(from, op.Table)
		}
	}
	f.Execution = c.execution(&f)
	return f.ID
}
