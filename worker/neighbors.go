package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// tuneRows is the sample that is searched exactly: half to choose the budget, and half to check it.
// A quick search takes half as many, as each costs what hundreds of its rows do.
const tuneRows = 1024

func (w *work) index(ctx context.Context, t task.Index) (*knn.Index, error) {
	cells, err := cached(ctx, w.cache, lookupTables, fmt.Sprint(t), func() (*knn.Cells, error) {
		var stored shard.Cells
		if err := shard.Get(ctx, w.store, t.Cells, &stored); err != nil {
			return nil, err
		}
		cells := knn.NewCells(stored.Centres, stored.Sizes)
		rows, _ := cells.Shape()
		return cells, same(t.Cells, "rows", rows, t.Rows.Rows)
	})
	load := func(block int) (*knn.Block, error) {
		return cached(ctx, w.cache, searchRows, fmt.Sprint(t, block, w.kernels.Name()), func() (*knn.Block, error) {
			rows, err := searchable(ctx, w.reread, t.Rows, block, cells)
			if err != nil {
				return nil, err
			}
			if t.Quick {
				return cells.Encode(w.kernels, t.Rows.First(block), rows.Values), nil
			}
			return cells.Pack(t.Rows.First(block), rows.Values), nil
		})
	}
	return &knn.Index{Kernels: w.kernels, Pool: w.pool, Cells: cells, BlockRows: t.Rows.BlockRows, Load: load, Quick: t.Quick}, err
}

func (w *work) tune(ctx context.Context, t *task.Tune, half int) error {
	w.cache.searches.Add(1)
	defer w.cache.searches.Add(-1)
	index, err := w.index(ctx, t.Index)
	if err != nil {
		return err
	}
	var q knn.Queries
	for i, row := range random.Sample(2, t.Index.Rows.Rows, tuneRows>>simd.Bit(t.Index.Quick)) {
		if i%2 == half {
			q.Self = append(q.Self, row)
		}
	}
	sample, err := t.Index.Rows.Pick(ctx, w.store, w.pool, q.Self)
	if err != nil {
		return err
	}
	q.Rows = sample.Values
	found, err := index.Search(ctx, q, t.K, cmp.Or(t.Budget, t.Index.Rows.Rows))
	switch {
	case err != nil:
		return err
	case half == 0:
		w.result.Budget = index.Budget(q, found)
		return nil
	case t.Budget == 0:
		return shard.Put(ctx, w.store, t.Exact, (*shard.Neighbors)(&found))
	}
	var exact shard.Neighbors
	if err := shard.Get(ctx, w.store, t.Exact, &exact); err != nil {
		return err
	}
	if err := cmp.Or(same(t.Exact, "neighbours a row", exact.K, t.K),
		same(t.Exact, "neighbours", len(exact.IDs), len(found.IDs))); err != nil {
		return err
	}
	w.result.Recall = knn.Recall(found, knn.Lists(exact))
	return nil
}

func (w *work) search(ctx context.Context, t *task.Search, block int) error {
	w.cache.searches.Add(1)
	defer w.cache.searches.Add(-1)
	index, err := w.index(ctx, t.Index)
	if err != nil {
		return err
	}
	rows, err := searchable(ctx, w.store, t.Queries, block, index.Cells)
	if err = cmp.Or(err, fits(t.Queries.Len(block), 8*t.K)); err != nil {
		return err
	}
	queries := knn.Queries{Rows: rows.Values}
	for row := t.Queries.First(block); t.Queries == t.Index.Rows && row < t.Queries.First(block+1); row++ {
		queries.Self = append(queries.Self, row)
	}
	lists, err := index.Search(ctx, queries, t.K, t.Budget)
	if err != nil {
		return err
	}
	if t.Index.Quick {
		return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.PackedNeighbors)(&lists))
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.Neighbors)(&lists))
}
