package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sneq/sneq/coordinator"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/format/mapfile"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/store"
)

// A word is a flag's value whose letter case does not matter.
type word string

func (w *word) String() string { return string(*w) }
func (w *word) Type() string   { return "string" }

func (w *word) Set(text string) error {
	*w = word(strings.ToLower(text))
	return nil
}

// addChoice adds a flag that takes one of job.Choices.
func addChoice(cmd *cobra.Command, value *string, name, initial, usage string) {
	choices := job.Choices[name]
	*value = initial
	cmd.Flags().Var((*word)(value), name, usage+": "+strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// mapFlags say what map to draw, but for its perplexity and seed, which a sweep takes as lists.
type mapFlags struct {
	job.Options
	start, neighborIDs string
}

func (m *mapFlags) add(cmd *cobra.Command) {
	o, f := &m.Options, cmd.Flags()
	*o = job.Defaults(job.DefaultPreset)
	addChoice(cmd, &o.Preset, "preset", o.Preset, "published settings, which other flags override")
	addChoice(cmd, &o.Recipe, "recipe", o.Recipe, "how raw values are prepared")
	f.IntVar(&o.Genes, "genes", o.Genes, "how many of the most variable genes the counts recipe keeps")
	f.Float64Var(&o.Cofactor, "cofactor", o.Cofactor, "what the arcsinh recipe divides by: 5 suits mass cytometry, and 150 flow cytometry")
	f.IntVar(&o.PCA, "pca", o.PCA, "reduce a wider table to this many principal components; 0 keeps every column")
	addChoice(cmd, &o.Metric, "metric", o.Metric, "the distance between rows, or the form of an input of distances")
	f.StringVar(&m.neighborIDs, "neighbor-ids", "", "a `FILE` with the row that each of the input's distances leads to")
	f.IntVar(&o.Neighbors, "neighbors", 0, "how many rows attract each row (default 3 × perplexity)")
	addChoice(cmd, &o.Search, "search", o.Search, "the neighbour search")
	addChoice(cmd, &o.Method, "method", o.Method, "the cost to minimise")
	f.Float64Var(&o.TailWeight, "tail-weight", o.TailWeight, "α of the map's kernel; below 1 splits clusters more finely")
	f.Float64Var(&o.Background, "background", 0, "the share ρ of uni-sne's Q that is uniform (default 0.2)")
	f.IntVar(&o.Images, "images", 0, "how many places each row has under mixture-sne (default 2)")
	addChoice(cmd, &o.Proportions, "proportions", o.Proportions, "the weights of a row's images")
	f.Float64Var(&o.Spring, "spring", 0, "the force, in nats a unit, that draws a row's images together")
	f.Float64Var(&o.Jitter, "jitter", 0, "the size of the noise added to each step, which dies away; the 2002 presets use it")
	f.Float64Var(&o.AnnealFrom, "anneal-from", 0, "begin at this larger perplexity, and lower it in steps")
	f.IntVar(&o.ExtraDims, "extra-dims", 0, "begin with this many more dimensions, which a growing penalty flattens")
	f.Float64Var(&o.MinAffinity, "min-affinity", 0, "drop each p(j|i) below this")
	f.IntVar(&o.Dims, "dims", o.Dims, "the map's dimensions: 1, 2 or 3")
	addChoice(cmd, &o.Attraction, "attraction", o.Attraction, "whether all of P's light edges attract, a sample, or a sample with 16-bit forces and moves")
	addChoice(cmd, &o.Repulsion, "repulsion", o.Repulsion, "how repulsion is summed")
	f.StringVar(&o.Init, "init", o.Init, "the `START`: auto, pca, random, sample, or a file with a map")
	f.IntVar(&o.Iterations, "iterations", o.Iterations, "iterations in all, the early ones included; methods other than tsne take 1000")
	f.Float64Var(&o.EarlyExaggeration, "early-exaggeration", o.EarlyExaggeration, "the factor on attraction in the early iterations")
	f.Float64Var(&o.LateExaggeration, "late-exaggeration", o.LateExaggeration, "the factor after them; above 1 gives tighter clusters")
	f.IntVar(&o.Restarts, "restarts", o.Restarts, "try this many seeds, counting up, and keep the map of lowest cost")
	addChoice(cmd, &o.Kernels, "kernels", o.Kernels, "the kernel set")
}

// settle puts the preset under the flags that were given, and checks the options.
func (m *mapFlags) settle(flags *pflag.FlagSet) error {
	given := map[pflag.Value]string{}
	flags.Visit(func(f *pflag.Flag) {
		if slices.Contains([]string{"int", "int64", "float64", "string"}, f.Value.Type()) {
			given[f.Value] = f.Value.String()
		}
	})
	perplexity, method := m.Perplexity, ""
	if flags.Changed("method") {
		method = m.Method
	}
	m.Options = job.MethodDefaults(m.Preset, method)
	m.Perplexity = perplexity
	for value, text := range given {
		if err := value.Set(text); err != nil {
			return err
		}
	}
	if m.neighborIDs != "" && !flags.Changed("metric") {
		m.Metric = job.Graph
	}
	if name := strings.ToLower(m.Init); name != job.InitFile && slices.Contains(job.Choices["init"], name) {
		m.Init = name
	} else {
		if _, err := os.Stat(m.Init); err != nil && !store.IsRemote(m.Init) {
			return invalid.Errorf("--init %q is neither a file nor one of auto, pca, random, sample; check the path", m.Init)
		}
		m.start, m.Init = m.Init, job.InitFile
	}
	return m.Check()
}

// job opens the inputs of a job.
func (m *mapFlags) job(cmd *cobra.Command, s *session, in *input) (j coordinator.Job, err error) {
	if j, err = in.job(cmd, s); err == nil && m.start != "" {
		j.Start, err = s.open(cmd, dataset.Options{}, m.start)
		if file, ok := j.Start.(*load.File); ok {
			j.Start = mapfile.Start{File: file}
		}
	}
	if err == nil && m.neighborIDs != "" {
		j.NeighborIDs, err = s.open(cmd, dataset.Options{}, m.neighborIDs)
	}
	j.Options = m.Options
	return j, err
}
