package coordinator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/store"
)

// A run is the state of one job.
type run struct {
	Config
	job     Job
	store   *store.Meter
	pin     *cache.Pin
	kernels simd.Kernels
	began   time.Time
	dry     bool
	notes   []string
	// cramped is set once the user has been warned of a lack of disk.
	cramped bool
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

	// stages are the current map's, of which the first few read the inputs.
	stages  []*stage
	inputs  int
	current *stage
	// complete lists the entries that have been made ready.
	complete []string
	// longest is the length of neighbour list that serves all the maps that share a search.
	longest int
	attempt string // the scratch folder, if one is in use
}

func newRun(c Config, j Job) *run {
	return &run{Config: c, job: j, store: store.NewMeter(c.Store), pin: cache.NewPin(c.Store, j.Source, c.Log), began: time.Now(), notes: []string{}}
}

func (r *run) close(ctx context.Context) {
	lasting, cancel := withGrace(ctx)
	defer cancel()
	if r.pin.Release(lasting, r.complete); r.StoreLimit == 0 || ctx.Err() != nil {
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

// note prints automatic choices, and keeps them for the report.
func (r *run) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.notes, note) {
			r.notes = append(r.notes, note)
			r.Log.Info(note)
		}
	}
}

// warn is note for something that the user may want to put right.
func (r *run) warn(warning string) {
	if note := "warning: " + warning; !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
		r.Log.Warn(warning)
	}
}

func (r *run) progress(step string, done, total int) {
	r.Progress(job.Progress{Stage: r.current.recipe.Stage, Step: step, Done: int64(done), Total: int64(total)})
}
