package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job/input"
)

// inputFlags say how a command's tables are read.
type inputFlags struct {
	read        dataset.Options
	labelValues []string
	flags       *pflag.FlagSet
	*input.Files
}

func (in *inputFlags) add(cmd *cobra.Command) {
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

// prepare tells the flags that were given from their defaults, and finds the tables.
func (in *inputFlags) prepare(ctx context.Context, args []string) (err error) {
	o, given := &in.read, in.flags.Changed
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
	in.Files, err = input.Find(ctx, args, *o, in.labelValues)
	return err
}

// job opens the input, as a job without options.
func (in *inputFlags) job(cmd *cobra.Command, s *session) (j coordinator.Job, err error) {
	j.Source, j.Paths = input.Name(in.Args...), in.Paths
	j.Annotate = func(rows int, a dataset.Annotations) (dataset.Label, error) {
		return in.Annotate(cmd.Context(), rows, a)
	}
	j.Notes = func() []string { return in.Notes }
	j.Input, err = s.open(cmd, in.Read, in.Paths...)
	return j, err
}
