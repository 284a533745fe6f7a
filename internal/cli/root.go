// Package cli is the sneq command: its flags, variables, job files and display, with a file for each subcommand.
// The work is done by package sne.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/version"
)

// Exit codes. 2 is left to Go's own crashes.
const (
	exitFailure = 1
	exitInvalid = 3
)

// Main runs a command line, and returns the exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Until a command starts, any error is in the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		if err := checkRepeats(cmd.Flags(), args); err != nil {
			return err
		}
		return applyEnvironment(cmd.Flags())
	}

	cmd, err := root.ExecuteContextC(ctx)
	code := exitFailure
	switch {
	case err == nil:
		return 0
	case !started:
		err, code = fmt.Errorf("%w\nsee: %s --help", err, cmd.CommandPath()), exitInvalid
	case ctx.Err() != nil:
		err = errors.New("interrupted; the same command carries on from the work that is stored")
	case errors.Is(err, invalid.Err):
		code = exitInvalid
	}
	writeError(stderr, cmd, args, errors.New(withoutSecrets(err.Error(), cmd, args)), code)
	return code
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "sneq",
		Short: "t-SNE maps of very large tables, on a laptop or a cluster",
		Long: `sneq draws t-SNE maps of very large tables, on a laptop or on a cluster.

Every flag has a variable: SNEQ_STORE for --store, and so on. The flag wins,
and either wins over a job file (--config).
Exit codes: 0 success, 3 bad input or options, 1 anything else.`,
		Example:       "  sneq embed cells.csv -o map.csv --plot map.png",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return explainValue(err) })
	root.AddCommand(newEmbed(), newSweep(), newTransform(), newPlot(), newInspect(), newCache(), newWorker(), newStatus(), newVersion())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		guardSecrets(cmd)
		addConfig(cmd)
		switch cmd.Name() {
		case "help":
			cmd.Example = "  sneq help embed"
			// Left to cobra, an unknown topic is a success.
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				if _, rest, err := root.Find(topic); err != nil || len(rest) > 0 {
					return fmt.Errorf("there is no command %q; sneq help lists them", strings.Join(topic, " "))
				}
				return nil
			}
		case "completion":
			cmd.Example = "  source <(sneq completion bash)"
			// Left to cobra, an unknown shell gets the help as its script.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
			for _, shell := range cmd.Commands() {
				shell.Example = fmt.Sprintf("  sneq completion %s > sneq.%[1]s", shell.Name())
			}
		}
	}
	return root
}

// named requires one argument for each name, and takes more if the last ends in "...".
func named(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s is missing: %s", strings.TrimSuffix(names[len(args)], "..."), cmd.UseLine())
		}
		if len(args) > len(names) && !strings.HasSuffix(strings.Join(names, " "), "...") {
			return fmt.Errorf("%q is one argument too many: %s", args[len(names)], cmd.UseLine())
		}
		return nil
	}
}
