package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

const modulePath = "github.com/weir/weir"

// version returns the version of Weir in this program, which may be another
// module's.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: a.action(func(context.Context, []string) error {
			fmt.Fprintf(a.out, "explore %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		}),
	}
}

func (a *app) settingsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settings",
		Short: "List the settings that --set takes",
		Long: `List the settings that --set takes, with their values.

A setting that is set binds both planners. One that is unset leaves greedy at
Presto's default and the memo free to choose by cost.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(context.Context, []string) error { return a.writeSettings() }),
	}
	a.settingsFlags(cmd)
	a.outputFlags(cmd, formatJSON)
	return cmd
}

func (a *app) writeSettings() error {
	for _, s := range a.settings.List() {
		if a.format == formatJSON {
			if err := a.writeJSON(s); err != nil {
				return err
			}
			continue
		}
		fmt.Fprintf(a.out, "%s = %s\n    %s\n", s.Name, cmp.Or(s.Value, "(unset)"), s.Help)
		if len(s.Choices) > 0 {
			fmt.Fprintf(a.out, "    One of %s.\n", strings.Join(s.Choices, ", "))
		}
	}
	return nil
}
