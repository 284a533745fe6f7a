package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// A task that passes its own check may still pair objects that do not belong together. These compare
// what a task has read with what it says.

func same(object, what string, found, wanted int) error {
	if found != wanted {
		return task.Disagreement(object, what, found, wanted)
	}
	return nil
}

// searchable reads a block of rows that must be as wide as an index's cells.
func searchable(ctx context.Context, from store.Store, t task.Table, block int, cells *knn.Cells) (rows shard.Points, err error) {
	if err := t.Get(ctx, from, block, &rows); err != nil {
		return rows, err
	}
	_, width := cells.Shape()
	return rows, same(t.Object(block), "columns", rows.Width, width)
}

// inRange requires numbers of rows or columns from first up to end.
func inRange(object string, indices []uint32, first, end int) error {
	for _, i := range indices {
		if uint(int(i)-first) >= uint(end-first) {
			return fmt.Errorf("store object %s does not agree with the task: it has the index %d, outside %d to %d",
				object, i, first, end-1)
		}
	}
	return nil
}

// fillsBlock requires that the batches of a Regroup are of one width, and have as many rows as their block, all within it.
func fillsBlock(batches []shard.Moving, t *task.Regroup, block int) error {
	rows, width := 0, 0
	for i, batch := range batches {
		if len(batch.Places) == 0 {
			continue
		}
		name := t.Dealt.From.Object(i)
		rows, width = rows+len(batch.Places), cmp.Or(width, batch.Width)
		if err := cmp.Or(same(name, "columns", batch.Width, width),
			inRange(name, batch.Places, t.Out.First(block), t.Out.First(block+1))); err != nil {
			return err
		}
	}
	return same(t.Dealt.From.Prefix, "rows for the block", rows, t.Out.Len(block))
}

// selects requires that a selection takes only columns that a table has.
func selects(object string, s shard.Selection, width int) error {
	for _, source := range s.Sources {
		if int(source) >= width {
			return task.Disagreement(object, "columns to select from", int(source)+1, width)
		}
	}
	return nil
}
