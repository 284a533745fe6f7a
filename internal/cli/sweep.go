package cli

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/input"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/storage/store"
)

type sweep struct {
	folder, format string
	perplexities   []float64
	seeds          []int64
	input          inputFlags
	options        mapFlags
	session        session
}

func newSweep() *cobra.Command {
	var s sweep
	cmd := &cobra.Command{
		Use:   "sweep INPUT... --perplexity LIST -o DIR",
		Short: "Draw and score a map for each perplexity and seed",
		Long: `Draw and score a map for each perplexity and seed, from one neighbour search.

DIR gets each map, a contact sheet, a page, a table of scores and the reports.
KL compares the seeds of one perplexity, but not two perplexities.`,
		Example: "  sneq sweep cells.csv --perplexity 5,30,50 --seed 0,1 -o sweep",
		Args:    named("INPUT..."),
		RunE:    s.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&s.folder, "output", "o", "", "write to this `DIR`, which is made if need be")
	f.StringVar(&s.format, "format", "csv", "the `EXTENSION` of the maps")
	f.Float64SliceVar(&s.perplexities, "perplexity", nil, "a `LIST` of perplexities (default 30)")
	f.Lookup("perplexity").DefValue = ""
	f.Int64SliceVar(&s.seeds, "seed", []int64{0}, "a `LIST` of seeds")
	s.options.add(cmd)
	s.input.add(cmd)
	s.session.add(cmd)
	return cmd
}

func (s *sweep) run(cmd *cobra.Command, args []string) error {
	if s.folder == "" || s.folder == output.Stream {
		return invalid.Errorf("the maps have nowhere to go; give -o DIR")
	}
	anyMap := "map." + s.format
	if err := s.input.prepare(cmd.Context(), args); err != nil {
		return err
	}
	if err := cmp.Or(s.options.settle(cmd.Flags()), mapfile.CheckPath(anyMap), s.input.CheckIdentifiable(anyMap)); err != nil {
		return err
	}
	s.perplexities, s.seeds = slices.Compact(slices.Sorted(slices.Values(s.perplexities))), slices.Compact(slices.Sorted(slices.Values(s.seeds)))
	if !store.IsRemote(s.folder) {
		switch err := os.Mkdir(s.folder, 0o777); {
		case err == nil:
			defer func() { _ = os.Remove(s.folder) }() // which succeeds only if nothing was written
		case !errors.Is(err, fs.ErrExist):
			return invalid.Errorf("cannot make the output folder: %w; choose a path in a folder that you can write to", err)
		}
	}
	if err := checkOutputs(cmd, s.knownPaths(), s.inputs()); err != nil {
		return err
	}
	describe := func() (coordinator.Job, error) { return s.options.job(cmd, &s.session, &s.input) }
	return s.session.run(cmd, describe, func(c coordinator.Config, j coordinator.Job) error {
		running := coordinator.Open(c, j)
		defer running.Close(cmd.Context())
		results, err := running.Sweep(cmd.Context(), s.perplexities, s.seeds)
		if err != nil {
			return err
		}
		return s.write(cmd, results)
	})
}

func (s *sweep) inputs() []string {
	return append(s.input.All(), s.options.start, s.options.neighborIDs)
}

func (s *sweep) mapName(perplexity float64, seed int64) string {
	return fmt.Sprintf("perplexity-%v-seed-%d.%s", perplexity, seed, s.format)
}

// knownPaths returns the outputs that can be named before the work. The default perplexity follows from the table.
func (s *sweep) knownPaths() (paths []string) {
	for _, name := range []string{"scores.csv", "sheet.png", "index.html", "reports.json"} {
		paths = append(paths, output.Within(s.folder, name))
	}
	for _, perplexity := range s.perplexities {
		for _, seed := range s.seeds {
			paths = append(paths, output.Within(s.folder, s.mapName(perplexity, seed)))
		}
	}
	return paths
}

func (s *sweep) write(cmd *cobra.Command, results []*coordinator.Result) error {
	// A row of the sheet for each perplexity, or else rows of up to three.
	d := drawing{title: s.options.MethodTitle() + " of " + input.Name(s.input.Args...), dims: results[0].Dims, columns: len(s.seeds), Annotations: s.input.Annotations, colour: s.input.Chosen, log: s.session.log}
	if len(s.seeds) == 1 || len(s.perplexities) <= 1 {
		d.columns = 3
	}
	var (
		files   []output.File
		reports []job.Report
	)
	add := func(name string, write func(io.Writer) error) {
		files = append(files, output.File{Path: output.Within(s.folder, name), Write: write})
	}
	scores := [][]string{{"perplexity", "seed", "kl", "neighbor_preservation", "rank_correlation", "label_agreement", "map"}}
	for _, r := range results {
		perplexity, seed, q := fmt.Sprint(r.Report.Options.Perplexity[0]), fmt.Sprint(r.Report.Options.Seed), r.Report.Quality
		name := s.mapName(r.Report.Options.Perplexity[0], r.Report.Options.Seed)
		add(name, func(w io.Writer) error {
			return mapfile.Write(w, name, dataset.Map{Dims: r.Dims, Y: r.Y, Annotations: d.Annotations}.WithImages(r.Images))
		})
		d.maps = append(d.maps, drawnMap{fmt.Sprintf("perplexity %s, seed %s", perplexity, seed), r.Y, r.Images, &r.Report})
		scores = append(scores, []string{perplexity, seed, score(&r.Report.KL), score(&q.Preservation), score(q.RankCorrelation), score(q.LabelAgreement), name})
		reports = append(reports, r.Report)
	}
	add("sheet.png", func(w io.Writer) error { return d.write(w, "sheet.png") })
	add("index.html", func(w io.Writer) error { return d.write(w, "index.html") })
	add("scores.csv", func(w io.Writer) error { return csv.NewWriter(w).WriteAll(scores) })
	add("reports.json", func(w io.Writer) error { return output.WriteJSON(w, reports) })

	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	if err := checkOutputs(cmd, paths, s.inputs()); err != nil {
		return err
	}
	if _, err := output.Write(cmd.Context(), cmd.OutOrStdout(), files); err != nil {
		return err
	}
	s.session.log.Info(fmt.Sprintf("wrote each map, with its picture and scores, to %s", s.folder))
	return writeTable(cmd.OutOrStdout(), scores)
}

// score is empty for one that does not apply.
func score(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', 4, 64)
}
