package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/format/mtx"
	"github.com/sneq/sneq/internal/invalid"
)

// An input is a command's table, with its own ids and labels and what --labels names.
type input struct {
	args  []string // as they were typed
	paths []string // the tables that they name
	lists []string // those beside the matrices among the paths
	read  dataset.Options
	flags *pflag.FlagSet
	// labelValues are those of --labels, and labels is the one that colours the map.
	labelValues []string
	labels      string
	// labelFiles and keepFiles are the values of --labels and --keep that name files.
	labelFiles, keepFiles []string
	// transfers is set if a model's label colours the map, rather than the input's.
	transfers bool

	dataset.Annotations
	// chosen is the label to colour by, if there are any.
	chosen int
	// notes are the choices that were made about the labels.
	notes []string
}

func (in *input) add(cmd *cobra.Command) {
	f, o := cmd.Flags(), &in.read
	in.flags = f
	f.StringArrayVar(&in.labelValues, "labels", nil, "keep this `FILE|COLUMN` as a label; may be repeated, and the first colours (default: the first text column that varies)")
	addLayoutFlags(cmd, o)
	f.StringVar(&o.Use, "use", "", "read this `MATRIX` of a file that has several; sneq inspect lists them")
	f.StringArrayVar(&o.Genomes, "genome", nil, "keep the genes of this `GENOME`, or all, in a 10x file that has several; may be repeated")
	f.StringArrayVar(&o.FeatureTypes, "feature-type", nil, "keep the 10x features of this `TYPE`, or all; may be repeated (default: Gene Expression)")
	o.MinCounts = f.Float64("min-counts", 0, "leave out the rows whose counts add up to less than this")
	o.MinGenes = f.Int("min-genes", 0, "leave out the rows that have counts of fewer genes than this")
	o.MinShared = f.Float64("min-shared", dataset.DefaultMinShared, "the `SHARE` of each joined input's signal that the features common to all must carry")
}

// addLayoutFlags adds the flags that say how a file is laid out.
func addLayoutFlags(cmd *cobra.Command, o *dataset.Options) {
	f := cmd.Flags()
	f.BoolVar(&o.Transpose, "transpose", false, "the input has features, such as genes, as rows; =false says that it has not (default: detected)")
	f.StringVar(&o.IDColumn, "id-column", "", "take the ids from this `COLUMN`")
	f.StringArrayVar(&o.Keep, "keep", nil, "use only these `COLUMNS` as features: names or patterns with *, or a file with one a line; may be repeated")
	f.StringArrayVar(&o.Drop, "drop", nil, "leave these `COLUMNS` out: names or patterns with *; may be repeated")
	f.StringVar(&o.Delimiter, "delimiter", "", "the cell `SEPARATOR`: , ; | tab or space (default: detected)")
	f.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or , (default: detected)")
	f.StringVar(&o.Header, "header", "", "whether there is a header line: yes or no (default: detected)")
}

// settleReading tells the flags that were given from their defaults, and reads the files of --keep, which it returns.
func settleReading(ctx context.Context, flags *pflag.FlagSet, o *dataset.Options) (keepFiles []string, err error) {
	given := flags.Changed
	o.Untransposed = given("transpose") && !o.Transpose
	if !given("min-counts") {
		o.MinCounts = nil
	}
	if !given("min-genes") {
		o.MinGenes = nil
	}
	if !given("min-shared") {
		o.MinShared = nil
	}
	var keep []string
	for _, value := range o.Keep {
		names := []string{value}
		if info, err := os.Stat(value); err == nil && !info.IsDir() {
			keepFiles = append(keepFiles, value)
			if names, err = load.ReadNames(ctx, value); err != nil {
				return nil, err
			}
		}
		keep = append(keep, names...)
	}
	o.Keep = keep
	return keepFiles, nil
}

// prepare finds the tables, and settles how they are read.
func (in *input) prepare(ctx context.Context, args []string) (err error) {
	in.args, in.read.Arguments = args, args
	if in.paths, err = load.Expand(ctx, args); err != nil {
		return err
	}
	if in.lists, err = mtx.Lists(ctx, in.paths); err != nil {
		return err
	}
	if in.keepFiles, err = settleReading(ctx, in.flags, &in.read); err != nil {
		return err
	}
	return in.sortLabels(ctx)
}

// checkIdentifiable refuses a map whose rows could not be told once some are filtered out.
func (in *input) checkIdentifiable(mapPath string) error {
	if in.read.Filters() && strings.EqualFold(filepath.Ext(mapPath), ".npy") {
		return invalid.Errorf("a .npy map has no ids to say which rows passed --min-counts and --min-genes; write .csv, .parquet or .arrow")
	}
	return nil
}

// files lists what the input reads, which no output may replace.
func (in *input) files() []string {
	return slices.Concat(in.paths, in.lists, in.labelFiles, in.keepFiles)
}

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
	j.Source, j.Paths = in.name(), in.paths
	j.Annotate = func(rows int, a dataset.Annotations) (dataset.Label, error) {
		return in.annotate(cmd.Context(), rows, a)
	}
	j.Notes = func() []string { return in.notes }
	j.Input, err = s.open(cmd, in.read, in.paths...)
	return j, err
}
