package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/plot"
	"github.com/sneq/sneq/internal/storage/outfile"
	"github.com/sneq/sneq/internal/storage/store"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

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

// checkOutputs refuses, before any work, outputs that could not be written or would replace what the command reads.
func checkOutputs(cmd *cobra.Command, paths, inputs []string) error {
	for i, path := range paths {
		switch {
		case path == "":
		case slices.ContainsFunc(paths[:i], func(other string) bool { return sameFile(path, other) }):
			return invalid.Errorf("%s is given for two outputs; give each its own", path)
		case reads(cmd, path, inputs):
			return invalid.Errorf("%s is an input, and writing to it would destroy it; choose another name", outputName(path))
		case path == standardStream:
		case strings.Contains(path, datePlaceholder):
			return invalid.Errorf("%s has %s, which only sneq embed fills in; write the date out", path, datePlaceholder)
		case store.IsRemote(path):
			if err := checkRemote(cmd.Context(), path); err != nil {
				return err
			}
		default:
			if err := outfile.CheckWritable(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func outputName(path string) string {
	if path == standardStream {
		return "standard output"
	}
	return path
}

// within returns a name's path in a folder or under an S3 prefix, whose double slash filepath.Join would lose.
func within(folder, name string) string { return strings.TrimRight(folder, "/") + "/" + name }

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return b != "" && errA == nil && errB == nil && absA == absB
}

// A file is an output and the means to write it.
type file struct {
	path  string
	write func(io.Writer) error
}

// files returns the outputs of a drawing's one map, in the order of paths.
func (o *outputs) files(d drawing, report any) (files []file) {
	for _, path := range o.paths() {
		write := func(w io.Writer) error { return d.write(w, *path) }
		switch path {
		case &o.table:
			m := dataset.Map{Dims: d.dims, Y: d.maps[0].y, Annotations: d.Annotations}
			write = func(w io.Writer) error { return mapfile.Write(w, o.table, m.WithImages(d.maps[0].images)) }
		case &o.report:
			write = func(w io.Writer) error { return writeJSON(w, report) }
		}
		files = append(files, file{*path, write})
	}
	return files
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// publish writes the files, and lists them. None appears until all are made. It skips those with no path.
func publish(ctx context.Context, stdout io.Writer, files []file) (string, error) {
	var (
		staged  outfile.Set
		uploads []func() error
		names   []string
	)
	defer staged.Discard()
	for _, f := range files {
		var err error
		switch {
		case f.path == "":
		case f.path == standardStream:
			names, err = append(names, outputName(f.path)), f.write(stdout)
		case store.IsRemote(f.path):
			var upload func() error
			upload, err = stageRemote(ctx, f)
			names, uploads = append(names, f.path), append(uploads, upload)
		default:
			names, err = append(names, f.path), staged.Add(f.path, f.write)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return "", err
		}
	}
	for _, upload := range uploads {
		if err := upload(); err != nil {
			return "", err
		}
	}
	return strings.Join(names, ", "), staged.Commit()
}
