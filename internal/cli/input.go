package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/store"
)

// An input is a command's table, with its own ids and labels and what --labels names.
type input struct {
	args      []string // as they were typed
	paths     []string // the tables that they name
	read      dataset.Options
	labels    string
	labelFile string // labels, if that names a file

	dataset.Annotations
	// chosen is the label to colour by, if there are any.
	chosen int
}

func (in *input) add(cmd *cobra.Command) {
	f, o := cmd.Flags(), &in.read
	f.StringVar(&in.labels, "labels", "", "colour by this `FILE|COLUMN` (default: the first text column after the ids)")
	addLayoutFlags(cmd, o)
	f.StringVar(&o.Use, "use", "", "read this `MATRIX` of a file that has several; sneq inspect lists them")
	f.StringArrayVar(&o.Genomes, "genome", nil, "keep the genes of this `GENOME`, or all, in a 10x file that has several; may be repeated")
	f.StringArrayVar(&o.FeatureTypes, "feature-type", nil, "keep the 10x features of this `TYPE`, or all; may be repeated (default: Gene Expression)")
}

// addLayoutFlags adds the flags that say how a file is laid out.
func addLayoutFlags(cmd *cobra.Command, o *dataset.Options) {
	f := cmd.Flags()
	f.BoolVar(&o.Transpose, "transpose", false, "the input has features, such as genes, as rows")
	f.StringVar(&o.IDColumn, "id-column", "", "take the ids from this `COLUMN`")
	f.StringArrayVar(&o.Drop, "drop", nil, "leave this `COLUMN` out; may be repeated")
	f.StringVar(&o.Delimiter, "delimiter", "", "the cell `SEPARATOR`: , ; | tab or space (default: detected)")
	f.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or , (default: detected)")
	f.StringVar(&o.Header, "header", "", "whether there is a header line: yes or no (default: detected)")
}

// prepare finds the tables, and decides whether --labels is a file or a column, which the reader must then keep as a label.
func (in *input) prepare(ctx context.Context, args []string) (err error) {
	in.args = args
	if in.paths, err = dataset.Expand(ctx, args); err != nil {
		return err
	}
	info, err := os.Stat(in.labels)
	looksLikeFile := slices.Contains([]string{".txt", ".csv", ".tsv", ".npy", ".gz"}, strings.ToLower(filepath.Ext(in.labels)))
	switch {
	case err == nil && !info.IsDir(), store.IsRemote(in.labels):
		in.labelFile = in.labels
	case err != nil && looksLikeFile:
		return invalid.Errorf("cannot read the label file: %w; check the path", err)
	case in.labels != "":
		in.read.LabelColumns = []string{in.labels}
	}
	return nil
}

// files lists what the input reads, which no output may replace.
func (in *input) files() []string { return append(dataset.Files(in.paths), in.labelFile) }

// name is the input's name in titles and in the store's listing.
func (in *input) name() string {
	name := filepath.Base(in.args[0])
	if in.args[0] == standardStream {
		name = "standard input"
	}
	if len(in.args) > 1 {
		name += fmt.Sprintf(" and %d more", len(in.args)-1)
	}
	return name
}

// job opens the input, as a job without options.
func (in *input) job(cmd *cobra.Command, s *session) (j coordinator.Job, err error) {
	j.Source = in.name()
	j.Annotate = func(rows int, a dataset.Annotations) (dataset.Label, error) {
		return in.annotate(cmd.Context(), rows, a)
	}
	j.Input, err = s.open(cmd, in.read, in.paths...)
	return j, err
}

// annotate runs before the costly stages, so that a bad label file is refused early.
func (in *input) annotate(ctx context.Context, rows int, a dataset.Annotations) (dataset.Label, error) {
	in.chosen = slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return c.Name == in.labels })
	if in.chosen < 0 {
		in.chosen = slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return strings.EqualFold(c.Name, in.labels) })
	}
	if in.chosen < 0 {
		in.chosen = max(slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return !c.Numeric }), 0)
	}
	if in.labelFile != "" {
		label, err := dataset.ReadLabels(ctx, in.labelFile, rows, a.IDs)
		if err != nil {
			return label, err
		}
		in.chosen, a.Labels = len(a.Labels), append(slices.Clip(a.Labels), label)
	}
	if in.Annotations = a; len(a.Labels) == 0 || a.Labels[in.chosen].Numeric {
		return dataset.Label{}, nil
	}
	return a.Labels[in.chosen], nil
}
