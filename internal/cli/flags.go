package cli

import (
	"cmp"
	"fmt"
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

// addOption adds a declared option's flag, which sets its field in the struct that options points to.
// The field stays zero until the flag is given, so that a preset may fill it.
func addOption(cmd *cobra.Command, d job.Declaration, options any) {
	f := cmd.Flags()
	switch field := d.Field(options).Addr().Interface().(type) {
	case *string:
		if d.Choices != nil && !d.OrPath {
			addChoice(cmd, field, d.Flag, "", d.Help)
		} else {
			f.StringVar(field, d.Flag, "", d.Help)
		}
	case *bool:
		f.BoolVar(field, d.Flag, false, d.Help)
	case *int:
		f.IntVar(field, d.Flag, 0, d.Help)
	case *int64:
		f.Int64Var(field, d.Flag, 0, d.Help)
	case *float64:
		f.Float64Var(field, d.Flag, 0, d.Help)
	}
	if d.Default != nil && !d.HideDefault {
		f.Lookup(d.Flag).DefValue = fmt.Sprint(d.Default)
	}
}

// givenFlags lists the flags that the command line, a variable or the job file has set.
func givenFlags(flags *pflag.FlagSet) (names []string) {
	flags.Visit(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

// mapFlags say what map to draw.
type mapFlags struct {
	job.Options
	start, neighborIDs string
}

// add passes over the flags that the command has in a form of its own, as a sweep has a list of seeds.
func (m *mapFlags) add(cmd *cobra.Command) {
	for _, d := range job.Declarations {
		if cmd.Flags().Lookup(d.Flag) == nil {
			addOption(cmd, d, &m.Options)
		}
		if d.Flag == "metric" {
			cmd.Flags().StringVar(&m.neighborIDs, "neighbor-ids", "", "a `FILE` with the row that each of the input's distances leads to")
		}
	}
}

// settle puts the preset under the flags that were given, and checks the options.
func (m *mapFlags) settle(flags *pflag.FlagSet) error {
	given := m.Options
	m.Options = job.MethodDefaults(cmp.Or(given.Preset, job.DefaultPreset), given.Method)
	m.Perplexity = given.Perplexity
	if m.neighborIDs != "" {
		m.Metric = job.Graph
	}
	m.Override(&given, givenFlags(flags))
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
func (m *mapFlags) job(cmd *cobra.Command, s *session, in *inputFlags) (j coordinator.Job, err error) {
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
