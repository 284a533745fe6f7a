package cli

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/engine"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/store"
)

// addChoice adds a flag that takes one of job.Choices.
func addChoice(cmd *cobra.Command, value *string, name, initial, usage string) {
	choices := job.Choices[name]
	cmd.Flags().StringVar(value, name, initial, usage+": "+strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func addReadFlags(cmd *cobra.Command, o *dataset.Options) {
	f := cmd.Flags()
	f.BoolVar(&o.Transpose, "transpose", false, "the input has features, such as genes, as rows")
	f.StringVar(&o.IDColumn, "id-column", "", "take the ids from this `COLUMN`")
	f.StringArrayVar(&o.Drop, "drop", nil, "leave this `COLUMN` out; may be repeated")
	f.StringVar(&o.Delimiter, "delimiter", "", "the cell `SEPARATOR`: , ; | tab or space (default: detected)")
	f.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or , (default: detected)")
	f.StringVar(&o.Header, "header", "", "whether there is a header line: yes or no (default: detected)")
}

func addJobFlags(cmd *cobra.Command, o *job.Options) {
	*o = job.Defaults()
	f := cmd.Flags()
	f.Float64SliceVar(&o.Perplexity, "perplexity", nil, "about how many neighbours each row keeps close; a `LIST` mixes scales (default 30)")
	f.Lookup("perplexity").DefValue = ""
	f.IntVar(&o.Neighbors, "neighbors", 0, "how many rows attract each row (default 3 × perplexity)")
	addChoice(cmd, &o.Metric, "metric", o.Metric, "the distance between rows")
	f.IntVar(&o.PCA, "pca", o.PCA, "reduce a wider table to this many principal components; 0 keeps every column")
	addChoice(cmd, &o.Search, "search", o.Search, "the neighbour search")
	addChoice(cmd, &o.Method, "method", o.Method, "the cost to minimise")
	f.IntVar(&o.Dims, "dims", o.Dims, "the map's dimensions: 1, 2 or 3")
	addChoice(cmd, &o.Repulsion, "repulsion", o.Repulsion, "how repulsion is summed")
	f.IntVar(&o.Iterations, "iterations", o.Iterations, "iterations in all; the first third, up to 250, are exaggerated")
	f.Int64Var(&o.Seed, "seed", o.Seed, "the seed of the start's jitter")
	addChoice(cmd, &o.Kernels, "kernels", o.Kernels, "the kernel set")
}

func addMachineFlags(cmd *cobra.Command, location *string, threads *int) {
	cmd.Flags().StringVar(location, "store", "", "a `FOLDER` or s3://BUCKET/PREFIX for shards and cached stages (default: sneq in your cache folder)")
	cmd.Flags().IntVar(threads, "threads", 0, "threads to use (default: all)")
}

func addEngineFlags(cmd *cobra.Command, s *engine.Settings) {
	addMachineFlags(cmd, &s.Store, &s.Threads)
	f := cmd.Flags()
	f.StringVar(&s.NATS, "nats", "", "hand the tasks to the workers of the NATS server at this `URL`")
	f.IntVar(&s.Workers, "workers", 0, "start a NATS server and this many workers, on loopback")
	f.DurationVar(&s.Patience, "wait-for-workers", engine.DefaultPatience, "give up after this long with no worker")
	f.DurationVar(&s.CheckpointEvery, "checkpoint-every", engine.DefaultCheckpointEvery, "time between checkpoints of the descent; 0 saves only on interruption")
}

// prepareMachine holds the whole process to its threads, and returns the store's location.
func prepareMachine(location string, threads int) (string, error) {
	if err := engine.CheckThreads(threads); err != nil {
		return "", err
	}
	if threads > 0 {
		runtime.GOMAXPROCS(threads)
	}
	if location == "" {
		return store.DefaultLocation()
	}
	return location, nil
}
