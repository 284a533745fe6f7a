package coordinator

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/store"
)

// A run is the state of one job.
type run struct {
	Config
	job    Job
	runner *graph.Runner
	// env is that of the stage that is being built.
	env   *graph.Env
	began time.Time
	dry   bool
	// fits is set once the job is known to keep to its memory.
	fits bool
	// maps has the resolved options of all the job's maps.
	maps []job.Options

	// What was read from the job's inputs.
	table *ingest
	label dataset.Label
	given given
	start []float32
	// earlier is nil unless the start is warm.
	earlier *descent.Earlier

	// longest is the length of neighbour list that serves all the maps that share a search.
	longest int
}

func newRun(c Config, j Job, dry bool) *run {
	r := &run{Config: c, job: j, began: time.Now(), dry: dry}
	r.runner = graph.NewRunner(graph.Config{
		Store: c.Store, Executor: c.Executor, Pool: c.Pool, Log: c.Log, Progress: c.Progress, Source: j.Source, Quiet: dry, BeforeBuild: r.beforeBuild,
	})
	return r
}

func (r *run) close(ctx context.Context) {
	r.runner.Close(ctx)
	if r.StoreLimit == 0 || ctx.Err() != nil {
		return
	}
	pruned, err := cache.Prune(ctx, r.Store, cache.Policy{MaxBytes: &r.StoreLimit})
	if err != nil {
		r.Log.Warn("could not prune the store", "error", err)
	} else if pruned.Freed > 0 {
		r.Log.Info(fmt.Sprintf("pruned %s from the store, to keep it within %s (--store-limit)",
			humanize.Bytes(uint64(pruned.Freed)), humanize.Bytes(uint64(r.StoreLimit))))
		if note := store.KeptNote(ctx, r.Store); note != "" {
			r.Log.Info(note)
		}
	}
}

func (r *run) note(notes ...string) { r.runner.Notes.Add(notes...) }
func (r *run) warn(warning string)  { r.runner.Notes.Warnf("%s", warning) }
