package examples_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// words drops indentation and comment marks, so that the output of an Example
// reads as it does in the docs.
func words(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "//", "")), " ")
}

func TestDocsQuoteTestedCode(t *testing.T) {
	var sources []string
	for _, pattern := range []string{"*.go", "*/*.go", "../rules/normalize/*_test.go"} {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			sources = append(sources, words(string(text)))
		}
	}
	code := strings.Join(sources, "\n")
	for _, doc := range []string{"../docs/tutorial.md", "../docs/normalisation.md"} {
		text, err := os.ReadFile(doc)
		require.NoError(t, err)
		blocks := regexp.MustCompile("(?s)```(?:go|text)\n(.*?)```").FindAllStringSubmatch(string(text), -1)
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			assert.True(t, strings.Contains(code, words(block[1])), "%s quotes what no example has:\n%s", doc, block[1])
		}
	}
}
