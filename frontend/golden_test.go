package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/duck"
)

func TestRefusals(t *testing.T) {
	cat := sampleCatalog(t)
	datadriven.RunTest(t, "testdata/refused", func(t *testing.T, d *datadriven.TestData) string {
		_, err := frontend.Parse(d.Input, cat)
		require.ErrorAs(t, err, new(*frontend.Error), d.Input)
		return err.Error()
	})
}

func TestSchemas(t *testing.T) {
	datadriven.RunTest(t, "testdata/schemas", func(_ *testing.T, d *datadriven.TestData) string {
		cat, err := frontend.ParseSchema("schema.sql", d.Input)
		if err != nil {
			return err.Error()
		}
		var out strings.Builder
		for _, t := range cat.Tables {
			fmt.Fprintf(&out, "table %s, key %v\n", t.Name, t.PrimaryKey)
			for _, c := range t.Columns {
				fmt.Fprintf(&out, "  %s %s%s\n", c.Name, c.Type, map[bool]string{true: " not null"}[c.NotNull])
			}
			for _, caveat := range t.Caveats {
				fmt.Fprintf(&out, "  caveat: %s\n", caveat)
			}
		}
		for _, v := range cat.Views {
			fmt.Fprintf(&out, "view %s\n%s", v.Name, viewColumns(cat, v))
		}
		return out.String()
	})
}

func viewColumns(cat *catalog.Catalog, v *catalog.View) string {
	q, err := frontend.Parse("select * from "+duck.Ident(v.Name), cat)
	if err != nil {
		return "  " + err.Error() + "\n"
	}
	var out strings.Builder
	for i, c := range outputOf(q).Cols {
		fmt.Fprintf(&out, "  %s %s\n", outputOf(q).Names[i], q.Columns.Get(c).Type)
	}
	return out.String()
}
