package cli_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir"
	"github.com/weir/weir/cli"
	"github.com/weir/weir/search"
	"github.com/weir/weir/settings"
)

type costFunc func(*search.Step) float64

func (f costFunc) Cost(step *search.Step) float64 { return f(step) }

func runWithModel(ctx context.Context, model costFunc, line string) (status int, stdout, stderr string) {
	var out, messages strings.Builder
	status = cli.Run(ctx, func(s settings.Settings) *weir.Optimizer {
		o := weir.New(s)
		o.Model = model
		return o
	}, strings.Fields(line), strings.NewReader(""), &out, &messages)
	return status, out.String(), messages.String()
}

func TestOwnOptimizerPlans(t *testing.T) {
	status, stdout, _ := runWithModel(t.Context(), func(*search.Step) float64 { return 0 }, "compare tpch:q06 --format json")
	assert.Zero(t, status)
	assert.Contains(t, stdout, `"memo":{"cost":0,`)
}

func TestPanicFailsOneQueryAtATime(t *testing.T) {
	status, stdout, _ := runWithModel(t.Context(), func(*search.Step) float64 { panic("broken model") }, "plan tpch:1 tpch:6 --format json")
	assert.Equal(t, 1, status)
	assert.Equal(t, 2, strings.Count(stdout, "broken model"))
}

func TestCancelWritesNoFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	t.Chdir(t.TempDir())
	status, _, stderr := runWithModel(ctx, func(*search.Step) float64 { cancel(); return 1 }, "plan tpch -o plans.txt")
	assert.Equal(t, 130, status)
	assert.Equal(t, "explore: interrupted\n", stderr)
	assert.NoFileExists(t, "plans.txt")
}

// silentInput cancels the command that waits for it.
type silentInput struct {
	cancel func()
	until  context.Context
}

func (s silentInput) Read([]byte) (int, error) {
	s.cancel()
	<-s.until.Done()
	return 0, io.EOF
}

func TestCancelWhileWaitingForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.Equal(t, 130, cli.Run(ctx, weir.New, []string{"plan", "-"}, silentInput{cancel, t.Context()}, io.Discard, io.Discard))
}
