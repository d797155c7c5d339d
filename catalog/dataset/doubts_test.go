package dataset

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesThatDatabricksDisownsAreRefused(t *testing.T) {
	const old, current = "part-0-tid-1-a.csv", "part-0-tid-2-b.csv"
	const overwrite = `{"added":["` + current + `"],"removed":["` + old + `"]}`
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"overwritten":  {[]string{"t/k=1/" + old, "v\n1\n", "t/k=1/_committed_2", overwrite}, "error: …" + old + " is still there…removed in _committed_2…"},
		"vacuumed":     {[]string{"t/k=1/_started_2", "", "t/k=1/_committed_2", overwrite, "t/k=1/_committed_vacuum3", `{"added":[],"removed":["_started_1"]}`}, "2"},
		"appended":     {[]string{"t/k=1/" + old, "v\n1\n", "t/k=1/_committed_1", "", "t/k=1/_committed_2", `{"added":["` + current + `"],"removed":[]}`}, "1; 2"},
		"failed write": {[]string{"t/k=1/_started_2", ""}, "error: …" + current + " is from a write that Databricks started and did not commit…"},
		"no output":    {[]string{"t/k=1/_started_3", ""}, "2"},
		"cut marker":   {[]string{"t/k=1/_committed_2", overwrite[:20]}, "error: …_committed_2…cannot be read…"},
	} {
		t.Run(name, func(t *testing.T) {
			assertOutcome(t, c.want, outcome(t, folder(t, append(c.files, "t/k=1/"+current, "v\n2\n")...), "v int"))
		})
	}
}

// columnFolder makes a table t of a column v with those cells.
func columnFolder(t *testing.T, cells ...string) string {
	return folder(t, "t.csv", "v\n\""+strings.Join(cells, "\"\n\"")+"\"\n")
}

func TestTimesAreReadOrWarnedOf(t *testing.T) {
	const undeclared, misspelt = "… warning: …taken as text, though it looks like ", "… warning: …taken as text, because "
	for _, c := range []struct {
		cells         []string
		columns, want string
	}{
		{[]string{"2024-01-02 23:00:00 -0800", "2024-01-03 01:00:00.5 +05:30"}, "", "2024-01-02 19:30:00.5+00; 2024-01-03 07:00:00+00"},
		{[]string{"2024-01-02 23:00:00.000 Z"}, "", "2024-01-02 23:00:00+00"},
		{[]string{"2024-01-02 23:00:00 -0800"}, "v timestamptz", "2024-01-03 07:00:00+00"},
		{[]string{"2024-01-02 23:00:00 -0800"}, "v timestamp", "error: …not of type timestamp…"},
		{[]string{"2024-01-02 10:00 -11:00"}, "v timestamptz", "error: …not of type timestamptz…"},
		{[]string{"2024-01-02 23:00:00", "2024-01-02T01:00:00Z"}, "", undeclared + "timestamptz…"},
		{[]string{"2024-01-02", "2024-01-02 01:00:00+02"}, "", undeclared + "timestamptz…"},
		{[]string{"2024-01-02 03:04:05 GMT+2", "2024-01-02 03:04:05 Europe/London"}, "", undeclared + "timestamptz…"},
		{[]string{"9:30", "10:30"}, "", undeclared + "time:…"},
		{[]string{"2024-01-02 03:04:05 PM"}, "", misspelt + `"2024-01-02 03:04:05 PM" is not a date…`},
		{[]string{"2024-01-02 03:04:05,123"}, "", misspelt + `"2024-01-02 03:04:05,123" is not a date…`},
		{[]string{"2024-01-02 03:04:05 -0800 PST"}, "", misspelt + "…"},
		{[]string{"Tue, 02 Jan 2024 03:04:05 GMT"}, "", misspelt + "…"},
		{[]string{"01/02/2024 03:04:05 +01:00"}, "", misspelt + "…"},
		{[]string{"2024-01-02 03:04:05Z", "2024-01-03 03:04:05Z", "never"}, "", misspelt + `"never" is not a date…`},
		{[]string{"2024-01-02 03:04:05", "2024-01-03 03:04:05", "never"}, "", misspelt + `"never" is not a date…`},
		{[]string{"03:04:05 PM"}, "", misspelt + `"03:04:05 PM" is not a time…`},
		{[]string{"2024-01-02 03:04:05 job started"}, "", "2024-01-02 03:04:05 job started"},
		{[]string{"007", "010"}, "", "007; 010"},
	} {
		assertOutcome(t, c.want, outcome(t, columnFolder(t, c.cells...), c.columns))
	}
}

func TestCodesThatPassForNumbersAreWarnedOf(t *testing.T) {
	for _, c := range []struct {
		cells         []string
		columns, want string
	}{
		{[]string{"12E3", "12000"}, "", `12000.0; 12000.0 warning: …"v" is taken as numbers, though "12E3" may be a code…`},
		{[]string{"1.23457E+15", "1.2E+15", "7"}, "", `… warning: …"1.23457E+15" may be…rounded…`},
		{[]string{"1.23457E+15"}, "v bigint", `1234570000000000 warning: …"1.23457E+15" may be…`},
		{[]string{"12E3"}, "v text", "12E3"},
		{[]string{"1e+05", "1e16", "1E+15", "7"}, "v bigint", "100000; 1000000000000000; 10000000000000000; 7"},
		{[]string{"1.23457E+15", "1E5", "0.5"}, "", "0.5; 100000.0; 1234570000000000.0"},
		{[]string{"6.02214E+23"}, "", "6.02214e+23"},
	} {
		assertOutcome(t, c.want, outcome(t, columnFolder(t, c.cells...), c.columns))
	}
}

func TestTextOfAnUnknownTypeIsWarnedOf(t *testing.T) {
	const warning = ` warning: …compared and sorted as text…: "p", "fee"`
	assertOutcome(t, "1|low|$9"+warning, outcome(t, folder(t, "t.csv", "k,p,fee\n1,low,$9\n"), "k int p unknown fee unknown"))
	assertOutcome(t, "1|low|$9"+warning, outcome(t, parquetFolder(t, "t/fee=$9/a", "1 AS k, 'low' AS p"), "k unknown p unknown fee unknown"))
}

func TestCaveatsAreWarnedOf(t *testing.T) {
	want := table(t, "v", "int")
	want.Caveats = []string{"is not all there is"}
	dir := columnFolder(t, "1")
	warnings, err := LoadWithWarnings(t.Context(), open(t), dir, want)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "t.csv") + ": is not all there is"}, warnings)
}

func TestASeventhDigitIsNamed(t *testing.T) {
	for _, cell := range []string{"2024-01-31 23:59:59.9999999", "2024-01-31 23:59:59.9999999 +01:00", "23:59:59.9999999"} {
		assertOutcome(t, cell+` warning: …"`+cell+`" has a seventh digit after the point…`, outcome(t, columnFolder(t, cell), ""))
	}
}
