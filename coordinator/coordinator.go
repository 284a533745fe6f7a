// Package coordinator runs a job: it plans the stages, hands their tasks to an executor, reduces
// the results, applies the update and saves checkpoints. It computes no neighbour distances and
// no attraction.
//
// Programs use package sne, which assembles a Config.
package coordinator

import (
	"context"
	"log/slog"
	"time"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/store"
	"github.com/sneq/sneq/internal/task"
)

// Config says where a job runs. Nothing in it changes the map.
type Config struct {
	Store    store.Store
	Executor task.Executor
	// Pool has the coordinator's own threads.
	Pool *par.Pool
	// CheckpointEvery is the time between checkpoints, or 0 for none but the one when a job stops early.
	CheckpointEvery time.Duration
	Log             *slog.Logger
	// Progress is called from one goroutine at a time.
	Progress func(job.Progress)
}

// A Job is what to map, and how.
type Job struct {
	Input   Input
	Options job.Options
	// Annotate, if set, gets the ids and labels as soon as they are read. Its error ends the job.
	Annotate func(rows int, a dataset.Annotations) error
}

// A Result is a finished map, with its rows in input order.
type Result struct {
	Dims   int
	Y      []float32
	Report job.Report
}

// Run returns a job's map. It reuses whatever the store has of the work, and mends what is damaged.
func Run(ctx context.Context, c Config, j Job) (*Result, error) {
	start := time.Now()
	if err := j.Options.Check(); err != nil {
		return nil, err
	}
	r := newRun(c)
	table, err := r.ingest(ctx, j)
	if err != nil {
		return nil, err
	}
	options, notes, err := j.Options.Resolve(table.Rows, table.Columns)
	if err != nil {
		return nil, err
	}
	r.note(notes...)
	g, err := r.plan(table, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Dims: options.Dims}
	err = r.mending(ctx, func() error {
		if err := r.ensure(ctx, &g.descent.stage); err != nil {
			return err
		}
		return r.charge(&g.descent.stage, func() (err error) {
			result.Y, err = g.descent.load(ctx)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	result.Report = r.report(g, options, time.Since(start))
	return result, nil
}
