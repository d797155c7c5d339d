package dataset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
)

func TestDeclaredTypesAreLoadedAsPlansExpect(t *testing.T) {
	want := table(t, "code", "varchar", "note", "varchar", "email", "unknown", "p", "unknown")
	want.Columns[0].Declared = &catalog.DeclaredType{Name: "char"}
	want.Columns[2].Declared = &catalog.DeclaredType{Name: "citext"}
	want.Columns[3].Declared = &catalog.DeclaredType{Name: "prio", Labels: []string{"low"}}
	db := open(t)
	warnings, err := LoadWithWarnings(t.Context(), db, folder(t, "t.csv", "code,note,email,p\nAB  ,AB  ,\"\",low\n"), want)
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"AB", "AB  ", "", "low"}}, rowsOf(t, db, "FROM t"))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `column "code" is char(n), so the spaces that pad it are dropped`)

	err = Load(t.Context(), open(t), folder(t, "t.csv", "code,note,email,p\na,b,c,top\n"), want)
	assert.ErrorContains(t, err, `column "p" holds "top", which is not a label of the enum prio`)
}
