package coordinator

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
)

// PlanFor is DryRun for a table of some shape, which is never read.
func PlanFor(ctx context.Context, c Config, o job.Options, rows, columns int) (*job.Plan, error) {
	r := newRun(c, Job{}, false)
	defer r.close(ctx)
	r.table = &ingest{run: r, ingestFacts: ingestFacts{Rows: rows, Columns: columns}}
	o, _, err := o.Resolve(r.table.shape())
	if err != nil {
		return nil, err
	}
	return r.estimate(ctx, o)
}

// ObjectiveFor returns a job's objective, with the last phase of its descent.
func ObjectiveFor(ctx context.Context, c Config, j Job) (descent.Objective, descent.Phase, error) {
	r := newRun(c, j, false)
	defer r.close(ctx)
	options, err := r.prepare(ctx, j.Options)
	if err != nil {
		return nil, descent.Phase{}, err
	}
	g := r.plan(options[0])
	d := g.descents[0]
	var o descent.Objective
	_ = r.runner.Charge(d, func(env *graph.Env) error {
		o = d.Objective(env)
		return nil
	})
	return o, d.options.Phases[len(d.options.Phases)-1], r.runner.Ensure(ctx, g.affinities)
}

// CheckRoomFor checks the disk before each stage of a table of some shape, which is never read.
func CheckRoomFor(c Config, o job.Options, rows, columns int) error {
	r := newRun(c, Job{}, false)
	r.table = &ingest{run: r, ingestFacts: ingestFacts{Rows: rows, Columns: columns}}
	o, _, err := o.Resolve(r.table.shape())
	if err != nil {
		return err
	}
	g := r.plan(o)
	for _, s := range []graph.Ref{g.project, g.partition, g.neighbors, g.affinities, g.descents[0]} {
		r.runner.CheckDisk(s)
	}
	return nil
}
