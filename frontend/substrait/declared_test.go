package substrait_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
)

func TestAnEnumIsSortedByItsLabels(t *testing.T) {
	cat, db := tables(t), database(t)
	_, err := db.ExecContext(t.Context(), schema)
	require.NoError(t, err)
	s := &cat.Table("t").Columns[2]
	s.Type, s.Declared = catalog.Type{}, &catalog.DeclaredType{Name: "fruit", Labels: []string{"cherry", "apple", "Banana", "a_b"}}
	first := `{"fetch": {"count": 1, "input": {"sort": {"input": T, "sorts": ` + list(by("$2", "ASC_NULLS_LAST")) + `}}}}`
	answers(t, db, cat, []byte(spellOut(rooted(first), "")), "SELECT * FROM t WHERE id = 3")
}
