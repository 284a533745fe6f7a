package cli

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/input"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
)

type transform struct {
	outputs    outputs
	maxMissing float64
	options    job.Options
	input      inputFlags
	session    session
}

func newTransform() *cobra.Command {
	var t transform
	cmd := &cobra.Command{
		Use:   "transform MODEL INPUT... -o MAP",
		Short: "Place new rows on an existing map",
		Long: `Place new rows on the map of a model from sneq embed --model.

The map does not move, and a row's place does not depend on the other new rows.
Columns are matched by name. Each row gets its neighbours' label with that label's
share of their vote, and is flagged as unfamiliar if it is unlike all of the model's rows.`,
		Example: `  sneq embed atlas.csv -o atlas-map.csv --model atlas.sneq
  sneq transform atlas.sneq sample.csv -o placed.csv --plot placed.png`,
		Args: named("MODEL", "INPUT..."),
		RunE: t.run,
	}
	cmd.Flags().SortFlags = false
	t.outputs.add(cmd)
	cmd.Flags().Float64Var(&t.maxMissing, "max-missing", model.DefaultMaxMissing,
		"the `SHARE` of the model's variance that the columns which the input lacks may carry")
	addChoice(cmd, &t.options.Recipe, "recipe", job.Auto,
		"how the new rows are prepared; auto is as the model's were, after a check of their scale")
	cmd.Flags().Float64Var(&t.options.Cofactor, "cofactor", job.Defaults(job.DefaultPreset).Cofactor,
		"what --recipe arcsinh divides by, unless the model has a cofactor of its own")
	addChoice(cmd, &t.options.Kernels, "kernels", job.Auto, "the kernel set")
	t.input.add(cmd)
	cmd.Flags().Lookup("labels").Usage = "colour by this `FILE|COLUMN` (default: the transferred label)"
	t.session.add(cmd)
	return cmd
}

func (t *transform) run(cmd *cobra.Command, args []string) error {
	if err := t.input.prepare(cmd.Context(), args[1:]); err != nil {
		return err
	}
	err := cmp.Or(t.outputs.checkAll(cmd, append(t.input.All(), args[0])),
		t.input.CheckIdentifiable(t.outputs.table))
	if err != nil {
		return err
	}
	t.input.Transfers = t.input.Label == ""
	m, err := model.Open(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	defer m.Close()
	t.input.Read.Like = cmp.Or(m.Matrix, "X")
	describe := func() (coordinator.Job, error) {
		j, err := t.input.job(cmd, &t.session)
		j.Options = t.options
		return j, err
	}
	return t.session.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error {
		s := coordinator.Open(c, j)
		defer s.Close(cmd.Context())
		placed, err := s.Transform(cmd.Context(), m, t.maxMissing)
		if err != nil {
			return err
		}
		return t.write(cmd, m, placed)
	})
}

func (t *transform) write(cmd *cobra.Command, m *model.File, placed *coordinator.Placed) error {
	d := drawing{dims: placed.Dims, maps: []drawnMap{{title: input.Name(t.input.Args...) + " on the model's map", y: placed.Y, report: placed.Report}}, Annotations: t.input.Annotations, log: t.session.log}
	if d.colour = t.input.Chosen; t.input.Label == "" {
		d.colour = len(d.Labels)
	}
	d.Labels = slices.Concat(d.Labels, verdicts(placed))
	if t.outputs.wantPlot() {
		var known shard.Known
		if err := m.Get(model.Known, &known); err != nil {
			return err
		}
		d.backdrop = known.Y
	}
	written, err := output.Write(cmd.Context(), cmd.OutOrStdout(), t.outputs.files(d, placed.Report))
	if err == nil {
		t.session.log.Info("wrote " + written)
	}
	return err
}

// verdicts returns what a model says of each new row, as columns of its map.
func verdicts(p *coordinator.Placed) (columns []dataset.Label) {
	if p.Shares != nil {
		shares := make([]string, len(p.Shares))
		for i, share := range p.Shares {
			shares[i] = strconv.FormatFloat(float64(share), 'f', 3, 32)
		}
		columns = []dataset.Label{p.Label, dataset.NewLabel("vote_share", shares)}
		columns[0].Name, columns[1].Numeric = "transferred_label", true
	}
	flags := make([]string, len(p.Unfamiliar))
	for i, unfamiliar := range p.Unfamiliar {
		flags[i] = strconv.FormatBool(unfamiliar)
	}
	return append(columns, dataset.NewLabel("unfamiliar", flags))
}
