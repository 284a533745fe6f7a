package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/input"
	"github.com/sneq/sneq/internal/job/jobfile"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/publishing"
)

type embed struct {
	outputs     outputs
	model       string
	dryRun      bool
	input       inputFlags
	options     mapFlags
	series      publishing.Series
	expireAfter age
	session     session
}

func newEmbed() *cobra.Command {
	var e embed
	cmd := &cobra.Command{
		Use:   "embed INPUT... -o MAP",
		Short: "Draw a t-SNE map of a table",
		Long: `Draw a t-SNE map of a table that has a row for each point.

INPUT is CSV, TSV, .npy, .npz, Parquet, Arrow, .h5ad, a 10x folder or .h5 file, or -
for standard input; it may be at s3://BUCKET/KEY. Several are joined by feature name.
Each stage is cached in the store, so a second run repeats only what its options change.
An output may be on S3 too, and {date} in its name stands for the run's date.`,
		Example: `  sneq embed cells.csv -o map.csv --plot map.png
  sneq embed x.npy -o map.npy --labels labels.txt --perplexity 50 --report run.json
  sneq embed x.npy -o map.arrow --nats nats://127.0.0.1:4222 --store s3://maps/sneq
  sneq embed s3://lab/cells/ -o map.csv --publish s3://lab/maps --warm-start latest
  sneq embed --config job.yaml`,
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
	e.options.add(cmd)
	e.input.add(cmd)
	s := &e.series
	f.StringVar(&s.WarmStart, "warm-start", "",
		"keep the layout of this earlier `MAP`, whose rows are matched by id; latest is the one last published")
	f.StringVar(&s.Location, "publish", "",
		"put the outputs in a dated folder under this `FOLDER` or s3://BUCKET/PREFIX, and then move latest.json")
	f.Var(&e.expireAfter, "expire-after", "delete this job's published results older than this `AGE`, such as 30d (default: keep all)")
	f.StringVar(&s.Job, "job", "",
		"the job's `NAME` among those that publish in one place (default: told by its job file, inputs and output)")
	f.StringVar(&s.TimeZone, "time-zone", "UTC", "the `ZONE` of a run's date, such as Europe/Paris or Local")
	f.StringVar(&s.Date, "date", "", "use this `YYYY-MM-DD` for {date} and --publish (default: the day that the first attempt began)")
	f.StringVar(&s.RunID, "run-id", "",
		"a `NAME` that only this run and its retries have (default: a retry is the same command within 12 hours)")
	e.session.add(cmd)
	return cmd
}

func (e *embed) run(cmd *cobra.Command, args []string) error {
	if err := e.input.prepare(cmd.Context(), args); err != nil {
		return err
	}
	if err := cmp.Or(e.options.settle(cmd.Flags()), e.input.CheckIdentifiable(e.outputs.table)); err != nil {
		return err
	}
	if e.model != "" {
		if err := coordinator.CheckModel(e.options.Options); err != nil {
			return err
		}
	}
	if !e.dryRun || e.outputs.wanted() {
		if err := e.outputs.checkFormats(e.model); err != nil {
			return err
		}
	}
	e.series.Outputs, e.series.ExpireAfter = e.names(), e.expireAfter.duration
	e.series.JobFile, _ = cmd.Flags().GetString(jobfile.Flag)
	if err := cmp.Or(e.series.Check(), output.CheckApart(args, e.names(), e.session.settings.Store, e.series.Location)); err != nil {
		return err
	}
	describe := func() (coordinator.Job, error) { return e.describe(cmd) }
	if e.dryRun {
		return e.session.dryRun(cmd, describe)
	}
	err := e.session.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error { return e.embed(cmd, c, j) })
	return e.series.End(cmd.Context(), err)
}

// names returns the outputs' paths, in the order of roles.
func (e *embed) names() []string {
	return append(e.outputs.names(), e.model)
}

// describe settles the run's date and outputs, and opens what it reads.
func (e *embed) describe(cmd *cobra.Command) (j coordinator.Job, err error) {
	ctx, publishes := cmd.Context(), e.series.Location != ""
	dated := strings.Contains(strings.Join(e.names(), " "), output.DatePlaceholder)
	e.series.Log = e.session.log
	if err := e.series.Open(ctx, e.input.Args, e.input.Read); err != nil {
		return j, err
	}
	if !e.dryRun && (publishes || dated) {
		date, err := e.series.Begin(ctx, e.session.settings.Store, fmt.Sprint(e.input.Args, e.names(), e.options.Options))
		if err != nil {
			return j, err
		}
		if err := output.FillDate(date, append(e.outputs.paths(), &e.model)...); err != nil {
			return j, err
		}
	}
	if !publishes && (!e.dryRun || !dated) {
		if err := checkOutputs(cmd, e.names(), append(e.input.All(), e.options.start, e.options.neighborIDs, e.series.WarmStart)); err != nil {
			return j, err
		}
	}
	if j, err = e.options.job(cmd, &e.session, &e.input); err == nil {
		j.Earlier, err = e.series.Earlier(ctx, cmd.InOrStdin())
	}
	return j, err
}

func (e *embed) embed(cmd *cobra.Command, c coordinator.Config, j coordinator.Job) error {
	ctx, s := cmd.Context(), coordinator.Open(c, j)
	defer s.Close(ctx)
	if e.series.Location == "" {
		report, files, err := e.draw(ctx, s)
		if err != nil {
			return err
		}
		written, err := output.Write(ctx, cmd.OutOrStdout(), files)
		if err == nil {
			e.session.log.Info("wrote "+written, "kl", math.Round(report.KL*1e4)/1e4)
		}
		return err
	}
	values, err := s.InputKey(ctx)
	if err != nil {
		return err
	}
	origin, err := e.series.Origin(publishing.Sources{
		Values: values, Annotations: e.input.Annotations, Earlier: j.Earlier, Options: j.Options, Label: e.input.Label,
		WarmVersion: coordinator.WarmVersion,
	})
	if err != nil {
		return err
	}
	if done, err := e.series.Republish(ctx, origin); done || err != nil {
		return err
	}
	report, files, err := e.draw(ctx, s)
	if err != nil {
		return err
	}
	return e.series.Publish(ctx, origin, report, files)
}

// draw computes the map, and returns its files in the order of roles.
func (e *embed) draw(ctx context.Context, s *coordinator.Session) (job.Report, []output.File, error) {
	result, err := s.Embed(ctx)
	if err != nil {
		return job.Report{}, nil, err
	}
	result.Report.Notes = append(result.Report.Notes, e.series.Notes...)
	title := result.Report.Options.MethodTitle()
	if e.input.Args[0] != output.Stream {
		title += " of " + input.Name(e.input.Args...)
	}
	d := drawing{dims: result.Dims, maps: []drawnMap{{title, result.Y, result.Images, &result.Report}}, Annotations: e.input.Annotations, colour: e.input.Chosen, log: e.session.log}
	model := output.File{Path: e.model, Write: func(w io.Writer) error { return s.WriteModel(ctx, w, result) }}
	return result.Report, append(e.outputs.files(d, result.Report), model), nil
}
