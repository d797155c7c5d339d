package normalize_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/settings"
)

// chains are queries of n subqueries, each of which has all those before it as its outer input.
func chains(n int) map[string]string {
	lateral, nested, running := "SELECT id, x%d FROM (SELECT id, k, j AS x0 FROM a WHERE id < 40) o", "SELECT k, v FROM a", "SELECT id"
	for i := range n {
		lateral += fmt.Sprintf(", LATERAL (SELECT min(v) AS x%d FROM b WHERE b.k = o.k AND v > x%d) l%[1]d", i+1, i)
		nested = fmt.Sprintf("SELECT k, v FROM (%s) t WHERE v > (SELECT min(v) FROM b WHERE b.k = t.k AND b.v + b.j < t.v + t.k + %d)", nested, i)
		running += fmt.Sprintf(", (SELECT sum(v) FROM b WHERE b.v <= a.v AND b.id %% %d = 0)", i+2)
	}
	return map[string]string{"lateral": fmt.Sprintf(lateral, n), "nested": nested, "running": running + " FROM a"}
}

func (f fixture) forms(t *testing.T, text string) []*plan.Query {
	t.Helper()
	q, err := frontend.Parse(text, f.cat)
	require.NoError(t, err)
	forms, err := normalize.Forms(t.Context(), q, settings.Default(), normalize.Rules())
	require.NoError(t, err)
	return forms
}

func TestChainsOfSubqueriesDoNotDouble(t *testing.T) {
	const links = 20
	f := newFixture(t)
	for name, text := range chains(links) {
		for _, form := range f.forms(t, text) {
			assert.Less(t, len(slices.Collect(form.Root.All())), 40*links, name)
			assert.Less(t, form.Columns.Len(), 1000*links, name)
		}
	}
}

func TestChainsOfSubqueriesKeepTheirAnswers(t *testing.T) {
	f := newFixture(t)
	for _, text := range chains(7) {
		for _, form := range f.forms(t, text) {
			f.sameAnswer(t, text, form)
		}
	}
}

func TestNestedAggregatesAreNotCopiedAtEveryLevel(t *testing.T) {
	text := "SELECT k, v FROM a"
	for range 8 {
		text = "SELECT x.k, count(DISTINCT b.v) + count(*) + count(DISTINCT x.v) AS v FROM (" + text + ") x JOIN b ON x.v = b.k GROUP BY x.k"
	}
	forms, err := normalize.Forms(t.Context(), parse(t, text), settings.Default(), normalize.Rules())
	require.NoError(t, err)
	require.Greater(t, len(forms), 1)
	for _, form := range forms {
		assert.Less(t, len(slices.Collect(form.Root.All())), 300)
	}
}

// allocationsOf counts those that one rule makes, on a query that has passed the rules before it.
func allocationsOf(t *testing.T, rule, text string) float64 {
	t.Helper()
	rules := normalize.Rules()
	at := slices.IndexFunc(rules, func(r normalize.Rule) bool { return r.Name == rule })
	q, err := normalize.Run(t.Context(), parse(t, text), settings.Default(), rules[:at])
	require.NoError(t, err)
	rules[at].Alternative = false
	return testing.AllocsPerRun(1, func() {
		after, err := normalize.Run(t.Context(), q, settings.Default(), rules[at:at+1])
		require.NoError(t, err)
		require.NotSame(t, q.Root, after.Root)
	})
}

func TestRulesDoNotRemakeAChainOfJoinsForEachLink(t *testing.T) {
	for rule, link := range map[string]string{
		"ComputeJoinKeys": " LEFT JOIN b b$i ON b$i.id = a.k + $i",
		"MergeSelfJoins":  " JOIN b b$i ON b$i.id = a.k AND b$i.j IN (SELECT j FROM a WHERE v <> $i)",
		"MergeSiblings":   " JOIN (SELECT k, j, max(v) FROM b WHERE id > $i GROUP BY k, j) s$i ON s$i.k = a.k AND s$i.j = a.j",
	} {
		const links = 100
		few, many := allocationsOf(t, rule, "SELECT a.id FROM a"+repeated(links, "", link)), allocationsOf(t, rule, "SELECT a.id FROM a"+repeated(2*links, "", link))
		assert.Less(t, many/few, 2.6, rule)
	}
}

func TestMarksOfDistinctValuesDoNotPileUpLayouts(t *testing.T) {
	q, err := normalize.Run(t.Context(), parse(t, "SELECT k"+repeated(20, "", ", count(DISTINCT v + $i)")+" FROM a GROUP BY k"), settings.Default(), normalize.Rules())
	require.NoError(t, err)
	for n := range q.Root.All() {
		assert.Less(t, len(n.Logical.Layouts), 4, n.Op.Name())
	}
}

func TestALongListIsCopiedToSomeTablesOnly(t *testing.T) {
	copies := func(values int) (count int) {
		text := "SELECT a.id FROM a" + repeated(100, "", " JOIN b b$i ON b$i.k = a.k") + " WHERE a.k IN (" + repeated(values, ", ", "$i") + ")"
		q, err := normalize.Run(t.Context(), parse(t, text), settings.Default(), normalize.Rules())
		require.NoError(t, err)
		for n := range q.Root.All() {
			if _, ok := n.Op.(*plan.Filter); ok {
				count++
			}
		}
		return count
	}
	assert.Equal(t, 101, copies(1000))
	assert.InDelta(t, 40, copies(10_000), 20)
}

func TestWideProjectionsThatKeepTheirPropertiesKeepTheirAnswers(t *testing.T) {
	const links = 36
	f := newFixture(t)
	for _, text := range []string{
		"SELECT id" + repeated(links, "", ", (SELECT count(*) FROM b WHERE b.k = a.k AND b.v > $i) > 0") + " FROM a",
		"SELECT a.id, b1.v FROM a" + repeated(links, "", " JOIN b b$i ON b$i.id = a.k AND b$i.j IN (SELECT j FROM c WHERE v <> $i)"),
		"SELECT t.*, c.v FROM (SELECT a.id, b.k, 1 AS one" + repeated(links, "", ", coalesce(b.v, $i) AS x$i") +
			" FROM a LEFT JOIN b ON b.id = a.k) t LEFT JOIN c ON c.id = t.x1 WHERE t.id NOT IN (SELECT id FROM c WHERE j = t.k)",
	} {
		for _, form := range f.forms(t, text) {
			f.sameAnswer(t, text, form)
		}
	}
}

func TestConditionsDoNotGrowThroughEveryLevelOfAStack(t *testing.T) {
	allocations := func(levels int) float64 {
		text := "SELECT v FROM a"
		for i := range levels {
			text = fmt.Sprintf("SELECT v + CAST(1 AS double) AS v FROM (%s) t WHERE v > %d", text, i)
		}
		return allocationsOf(t, "PushPredicates", text)
	}
	assert.Less(t, allocations(400)/allocations(200), 2.0)
}

func TestJoinsOnSeveralKeysDoNotPileUpLayouts(t *testing.T) {
	text := "SELECT " + repeated(200, ", ", "s$i.k, s$i.j") + " FROM a" +
		repeated(200, "", " LEFT JOIN (SELECT k, j FROM b WHERE id > $i GROUP BY k, j) s$i ON s$i.k = a.k AND s$i.j = a.j")
	q, err := normalize.Run(t.Context(), parse(t, text), settings.Default(), normalize.Rules())
	require.NoError(t, err)
	for n := range q.Root.All() {
		require.Less(t, len(n.Logical.Layouts), 70, n.Op.Name())
	}
}
