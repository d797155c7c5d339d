package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/memo"
	"github.com/weir/weir/plan"
)

// TestGoldenRules runs the cases in testdata over the TPC-H and trap tables.
// "fires RULE" shows the expressions that the rule adds, and "skips RULE"
// requires that it adds none. Settings may follow. Rewrite them with -rewrite.
func TestGoldenRules(t *testing.T) {
	tables, err := builtin.Catalog("tpch")
	require.NoError(t, err)
	tables = &catalog.Catalog{Tables: slices.Concat(tables.Tables, plantest.Catalog(t).Tables)}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			pairs := ""
			for _, arg := range d.CmdArgs[1:] {
				pairs += " " + arg.String()
			}
			added := addedBy(d.CmdArgs[0].Key, plantest.Result(t, tables, plantest.Memo, pairs, d.Input))
			require.Equal(t, d.Cmd == "fires", added != "", "%s\n%s", d.Pos, added)
			return added
		})
	})
}

// addedBy prints each expression of a rule as a tree, down to the groups that
// were there before.
func addedBy(rule string, r *weir.Result) string {
	var text strings.Builder
	names := r.Plan.Columns.Namer()
	var show func(e *memo.Expr, depth int)
	show = func(e *memo.Expr, depth int) {
		line := strings.TrimSpace(e.Op.Name() + " " + plan.Describe(e.Op, names))
		if e.Rule != rule && len(e.Inputs) > 0 {
			fmt.Fprintf(&text, "%s%s ...\n", strings.Repeat("  ", depth), line)
			return
		}
		fmt.Fprintf(&text, "%s%s\n", strings.Repeat("  ", depth), line)
		for _, in := range e.Inputs {
			show(in.Exprs()[0], depth+1)
		}
	}
	for _, e := range r.Search.Memo.Exprs() {
		if e.Rule == rule && e.Group() != nil && slices.Index(e.Group().Exprs(), e) > 0 {
			show(e, 0)
		}
	}
	return text.String()
}
