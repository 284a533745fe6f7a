package worker

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/sneq/sneq/internal/numeric/affinity"
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

func (w *work) calibrate(ctx context.Context, t *task.Calibrate, block int) (err error) {
	var stored shard.Neighbors
	if err := t.Neighbors.Get(ctx, w.store, block, &stored); err != nil {
		return err
	}
	if name := t.Neighbors.Object(block); stored.K < t.K {
		return task.Disagreement(name, "neighbours a row", stored.K, t.K)
	} else if err := inRange(name, stored.IDs, 0, t.Neighbors.Rows); err != nil {
		return err
	}
	lists := knn.Lists(stored).Cut(t.K)
	p := lists.Distances
	w.result.OddRows = affinity.Calibrate(w.kernels, w.pool, p, lists.Distances, t.K, t.Perplexities)
	if t.Least > 0 {
		affinity.Drop(p, t.K, float32(t.Least))
	}
	if t.Entropy {
		w.result.Entropy = affinity.Entropy(p)
	}
	partial := affinity.Conditional(w.kernels, w.pool, t.Neighbors.First(block), t.K, lists.IDs, p)
	if t.Keep != nil {
		if err := shard.Put(ctx, w.store, t.Keep.Object(block), (*shard.Affinities)(&partial)); err != nil {
			return err
		}
	}

	batches := make([]shard.Shard, t.Neighbors.Blocks(), t.Neighbors.Blocks()+1)
	for to, edges := range affinity.Reverse(partial, len(batches), uint(bits.TrailingZeros(uint(t.Neighbors.BlockRows)))) {
		if len(edges.Rows) > 0 {
			batches[to] = (*shard.Edges)(&edges)
		}
	}
	w.result.Batches, err = w.post(ctx, t.Out, block, append(batches, (*shard.Affinities)(&partial)))
	return err
}

func (w *work) merge(ctx context.Context, t *task.Merge, block int) error {
	partial := shard.Affinities{First: t.Out.First(block)}
	if err := shard.GetBatch(ctx, w.store, t.Reverse.From.Object(block), t.Partial, &partial); err != nil {
		return err
	}
	batches, err := fetch[shard.Edges](ctx, w, t.Reverse)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.Out.Holds(block, len(partial.Offsets)-1),
		inRange(t.Reverse.From.Prefix, partial.Columns, 0, t.Out.Rows)); err != nil {
		return err
	}
	reverse := make([]affinity.Entries, len(batches))
	for i, batch := range batches {
		if err := inRange(t.Reverse.From.Object(i), batch.Rows, t.Out.First(block), t.Out.First(block+1)); err != nil {
			return err
		}
		reverse[i] = affinity.Entries(batch)
	}
	p := affinity.Joint(affinity.Rows(partial), reverse, t.Out.Rows)
	return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.Affinities)(&p))
}
