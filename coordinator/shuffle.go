package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// gather finishes a shuffle whose dealers wrote to scratch. It fills out with a task for each block,
// and deletes each band of scratch as soon as its blocks are written.
func (r *run) gather(ctx context.Context, step string, scratch task.Table, dealt []task.Result, out task.Table, t func(block int, b task.Batches) task.Work) error {
	tasks, err := r.unwritten(ctx, out, func(block int) task.Work {
		batches := task.Batches{From: scratch.Band(block), Spans: make([]shard.Span, len(dealt))}
		for source, result := range dealt {
			batches.Spans[source] = result.Batches[block]
		}
		return t(block, batches)
	})
	if err != nil {
		return err
	}
	waiting := map[task.Table]int{}
	for _, t := range tasks {
		waiting[scratch.Band(t.Block)]++
	}
	// An earlier attempt may have written all of a band's blocks.
	for block := range out.Blocks() {
		band := scratch.Band(block)
		if _, seen := waiting[band]; !seen {
			waiting[band] = 0
			r.discard(ctx, band.Prefix)
		}
	}
	return r.submit(ctx, step, tasks, func(i int, _ task.Result) {
		band := scratch.Band(tasks[i].Block)
		if waiting[band]--; waiting[band] == 0 {
			r.discard(ctx, band.Prefix)
		}
	})
}
