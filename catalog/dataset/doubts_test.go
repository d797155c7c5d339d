package dataset

import "testing"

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
