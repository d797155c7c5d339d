package greedy

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
)

// with stores a producer that must run once, and drops any other.
func (p *planner) with(n *plan.Node, op *plan.With, parent preference) (placed, error) {
	if !op.Once {
		return p.place(n.Inputs[1], parent)
	}
	producer, err := p.place(n.Inputs[0], preference{})
	if err != nil {
		return placed{}, err
	}
	p.producers[op.ID] = producer
	body, err := p.place(n.Inputs[1], parent)
	if err != nil {
		return placed{}, err
	}
	stored := *op
	stored.Stored = storage(producer)
	return placed{rebuild(n, &stored, producer.node, body.node), body.actual}, nil
}

// ref scans the stored producer, or else runs its own copy.
func (p *planner) ref(n *plan.Node, op *plan.Ref, parent preference) (placed, error) {
	producer, ok := p.producers[op.ID]
	if !ok {
		return p.place(n.Inputs[0], parent)
	}
	read := &plan.SharedScan{SharedRead: op.SharedRead, Stored: storage(producer), Rows: producer.node.Logical.Rows}
	return placed{rebuild(n, read), actual{single: producer.single}}, nil
}

// storage says where a producer leaves its rows. Presto's temporary table is
// not bucketed, so the consumers learn nothing of the partitioning.
func storage(producer placed) props.Distribution {
	if producer.single {
		return props.OnSingleNode()
	}
	return props.SpreadOut()
}
