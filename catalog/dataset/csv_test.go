package dataset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCSVIsReadExactlyOrRefused(t *testing.T) {
	one := func(text string) []string { return []string{"t.csv", text} }
	tabs := func(text string) []string { return []string{"t.tsv", text} }
	parts := func(a, b string) []string { return []string{"t/a.csv", a, "t/b.csv", b} }
	for name, c := range map[string]struct {
		files         []string
		columns, want string
	}{
		"empty string":         {one("n,s\n1,\"\"\n2,\n3,\"\\N\"\n4,\\N\n"), "", `1|; 2|∅; 3|\N; 4|∅`},
		"empty number":         {one("n,s\n\"\",\"\"\n10,a\n9,b\n"), "", "10|a; 9|b; ∅| warning: …only empty fields…"},
		"empty, padded":        {one("n, s\n1, \"\"\n2, \n"), "", "1|; 2|∅"},
		"all quoted":           {one("\"n\",\"s\"\n\"1\",\"\"\n\"\",\"a\"\n"), "", `1|∅; ∅|a warning: …"" is taken as NULL…`},
		"quoted unless null":   {one("\"n\",\"s\"\n1,\"\"\n2,\n"), "", "1|; 2|∅"},
		"heading with quotes":  {one("k,\"f(a, b)\"\n1,\"\"\n2,x\n"), "", "1|; 2|x"},
		"one column":           {one("s\r\na\r\n\"\"\r\n"), "", `a; ∅ warning: …"" is taken as NULL…`},
		"one column with NULL": {one("s\na\n\"\"\n\n"), "", "; a; ∅ warning: …blank lines at its end…"},
		"quoted, blank line":   {one("\"s\"\n\"a\"\n\"\"\n\n"), "s text", "a; ∅; ∅ warning: …taken as NULL…"},
		"quoted, trailing":     {one("\"k\",\"s\",\n\"1\",\"\",\n"), "k int s text", "1|∅ warning: …taken as NULL…"},
		"quoted, empty row":    {one("\"k\",\"s\"\n\"1\",\"\"\n,\n"), "k int s text", "1|∅; ∅|∅ warning: …taken as NULL…"},
		"quoted, wider part":   {parts("\"k\",\"s\"\n\"1\",\"\"\n", "\"k\",\"s\",\"x\"\n\"2\",\"\",\"z\"\n"), "k int s text", "1|∅; 2|∅ warning: …taken as NULL…"},
		"quoted, other part":   {parts("\"k\",\"s\"\n\"1\",\"\"\n", "k,s\n2,\n3,\"\"\n"), "k int s text", "1|∅; 2|∅; 3| warning: …taken as NULL…"},
		"R":                    {one("\"\",\"s\"\n\"1\",NA\n\"2\",\"\"\n\"3\",\"NA\"\n"), "", "1|∅; 2|; 3|NA"},
		"readr":                {one("k,s\n1,NA\n2,b\n"), "", `1|NA; 2|b warning: …"s" holds NA, which is taken as text…`},
		"workbench":            {one("k,s\n1,NULL\n"), "k int s text", `1|NULL warning: …"s" holds NULL…`},
		"Namibia":              {one("k,\"iso code\"\n1,NA\n2,\n3,\"a b\"\n"), "", "1|NA; 2|∅; 3|a b"},
		"only header quoted":   {one("\"k\",\"s\"\n1,NA\n2,\n"), "", "1|NA; 2|∅"},
		"sqlite":               {one("k,\"full name\"\n1,\"\"\n2,\"a b\"\n"), "", "1|; 2|a b"},
		"quoted backslash":     {one("\"k\",\"s\"\n\"1\",\"\"\n\"2\",\"\\N\"\n"), "k int s text", `1|∅; 2|\N warning: …taken as NULL…`},
		"quoted trailing cell": {one("a,b,\n1,2,\"\"\n"), "", "1|2"},
		"the same, no header":  {one("1,2,\"\"\n"), "a int b int", "1|2"},

		"thousands":          {one("k;n\n1;1.000\n2;999\n"), "k int n int", `error: …the point in "1.000" may mark thousands…`},
		"thousands, comma":   {one("k;n\n1;1.234\n2;2,5\n"), "", "1|1.234; 2|2,5 warning: …taken as text…may mark thousands…"},
		"three decimals":     {one("k;n\n1;9.250\n2;12.375\n"), "", "1|9.25; 2|12.375 warning: …may mark thousands…"},
		"declared decimal":   {one("k;n\n1;9.250\n"), "k int n decimal(9,3)", "1|9.250 warning: …may mark thousands…"},
		"declared double":    {one("k;n\n1;9.250\n"), "k int n double", "1|9.25 warning: …may mark thousands…"},
		"declared cents":     {one("k;n\n1;9.250\n"), "k int n decimal(9,2)", "error: …may mark thousands…"},
		"double, comma":      {one("k;n\n1;1.234\n2;2,5\n"), "k int n double", "error: …may mark thousands…"},
		"decimal point":      {one("k;n\n1;1.250\n2;0.500\n"), "", "1|1.25; 2|0.5"},
		"both marks":         {one("k,n\n1,\"1,234.50\"\n2,\"1,000\"\n"), "", "1|1234.5; 2|1000.0"},
		"both, semicolons":   {one("k;n\n1;1.234,50\n2;1.000\n"), "k int n decimal(9,2)", "1|1234.50; 2|1000.00"},
		"whole thousands":    {one("k,n\n1,\"1,234\"\n2,12\n"), "k int n int", "1|1234; 2|12"},
		"comma, double":      {one("k,n\n1,\"1,234\"\n"), "k int n double", `error: …the comma in "1,234" may mark thousands…`},
		"comma, whole":       {one("k;n\n1;1,000\n"), "k int n int", `error: …the comma in "1,000" may mark thousands…`},
		"comma beside point": {one("k;n\n1;1,234\n2;2.5\n"), "", "1|1,234; 2|2.5 warning: …may mark thousands…"},
		"comma, tabs":        {tabs("1\t1,5\n2\t1,250\n"), "k int n double", "1|1.5; 2|1.25"},
		"lists of numbers":   {one("k,n\n1,\"101,102\"\n2,\"1,5\"\n"), "", "1|101,102; 2|1,5 warning: …taken as text…"},
		"bad groups":         {one("k,n\n1,\"1,234.5\"\n2,\"1,2,3\"\n"), "k int n double", `error: …holds "1,2,3"…`},
		"point under commas": {one("k,n\n1,1.000\n"), "k int n int", "1|1"},

		"thousands of another":  {parts("k,n\n1,\"1,000.5\"\n", "k,n\n2,\"1,250\"\n"), "k int n double", `error: …the comma in "1,250" of b.csv may mark thousands…`},
		"the same, no catalog":  {parts("k,n\n1,\"1,000.5\"\n", "k,n\n2,\"1,250\"\n"), "", `1|1,000.5; 2|1,250 warning: …taken as text…of b.csv…`},
		"points of another":     {parts("k,n\n1,\"1.000,5\"\n", "k,n\n2,1.250\n"), "k int n double", `error: …the point in "1.250" of b.csv…`},
		"fractions of another":  {parts("k,n\n1,\"1,000\"\n", "k,n\n2,\"2,5\"\n"), "k int n decimal(9,2)", `error: …the comma in "1,000" of a.csv…`},
		"semicolons of another": {parts("k;n\n1;1,000.5\n", "k;n\n2;1,250\n"), "k int n double", `error: …the comma in "1,250" of b.csv…`},
		"point of another":      {parts("k;n\n1;1.000\n", "k;n\n2;2.0\n"), "k int n int", `error: …the point in "1.000" of a.csv…`},
		"thousands in each":     {parts("k,n\n1,\"1,000.5\"\n", "k,n\n2,\"1,250\"\n3,1.5\n"), "k int n double", "1|1000.5; 2|1250.0; 3|1.5"},
		"whole in each":         {parts("k,n\n1,\"1,000,000\"\n", "k,n\n2,\"1,250\"\n"), "k int n int", "1|1000000; 2|1250"},
		"fractions in each":     {[]string{"t/p=1.5/[a].csv", "k;n\n1;1.000,5\n", "t/p=2/b.csv", "k;n\n2;1,250\n"}, "", "1|1000.5|1.5; 2|1.25|2.0"},

		"part without header": {parts("name,city\nal,Reno\n", "bo,Ada\ncy,Oslo\n"), "", "error: …b.csv: its header…names other columns…"},
		"renamed":             {parts("k,amount\n1,5\n", "k,amt\n2,7\n"), "k int amount int", "error: …names other columns…"},
		"reordered":           {parts("k,s\n1,a\n", "S ,k,more\nb,2,c\n"), "k int s text", "1|a; 2|b"},
		"fewer fields":        {parts("1,a,5\n", "2,b\n"), "k int s text n int", "error: …has 2 fields, but a.csv has 3"},
		"gained column":       {parts("k,s\n1,a\n", "k,s,n\n2,b,5\n"), "", "1|a|∅; 2|b|5"},
		"lost column":         {parts("k,s,n\n2,b,5\n", "k,s\n1,a\n"), "k int n int", "1|∅; 2|5"},
		"blank parts":         {append(parts("\n", "k,s\n1,a\n"), "t/c.csv", "\"\"\n"), "", "1|a"},
		"commas and tabs":     {[]string{"t/a.csv", "k,s\n1,a\n", "t/b.tsv", "k\ts\n2\tb\n"}, "", "1|a; 2|b"},
		"other separator":     {parts("k;n\n2;1,5\n", "k,n\n1,\"1,234\"\n"), "k int n double", "error: …not of type double"},
		"other padding":       {parts("k, s\n1, x\n", "k,s\n2,x\n"), "", "error: …not spaced like…"},
		"fault in later part": {parts("k,s\n1,5\" nail\n", "k,s\n"+strings.Repeat("1,a\n", 30_000)+"2\n"), "", "error: …b.csv: line 30002 does not have…"},
		"boolean key":         {[]string{"t/k=true/a.csv", "k,s\nTRUE,a\n"}, "", "true|a"},
		"date key":            {[]string{"t/k=2024-01-05/a.csv", "k,s\n2024-01-05 00:00:00,a\n"}, "", "2024-01-05|a"},
		"null key":            {[]string{"t/k=__HIVE_DEFAULT_PARTITION__/a.csv", "k,s\nNA,a\n"}, "", "∅|a"},
		"fraction key":        {[]string{"t/k=1.5/a.csv", "k;s\n1,5;a\n"}, "", "1.5|a"},
		"key in file":         {[]string{"t/k=01/a.csv", "k,s\n1,a\n"}, "k int s text", "1|a"},
		"= in a key":          {[]string{"t/k=YQ==?/a.csv", "s\na\n"}, "", "a|YQ==?"},
		"escaped = in a key":  {[]string{"t/k=YQ%3D%3D/a.csv", "s\na\n"}, "", "a|YQ=="},
		"escaped key":         {[]string{`t/a%3Ab=c\d%/a.csv`, "s\na\n"}, "s text a:b text", `a|c\d%`},
		"versions":            {[]string{"t/k=1.1/a.csv", "s\na\n", "t/k=1.10/a.csv", "s\nb\n"}, "", "a|1.1; b|1.10"},
		"key twice":           {[]string{"t/k=1/k=2/a.csv", "s\na\n"}, "", `error: …two folders with the key "k"…`},
		"other key":           {[]string{"t/k=eu/a.csv", "k,s\nFrance,a\n"}, "", `error: …holds "France" in a file whose folder says "eu"…`},

		"commas in tsv":        {tabs("name\tcity, state\nal\tReno, NV\nbo\tAda, OK\n"), "", "al|Reno, NV; bo|Ada, OK"},
		"commas below header":  {one("name;tags\nal;a,b,c\nbo;d,e,f\n"), "", "al|a,b,c; bo|d,e,f"},
		"commas named tsv":     {tabs("k,s\n1,a\n"), "", "1|a"},
		"two separators":       {one("item;price, net\nA;1,5\n"), "", `error: …either "," or ";" may separate…sep=, or sep=;`},
		"two, no header":       {one("1,5;2\n2,5;3\n"), "x double y text", `error: …either "," or ";" may separate…`},
		"two, catalog's names": {one("k;a,b;n\n1;2,5;3\n"), "k int n int", "1|3"},
		"two, catalog's count": {[]string{"t/p=7/a.csv", "1,a|b|c\n"}, "k int s text p int", "1|a|b|c|7"},
		"tabs named csv":       {one("k\tcity, state\n1\tReno, NV\n"), "", "1|Reno, NV"},
		"bar in heading":       {one("k,size (cm|in)\n1,2|3\n"), "", `1|2|3 warning: …"," is taken…sep=|`},
		"semicolon in text":    {one("1,Mozilla (X11; Linux)\n"), "k int s text", "1|Mozilla (X11; Linux) warning: …may separate…"},
		"semicolon, one row":   {parts("1,x\n", "3,a;b\n"), "k int s text", "1|x; 3|a;b warning: …may separate…"},
		"bars named csv":       {one("1|Smith, J|\n2|Doe, A|\n"), "k int s text", "1|Smith, J; 2|Doe, A warning: …may separate…"},
		"lists in one column":  {one("tags\na;b\nc;d\n"), "", "a;b; c;d warning: …header of one column…"},
		"lists, catalog":       {one("tags\na;b\n1;2\n"), "tags text", "1;2; a;b"},
		"title over numbers":   {one("Sales\na;b\n1;2\n"), "", "1|2 warning: …taken to be line 2…"},
		"title, blank line":    {one("Staff\n\nname;city\nal;Reno\n"), "", "al|Reno warning: …taken to be line 3…"},
		"title, catalog":       {one("Staff\nname;city\nal;Reno\n"), "name text city text", "al|Reno warning: …taken to be line 2…"},
		"sep line":             {one("sep=;\r\nitem;price, net\r\nA;1,5\r\n"), "", "A|1.5"},
		"sep line, no header":  {one("sep=;\n1;2,5\n"), "k int x double", "1|2.5"},
		"sep line, one column": {one("sep=;\nk\n1\n"), "", "1"},
		"years":                {one("land,2020,2021\nDE,1,2\n"), "", "DE|1|2 warning: …header of years…"},
		"one year":             {one("al,1990\nbo,1985\n"), "", "error: …looks like a row…"},
		"join of two tables":   {one("id,s,id\n1,a,2\n"), "", `1|a|2 warning: …the second is "id_1"`},
		"repeat, not wanted":   {one("id,s,id\n1,a,2\n"), "s text", "a"},
		"named column1":        {one("k,column1,column2\n1,2,\n"), "", "1|2|∅"},
		"empty row above":      {one(",\nk,s\n1,a\n"), "", "error: …no name for column 2…"},
		"index, other name":    {one(",key\n0,a\n"), "k int s text", "error: …may be a header or a row…"},
		"NULL starts a part":   {parts(",a\n", "1,b\n"), "k int s text", "1|b; ∅|a"},
		"numbered headings":    {one("0,1\n5,6\n"), "a int b int", "0|1; 5|6 warning: …pandas…"},
		"hive text":            {one("1\x01a\n2\x01b\n"), "", "error: …looks like a row…"},
		"hive text, catalog":   {[]string{"t/000000_0", "1\x01\"a,b\n2\x01\\N\n"}, "k int s text", `1|"a,b; 2|∅`},
		"break in heading":     {one("\"order\nid\",price\n1,2\n"), "", "1|2"},

		"bytea":                {one("k,b\n1,\\xdeadbeef\n2,\\x\n3,\\xDEa\n"), "k int b blob", `1|\xDE\xAD\xBE\xEF; 2|; 3|\xDEa`},
		"words as bytes":       {one("k,b\n1,N/A\n2, a \n3,\"\"\n4,\n5,NULL\n"), "k int b blob", `1|N/A; 2| a ; 3|; 4|∅; 5|NULL`},
		"NULL as bytes":        {one("k,b\n1,NULL\n"), "k int b blob", `1|NULL warning: …"b" holds NULL…`},
		"words in a list":      {one("k,b\n1,\"[N/A, NULL]\"\n"), "k int b blob[]", `1|[N/A, NULL]`},
		"null of JSON":         {one("k,j\n1,null\n2,\n3,N/A\n"), "k int j json", `1|null; 2|∅; 3|∅`},
		"doubtful bytes":       {one("k,b\n1,\\xDEAD\n"), "k int b blob", "error: …not of type blob…"},
		"text dump":            {tabs("k\ts\n1\ta\\tb\n2\t\\N\n"), "", `error: …line 2 has \t…`},
		"paths":                {tabs("k\ts\n1\tC:\\temp\n2\tC:\\Users\n3\t\\N\n"), "", `1|C:\temp; 2|C:\Users; 3|∅`},
		"dump with no NULL":    {tabs("1\ta\\nb\n2\tC:\\\\temp\n"), "k int s text", `error: …line 1 has \n…`},
		"mysql --batch":        {tabs("k\ts\n1\ta\\nb\n"), "", `1|a\nb warning: …line 2 has \n…`},
		"dump of one column":   {tabs("s\na\\nb\n\\N\n"), "", `error: …line 2 has \n…`},
		"dump with commas":     {one("1,\"a\\\\b\"\n2,\\N\n"), "k int s text", `1|a\\b; 2|∅ warning: …line 1 has \\…`},
		"backslash in csv":     {one("k,s\n1,a\\nb\n"), "", `1|a\nb`},
		"psql -A":              {one("k|s\n1|a\n2|5\" nail\n(2 rows)\n"), "", `1|a; 2|5" nail`},
		"psql -A, one column":  {one("s\r\na\r\n(1 row)\r\n"), "s text", "a"},
		"psql -A, no rows":     {one("k|s\n(0 rows)\n"), "k int s text", ""},
		"psql, aligned":        {one(" s \n---\n a\n(1 row)\n\n"), "", `error: …line 4, "(1 row)", is a footer…`},
		"no footer":            {one("s\n(0 rows)\na\n"), "", "(0 rows); a"},
		"stray quotes":         {tabs("k\ts\n1\t\"open\n2\tplain\n3\t12\"\n"), "", "error: …line 2 has a quote that may be text…"},
		"indented break":       {tabs("k\ts\n1\t\"Trace\n\tat F\"\n"), "", "1|Trace\n\tat F warning: …a quote in line 2…"},
		"paths, no header":     {[]string{"t.tbl", "1|C:\\temp|\n2|C:\\new|\n"}, "k int s text", `1|C:\temp; 2|C:\new warning: …line 1 has \t…`},
		"break in tsv":         {tabs("k\ts\n1\t\"a\nb\"\n"), "", "1|a\nb"},
		"escaped quote":        {one("k,s\n1,\"say \\\"hi\\\"\"\n2,b\n"), "", `error: …line 2 has \" for a quote…`},
		"quote in text, CRLF":  {one("k,s\r\n1,a;\"b\r\n2,c\r\n"), "", `1|a;"b; 2|c`},
		"backslash ends text":  {one("k,s\n1,\"D:\\a, b\\\"\n2,x\n3,5\"\n"), "", `1|D:\a, b\; 2|x; 3|5"`},
		"backslash, quote":     {one("k,s\n1,\"C:\\\"\n2,\"D:\\\\\"\n"), "", `1|C:\; 2|D:\\`},
		"both escapes":         {one("k,s\n1,\"a\\\"b\"\n2,\"a\"\"b\"\n"), "", `error: …line 2 has \" for a quote…`},
		"mysql line break":     {one("1,\"a\\\nb\",\\N\n"), "k int s text n int", "1|a\\\nb|∅ warning: …line 1 has \\ at its end…"},
		"CRLF in quotes":       {one("\"k\r\n1\",s\r\n1,\"a\r\n \r\nb\"\r\n2,5\" nail\r\n3,\"a\nb\"\n"), "", "1|a\r\n \r\nb; 2|5\" nail; 3|a\nb"},
		"CR CR LF":             {one("k\r\r\n1\r\r\n2\r\r\n"), "", "1; 2"},
		"end marks":            {parts("s\r\na\r\n\x1a", "s\nb\n\\.\n"), "", "a; b"},
		"joined files":         {one("\ufeffk,s\na,b\n\ufeffk,s\nc,d\n"), "k text s text", "error: …line 3 is the same as the first…"},
		"equal rows":           {one("1,a\n1,a\n"), "k int s text", "1|a; 1|a"},
		"short header":         {one("name,city\nal,Reno,NV\nbo,Ada,OK\n"), "", "error: …line 2 does not have the header's 2 fields…"},
		"blank heading":        {one("a,,c\n1,2,3\n"), "", `1|2|3 warning: …no name for column 2…`},
		"renamed twice":        {one("a,a,a_1\n1,2,3\n"), "a int a_1 int", `error: …two columns are named "a"`},
		"utf-16, no mark":      {one("k\x00\n\x001\x00"), "", "error: …NUL byte…"},
		"empty":                {one(""), "", "error: …is empty…"},
		"empty, catalog":       {one(""), "k int", " warning: …a table with no rows"},
		"words for NULL":       {one("k,n\n1,#N/A\n2,N/A\n3,<NA>\n4,10\n"), "", "1|∅; 2|∅; 3|∅; 4|10"},
		"one word, one number": {one("k,n\n1,none\n2,10\n"), "", "1|none; 2|10 warning: …taken as text…"},
		"long whole numbers":   {one("n\n" + strings.Repeat("9", 45) + "\n"), "", strings.Repeat("9", 45) + " warning: …more than 38 digits"},
		"other formats":        {[]string{"t.csv", "k\n1\n", "u.json", "{}", "v/p.orc", "ORC"}, "", "1 warning: …left out…: u.json, v"},
	} {
		t.Run(name, func(t *testing.T) { assertOutcome(t, c.want, outcome(t, folder(t, c.files...), c.columns)) })
	}
}

func TestQuotedEmptyRowsAreSkippedIfTheyBreakTheKey(t *testing.T) {
	dir := folder(t, "t.csv", "k,s\n1,a\n\"\",\"\"\n")
	for keyType, want := range map[string]string{"int": "1", "text": "2"} {
		db, keyed := open(t), table(t, "k", keyType, "s", "text")
		keyed.PrimaryKey = []string{"k"}
		if warnings, err := LoadWithWarnings(t.Context(), db, dir, keyed); assert.NoError(t, err) {
			assert.Contains(t, strings.Join(warnings, ""), "skipped if they break a key or NOT NULL; it has 1")
			assert.Equal(t, want, rowsOf(t, db, "SELECT count(*) FROM t")[0][0])
		}
	}
}
