package sne

import (
	"cmp"
	"log/slog"

	"github.com/sneq/sneq/internal/engine"
	"github.com/sneq/sneq/internal/job"
)

// Options adjust a map and say where it is computed. The zero value gives the defaults.
// Errors name an option by its command-line flag: --perplexity for Perplexity.
type Options struct {
	// Perplexity is about how many neighbours each row keeps close. Higher values keep more of the
	// large structure, and cost time in proportion. The default is 30, lowered for small tables.
	Perplexity float64
	// Neighbors is how many rows attract each row. The default is three times the perplexity.
	Neighbors int
	// Metric is "euclidean", the default, or "cosine".
	Metric string
	// PCA is the number of principal components to which a wider table is reduced, which removes
	// noise and speeds up the search. The default is 50.
	PCA int
	// NoPCA keeps every column.
	NoPCA bool
	// Search is "exact", or "lists" for the faster inverted lists. By default it goes by the table's size.
	Search string
	// Dims is 1, 2 or 3. The default is 2.
	Dims int
	// Repulsion is "exact", "mesh" or "tree". By default it goes by the table's size and Dims.
	Repulsion string
	// Iterations counts every iteration, the exaggerated ones included. The default is 750.
	Iterations int
	// Seed picks the jitter of the start.
	Seed int64
	// Kernels is "avx2" or "portable". The default is the fastest that the CPU has.
	// The two give maps of the same quality, but not the same bytes.
	Kernels string

	// Threads limits the threads used. The default is all.
	Threads int
	// Store is a folder or s3://BUCKET/PREFIX that keeps each stage's results, for later calls to
	// reuse or resume from. By default a temporary folder is used, and removed.
	Store string
	// NATS is the URL of a server whose workers do the tasks. They must use the same Store.
	NATS string
	// Workers, if not 0, starts a NATS server and that many workers within this process.
	Workers int
	// Progress, if set, is told of each step, from one goroutine at a time. It should return quickly.
	Progress func(Progress)
	// Log, if set, gets each automatic choice and each stage's time.
	Log *slog.Logger
}

// Progress says how far a stage has got: Done out of Total, in the Step of the Stage.
type Progress = job.Progress

func (o Options) job() job.Options {
	j := job.Defaults()
	if o.Perplexity != 0 {
		j.Perplexity = []float64{o.Perplexity}
	}
	j.Neighbors, j.Seed = o.Neighbors, o.Seed
	j.Metric, j.Search, j.Repulsion = cmp.Or(o.Metric, j.Metric), cmp.Or(o.Search, j.Search), cmp.Or(o.Repulsion, j.Repulsion)
	j.Dims, j.Iterations, j.Kernels = cmp.Or(o.Dims, j.Dims), cmp.Or(o.Iterations, j.Iterations), cmp.Or(o.Kernels, j.Kernels)
	if j.PCA = cmp.Or(o.PCA, j.PCA); o.NoPCA {
		j.PCA = 0
	}
	return j
}

func (o Options) settings() engine.Settings {
	return engine.Settings{
		Store: o.Store, NATS: o.NATS, Workers: o.Workers, Threads: o.Threads,
		CheckpointEvery: engine.DefaultCheckpointEvery, Log: o.Log, Progress: o.Progress,
	}
}
