package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/job"
)

// PlanFor is DryRun for a table of some shape, which is never read.
func PlanFor(ctx context.Context, c Config, o job.Options, rows, columns int) (*job.Plan, error) {
	r := newRun(c, Job{})
	defer r.close(ctx)
	r.table = &ingest{run: r, ingestFacts: ingestFacts{Rows: rows, Columns: columns}}
	o, _, err := o.Resolve(r.table.shape())
	if err != nil {
		return nil, err
	}
	return r.estimate(ctx, o)
}
