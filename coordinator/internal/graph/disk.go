package graph

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/storage/store"
)

// CheckDisk warns, once, if the store's disk looks too small for a stage that is about to be built
// and those after it. It does not refuse, since the sizes are estimates and a full store resumes.
func (r *Runner) CheckDisk(next Ref) {
	free, known := store.Free(r.config.Store)
	at := slices.Index(r.nodes, next.node())
	if !known || at < 0 || r.warnedOfDisk {
		return
	}
	var kept, scratch int64
	for _, n := range r.nodes[at:] {
		spec := n.stage.Spec()
		kept, scratch = kept+spec.Disk, max(scratch, spec.ScratchDisk)
	}
	if kept+scratch > free {
		r.warnedOfDisk = true
		r.config.Log.Warn(fmt.Sprintf("the job may need %s more in %s, which has %s free; make room, or name another --store",
			humanize.Bytes(uint64(kept+scratch)), r.config.Store, humanize.Bytes(uint64(free))))
	}
}

// Estimate fills in a plan's stages and disk, from what the store has. It builds nothing.
func (r *Runner) Estimate(ctx context.Context, plan *job.Plan) error {
	planned := map[string]bool{}
	var scratch int64
	for i, n := range r.nodes {
		if i >= r.inputs {
			if _, err := r.look(ctx, n); err != nil {
				return err
			}
		}
		stage := job.PlannedStage{Name: n.recipe.Stage, SampleRows: n.cost.SampleRows, Cached: n.cost.Cached || planned[n.entry]}
		planned[n.entry] = true
		if !stage.Cached {
			spec := n.stage.Spec()
			stage.Reason, stage.DiskBytes, scratch = n.cost.Reason, spec.Disk, max(scratch, spec.ScratchDisk)
		}
		plan.Stages, plan.DiskBytes = append(plan.Stages, stage), plan.DiskBytes+stage.DiskBytes
	}
	plan.DiskBytes += scratch
	return nil
}
