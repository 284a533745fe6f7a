package cli

import (
	"github.com/spf13/cobra"

	"github.com/sneq/sneq/pkg/sne"
)

type plotter struct {
	output  string
	figure  sne.Figure
	display displayFlags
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
	f.StringArrayVar(&p.figure.Labels, "labels", nil,
		"colour by this `FILE|COLUMN`; a page offers further files too (default: the map's first label that varies)")
	f.StringVar(&p.figure.Title, "title", "", "the `TEXT` at the top (default: the map's file name)")
	f.StringArrayVar(&p.figure.Reports, "report", nil, "show the run's report from this JSON `FILE` on the page; give one for each map")
	p.display.add(cmd)
	return cmd
}

func (p *plotter) run(cmd *cobra.Command, paths []string) error {
	shown, err := p.display.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer shown.close()
	p.figure.Maps, p.figure.Stdin, p.figure.Log = paths, cmd.InOrStdin(), shown.log
	return sne.Plot(cmd.Context(), p.output, p.figure)
}
