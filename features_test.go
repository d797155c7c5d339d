package weir_test

import (
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/weir/weir/internal/plantest"
)

// Run with -rewrite to accept new plans.
func TestGoldenPlansOfSectionsBucketsAndStreams(t *testing.T) {
	datadriven.RunTest(t, "testdata/golden/features.txt", plantest.Golden)
}
