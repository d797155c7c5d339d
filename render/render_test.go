package render_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/fragmenter"
	"github.com/weir/weir/internal/plantest"
	"github.com/weir/weir/render"
)

// priced gives a plan round figures, so that the golden text does not follow the cost model.
func priced(p *fragmenter.Plan) *fragmenter.Plan {
	p.Cost = 0
	for _, f := range p.Fragments {
		for n := range f.Root.All() {
			n.Logical.Rows, n.Cost = 1500, 20
		}
		p.Cost += f.Cost()
	}
	return p
}

// Run with -rewrite to accept new text.
func TestGolden(t *testing.T) {
	datadriven.RunTest(t, "testdata/formats.txt", func(t *testing.T, d *datadriven.TestData) string {
		pairs := strings.Trim(fmt.Sprint(d.CmdArgs), "[]")
		r := plantest.Result(t, plantest.Catalog(t), plantest.Greedy, pairs, d.Input)
		var out strings.Builder
		switch p := priced(r.Plan); d.Cmd {
		case "text":
			require.NoError(t, render.Text(&out, p))
		case "dot":
			require.NoError(t, render.DOT(&out, p))
		case "tree":
			require.NoError(t, render.Tree(&out, r.Root, p.Columns, render.ShapeOnly))
		case "diff":
			memo := render.Side{Name: "memo", Plan: priced(plantest.Plan(t, plantest.Memo, pairs, d.Input))}
			require.NoError(t, render.Diff(&out, memo, render.Side{Name: "greedy", Plan: p}))
		}
		return out.String()
	})
}

func TestNamesTheDistributionOfAJoin(t *testing.T) {
	const broadcast = "join_distribution_type=BROADCAST join_reordering_strategy=NONE"
	for want, c := range map[string][2]string{
		"partitioned":    {plantest.Partitioned, "a x JOIN b y"},
		"probe in place": {plantest.Partitioned, "c x JOIN b y"},
		"build in place": {plantest.Partitioned, "a x JOIN c y"},
		"co-located":     {plantest.Partitioned, "c x JOIN c y"},
		"broadcast":      {broadcast, "a x JOIN b y"},
		"replicated":     {broadcast, "a x JOIN r y"},
		"single node":    {broadcast, "(SELECT * FROM a LIMIT 5) x JOIN b y"},
	} {
		p := plantest.Plan(t, plantest.Greedy, c[0], "SELECT x.v, y.v FROM "+c[1]+" ON x.k = y.k")
		assert.Contains(t, plantest.Shape(t, p), "HashJoin ["+want+"]")
	}
}

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{0.4: "0", 25: "25", 999.6: "1K", 1500: "1.5K", 999_600: "1M", 12.34e9: "12.3B", 4e12: "4T", 2.5e20: "2.5e+20"} {
		assert.Equal(t, want, render.Number(x))
	}
}

const awkward = `"]; x -> y \N <b>&lt; é`

func awkwardPlan(t *testing.T) *fragmenter.Plan {
	name := strings.ReplaceAll(awkward, `"`, `""`)
	p := plantest.Plan(t, plantest.Memo, "", fmt.Sprintf("SELECT v AS \"%s\" FROM a WHERE s = 'one\ntwo\x1b[2J\\'", name))
	p.Query = awkward
	return p
}

func TestTextSpellsOutControlCharacters(t *testing.T) {
	text := plantest.Shape(t, awkwardPlan(t))
	assert.Contains(t, text, `'one\ntwo\x1b[2J\'`)
	assert.Contains(t, text, `Output "`+awkward+`" := v`)
}

func TestUsersTextStaysTextInDOT(t *testing.T) {
	var dot bytes.Buffer
	require.NoError(t, render.DOT(&dot, awkwardPlan(t)))
	assert.Contains(t, dot.String(), `Output\l\"\"]; x -> y \\N <b>&amp;lt; é\" := v\l`)

	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed, so the graph is not drawn")
	}
	draw := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	draw.Stdin = &dot
	svg, err := draw.Output()
	require.NoError(t, err)
	var drawn []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			break
		}
		if text, ok := token.(xml.CharData); ok {
			drawn = append(drawn, string(text))
		}
	}
	assert.Contains(t, drawn, `"`+awkward+`" := v`)
	assert.Contains(t, drawn, `s = 'one\ntwo\x1b[2J\'`)
}

func TestLongArgumentsWrap(t *testing.T) {
	var terms []string
	for i := range 80 {
		terms = append(terms, fmt.Sprintf("v * %d <> j", i+2))
	}
	text := plantest.Shape(t, plantest.Plan(t, plantest.Memo, "", "SELECT k FROM a WHERE "+strings.Join(terms, " AND ")))
	for line := range strings.Lines(text) {
		assert.LessOrEqual(t, len([]rune(line)), 121, line)
	}
	for _, term := range terms {
		assert.Contains(t, text, term)
	}
}

func TestADeepTreeStartsAgainAtTheMargin(t *testing.T) {
	calls := []string{"k"}
	for i := range 80 {
		calls = append(calls, fmt.Sprintf("rank() OVER (PARTITION BY k ORDER BY v %% %d)", i+2))
	}
	text := plantest.Shape(t, plantest.Plan(t, plantest.Memo, "", "SELECT "+strings.Join(calls, ", ")+" FROM a"))
	for line := range strings.Lines(text) {
		assert.LessOrEqual(t, len([]rune(line)), 190, line)
	}
	assert.Equal(t, 80, strings.Count(text, "Window"))
}
