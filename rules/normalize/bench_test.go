package normalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/catalog/builtin"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/rules/normalize"
	"github.com/weir/weir/settings"
)

// benchmark reports the mean time for one of the queries.
func benchmark(b *testing.B, cat *catalog.Catalog, texts ...string) {
	b.Helper()
	queries := make([]*plan.Query, len(texts))
	for i, text := range texts {
		var err error
		queries[i], err = frontend.Parse(text, cat)
		require.NoError(b, err)
	}
	s, rules := settings.Default(), normalize.Rules()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := normalize.Run(b.Context(), queries[i%len(queries)], s, rules); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWorkload(b *testing.B) {
	for _, name := range builtin.Names() {
		cat, queries := workload(b, name)
		var texts []string
		for _, q := range queries {
			texts = append(texts, q.SQL)
		}
		b.Run(name, func(b *testing.B) { benchmark(b, cat, texts...) })
	}
}

// repeated joins the texts of a format for the numbers from 1 to n, and the one before each.
func repeated(n int, separator, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("$i", fmt.Sprint(i+1), "$h", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func BenchmarkLarge(b *testing.B) {
	cat := readCatalog(b, traps)
	var pairs []string
	for i := 1; i < 100; i++ {
		pairs = append(pairs, repeated(i, " AND ", fmt.Sprintf("t$h.k = t%d.j", i)))
	}
	b.Run("clique100", func(b *testing.B) {
		benchmark(b, cat, "SELECT t0.v FROM a t0, "+repeated(99, ", ", "a t$i")+" WHERE t0.k < 5 AND "+strings.Join(pairs, " AND "))
	})
	for _, n := range []int{100, 500} {
		from := "SELECT t0.v FROM a t0, " + repeated(n-1, ", ", "a t$i") + " WHERE "
		for _, shape := range [][2]string{
			{"chain", from + repeated(n-1, " AND ", "t$h.k = t$i.j AND t$i.v > $i")},
			{"star", from + repeated(n-1, " AND ", "t0.k = t$i.k AND t$i.k <> $i")},
			{"union", "SELECT k FROM (" + repeated(n, " UNION ALL ", "SELECT k, v + $i AS v FROM a") + ") u WHERE v > 5"},
			{"subqueries", "SELECT " + repeated(n, ", ", "(SELECT count(*) FROM b WHERE b.v < a.v + $i)") + " FROM a"},
		} {
			b.Run(fmt.Sprint(shape[0], n), func(b *testing.B) { benchmark(b, cat, shape[1]) })
		}
	}
}
