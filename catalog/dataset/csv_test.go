package dataset

import "testing"

func TestCSVIsReadExactlyOrRefused(t *testing.T) {
	one := func(text string) []string { return []string{"t.csv", text} }
	tabs := func(text string) []string { return []string{"t.tsv", text} }
	parts := func(a, b string) []string { return []string{"t/a.csv", a, "t/b.csv", b} }
	for name, c := range map[string]struct {
		files         []string
		columns, want string
	}{
		"empty string":        {one("n,s\n1,\"\"\n2,\n3,\"\\N\"\n4,\\N\n"), "", `1|; 2|∅; 3|\N; 4|∅`},
		"empty number":        {one("n,s\n\"\",\"\"\n10,a\n9,b\n"), "", "10|a; 9|b; ∅|"},
		"empty, padded":       {one("n, s\n1, \"\"\n2, \n"), "", "1|; 2|∅"},
		"all quoted":          {one("\"n\",\"s\"\n\"1\",\"\"\n\"\",\"a\"\n"), "", `1|∅; ∅|a warning: …"" is taken as NULL…`},
		"quoted unless null":  {one("\"n\",\"s\"\n1,\"\"\n2,\n"), "", "1|; 2|∅"},
		"heading with quotes": {one("\"f(a, b)\"\n\"\"\nx\n"), "", "; x"},

		"thousands":          {one("k;n\n1;1.000\n2;999\n"), "k int n int", `error: …the point in "1.000" may mark thousands…`},
		"thousands, comma":   {one("k;n\n1;1.234\n2;2,5\n"), "", "1|1.234; 2|2,5 warning: …taken as text…may mark thousands…"},
		"decimal point":      {one("k;n\n1;1.250\n2;0.500\n"), "", "1|1.25; 2|0.5"},
		"point under commas": {one("k,n\n1,1.000\n"), "k int n int", "1|1"},

		"part without header": {parts("name,city\nal,Reno\n", "bo,Ada\ncy,Oslo\n"), "", "error: …b.csv: its header…names other columns…"},
		"renamed":             {parts("k,amount\n1,5\n", "k,amt\n2,7\n"), "k int amount int", "error: …names other columns…"},
		"reordered":           {parts("k,s\n1,a\n", "S ,k,more\nb,2,c\n"), "k int s text", "1|a; 2|b"},
		"fewer fields":        {parts("1,a,5\n", "2,b\n"), "k int s text n int", "error: …has 2 fields, but a.csv has 3"},
		"other separator":     {parts("k,n\n1,\"1,234\"\n", "k;n\n2;1,5\n"), "", "error: …not separated like…"},
		"other padding":       {parts("k, s\n1, x\n", "k,s\n2,x\n"), "", "error: …not separated like…"},
		"key in file":         {[]string{"t/k=01/a.csv", "k,s\n1,a\n"}, "k int s text", "1|a"},
		"other key":           {[]string{"t/k=eu/a.csv", "k,s\nFrance,a\n"}, "", `error: …holds "France" in a file whose folder says "eu"…`},

		"commas in tsv":        {tabs("name\tcity, state\nal\tReno, NV\nbo\tAda, OK\n"), "", "al|Reno, NV; bo|Ada, OK"},
		"commas below header":  {one("name;tags\nal;a,b,c\nbo;d,e,f\n"), "", "al|a,b,c; bo|d,e,f"},
		"commas named tsv":     {tabs("k,s\n1,a\n"), "", "1|a"},
		"two separators":       {one("item;price, net\nA;1,5\n"), "", `error: …either "," or ";" may separate…`},
		"two, no header":       {one("1,5;2\n2,5;3\n"), "x double y text", `error: …either "," or ";" may separate…`},
		"two, catalog's names": {one("k;a,b;n\n1;2,5;3\n"), "k int n int", "1|3"},
		"two, catalog's count": {[]string{"t/p=7/a.csv", "1,a|b|c\n"}, "k int s text p int", "1|a|b|c|7"},
		"sep line":             {one("sep=;\r\nitem;price, net\r\nA;1,5\r\n"), "", "A|1.5"},
		"sep line, no header":  {one("sep=;\n1;2,5\n"), "k int x double", "1|2.5"},
		"sep line, one column": {one("sep=;\nk\n1\n"), "", "1"},
		"break in heading":     {one("\"order\nid\",price\n1,2\n"), "", "1|2"},

		"bytea":          {one("k,b\n1,\\xdeadbeef\n2,\\x\n3,\\xDEa\n"), "k int b blob", `1|\xDE\xAD\xBE\xEF; 2|; 3|\xDEa`},
		"doubtful bytes": {one("k,b\n1,\\xDEAD\n"), "k int b blob", "error: …not of type blob…"},
		"text dump":      {tabs("k\ts\n1\ta\\tb\n2\t\\N\n"), "", `error: …line 2 has \t…`},
		"paths":          {tabs("k\ts\n1\tC:\\temp\n2\tC:\\Users\n3\t\\N\n"), "", `1|C:\temp; 2|C:\Users; 3|∅`},
		"stray quotes":   {tabs("k\ts\n1\t\"open\n2\tplain\n3\t12\"\n"), "", "error: …line 2 has a quote that may be text…"},
		"break in tsv":   {tabs("k\ts\n1\t\"a\nb\"\n"), "", "1|a\nb"},
		"escaped quote":  {one("k,s\n1,\"say \\\"hi\\\"\"\n2,b\n"), "", `error: …line 2 has \" for a quote…`},
		"other formats":  {[]string{"t.csv", "k\n1\n", "u.json", "{}", "v/p.orc", "ORC"}, "", "1 warning: …left out…: u.json, v"},
	} {
		t.Run(name, func(t *testing.T) { assertOutcome(t, c.want, outcome(t, folder(t, c.files...), c.columns)) })
	}
}
