package fuzz

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/verify"
)

// TestRegressions runs the shrunk cases in testdata, each as [Failure] printed it.
func TestRegressions(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			parts := map[string]string{}
			for _, file := range archive.Files {
				parts[file.Name] = string(file.Data)
			}
			cat, err := catalog.Parse([]byte(parts["catalog.json"]))
			require.NoError(t, err)
			// Case 1 takes every check that goes by turns. The replay decides the table written.
			var seed, number uint64
			_, replay, _ := strings.Cut(string(archive.Comment), "explore fuzz ")
			_, _ = fmt.Sscanf(replay, "--seed %d --first %d", &seed, &number) // Most have none.
			c := &test{
				outcome: outcome{number: 1},
				sql:     parts["query.sql"], data: parts["data.sql"], catalog: cat, settings: strings.Fields(parts["settings"]),
				optimizer: weir.New, others: verify.Options{Sampled: 4, Perturbed: 2, Adaptive: true, Seed: seed<<32 + number},
			}
			var b bench
			defer b.close()
			require.NoError(t, b.test(t.Context(), c))
			if c.fault != nil {
				t.Fatalf("%s: %v", c.fault.kind, c.fault.err)
			}
		})
	}
}
