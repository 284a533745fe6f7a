package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/engine"
	"github.com/sneq/sneq/internal/job"
)

type embed struct {
	outputs  outputs
	labels   labels
	read     dataset.Options
	options  job.Options
	settings engine.Settings
	display  displayFlags
}

func newEmbed() *cobra.Command {
	var e embed
	cmd := &cobra.Command{
		Use:   "embed INPUT -o MAP",
		Short: "Draw a t-SNE map of a table",
		Long: `Draw a t-SNE map of a table that has a row for each point.

INPUT is CSV, TSV or .npy, gzipped or not, or - for standard input. Each stage is
cached in the store, so a second run repeats only what its options change.`,
		Example: `  sneq embed cells.csv -o map.csv --plot map.png
  sneq embed x.npy -o map.npy --labels labels.txt --perplexity 50 --report run.json
  sneq embed x.npy -o map.arrow --nats nats://127.0.0.1:4222 --store s3://maps/sneq`,
		Args: named("INPUT"),
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd.Context(), cmd, args[0]) },
	}
	cmd.Flags().SortFlags = false
	e.outputs.add(cmd)
	e.labels.add(cmd)
	addJobFlags(cmd, &e.options)
	addReadFlags(cmd, &e.read)
	addEngineFlags(cmd, &e.settings)
	e.display.add(cmd)
	return cmd
}

func (e *embed) run(ctx context.Context, cmd *cobra.Command, path string) (err error) {
	if err := e.labels.prepare(&e.read); err != nil {
		return err
	}
	if err := cmp.Or(e.options.Check(), e.outputs.check(path, e.labels.file)); err != nil {
		return err
	}
	if e.settings.Store, err = prepareMachine(e.settings.Store, e.settings.Threads); err != nil {
		return err
	}
	d, err := e.display.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer d.close()
	e.settings.Log, e.settings.Progress = d.log, d.progress

	input, err := dataset.Open(ctx, path, cmd.InOrStdin(), e.read)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	running, err := engine.Start(ctx, e.settings, e.options.Kernels)
	if err != nil {
		return err
	}
	defer running.Close()

	result, err := coordinator.Run(ctx, running.Config, coordinator.Job{Input: input, Options: e.options, Annotate: e.labels.annotate})
	if err != nil {
		return err
	}
	return e.outputs.write(ctx, cmd.OutOrStdout(), d.log, path, result, &e.labels)
}
