package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/explain"
	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/search/space"
)

// scans spells the tables below n in alphabetical order.
func scans(n *plan.Node) string {
	var names []string
	for below := range n.All() {
		if scan, ok := below.Op.(*plan.Scan); ok {
			names = append(names, scan.Table.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// TestWhyNotFindsTheCheapestThatObeys goes through all plans by cost, and takes
// the first that obeys.
func TestWhyNotFindsTheCheapestThatObeys(t *testing.T) {
	e, r := explainer(t, optimizer(t), threeTables)
	all, err := space.New(t.Context(), r.Search)
	require.NoError(t, err)
	has := func(is func(n *plan.Node) bool) func(*plan.Node) bool {
		return func(root *plan.Node) bool { return slices.ContainsFunc(slices.Collect(root.All()), is) }
	}
	exchange := func(tables, routing string) func(*plan.Node) bool {
		return has(func(n *plan.Node) bool {
			x, ok := n.Op.(*plan.Exchange)
			return ok && (tables == "" || scans(n) == tables) && strings.Contains(x.Describe(r.Plan.Columns.Namer()), routing)
		})
	}
	joinsFirst := func(tables string) func(*plan.Node) bool {
		return has(func(n *plan.Node) bool { return scans(n) == tables })
	}
	nation := slices.IndexFunc(r.Plan.Fragments, func(f *fragmenter.Fragment) bool { return scans(f.Root) == "nation" })
	for name, c := range map[string]struct {
		constraints []explain.Constraint
		obeys       func(*plan.Node) bool
	}{
		"broadcast":        {[]explain.Constraint{explain.Broadcast("ORDERS")}, exchange("orders", "broadcast")},
		"broadcast a join": {[]explain.Constraint{explain.Broadcast("orders", "c")}, exchange("customer orders", "broadcast")},
		"shuffle":          {[]explain.Constraint{explain.Shuffle("c.c_nationkey")}, exchange("", "hash(c_nationkey)")},
		"join order":       {[]explain.Constraint{explain.JoinOrder("nation, (orders, customer)")}, joinsFirst("customer orders")},
		"no exchange": {
			[]explain.Constraint{explain.NoExchange(fragmenter.FragmentID(nation))},
			func(n *plan.Node) bool { return !exchange("nation", "")(n) },
		},
		"three at once": {
			[]explain.Constraint{explain.Shuffle("o_custkey"), explain.Shuffle("n_nationkey"), explain.JoinOrder("c orders")},
			func(n *plan.Node) bool {
				return exchange("", "hash(o_custkey)")(n) && exchange("", "hash(n_nationkey)")(n) && joinsFirst("customer orders")(n)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			answer, err := e.WhyNot(t.Context(), c.constraints...)
			require.NoError(t, err)
			require.Empty(t, answer.Illegal)
			assert.Greater(t, answer.Cost, answer.WinnerCost)
			assert.InEpsilon(t, answer.Cost, answer.Plan.Cost, 1e-9)
			assert.InEpsilon(t, answer.Cost, answer.WinnerCost+net(answer.Difference), 1e-9)
			for number := range all.Cheapest() {
				root, err := all.Plan(number)
				require.NoError(t, err)
				if c.obeys(root) {
					assert.InEpsilon(t, root.TotalCost(), answer.Cost, 1e-9)
					return
				}
			}
			t.Fatal("no plan obeys")
		})
	}
}

func TestRowsAreNotNamedAfterTheCopyThatBoundsThem(t *testing.T) {
	e, _ := explainer(t, optimizer(t), "select o_comment, c_comment from orders o join customer c on o_custkey = c_custkey order by o_totalprice limit 3")
	answer, err := e.WhyNot(t.Context(), explain.Broadcast("c"))
	require.NoError(t, err)
	text := written(t, answer.WriteText)
	require.Contains(t, text, "nth")
	assert.NotContains(t, text, "o, o}")
}

func TestIllegal(t *testing.T) {
	const (
		outer   = "select c_name, o_totalprice from customer left join orders on c_custkey = o_custkey"
		grouped = "select * from nation, (select c_nationkey, sum(o_totalprice) from customer, orders where c_custkey = o_custkey group by 1) g where n_nationkey = c_nationkey"
		nested  = "select n_name, o_totalprice from nation left join (customer join orders on c_custkey = o_custkey) on n_nationkey = c_nationkey"
	)
	for _, c := range []struct {
		sql, change string
		constraint  explain.Constraint
		reason      string
	}{
		{outer, "", explain.Broadcast("customer"), "the left join with orders returns a row of customer"},
		{"select * from orders", "", explain.Broadcast("orders"), "no join has orders alone on one side"},
		{twoTables, "join_distribution_type=PARTITIONED", explain.Broadcast("orders"), "join_distribution_type is PARTITIONED"},
		{twoTables, "join_max_broadcast_table_size=1MB", explain.Broadcast("orders"), "join_max_broadcast_table_size is 1.0 MiB"},
		{twoTables, "Broadcast", explain.Broadcast("orders"), "the Broadcast enforcer is disabled"},
		{twoTables, "SwapHashJoin", explain.Broadcast("customer"), "no enabled rule builds on customer"},
		{threeTables, "", explain.Broadcast("nation", "orders"), "no join condition links them"},
		{twoTables, "", explain.Shuffle("o_totalprice"), "no operator asks for rows partitioned"},
		{twoTables, "", explain.Shuffle("o_totalprice", "o_custkey"), "asked for include (o_custkey)"},
		{twoTables, "Hash", explain.Shuffle("o_custkey"), "the Hash enforcer is disabled"},
		{threeTables, "", explain.JoinOrder("nation, orders, c"), "no join condition links them"},
		{threeTables, "join_reordering_strategy=NONE", explain.JoinOrder("c, orders"), "join_reordering_strategy is NONE"},
		{threeTables, "EnumerateJoins", explain.JoinOrder("c, orders"), "no enabled rule adds that order"},
		{threeTables, "", explain.JoinOrder("orders, orders"), "as often as it is named"},
		{grouped, "ReduceBySemiJoin", explain.JoinOrder("nation, customer"), "not moved across the Aggregate over {customer, orders}"},
		{nested, "", explain.JoinOrder("nation, customer"), "the left join of nation with {customer, orders} would have to move"},
		{"select * from orders", "", explain.NoExchange(1), "the query's output needs its input on one node"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			e, _ := explainer(t, optimizer(t, strings.Fields(c.change)...), c.sql)
			answer, err := e.WhyNot(t.Context(), c.constraint)
			require.NoError(t, err)
			assert.Contains(t, answer.Illegal, c.reason)
			assert.Nil(t, answer.Plan)
		})
	}
}

func TestSeveralConstraintsAreNarrowedToTheCulprits(t *testing.T) {
	e, _ := explainer(t, optimizer(t), threeTables)
	answer, err := e.WhyNot(t.Context(), explain.JoinOrder("c, orders"), explain.Broadcast("nation"), explain.JoinOrder("c, nation"))
	require.NoError(t, err)
	assert.Equal(t, "the constraints conflict. A plan that joins (c, nation) is never one that joins (c, orders)", answer.Illegal)

	answer, err = e.WhyNot(t.Context(), explain.Broadcast("nation"), explain.Shuffle("n_name"))
	require.NoError(t, err)
	assert.Contains(t, answer.Illegal, "even alone, no plan shuffles on (n_name)")
}

func TestBadConstraints(t *testing.T) {
	e, _ := explainer(t, optimizer(t), threeTables)
	for message, constraint := range map[string]explain.Constraint{
		`no table "order"; did you mean "orders"?`: explain.Broadcast("order"),
		"it has c, customer, nation, orders":       explain.JoinOrder("lineitem, orders"),
		`did you mean "o_custkey"?`:                explain.Shuffle("o_custky"),
		"at least two tables":                      explain.JoinOrder("orders"),
		"not closed":                               explain.JoinOrder("(orders, c"),
		"closes nothing":                           explain.JoinOrder("orders, c)"),
		"at most 128 tables":                       explain.JoinOrder(strings.Repeat("c,", 129)),
		"fragment 0 feeds no exchange":             explain.NoExchange(0),
		"needs a table":                            explain.Broadcast(),
		"is missing":                               {},
	} {
		_, err := e.WhyNot(t.Context(), constraint)
		assert.ErrorContains(t, err, message)
	}
}

// TestNeedIsTracedToItsOperator has the exchange below the join, for the aggregation above.
func TestNeedIsTracedToItsOperator(t *testing.T) {
	sql := "select a.s_nationkey, median(b.s_acctbal) from supplier a, supplier b where a.s_acctbal < b.s_acctbal group by 1"
	e, _ := explainer(t, optimizer(t), sql)
	all, err := e.Exchanges(t.Context())
	require.NoError(t, err)
	at := slices.IndexFunc(all.List, func(x explain.Exchange) bool { return x.Operator == "hash(s_nationkey) of a" })
	require.GreaterOrEqual(t, at, 0, written(t, all.WriteText))
	x := all.List[at]
	assert.Contains(t, x.NeededBy, "Aggregate of {a, b}")
	assert.Contains(t, x.Needed, "together on {")
	assert.Equal(t, "spread on no key", x.Had)
}

func TestEveryExchangeOfTPCHIsExplained(t *testing.T) {
	queries, err := builtin.Queries("tpch")
	require.NoError(t, err)
	for _, change := range []string{"workers=4", "exchange_materialization_strategy=ALL"} {
		for _, q := range queries {
			e, r := explainer(t, optimizer(t, change), q.SQL)
			all, err := e.Exchanges(t.Context())
			require.NoError(t, err, q.Name)
			exchanges := 0
			for n := range r.Root.All() {
				if _, ok := n.Op.(*plan.Exchange); ok {
					exchanges++
				}
			}
			require.Len(t, all.List, exchanges, q.Name)
			assert.True(t, slices.IsSortedFunc(all.List, func(a, b explain.Exchange) int { return int(a.Fragment - b.Fragment) }), q.Name)
			for _, x := range all.List {
				sender := r.Plan.Fragments[x.Fragment]
				assert.Equal(t, sender.Root.Logical.Rows, x.Rows, q.Name)
				assert.Equal(t, sender.Output.Kind == plan.RoundRobin, x.NeededBy == "", "%s: %s", q.Name, x.Operator)
				for _, a := range []explain.Alternative{x.Without, x.InPlace} {
					if a.Illegal == "" {
						assert.GreaterOrEqual(t, a.Cost*(1+1e-9), max(all.Cost, x.Without.Cost), q.Name)
						assert.InEpsilon(t, a.Cost, all.Cost+net(a.Difference), 1e-9, q.Name)
					}
				}
			}
		}
	}
}
