package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/job/input"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/plot"
)

type plotter struct {
	output, title string
	reports       []string
	input         inputFlags // for its labels alone
	display       displayFlags
}

func newPlot() *cobra.Command {
	var p plotter
	cmd := &cobra.Command{
		Use:   "plot MAP... -o FILE",
		Short: "Draw saved maps as a picture, or as a page to explore",
		Long: `Draw saved maps as a picture, or as a page to explore.

MAP is a file that sneq wrote, or - for standard input. Several maps of the
same rows make a sheet, or a page that switches between them.`,
		Example: `  sneq plot map.csv -o map.html --report run.json
  sneq plot a.npy b.npy -o both.png --labels labels.txt`,
		Args: named("MAP..."),
		RunE: p.run,
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVarP(&p.output, "output", "o", "", "write this .png, .svg or .html `FILE`")
	p.input.flags = f
	f.StringArrayVar(&p.input.labelValues, "labels", nil, "colour by this `FILE|COLUMN`; a page offers further files too (default: the map's first label that varies)")
	f.StringVar(&p.title, "title", "", "the `TEXT` at the top (default: the map's file name)")
	f.StringArrayVar(&p.reports, "report", nil, "show the run's report from this JSON `FILE` on the page; give one for each map")
	p.display.add(cmd)
	return cmd
}

func (p *plotter) run(cmd *cobra.Command, paths []string) error {
	if err := p.check(cmd, paths); err != nil {
		return err
	}
	shown, err := p.display.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer shown.close()
	d, err := p.read(cmd, paths)
	if err != nil {
		return err
	}
	d.log = shown.log
	for _, note := range p.input.Notes {
		shown.log.Info(note)
	}
	written, err := output.Write(cmd.Context(), cmd.OutOrStdout(), []output.File{{Path: p.output, Write: func(w io.Writer) error { return d.write(w, p.output) }}})
	if err == nil {
		shown.log.Info("wrote " + written)
	}
	return err
}

func (p *plotter) check(cmd *cobra.Command, paths []string) error {
	if p.output == "" {
		return invalid.Errorf("the picture has nowhere to go; give -o map.png, or -o map.html")
	}
	if err := cmp.Or(plot.CheckPath(p.output), p.input.prepare(cmd.Context(), nil)); err != nil {
		return err
	}
	switch {
	case p.reports == nil:
	case !plot.IsPage(p.output):
		return invalid.Errorf("%s cannot show a report; write an .html page, or leave --report out", p.output)
	case len(p.reports) != len(paths):
		return invalid.Errorf("the maps number %d and the reports %d; give --report once for each map, in their order", len(paths), len(p.reports))
	}
	return checkOutputs(cmd, []string{p.output}, slices.Concat(paths, p.reports, p.input.All()))
}

// read takes the ids and labels from the first map that has any.
func (p *plotter) read(cmd *cobra.Command, paths []string) (drawing, error) {
	d := drawing{title: p.title, columns: int(math.Ceil(math.Sqrt(float64(len(paths)))))}
	rows := 0
	for i, path := range paths {
		m, err := mapfile.Read(cmd.Context(), path, cmd.InOrStdin())
		if err != nil {
			return d, err
		}
		m, images := m.CutImages()
		if i == 0 {
			d.dims, rows = m.Dims, len(m.Y)/m.Dims
		}
		if m.Dims != d.dims || len(m.Y) != rows*d.dims {
			return d, invalid.Errorf("%s is %d × %d, but %s is %d × %d; draw them separately", path, len(m.Y)/m.Dims, m.Dims, paths[0], rows, d.dims)
		}
		if d.IDs == nil {
			d.IDName, d.IDs = m.IDName, m.IDs
		} else if m.IDs != nil && !slices.Equal(m.IDs, d.IDs) {
			return d, invalid.Errorf("%s has other ids than the maps before it, or has them in another order; draw them separately", path)
		}
		if len(d.Labels) == 0 {
			d.Labels = m.Labels
		}
		drawn := drawnMap{title: mapTitle(path, paths), y: m.Y, images: images}
		if p.reports != nil {
			if drawn.report, err = readReport(p.reports[i], rows); err != nil {
				return d, err
			}
		}
		d.maps = append(d.maps, drawn)
	}
	if len(d.maps) == 1 {
		d.maps[0].title, d.title = cmp.Or(d.title, d.maps[0].title), ""
	}
	return d, p.colour(cmd.Context(), &d, rows)
}

// mapTitle is the file's name, with its folder if another of the paths has that name too.
func mapTitle(path string, paths []string) string {
	if slices.ContainsFunc(paths, func(other string) bool { return other != path && filepath.Base(other) == filepath.Base(path) }) {
		return path
	}
	return input.Name(path)
}

func (p *plotter) colour(ctx context.Context, d *drawing, rows int) error {
	in := &p.input
	if err := in.CheckColumns(d.Labels); err != nil {
		return err
	}
	_, err := in.Annotate(ctx, rows, d.Annotations)
	d.Annotations, d.colour = in.Annotations, in.Chosen
	return err
}

// readReport returns the report of a run on this many rows.
func readReport(path string, rows int) (json.RawMessage, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read the report: %w; check the path", err)
	}
	defer func() { _ = f.Close() }()
	const mostBytes = 64 << 20
	text, err := io.ReadAll(io.LimitReader(f, mostBytes))
	var report job.Report
	if cmp.Or(err, json.Unmarshal(text, &report), json.Unmarshal(text, new(job.TransformReport))) != nil || report.Rows == 0 {
		return nil, invalid.Errorf("%s is not the report of one run; give the file that --report wrote beside the map", path)
	}
	if report.Rows != rows {
		return nil, invalid.Errorf("%s is the report of %d rows, but the map has %d; give the one from the same run", path, report.Rows, rows)
	}
	return text, nil
}
