package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
)

// An input is a command's table, with its own ids and labels and what --labels names.
type input struct {
	path      string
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
	f.BoolVar(&o.Transpose, "transpose", false, "the input has features, such as genes, as rows")
	f.StringVar(&o.IDColumn, "id-column", "", "take the ids from this `COLUMN`")
	f.StringArrayVar(&o.Drop, "drop", nil, "leave this `COLUMN` out; may be repeated")
	f.StringVar(&o.Delimiter, "delimiter", "", "the cell `SEPARATOR`: , ; | tab or space (default: detected)")
	f.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or , (default: detected)")
	f.StringVar(&o.Header, "header", "", "whether there is a header line: yes or no (default: detected)")
	f.StringVar(&o.Use, "use", "", "read this `MATRIX` of a file that has several; sneq inspect lists them")
	f.StringVar(&o.Genome, "genome", "", "keep the genes of this `GENOME`, in a 10x file that has several")
	f.StringArrayVar(&o.FeatureTypes, "feature-type", nil, "keep the 10x features of this `TYPE`, or all; may be repeated (default: Gene Expression)")
}

// prepare decides whether --labels is a file or a column, which the reader must then keep as a label.
func (in *input) prepare(path string) error {
	in.path = path
	info, err := os.Stat(in.labels)
	looksLikeFile := slices.Contains([]string{".txt", ".csv", ".tsv", ".npy", ".gz"}, strings.ToLower(filepath.Ext(in.labels)))
	switch {
	case err == nil && !info.IsDir():
		in.labelFile = in.labels
	case err != nil && looksLikeFile:
		return invalid.Errorf("cannot read the label file: %w; check the path", err)
	case in.labels != "":
		in.read.LabelColumns = []string{in.labels}
	}
	return nil
}

// files lists what the input reads, which no output may replace.
func (in *input) files() []string { return []string{in.path, in.labelFile} }

// name is the input's name in titles and in the store's listing.
func (in *input) name() string {
	if in.path == standardStream {
		return "standard input"
	}
	return filepath.Base(in.path)
}

// job opens the input, as a job without options.
func (in *input) job(cmd *cobra.Command, s *session) (coordinator.Job, error) {
	table, err := s.open(cmd, in.path, in.read)
	return coordinator.Job{Input: table, Source: in.name(), Annotate: in.annotate}, err
}

// annotate runs before the costly stages, so that a bad label file is refused early.
func (in *input) annotate(rows int, a dataset.Annotations) (dataset.Label, error) {
	in.chosen = slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return c.Name == in.labels })
	if in.chosen < 0 {
		in.chosen = max(slices.IndexFunc(a.Labels, func(c dataset.Label) bool { return strings.EqualFold(c.Name, in.labels) }), 0)
	}
	if in.labelFile != "" {
		label, err := dataset.ReadLabels(in.labelFile, rows, a.IDs)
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
