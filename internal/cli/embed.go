package cli

import (
	"cmp"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
)

type embed struct {
	outputs outputs
	model   string
	dryRun  bool
	input   input
	options mapFlags
	session session
}

func newEmbed() *cobra.Command {
	var e embed
	cmd := &cobra.Command{
		Use:   "embed INPUT... -o MAP",
		Short: "Draw a t-SNE map of a table",
		Long: `Draw a t-SNE map of a table that has a row for each point.

INPUT is CSV, TSV, .npy, .npz, Parquet, Arrow, .h5ad, a 10x folder or .h5 file, or -
for standard input; it may be at s3://BUCKET/KEY. Several are joined by feature name.
Each stage is cached in the store, so a second run repeats only what its options change.`,
		Example: `  sneq embed cells.csv -o map.csv --plot map.png
  sneq embed x.npy -o map.npy --labels labels.txt --perplexity 50 --report run.json
  sneq embed x.npy -o map.arrow --nats nats://127.0.0.1:4222 --store s3://maps/sneq`,
		Args: named("INPUT..."),
		RunE: e.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	e.outputs.add(cmd)
	f.StringVar(&e.model, "model", "", "write a model to this `FILE`, for sneq transform to place new rows with")
	f.BoolVar(&e.dryRun, "dry-run", false, "show which stages would be reused, with estimates of memory and disk, and stop")
	f.Float64SliceVar(&e.options.Perplexity, "perplexity", nil, "about how many neighbours each row keeps close; a `LIST` mixes scales (default 30)")
	f.Lookup("perplexity").DefValue = ""
	f.Int64Var(&e.options.Seed, "seed", 0, "the seed of the start")
	e.options.add(cmd)
	e.input.add(cmd)
	e.session.add(cmd)
	return cmd
}

func (e *embed) run(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(e.input.prepare(cmd.Context(), args), e.options.settle(cmd.Flags())); err != nil {
		return err
	}
	if e.model != "" {
		if err := coordinator.CheckModel(e.options.Options); err != nil {
			return err
		}
	}
	if !e.dryRun || e.outputs != (outputs{}) {
		if err := e.outputs.check(e.model, append(e.input.files(), e.options.start, e.options.neighborIDs)); err != nil {
			return err
		}
	}
	describe := func() (coordinator.Job, error) { return e.options.job(cmd, &e.session, &e.input) }
	if e.dryRun {
		e.session.settings.NATS, e.session.settings.Workers = "", 0
		return e.session.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error {
			plan, err := coordinator.DryRun(cmd.Context(), c, j)
			if err != nil {
				return err
			}
			return writePlan(cmd.OutOrStdout(), plan, c.StoreLimit)
		})
	}
	return e.session.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error { return e.embed(cmd, c, j) })
}

func (e *embed) embed(cmd *cobra.Command, c coordinator.Config, j coordinator.Job) error {
	ctx, s := cmd.Context(), coordinator.Open(c, j)
	defer s.Close(ctx)
	result, err := s.Embed(ctx)
	if err != nil {
		return err
	}
	title := "t-SNE"
	if e.input.args[0] != standardStream {
		title += " of " + e.input.name()
	}
	d := drawing{dims: result.Dims, maps: []drawnMap{{title, result.Y, &result.Report}}, Annotations: e.input.Annotations, colour: e.input.chosen, log: e.session.log}
	model := file{e.model, func(w io.Writer) error { return s.WriteModel(ctx, w, result) }}
	written, err := publish(ctx, cmd.OutOrStdout(), append(e.outputs.files(d, result.Report), model))
	if err == nil {
		e.session.log.Info("wrote "+written, "kl", math.Round(result.Report.KL*1e4)/1e4)
	}
	return err
}
