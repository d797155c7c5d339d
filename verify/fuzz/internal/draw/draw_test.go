package draw

import (
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCasesAreWellFormedAndRepeatable(t *testing.T) {
	different := map[string]bool{}
	for n := range 300 {
		c, again := New(1, n, 0), New(1, n, 0)
		require.NoError(t, c.Catalog().Validate())
		_, err := pg.Parse(c.SQL())
		require.NoError(t, err, c.SQL())
		_, err = pg.Parse(c.PlainSQL())
		require.NoError(t, err, c.PlainSQL())
		assert.Equal(t, c.SQL(), again.SQL())
		assert.Equal(t, c.Settings, again.Settings)
		assert.Equal(t, c.Catalog(), again.Catalog())
		assert.Equal(t, New(1, n-n%Run, 1).Data(), c.Data())
		different[c.SQL()] = true
	}
	assert.Greater(t, len(different), 290)
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	fails := func(c *Case) bool { return strings.Contains(c.SQL(), "FULL JOIN") }
	before, after := 0, 0
	for n := range 200 {
		if c := New(1, n, 0); fails(c) {
			small := c.Shrink(fails)
			require.True(t, fails(small))
			assert.Empty(t, small.Settings)
			assert.NotContains(t, small.Data(), "INSERT")
			before, after = before+len(c.SQL()), after+len(small.SQL())
		}
	}
	assert.Less(t, 3*after, before)
}
