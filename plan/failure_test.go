package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/plan"
)

func TestWhichOfTrinosCallsCanFail(t *testing.T) {
	for text, fails := range map[string]bool{
		"any_match(ARRAY[s], x -> CAST(x AS int) > 0)":     true,
		"any_match(ARRAY[s], x -> TRY_CAST(x AS int) > 0)": false,
		"any_match(ARRAY[s], x -> x > 'a')":                false,
		"url_extract_path(s)":                              true,
		"from_utf8(to_utf8(s))":                            true,
	} {
		q, err := frontend.Trino.Parse("SELECT "+text+" FROM a", plantest.Catalog(t))
		require.NoError(t, err)
		project, ok := q.Root.Inputs[0].Op.(*plan.Project)
		require.True(t, ok)
		assert.Equal(t, fails, project.Items[0].Expr.CanFail(), text)
	}
}
