package coordinator

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// The partition stage sorts the rows by k-means cell, so that neighbours share blocks.
// Every later stage numbers the rows in that order.
type partition struct {
	stage
	*run
	source *source
}

func (r *run) planPartition(from *source) *partition {
	s := &partition{run: r, source: from}
	r.add(&s.stage, "partition", 1, nil, &from.stage)
	s.build, s.disk = s.regroup, int64(from.count)*4*int64(from.width+1)
	s.scratchDisk = s.disk
	return s
}

func (s *partition) index() task.Index {
	return task.Index{Rows: s.source.rows().At(s.Object("rows")), Cells: s.Object(model.Cells)}
}

// places has each input row's place in the new order.
func (s *partition) places() task.Table { return s.source.rows().At(s.Object("places")) }

func (s *partition) regroup(ctx context.Context) error {
	rows := s.source.rows()
	centres, err := s.train(ctx)
	if err != nil {
		return err
	}
	assign := task.Assign{Rows: rows, Centres: centres, Out: rows.At(s.env.Scratch("nearest"))}
	if _, err := s.env.Each(ctx, "assigning", rows.Blocks(), &assign); err != nil {
		return err
	}
	if err := s.sort(ctx, assign); err != nil {
		return err
	}
	deal := task.Deal{Rows: rows, Places: s.places(), Out: rows.At(s.env.Scratch("dealt"))}
	dealt, err := s.env.Each(ctx, "dealing", rows.Blocks(), &deal)
	if err != nil {
		return err
	}
	return s.env.Gather(ctx, "regrouping", deal.Out, dealt, s.index().Rows, func(_ int, batches task.Batches) task.Work {
		return &task.Regroup{Dealt: batches, Out: s.index().Rows}
	})
}

// train runs k-means on a sample, and returns the name of the centres. Each round has scratch of its own,
// since any task may run again later.
func (s *partition) train(ctx context.Context) (string, error) {
	rows := s.source.rows()
	train := task.Train{Rows: rows, Sample: s.Blocking.Sample(s.env.Scratch("sample"), rows)}
	for round := 0; ; round++ {
		train.Out, train.Last = s.env.Scratch(fmt.Sprintf("centres-%d.arrow", round)), round == knn.Rounds
		if _, err := s.env.Each(ctx, fmt.Sprint("k-means: centres ", round), 1, &train); err != nil || train.Last {
			return train.Out, err
		}
		train.After = &task.Assign{Rows: train.Sample, Centres: train.Out, Out: train.Sample.At(s.env.Scratch(fmt.Sprint("nearest-", round)))}
		if _, err := s.env.Each(ctx, fmt.Sprint("k-means: round ", round+1), train.Sample.Blocks(), train.After); err != nil {
			return "", err
		}
	}
}

// sort is a stable counting sort by cell. It writes the places and the cells.
func (s *partition) sort(ctx context.Context, assign task.Assign) error {
	var centres shard.Points
	if err := shard.Get(ctx, s.runner.Store, assign.Centres, &centres); err != nil {
		return err
	}
	places, err := s.indices(ctx, assign.Out)
	if err != nil {
		return err
	}
	cells := shard.Cells{Width: centres.Width, Centres: centres.Values, Sizes: make([]int64, len(centres.Values)/centres.Width)}
	for _, cell := range places {
		cells.Sizes[cell]++
	}
	next := make([]uint32, len(cells.Sizes)+1)
	for cell, size := range cells.Sizes {
		next[cell+1] = next[cell] + uint32(size)
	}
	for row, cell := range places {
		places[row] = next[cell]
		next[cell]++
	}
	if err := shard.Put(ctx, s.runner.Store, s.index().Cells, &cells); err != nil {
		return err
	}
	out := s.places()
	return graph.Concurrently(out.Blocks(), func(block int) error {
		part := shard.Indices(places[out.First(block):out.First(block+1)])
		return shard.Put(ctx, s.runner.Store, out.Object(block), &part)
	})
}

// indices reads a whole table of indices.
func (r *run) indices(ctx context.Context, t task.Table) ([]uint32, error) {
	all := make([]uint32, t.Rows)
	return all, graph.Concurrently(t.Blocks(), func(block int) error {
		var part shard.Indices
		err := shard.Get(ctx, r.runner.Store, t.Object(block), &part)
		copy(all[t.First(block):], part)
		return err
	})
}
