package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/weir/weir"
	"github.com/weir/weir/catalog"
	"github.com/weir/weir/render/trinosql"
	"github.com/weir/weir/trino"
)

const (
	targetTrino = "trino"
	toTrinoSQL  = "trino-sql"
)

const trinoHelp = `URL is trino://USER@HOST:PORT/CATALOG/SCHEMA, with ?ssl=true for TLS. A password is
read from TRINO_PASSWORD, or a token from TRINO_TOKEN, and is sent only over TLS.`

func (a *app) emitTrino(_ context.Context, result *weir.Result) error {
	script, err := trinosql.NewScript(result)
	if err != nil {
		return err
	}
	return a.writeScript(result.Plan.Query, script.String(), script.Notes)
}

// timeoutFlag gives cmd --timeout, for the statements that it sends to Trino.
func timeoutFlag(cmd *cobra.Command, dest *time.Duration) {
	cmd.Flags().DurationVar(dest, "timeout", trino.DefaultTimeout, "time limit of each statement sent to Trino")
}

// connect returns a client for a URL, with the secrets of the environment.
func connect(url string, timeout time.Duration) (*trino.Client, error) {
	if timeout <= 0 {
		return nil, usagef("--timeout must be positive")
	}
	config, err := trino.ParseURL(url)
	if err != nil {
		return nil, usagef("%v\n%s", err, trinoHelp)
	}
	config.Timeout, config.Password = timeout, trino.Secret(os.Getenv("TRINO_PASSWORD"))
	config.Token = trino.Secret(cmp.Or(os.Getenv("TRINO_TOKEN"), os.Getenv("TRINO_ACCESS_TOKEN")))
	return trino.NewClient(config)
}

// analyzeTrino makes a catalog of a live schema, and prints the warnings.
func (a *app) analyzeTrino(ctx context.Context, client *trino.Client, options trino.AnalyzeOptions) (*catalog.Catalog, error) {
	options.Progress = a.progress
	cat, warnings, err := client.Analyze(ctx, options)
	for _, warning := range warnings {
		a.warnf("%s", oneLine(warning))
	}
	return cat, err
}
