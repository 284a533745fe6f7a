package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/store"
)

// unchanged is a store that drops every write.
type unchanged struct{ store.Store }

func (unchanged) Put(context.Context, string, []byte) error { return nil }
func (unchanged) Delete(context.Context, string) error      { return nil }

// DryRun returns what Run would do. It reads the input, unless the store has it, and writes nothing.
// Where Run would refuse the job for its memory, it returns that error with the plan.
func DryRun(ctx context.Context, c Config, j Job) (*job.Plan, error) {
	c.Store, c.StoreLimit = unchanged{c.Store}, 0
	r := newRun(c, j, true)
	defer r.close(ctx)
	options, err := r.prepare(ctx, j.Options)
	if err != nil {
		return nil, err
	}
	return r.estimate(ctx, options[0])
}

func (r *run) estimate(ctx context.Context, o job.Options) (*job.Plan, error) {
	r.plan(o)
	r.maps = []job.Options{o}
	plan := &job.Plan{Rows: r.table.Rows, Columns: r.table.Columns, Options: o}
	if err := r.runner.Estimate(ctx, plan); err != nil {
		return nil, err
	}
	var built []string
	for _, s := range plan.Stages {
		if !s.Cached {
			built = append(built, s.Name)
		}
	}
	plan.MemoryBytes = r.peak(built, r.Pool.Threads(), r.Memory.unbounded)
	plan.LeastMemoryBytes = r.peak(built, r.Pool.Threads(), r.Memory.least)
	return plan, r.tooLittleMemory(built)
}
