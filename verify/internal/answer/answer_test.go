package answer_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/internal/duck"
	"github.com/weir/weir/verify/internal/answer"
)

func column[T any](values ...T) []answer.Row {
	rows := make([]answer.Row, len(values))
	for i, v := range values {
		rows[i] = answer.Row{v}
	}
	return rows
}

func TestCompare(t *testing.T) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TABLE t AS
		SELECT * FROM (VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 2), ('e', 3), ('e', 3), ('f', NULL)) v(s, k)`)
	require.NoError(t, err)

	letters := func(text string) []answer.Row {
		var rows []answer.Row
		for _, r := range text {
			rows = append(rows, answer.Row{string(r)})
		}
		return rows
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
			reference, err := answer.Ask(t.Context(), db, c.sql)
			require.NoError(t, err)
			for _, text := range slices.Concat(c.right, c.wrong) {
				err := reference.Compare(t.Context(), letters(text))
				if slices.Contains(c.right, text) {
					assert.NoError(t, err, text)
					continue
				}
				var mismatch *answer.Mismatch
				require.ErrorAs(t, err, &mismatch, text)
				assert.False(t, mismatch.Unsure, text)
			}
		})
	}

	t.Run("numbers", func(t *testing.T) {
		for _, c := range []struct {
			sql   string
			rows  []answer.Row
			right bool
		}{
			{"VALUES (0.3::double), (0::double)", column(math.Copysign(0, -1), math.Nextafter(0.3, 1)), true},
			{"VALUES (0.3::double), (0::double)", column(0, 0.3000001), false},
			{"VALUES ('nan'::double), ('inf'::double), (NULL)", column[any](nil, math.Inf(1), math.NaN()), true},
			{"VALUES ('inf'::double)", column(1e308), false},
			{"VALUES (10.00), (2.50)", column[any](2.5, int64(10)), true},
			{"VALUES (9007199254740993)", column(int64(9007199254740992)), false},
			{"VALUES ('NULL')", column[any](nil), false},
			{"VALUES (1)", column("1"), false},
			{"VALUES (1)", []answer.Row{{int32(1), int32(1)}}, false},
		} {
			reference, err := answer.Ask(t.Context(), db, c.sql)
			require.NoError(t, err)
			assert.Equal(t, c.right, reference.Compare(t.Context(), c.rows) == nil, "%s against %v", c.sql, c.rows)
		}
	})
}
