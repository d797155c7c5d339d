package enforcers_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir"
	"github.com/weir/weir/enforcers"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
)

// enforced returns the enforcers that made the operators of the winner.
func enforced(r *weir.Result) []string {
	var names []string
	for n := range r.Search.Plan.All() {
		if name := n.Goal.Winner().Enforcer; name != "" {
			names = append(names, name)
		}
	}
	return names
}

func TestEachEnforcerFiresOnlyWhereItIsNeeded(t *testing.T) {
	cases := map[string]struct{ fires, skips string }{
		"Gather":        {"SELECT v FROM a", "SELECT 1"},
		"MergingGather": {"SELECT v FROM a ORDER BY v", "SELECT v FROM a WHERE v = 3 ORDER BY v"},
		"Sort":          {"SELECT v FROM a ORDER BY v", "SELECT v FROM a ORDER BY v LIMIT 5"},
		"Hash":          {"SELECT k, count(*) FROM a GROUP BY k", "SELECT k, j, count(*) FROM c GROUP BY k, j"},
		"BucketHash":    {"SELECT max(a.v + c.v) FROM a JOIN c ON a.id = c.k", "SELECT count(*) FROM c x JOIN c y ON x.k = y.k"},
		"Broadcast":     {"SELECT count(*) FROM a JOIN b ON a.k = b.k WHERE b.id = 1", "SELECT count(*) FROM a JOIN r ON a.k = r.k"},
		"Range":         {"SELECT sum(r) FROM (SELECT rank() OVER (ORDER BY v) r FROM a) t", "SELECT sum(r) FROM (SELECT nth_value(k, 2) OVER (ORDER BY v) r FROM a) t"},
		"ApplyFilter":   {"SELECT max(a.v + b.v) FROM a JOIN b ON a.id = b.id WHERE b.s = 'x'", "SELECT max(a.v + b.v) FROM a FULL JOIN b ON a.id = b.id"},
		"SkewHash":      {"SELECT max(a.v + b.v) FROM a FULL JOIN b ON a.k = b.k", "SELECT max(a.v + b.v) FROM a FULL JOIN b ON a.id = b.id"},
		"GatherInTurn":  {"SELECT id FROM a ORDER BY id", "SELECT s FROM a ORDER BY s"},
		"LocalExchange": {"SELECT k, count(*) FROM a GROUP BY k", "SELECT 1"},
		"RoundRobin":    {"(SELECT k FROM a UNION ALL SELECT 1) ORDER BY k LIMIT 5", "(SELECT k FROM a UNION ALL SELECT k FROM b) ORDER BY k LIMIT 5"},
	}
	for _, enforcer := range enforcers.Default() {
		c := cases[enforcer.Name]
		pairs := map[string]string{"GatherInTurn": "workers=100", "LocalExchange": "task_concurrency=4"}[enforcer.Name]
		assert.Contains(t, enforced(plantest.Result(t, plantest.Catalog(t), plantest.Memo, pairs, c.fires)), enforcer.Name, c.fires)
		assert.NotContains(t, enforced(plantest.Result(t, plantest.Catalog(t), plantest.Memo, pairs, c.skips)), enforcer.Name, c.skips)
	}
}

// A partitioned join would deliver what the window needs. It is cheaper to
// broadcast the few rows of b and shuffle those that match.
func TestTheUnsatisfiedPolicyNeverShufflesWhatAnExpressionDelivers(t *testing.T) {
	const sql = "SELECT rank() OVER (PARTITION BY a.k ORDER BY a.v) FROM a JOIN b ON a.k = b.k WHERE b.j = 1"
	cheapest := plantest.Result(t, plantest.Catalog(t), plantest.Memo, "enforcer_policy=cheapest", sql)
	unsatisfied := plantest.Result(t, plantest.Catalog(t), plantest.Memo, "enforcer_policy=unsatisfied", sql)

	shufflesAJoin := func(r *weir.Result) bool {
		return slices.ContainsFunc(slices.Collect(r.Search.Plan.All()), func(n *plan.Node) bool {
			return n.Goal.Winner().Enforcer == "Hash" && n.Inputs[0].Op.Name() == "HashJoin"
		})
	}
	assert.True(t, shufflesAJoin(cheapest), plantest.Shape(t, cheapest.Plan))
	assert.False(t, shufflesAJoin(unsatisfied), plantest.Shape(t, unsatisfied.Plan))
	assert.Less(t, cheapest.Plan.Cost, unsatisfied.Plan.Cost)
}
