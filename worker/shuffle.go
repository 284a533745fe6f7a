package worker

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// post writes what one block deals in a shuffle: a batch, or nil, for each block, and perhaps
// one more for itself. It returns where each lies in its band's object.
func (w *work) post(ctx context.Context, out task.Table, block int, batches []shard.Shard) ([]shard.Span, error) {
	members := map[task.Table][]int{}
	for i, batch := range batches {
		to := i
		if i == out.Blocks() {
			to = block
		}
		if batch != nil {
			members[out.Band(to)] = append(members[out.Band(to)], i)
		}
	}
	spans := make([]shard.Span, len(batches))
	for band, indices := range members {
		var chosen []shard.Shard
		for _, i := range indices {
			chosen = append(chosen, batches[i])
		}
		written, err := shard.PutBatches(ctx, w.store, band.Object(block), chosen)
		if err != nil {
			return nil, err
		}
		for n, i := range indices {
			spans[i] = written[n]
		}
	}
	return spans, nil
}

// fetchWidth is how many small reads a task has in flight, to hide the store's latency.
const fetchWidth = 8

// fetch reads one block's batches of a shuffle.
func fetch[T any, S interface {
	*T
	shard.Shard
}](ctx context.Context, w *work, from task.Batches) ([]T, error) {
	batches := make([]T, len(from.Spans))
	return batches, par.NewPool(fetchWidth).Try(len(batches), func(i int) error {
		return shard.GetBatch(ctx, w.store, from.From.Object(i), from.Spans[i], S(&batches[i]))
	})
}
