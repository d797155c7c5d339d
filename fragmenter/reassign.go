package fragmenter

import (
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// Reassign returns a copy of a physical plan in which the inputs of each
// fragment line up. Where a fragment's operators need it, the function that its
// bucketed inputs have in common, as their connectors tell, replaces those of
// its scans and of the exchanges that feed it: tables of 16 and 8 buckets are
// both read as 8. A fragment whose needs are already met is left as it is.
func Reassign(root *plan.Node) (*plan.Node, error) {
	root = clone(root)
	if err := reassign(root); err != nil {
		return nil, err
	}
	return root, nil
}

func reassign(root *plan.Node) error {
	return eachFragment(root, nil, func(nodes []*plan.Node, _ *plan.Node) error {
		if deliver(nodes...) == nil {
			return nil
		}
		align(nodes)
		return deliver(nodes...)
	})
}

// align gives each bucketed input of a fragment the function that it has in
// common with all the others that it has one with.
func align(nodes []*plan.Node) {
	var connectors []catalog.Connector
	var funcs []props.Bucketing
	for _, n := range nodes {
		if scan, ok := n.Op.(*plan.Scan); ok {
			connectors = append(connectors, scan.Table.Reader())
		}
		if f := bucketing(n); f != nil {
			funcs = append(funcs, *f)
		}
	}
	// Temporary tables are bucketed as Hive's are.
	connectors = append(connectors, catalog.Hive{})
	for _, n := range nodes {
		if have := bucketing(n); have != nil {
			rebucket(n, common(*have, funcs, connectors))
		}
	}
}

// common folds into f each of funcs that some connector can fold into it.
func common(f props.Bucketing, funcs []props.Bucketing, connectors []catalog.Connector) props.Bucketing {
	for _, other := range funcs {
		for _, c := range connectors {
			if both, ok := c.Common(f, other); ok {
				f = both
				break
			}
		}
	}
	return f
}

// bucketing returns the connector's function by which a scan or an exchange
// brings rows into its fragment, or nil.
func bucketing(n *plan.Node) *props.Bucketing {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return op.Table.Bucketing(op.Layout)
	case *plan.Exchange:
		return op.Func
	case *Finished:
		return op.Stored.Func
	}
	return nil
}

// rebucket has n bring its rows by the function want, if it can.
func rebucket(n *plan.Node, want props.Bucketing) {
	if bucketing(n).Equal(&want) {
		return
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		if layout, ok := op.Table.Reader().Alternative(op.Table, op.Layout, want); ok {
			scan := *op
			scan.Layout, n.Op = layout, &scan
		}
	case *plan.Exchange:
		exchange := *op
		exchange.Func, n.Op = &want, &exchange
	}
}
