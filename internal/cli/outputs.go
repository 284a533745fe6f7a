package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job/jobfile"
	"github.com/sneq/sneq/internal/job/output"
	"github.com/sneq/sneq/internal/plot"
)

// outputs are the files of one map. Those that are not wanted are empty.
type outputs struct {
	table, report string
	plots         fileList
}

func (o *outputs) add(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVarP(&o.table, "output", "o", "", "write the `MAP` as .csv, .tsv, .npy, .parquet or .arrow; - is CSV on standard output")
	f.Var(&o.plots, "plot", "draw the map in this .png, .svg or .html `FILE`; may be repeated")
	f.StringVar(&o.report, "report", "", "write the run's options, quality and timings to this JSON `FILE`")
}

// paths returns where the outputs' names are kept: the table, the first plot, the report, and the other plots.
func (o *outputs) paths() []*string {
	paths := []*string{&o.table, new(string), &o.report}
	for i := range o.plots {
		if i == 0 {
			paths[1] = &o.plots[i]
		} else {
			paths = append(paths, &o.plots[i])
		}
	}
	return paths
}

func (o *outputs) names() (names []string) {
	for _, path := range o.paths() {
		names = append(names, *path)
	}
	return names
}

func (o *outputs) wanted() bool { return strings.Join(o.names(), "") != "" }

func (o *outputs) wantPlot() bool { return len(o.plots) > 0 }

// checkAll checks the outputs' formats and their places.
func (o *outputs) checkAll(cmd *cobra.Command, inputs []string) error {
	if err := o.checkFormats(""); err != nil {
		return err
	}
	return checkOutputs(cmd, o.names(), inputs)
}

func (o *outputs) checkFormats(model string) error {
	if !o.wanted() && model == "" {
		return invalid.Errorf("the map has nowhere to go; give -o map.csv, or --plot map.png")
	}
	if o.table != "" {
		if err := mapfile.CheckPath(o.table); err != nil {
			return err
		}
	}
	for _, path := range o.plots {
		if err := plot.CheckPath(path); err != nil {
			return err
		}
	}
	return nil
}

func checkOutputs(cmd *cobra.Command, paths, inputs []string) error {
	for _, name := range []string{jobfile.Flag, "nats-creds", "nats-nkey", "nats-ca", "nats-cert", "nats-key"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			inputs = append(inputs, flag.Value.String())
		}
	}
	return output.Guard{Reads: inputs, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout()}.Check(cmd.Context(), paths...)
}

// files returns the outputs of a drawing's one map, in the order of paths.
func (o *outputs) files(d drawing, report any) (files []output.File) {
	for _, path := range o.paths() {
		write := func(w io.Writer) error { return d.write(w, *path) }
		switch path {
		case &o.table:
			m := dataset.Map{Dims: d.dims, Y: d.maps[0].y, Annotations: d.Annotations}
			write = func(w io.Writer) error { return mapfile.Write(w, o.table, m.WithImages(d.maps[0].images)) }
		case &o.report:
			write = func(w io.Writer) error { return output.WriteJSON(w, report) }
		}
		files = append(files, output.File{Path: *path, Write: write})
	}
	return files
}
