package normalize_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/props"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/settings"
)

func parse(t *testing.T, text string) *plan.Query {
	t.Helper()
	q, err := frontend.Parse(text, readCatalog(t, traps))
	require.NoError(t, err)
	return q
}

func TestOwnRuleRunsUntilItStopsFiring(t *testing.T) {
	merge := normalize.On("MergeLimits", func(_ *normalize.Context, l *plan.Limit, n *plan.Node) *plan.Node {
		below, ok := n.Inputs[0].Op.(*plan.Limit)
		plain := func(l *plan.Limit) bool { return l.Offset == 0 && len(l.Order) == 0 }
		if !ok || !plain(l) || !plain(below) {
			return nil
		}
		return plan.NewNode(&plan.Limit{Count: min(l.Count, below.Count)}, n.Inputs[0].Inputs...)
	})
	q := parse(t, "SELECT k FROM (SELECT k FROM (SELECT k FROM a LIMIT 7) x LIMIT 3) y LIMIT 5")
	q = normalized(t, q, settings.Default(), append(normalize.Rules(), merge))
	assert.Equal(t, "Output k\n  Limit 3\n    Scan a [k]\n", format(q))
}

func TestFaultyRulesAreNamed(t *testing.T) {
	onFilter := func(f func(*plan.Filter, *plan.Node) *plan.Node) normalize.Rule {
		return normalize.On("Mine", func(_ *normalize.Context, op *plan.Filter, n *plan.Node) *plan.Node { return f(op, n) })
	}
	onRoot := func(root *plan.Node, err error) normalize.Rule {
		return normalize.Rule{Name: "Mine", Rewrite: func(*normalize.Context, *plan.Node) (*plan.Node, error) { return root, err }}
	}
	for _, c := range []struct {
		rule normalize.Rule
		want string
	}{
		{onFilter(func(_ *plan.Filter, n *plan.Node) *plan.Node { return plan.NewNode(&plan.Project{}, n) }), "it changed the columns of Filter from (k) to ()"},
		{onFilter(func(op *plan.Filter, n *plan.Node) *plan.Node { return plan.NewNode(op, n) }), "it does not end"},
		{onFilter(func(op *plan.Filter, n *plan.Node) *plan.Node { return plan.NewNode(op, n.Inputs...) }), "it does not end"},
		{onFilter(func(op *plan.Filter, n *plan.Node) *plan.Node { return &plan.Node{Op: op, Inputs: n.Inputs} }), "it did not return a node"},
		{onRoot(plan.NewNode(&plan.Values{}), nil), "it changed the columns of Output"},
		{onRoot(nil, nil), "it did not return a node"},
		{onRoot(nil, errors.New("no luck")), "no luck"},
		{normalize.Rule{Name: "Mine"}, "it has no Rewrite"},
	} {
		_, err := normalize.Run(t.Context(), parse(t, "SELECT k FROM a WHERE k > 1"), settings.Default(), append(normalize.Rules(), c.rule))
		assert.ErrorContains(t, err, "rewrite Mine: "+c.want)
	}
}

func TestCancellationStopsARule(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	endless := normalize.On("Endless", func(_ *normalize.Context, op *plan.Scan, _ *plan.Node) *plan.Node {
		calls++
		cancel()
		return plan.NewNode(op)
	})
	_, err := normalize.Run(ctx, parse(t, "SELECT k FROM a"), settings.Default(), []normalize.Rule{endless, endless})
	assert.Equal(t, context.Canceled, err)
	assert.Equal(t, 1, calls)
}

func TestAnyRuleCanBeLeftOut(t *testing.T) {
	f := newFixture(t)
	const text = `WITH w AS (SELECT k, j, count(DISTINCT v) AS n FROM b GROUP BY k, j)
		SELECT a.id, x.n, (SELECT count(*) FROM c WHERE c.v < a.v)
		FROM w y RIGHT JOIN a ON y.k = a.k + 1 AND y.j = 1 + 1, w x
		WHERE x.k = a.k AND x.j = 3 AND a.k < 9 AND a.j IN (SELECT j FROM d WHERE d.k = a.k)`
	for i := range normalize.Rules() {
		f.sameAnswer(t, text, normalized(t, parse(t, text), settings.Default(), slices.Delete(normalize.Rules(), i, i+1)))
	}
}

// opaque is an operator from another package that does not say what it reads.
type opaque struct{}

func (opaque) Name() string { return "Opaque" }

func (opaque) Derive(inputs []*props.Logical) props.Logical {
	return props.Logical{Cols: inputs[0].Cols}
}

func TestUnknownOperatorKeepsItsInput(t *testing.T) {
	q := parse(t, "SELECT k, j FROM a WHERE v > 1 + 1")
	output := q.Root.Op.(*plan.Output)
	k := q.Columns.Ref(output.Cols[0])
	root := plan.NewNode(opaque{}, q.Root.Inputs...)
	root = plan.NewNode(&plan.Filter{Conjuncts: []*plan.Scalar{plan.Test(plan.Gt, k, plan.Int(3))}}, root)
	q.Root = plan.NewNode(&plan.Output{Cols: output.Cols[:1], Names: output.Names[:1]}, root)
	assert.Equal(t, `Output k
  Project k
    Filter k > 3
      Opaque
        Project k, j
          Filter v > 2
            Scan a [v, k, j]
`, format(normalized(t, q, settings.Default(), normalize.Rules())))
}

// label is an operator from another package that adds a column to each row.
type label struct{ from, to props.ColID }

func (label) Name() string { return "Label" }

func (l label) Derive(inputs []*props.Logical) props.Logical {
	return props.Logical{Cols: inputs[0].Cols.With(l.to)}
}

func (l label) Uses() props.ColSet { return props.Cols(l.from) }

func (label) RowWise() {}

func (l label) Prune(need props.ColSet) (plan.Operator, props.ColSet) {
	if !need.Has(l.to) {
		return nil, need
	}
	return l, need.With(l.from)
}

func TestOwnOperatorBringsPushdownAndPruning(t *testing.T) {
	q := parse(t, "SELECT k, j, v FROM a")
	cols := q.Root.Op.(*plan.Output).Cols
	used, unused := q.Columns.New("used", q.Columns.Get(cols[1]).Type), q.Columns.New("unused", q.Columns.Get(cols[2]).Type)
	root := plan.NewNode(label{cols[2], unused}, plan.NewNode(label{cols[1], used}, q.Root.Inputs...))
	large := func(col props.ColID) *plan.Scalar { return plan.Test(plan.Gt, q.Columns.Ref(col), plan.Int(3)) }
	root = plan.NewNode(&plan.Filter{Conjuncts: []*plan.Scalar{large(cols[0]), large(used)}}, root)
	q.Root = plan.NewNode(&plan.Output{Cols: []props.ColID{used}, Names: []string{"used"}}, root)
	assert.Equal(t, `Output used
  Project used
    Filter used > 3
      Label
        Project j
          Filter k > 3
            Scan a [k, j]
`, format(normalized(t, q, settings.Default(), normalize.Rules())))
}

func TestAlternativeRulesGiveFurtherForms(t *testing.T) {
	limitTo := func(from, to int64) normalize.Rule {
		rule := normalize.On("Mine", func(_ *normalize.Context, l *plan.Limit, n *plan.Node) *plan.Node {
			if l.Count != from {
				return nil
			}
			return plan.NewNode(&plan.Limit{Count: to}, n.Inputs...)
		})
		rule.Alternative = true
		return rule
	}
	q := parse(t, "SELECT k FROM a LIMIT 1")
	rules := slices.Concat([]normalize.Rule{limitTo(1, 2), limitTo(7, 8), limitTo(2, 3)}, normalize.Rules())
	forms, err := normalize.Forms(t.Context(), q, settings.Default(), rules)
	require.NoError(t, err)
	var counts []int64
	for _, form := range append(forms, normalized(t, q, settings.Default(), rules)) {
		counts = append(counts, form.Root.Inputs[0].Op.(*plan.Limit).Count)
	}
	assert.Equal(t, []int64{1, 2, 3, 1}, counts)

	var chain []normalize.Rule
	for from := range int64(12) {
		chain = append(chain, limitTo(from+1, from+2))
	}
	forms, err = normalize.Forms(t.Context(), q, settings.Default(), chain)
	require.NoError(t, err)
	require.Len(t, forms, 8)
	assert.Contains(t, format(forms[7]), "Limit 13", "the last form has every alternative")
}

func TestASumThatCanOverflowIsNotMergedIntoCoarserGroups(t *testing.T) {
	const text = `SELECT sum(CASE WHEN id <= 2 THEN CAST('9e37' AS decimal(38, 0)) END) FROM a GROUP BY id % 2 UNION ALL SELECT count(*) FROM a`
	f := newFixture(t)
	q, err := frontend.Parse(text, f.cat)
	require.NoError(t, err)
	forms, err := normalize.Forms(t.Context(), q, settings.Default(), normalize.Rules())
	require.NoError(t, err)
	for _, form := range forms {
		f.sameAnswer(t, text, form)
	}
}
