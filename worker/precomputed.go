package worker

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

func (w *work) nearest(ctx context.Context, t *task.Nearest, block int) error {
	if err := fits(t.Out.Len(block), 8*t.K); err != nil {
		return err
	}
	lists := knn.Lists{K: t.K}
	err := w.eachStored(ctx, t.Distances, t.Out, block, func(rows matrix.Rows, part int) (err error) {
		var ids matrix.Rows
		if t.IDs != nil {
			ids, err = w.stored(ctx, *t.IDs, part)
			if err != nil {
				return err
			}
			err = same(t.IDs.Table.Object(part), "values", len(ids.Values), len(rows.Values))
		} else {
			err = same(t.Distances.Table.Object(part), "columns", rows.Width, t.Out.Rows)
		}
		if err != nil {
			return err
		}
		for i := range rows.Len() {
			self := t.Distances.Table.First(part) + i
			switch {
			case t.IDs != nil:
				lists.AppendNearest(uint32(self), listed(ids.Row(i).Values, t.Base, rows.Row(i).Values))
			case t.Graph:
				lists.AppendNearest(uint32(self), byColumn(rows.Row(i).NonZero()))
			default:
				row := rows.Slice(i, i+1).As(false).Values
				if row[self] > 0 && row[self] == slices.Max(row) {
					w.result.OddRows++
				}
				lists.AppendNearest(uint32(self), byColumn(slices.All(row)))
			}
		}
		return nil
	})
	if err = cmp.Or(err, inRange(t.Distances.Table.Prefix, lists.IDs, 0, t.Out.Rows)); err != nil {
		return err
	}
	return shard.Put(ctx, w.store, t.Out.Object(block), (*shard.Neighbors)(&lists))
}

func byColumn(distances iter.Seq2[int, float64]) iter.Seq2[uint32, float64] {
	return func(yield func(uint32, float64) bool) {
		distances(func(column int, d float64) bool { return yield(uint32(column), d) })
	}
}

// listed pairs distances with their rows. An id below the base marks a neighbour that was not found.
func listed(ids []float64, base int, distances []float64) iter.Seq2[uint32, float64] {
	return func(yield func(uint32, float64) bool) {
		for e, id := range ids {
			if int(id) >= base && !yield(uint32(int(id)-base), distances[e]) {
				return
			}
		}
	}
}
