package verify

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify/sim"
)

func TestTies(t *testing.T) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TABLE t AS
		SELECT * FROM (VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 2), ('e', 3), ('e', 3), ('f', NULL)) v(s, k)`)
	require.NoError(t, err)

	letters := func(text string) *sim.Answer {
		a := &sim.Answer{Columns: []string{"s"}}
		for _, r := range text {
			a.Rows = append(a.Rows, sim.Row{string(r)})
		}
		return a
	}
	for _, c := range []struct {
		sql          string
		right, wrong []string
	}{
		{"SELECT s FROM t", []string{"abcdeef", "feedcba"}, []string{"abcdef", "abcdeff", "abcdeeff", ""}},
		{"SELECT s FROM t ORDER BY k", []string{"abcdeef", "adbceef"}, []string{"bacdeef", "abcedef", "fabcdee", "abbdeef"}},
		{"SELECT s FROM t ORDER BY k, 1 DESC", []string{"adcbeef"}, []string{"abcdeef"}},
		{"SELECT s AS k FROM t ORDER BY k", []string{"abcdeef"}, []string{"acbdeef"}},
		{"SELECT s FROM t ORDER BY k LIMIT 3", []string{"abc", "adb"}, []string{"abb", "abe", "bcd", "ab"}},
		{"SELECT s FROM t ORDER BY k + 1 LIMIT 3 OFFSET 2", []string{"cde", "dbe"}, []string{"abe", "bcd", "bee", "bbe"}},
		{"SELECT s FROM t ORDER BY k DESC NULLS FIRST OFFSET 4", []string{"bca", "dba"}, []string{"bcd", "eba"}},
		{"SELECT s FROM t LIMIT 2", []string{"ab", "fa", "ee"}, []string{"aa", "az"}},
		{"SELECT s FROM t GROUP BY s ORDER BY count(*) DESC LIMIT 2", []string{"ea", "ef"}, []string{"ae", "ee"}},
		{"SELECT s FROM t UNION SELECT 'z' ORDER BY s DESC LIMIT 2", []string{"zf"}, []string{"fz", "ze"}},
	} {
		t.Run(c.sql, func(t *testing.T) {
			oracle, err := NewOracle(t.Context(), db, c.sql, nil)
			require.NoError(t, err)
			oracle.Determinate = true
			for _, text := range slices.Concat(c.right, c.wrong) {
				err := oracle.Admit(t.Context(), letters(text))
				if slices.Contains(c.right, text) {
					assert.NoError(t, err, text)
				} else {
					assert.ErrorIs(t, err, ErrWrong, text)
				}
			}
		})
	}
}
