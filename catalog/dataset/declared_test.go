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

func TestATimeHasNoMoreDigitsThanItsColumnStates(t *testing.T) {
	db, want := open(t), table(t, "a", "timestamp(0)", "b", "timestamp", "c", "time")
	want.Columns[2].Declared = &catalog.DeclaredType{Name: "time(3)"}
	for row, fault := range map[string]string{
		"'infinity', '2024-01-01 10:00:00.123456', '10:00:00.123'": "",
		"'1960-01-01 10:00:00.4', NULL, NULL":                      `column "a" holds "1960-01-01 10:00:00.4", which is not of type timestamp(0)`,
		"NULL, NULL, '10:00:00.1234'":                              `column "c" holds "10:00:00.1234", which is not of type time(3)`,
	} {
		_, err := db.Exec("CREATE OR REPLACE TABLE t (a timestamp, b timestamp, c time); INSERT INTO t VALUES (" + row + ")")
		require.NoError(t, err)
		if err := (&source{db: db}).conform(t.Context(), want); fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, fault)
		}
	}
}
