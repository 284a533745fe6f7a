package graph

import (
	"context"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// Gather finishes a shuffle whose dealers wrote to scratch. It fills out with a task for each block, and deletes each band
// of scratch as soon as its blocks are written. With resume it skips the blocks that an earlier attempt wrote.
// It returns the results in block order.
func (e *Env) Gather(ctx context.Context, step string, scratch task.Table, dealt []task.Result, out task.Table, resume bool,
	work func(block int, b task.Batches) task.Work,
) ([]task.Result, error) {
	tasks := eachBlock(out.Blocks(), func(block int) task.Work {
		batches := task.Batches{From: scratch.Band(block), Spans: make([]shard.Span, len(dealt))}
		for source, result := range dealt {
			batches.Spans[source] = result.Batches[block]
		}
		return work(block, batches)
	})
	if resume {
		var err error
		tasks, err = e.unwritten(ctx, out, tasks)
		if err != nil {
			return nil, err
		}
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
			e.Discard(ctx, band.Prefix)
		}
	}
	results := make([]task.Result, out.Blocks())
	return results, e.Submit(ctx, step, tasks, func(i int, result task.Result) {
		results[tasks[i].Block] = result
		band := scratch.Band(tasks[i].Block)
		waiting[band]--
		if waiting[band] == 0 {
			e.Discard(ctx, band.Prefix)
		}
	})
}
