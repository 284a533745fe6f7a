package coordinator

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/simd"
	"github.com/sneq/sneq/internal/store"
	"github.com/sneq/sneq/internal/task"
)

const (
	// inFlight is how many small store requests the coordinator makes at once.
	inFlight = 8
	// graceTime bounds the tidying up and saving that follow a cancellation.
	graceTime = 5 * time.Second
)

// A run is the state of one job.
type run struct {
	Config
	store   *store.Meter
	kernels simd.Kernels
	stages  []*stage
	current *stage
	attempt string // the scratch folder, if one is in use
	notes   []string
}

func newRun(c Config) *run { return &run{Config: c, store: store.NewMeter(c.Store), notes: []string{}} }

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

func (r *run) count(t store.Traffic) {
	r.current.cost.StoreBytes += t.Bytes
	r.current.cost.StoreRequests += t.Requests
}

// each runs a task once for each block of a table, and returns the results in block order.
func (r *run) each(ctx context.Context, step string, blocks int, t func(block int) task.Task) ([]task.Result, error) {
	tasks := make([]task.Task, blocks)
	for block := range tasks {
		tasks[block] = t(block)
		tasks[block].Block = block
	}
	return r.submit(ctx, step, tasks)
}

// fill runs a task for each block of out that an interrupted run has not already written.
func (r *run) fill(ctx context.Context, step string, out task.Table, t func(block int) task.Task) error {
	present, err := r.store.List(ctx, out.Prefix)
	if err != nil {
		return err
	}
	written := map[string]bool{}
	for _, object := range present {
		written[object.Name] = true
	}
	var tasks []task.Task
	for block := range out.Blocks() {
		if !written[out.Object(block)] {
			tasks = append(tasks, t(block))
			tasks[len(tasks)-1].Block = block
		}
	}
	_, err = r.submit(ctx, step, tasks)
	return err
}

// same is the task for every block, when only the block differs.
func same(t task.Task) func(int) task.Task { return func(int) task.Task { return t } }

func (r *run) submit(ctx context.Context, step string, tasks []task.Task) ([]task.Result, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	for i := range tasks {
		tasks[i].Kernels = r.kernels.Name()
	}
	results, done := make([]task.Result, len(tasks)), 0
	r.progress(step, done, len(tasks))
	return results, r.Executor.Run(ctx, tasks, func(i int, result task.Result) {
		results[i] = result
		r.count(result.Traffic)
		r.current.cost.Tasks++
		done++
		r.progress(step, done, len(tasks))
	})
}

// batchesFor picks one block's share out of a shuffle.
func batchesFor(block int, from task.Table, results []task.Result) task.Batches {
	spans := make([]shard.Span, len(results))
	for source, result := range results {
		spans[source] = result.Batches[block]
	}
	return task.Batches{From: from, Spans: spans}
}

// concurrently makes n store requests, a few at a time.
func concurrently(n int, request func(i int) error) error {
	return par.NewPool(inFlight).Try(n, request)
}

// scratch returns a name in a folder that belongs to this attempt at the current stage.
func (r *run) scratch(name string) string {
	if r.attempt == "" {
		r.attempt = "scratch/" + strings.ToLower(rand.Text()) + "/"
	}
	return r.attempt + name
}

// withGrace returns a context that ends graceTime after ctx does, or after now if it already has.
func withGrace(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// removeScratch ends an attempt.
func (r *run) removeScratch(ctx context.Context) {
	r.discard(ctx, r.attempt)
	r.attempt = ""
}

// discard deletes the objects under a prefix, if there is one. What it fails to delete only takes up room.
func (r *run) discard(ctx context.Context, prefix string) {
	if prefix == "" {
		return
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	if err := r.removeAll(ctx, prefix, ""); err != nil {
		r.Log.Warn("could not delete objects that are no longer needed", "prefix", prefix, "error", err)
	}
}

// removeAll deletes the objects under a prefix whose names sort before a limit, if there is one.
func (r *run) removeAll(ctx context.Context, prefix, limit string) error {
	objects, err := r.store.List(ctx, prefix)
	if err != nil {
		return err
	}
	return concurrently(len(objects), func(i int) error {
		if limit != "" && objects[i].Name >= limit {
			return nil
		}
		return r.store.Delete(ctx, objects[i].Name)
	})
}
