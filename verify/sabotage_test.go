package verify_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/verify"
	"github.com/weir/weir/verify/sim"
)

// sabotage damages the exchange out of fragment f, if it is of the right kind.
type sabotage func(p *fragmenter.Plan, f *fragmenter.Fragment) bool

// drop splices f into its consumer, so that its rows stay where they are.
func drop(p *fragmenter.Plan, f *fragmenter.Fragment) bool {
	if f.Output.Kind == plan.Gather || len(f.Children) > 0 || !f.Partitioning.Distributed() {
		return false
	}
	renumber := func(ids []fragmenter.FragmentID) []fragmenter.FragmentID {
		ids = slices.DeleteFunc(ids, func(id fragmenter.FragmentID) bool { return id == f.ID })
		for i, id := range ids {
			if id > f.ID {
				ids[i]--
			}
		}
		return ids
	}
	p.Fragments = slices.Delete(p.Fragments, int(f.ID), int(f.ID)+1)
	p.Sections[0].Fragments = renumber(p.Sections[0].Fragments)
	for i, consumer := range p.Fragments {
		consumer.ID, consumer.Children = fragmenter.FragmentID(i), renumber(consumer.Children)
		for _, n := range slices.Collect(consumer.Root.All()) {
			if source, ok := n.Op.(*fragmenter.RemoteSource); ok && source.Fragment == f.ID {
				*n = *f.Root
			} else if ok && source.Fragment > f.ID {
				source.Fragment--
			}
		}
		if len(consumer.Children) == 0 && consumer.Partitioning == fragmenter.Hash {
			consumer.Partitioning = fragmenter.Source
		}
	}
	return true
}

// rekey hashes on a column that is no key.
func rekey(_ *fragmenter.Plan, f *fragmenter.Fragment) bool {
	others := props.Cols(f.Output.Cols...).Minus(props.Cols(f.Output.Keys...))
	if f.Output.Kind != plan.Hash || others.Empty() {
		return false
	}
	f.Output.Keys = slices.Concat([]props.ColID{others.First()}, f.Output.Keys[1:])
	return true
}

func swapKeys(p *fragmenter.Plan, f *fragmenter.Fragment) bool {
	if len(f.Output.Keys) < 2 {
		return false
	}
	f.Output.Keys = []props.ColID{f.Output.Keys[1], f.Output.Keys[0]}
	return true
}

func systemHash(_ *fragmenter.Plan, f *fragmenter.Fragment) bool {
	bucketed := f.Output.Func != nil
	f.Output.Func = nil
	return bucketed
}

func keepNulls(_ *fragmenter.Plan, f *fragmenter.Fragment) bool {
	copied := f.Output.Nulls == props.NullsEverywhere
	f.Output.Nulls = props.NullsTogether
	return copied
}

func skipMerge(_ *fragmenter.Plan, f *fragmenter.Fragment) bool {
	merging := len(f.Output.Order) > 0
	f.Output.Order = nil
	return merging
}

func broadcast(_ *fragmenter.Plan, f *fragmenter.Fragment) bool {
	hashed := f.Output.Kind == plan.Hash
	f.Output.Routing = plan.Routing{Kind: plan.Broadcast}
	return hashed
}

// TestSabotageIsCaught damages each exchange of a right plan in turn. The checker
// must refuse the result, and without the checker it must give other rows.
func TestSabotageIsCaught(t *testing.T) {
	cat, err := catalog.Parse(readFile(t, filepath.Join(trapsDir, "catalog-large.json")))
	require.NoError(t, err)
	db := load(t, filepath.Join(trapsDir, "data"), cat)
	const (
		partitioned = "join_distribution_type=PARTITIONED"
		join        = "SELECT a.id, b.id FROM a JOIN b ON a.k = b.k"
		group       = "SELECT k, sum(v) FROM a GROUP BY k"
		window      = "SELECT id, rank() OVER (PARTITION BY k ORDER BY v) FROM a"
	)
	for _, c := range []struct {
		name          string
		damage        sabotage
		sql, settings string
	}{
		{"join without a shuffle", drop, join, partitioned},
		{"join without its broadcast", drop, join, "join_distribution_type=BROADCAST"},
		{"aggregation without a shuffle", drop, group, ""},
		{"window without a shuffle", drop, window, ""},
		{"union without a shuffle", drop, "SELECT k FROM a INTERSECT SELECT k FROM b", partitioned},
		{"join on a wrong key", rekey, join, partitioned},
		{"aggregation on a wrong key", rekey, group, ""},
		{"window on a wrong key", rekey, window, ""},
		{"keys in another order", swapKeys, join + " AND a.j = b.j", partitioned},
		{"system hash against buckets", systemHash, "SELECT a.id, d.id FROM d JOIN a ON a.k = d.k", partitioned + " join_reordering_strategy=NONE"},
		{"NULLs on one worker", keepNulls, "SELECT id, v IN (SELECT k FROM b) FROM a", partitioned},
		{"gather without its merge", skipMerge, "SELECT id FROM a ORDER BY id", ""},
		{"both sides of a full join copied", broadcast, "SELECT a.id, b.id FROM a FULL JOIN b ON a.k = b.k", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			q, err := frontend.Parse(c.sql, cat)
			require.NoError(t, err)
			oracle, err := verify.NewOracle(t.Context(), db, c.sql, q)
			require.NoError(t, err)
			sound := func() *fragmenter.Plan {
				result, err := optimizer(t, c.settings).Greedy(t.Context(), q)
				require.NoError(t, err)
				return result.Plan
			}
			require.NoError(t, oracle.Judge(t.Context(), sound()))
			damaged := 0
			for id := 1; id < len(sound().Fragments); id++ {
				if p := sound(); c.damage(p, p.Fragments[id]) {
					damaged++
					require.NoError(t, p.Validate())
					assert.ErrorIs(t, oracle.Judge(t.Context(), p), verify.ErrUnsound, "fragment %d", id)
					got, err := sim.Run(t.Context(), db, p, sim.Options{})
					require.NoError(t, err)
					assert.Error(t, sim.Compare(got.Answer, oracle.Reference), "fragment %d", id)
				}
			}
			assert.NotZero(t, damaged)
		})
	}
}
