package worker

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

func (w *work) train(ctx context.Context, t *task.Train, _ int) error {
	from := t.Rows
	if t.After != nil {
		// A sample's blocks have one size whatever its rows, so only its last one bears out their number.
		from = t.Sample
		if err := from.Get(ctx, w.store, from.Blocks()-1, &shard.Points{}); err != nil {
			return err
		}
	}
	sample, err := from.Pick(ctx, w.store, w.pool, random.Sample(0, from.Rows, t.Sample.Rows))
	if err != nil {
		return err
	}
	centres := shard.Points{Width: sample.Width}
	if t.After != nil {
		err = w.improve(ctx, &centres, sample, t.After)
	} else {
		centres.Values = knn.Seed(sample.Values, sample.Width, knn.CellCount(t.Rows.Rows))
		err = w.pool.Try(t.Sample.Blocks(), func(block int) error {
			rows := sample.Values[t.Sample.First(block)*sample.Width : t.Sample.First(block+1)*sample.Width]
			return shard.Put(ctx, w.store, t.Sample.Object(block), &shard.Points{Width: sample.Width, Values: rows})
		})
	}
	if err != nil {
		return err
	}
	if t.Last {
		centres.Values = knn.Order(centres.Values, centres.Width)
	}
	return shard.Put(ctx, w.store, t.Out, &centres)
}

// improve reads the centres of an Assign over the sample, and moves them to their rows' means.
func (w *work) improve(ctx context.Context, centres *shard.Points, sample shard.Points, t *task.Assign) error {
	if err := shard.Get(ctx, w.store, t.Centres, centres); err != nil {
		return err
	}
	if err := same(t.Centres, "columns", centres.Width, sample.Width); err != nil {
		return err
	}
	nearest := make([]uint32, t.Out.Rows)
	err := w.pool.Try(t.Out.Blocks(), func(block int) error {
		var part shard.Indices
		if err := t.Out.Get(ctx, w.store, block, &part); err != nil {
			return err
		}
		copy(nearest[t.Out.First(block):], part)
		return inRange(t.Out.Object(block), part, 0, shard.Len(centres))
	})
	if err == nil {
		knn.Improve(centres.Values, sample.Values, sample.Width, nearest)
	}
	return err
}

func (w *work) assign(ctx context.Context, t *task.Assign, block int) error {
	var rows, centres shard.Points
	if err := t.Rows.Get(ctx, w.store, block, &rows); err != nil {
		return err
	}
	if err := shard.Get(ctx, w.store, t.Centres, &centres); err != nil {
		return err
	}
	if err := same(t.Centres, "columns", centres.Width, rows.Width); err != nil {
		return err
	}
	nearest, err := knn.Assign(ctx, w.kernels, w.pool, rows.Values, centres.Values, rows.Width)
	if err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.Indices)(&nearest))
}

func (w *work) deal(ctx context.Context, t *task.Deal, block int) (err error) {
	var (
		rows   shard.Points
		places shard.Indices
	)
	if err := t.Rows.Get(ctx, w.store, block, &rows); err != nil {
		return err
	}
	if err := t.Places.Get(ctx, w.store, block, &places); err != nil {
		return err
	}
	if err := inRange(t.Places.Object(block), places, 0, t.Rows.Rows); err != nil {
		return err
	}
	batches := make([]shard.Shard, t.Rows.Blocks())
	for i, place := range places {
		to := &batches[int(place)/t.Rows.BlockRows]
		if *to == nil {
			*to = &shard.Moving{Width: rows.Width}
		}
		batch := (*to).(*shard.Moving)
		batch.Places, batch.Values = append(batch.Places, place), append(batch.Values, rows.Values[i*rows.Width:][:rows.Width]...)
	}
	w.result.Batches, err = w.post(ctx, t.Out, block, batches)
	return err
}

func (w *work) regroup(ctx context.Context, t *task.Regroup, block int) error {
	batches, err := fetch[shard.Moving](ctx, w, t.Dealt)
	if err != nil {
		return err
	}
	if err := fillsBlock(batches, t, block); err != nil {
		return err
	}
	var out shard.Points
	for _, batch := range batches {
		if out.Width == 0 {
			out = shard.Points{Width: batch.Width, Values: make([]float32, t.Out.Len(block)*batch.Width)}
		}
		for i, place := range batch.Places {
			copy(out.Values[(int(place)-t.Out.First(block))*out.Width:], batch.Values[i*out.Width:][:out.Width])
		}
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), &out)
}
