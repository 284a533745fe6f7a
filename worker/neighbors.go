package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/knn"
	"github.com/sneq/sneq/internal/random"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// tuneRows is the sample that is searched exactly: half to choose the budget, and half to check it.
const tuneRows = 1024

func (w *work) index(ctx context.Context, t task.Index) (*knn.Index, error) {
	cells, err := cached(ctx, w.cache, guides, fmt.Sprint(t), func() (*knn.Cells, error) {
		var stored shard.Cells
		if err := shard.Get(ctx, w.store, t.Cells, &stored); err != nil {
			return nil, err
		}
		cells := knn.NewCells(stored.Centres, stored.Sizes)
		rows, _ := cells.Shape()
		return cells, same(t.Cells, "rows", rows, t.Rows.Rows)
	})
	load := func(block int) (*knn.Block, error) {
		return cached(ctx, w.cache, searchRows, fmt.Sprint(t, block), func() (*knn.Block, error) {
			rows, err := searchable(ctx, w.reread, t.Rows, block, cells)
			if err != nil {
				return nil, err
			}
			return cells.Pack(t.Rows.First(block), rows.Values), nil
		})
	}
	return &knn.Index{Kernels: w.kernels, Pool: w.pool, Cells: cells, BlockRows: t.Rows.BlockRows, Load: load}, err
}

func (w *work) tune(ctx context.Context, t *task.Tune, r *task.Result) error {
	index, err := w.index(ctx, t.Index)
	if err != nil {
		return err
	}
	rows := random.Sample(2, t.Index.Rows.Rows, tuneRows)
	sample, err := t.Index.Rows.Pick(ctx, w.store, w.pool, rows)
	if err != nil {
		return err
	}
	var halves [2]knn.Queries
	for i, row := range rows {
		half := &halves[i%2]
		half.Self, half.Rows = append(half.Self, row), append(half.Rows, sample.Values[i*sample.Width:][:sample.Width]...)
	}
	r.Budget, r.Recall, err = index.Tune(ctx, halves[0], halves[1], t.K)
	return err
}

func (w *work) search(ctx context.Context, t *task.Search, block int) error {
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
	return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.Neighbors)(&lists))
}
