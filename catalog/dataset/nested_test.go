package dataset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/internal/duck"
)

func TestTextIsDecodedOrRefused(t *testing.T) {
	const refused = "NULL"
	db := open(t)
	for typ, cases := range map[string]map[string]string{
		"array(varchar)": {
			`["x\ny","\u00e9","a\\b","NULL",null]`: `["x\ny","é","a\\b","NULL",null]`,
			`["\t", 1.10, {"a":[-2.50]}]`:          `["\t","1.10","{\"a\":[-2.50]}"]`,
			`['a\\b', 'it\'s']`:                    `["a\\b","it's"]`,
			`[C:\new]`:                             `["C:\\new"]`,
			`{a,NULL,"NULL","b \"c\\n",it's,""}`:   `["a",null,"NULL","b \"c\\n","it's",""]`,
			`{}`:                                   `[]`,
			`['x\ny']`:                             refused,
			`["x\ny", None]`:                       refused,
			`{{a},{b}}`:                            refused,
			`[0:1]={a,b}`:                          refused,
		},
		"map(varchar, decimal(22,2))": {
			`{"a\n1":12345678901234567890.12,"b=":null}`: `{"a\n1":12345678901234567890.12,"b=":null}`,
			`{"a":1.255}`:   refused,
			`{"a":1,"a":2}`: refused,
		},
		"row(varchar, blob)": {`{"field0":"\t","field1":"\\x6162"}`: `["\t","ab"]`, `{"field0":"\t","field1":null,"more":1}`: refused},
		"interval": {
			"-1 days +02:00:00":         `"-1 day 02:00:00"`,
			"-1 mons +3 days -00:00:01": `"-1 month 3 days -00:00:01"`,
			"P1M-2DT-0.000001S":         `"1 month -2 days -00:00:00.000001"`,
			"P0M0DT3600000000.999999S":  `"1000000:00:00.999999"`,
			"P0M0DT0.0000001S":          refused,
		},
	} {
		var texts []string
		for text := range cases {
			texts = append(texts, duck.Literal(text))
		}
		value := (&source{text: true}).convert(sourceColumn{sql: "v", typ: catalog.Varchar.Type()}, table(t, "v", typ).Columns[0].Type)
		got, err := queryStrings(t.Context(), db, "SELECT v, coalesce(to_json("+value+")::varchar, 'NULL') FROM unnest(["+strings.Join(texts, ", ")+"]) AS t(v)")
		require.NoError(t, err)
		for _, row := range got {
			assert.Equal(t, cases[row[0]], row[1], row[0])
		}
	}
}
