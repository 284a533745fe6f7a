// Package partition is the stage that sorts the rows by k-means cell, so that neighbours share blocks.
// Every later stage numbers the rows in that order.
package partition

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/project"
	"github.com/sneq/sneq/internal/numeric/knn"
	"github.com/sneq/sneq/internal/storage/model"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// A Stage has a source's rows in the new order.
type Stage struct {
	graph.Node
	Source *project.Source
}

// New returns the stage for a source.
func New(from *project.Source) *Stage { return &Stage{Source: from} }

// Spec implements graph.Stage.
func (s *Stage) Spec() graph.Spec {
	disk := int64(s.Source.Count) * 4 * int64(s.Source.MaxWidth+1)
	return graph.Spec{Name: "partition", Version: 1, Needs: []graph.Ref{s.Source}, Disk: disk, ScratchDisk: disk}
}

// Index returns the sorted rows and their cells.
func (s *Stage) Index() task.Index {
	return task.Index{Rows: s.Table("rows", s.Source.Count), Cells: s.Object(model.Cells)}
}

func (s *Stage) places() task.Table { return s.Table("places", s.Source.Count) }

// Places returns each input row's place in the new order.
func (s *Stage) Places(ctx context.Context, from store.Store) ([]uint32, error) {
	return readIndices(ctx, from, s.places())
}

// Reorder returns rows of a width moved to their places.
func Reorder[T any](rows []T, width int, places []uint32) []T {
	moved := make([]T, len(rows))
	for row, place := range places {
		copy(moved[int(place)*width:], rows[row*width:][:width])
	}
	return moved
}

// Build implements graph.Stage.
func (s *Stage) Build(ctx context.Context, env *graph.Env) error {
	rows := s.Source.Rows()
	centres, err := s.train(ctx, env)
	if err != nil {
		return err
	}
	assign := task.Assign{Rows: rows, Centres: centres, Out: rows.At(env.Scratch("nearest"))}
	if _, err := env.Each(ctx, "assigning", rows.Blocks(), &assign); err != nil {
		return err
	}
	if err := s.sort(ctx, env, assign); err != nil {
		return err
	}
	deal := task.Deal{Rows: rows, Places: s.places(), Out: rows.At(env.Scratch("dealt"))}
	dealt, err := env.Each(ctx, "dealing", rows.Blocks(), &deal)
	if err != nil {
		return err
	}
	return env.Gather(ctx, "regrouping", deal.Out, dealt, s.Index().Rows, func(_ int, batches task.Batches) task.Work {
		return &task.Regroup{Dealt: batches, Out: s.Index().Rows}
	})
}

// train runs k-means on a sample, and returns the name of the centres. Each round has scratch of its own,
// since any task may run again later.
func (s *Stage) train(ctx context.Context, env *graph.Env) (string, error) {
	rows := s.Source.Rows()
	train := task.Train{Rows: rows, Sample: env.Blocking.Sample(env.Scratch("sample"), rows)}
	for round := 0; ; round++ {
		train.Out, train.Last = env.Scratch(fmt.Sprintf("centres-%d.arrow", round)), round == knn.Rounds
		if _, err := env.Each(ctx, fmt.Sprint("k-means: centres ", round), 1, &train); err != nil || train.Last {
			return train.Out, err
		}
		train.After = &task.Assign{Rows: train.Sample, Centres: train.Out, Out: train.Sample.At(env.Scratch(fmt.Sprint("nearest-", round)))}
		if _, err := env.Each(ctx, fmt.Sprint("k-means: round ", round+1), train.Sample.Blocks(), train.After); err != nil {
			return "", err
		}
	}
}

// sort is a stable counting sort by cell. It writes the places and the cells.
func (s *Stage) sort(ctx context.Context, env *graph.Env, assign task.Assign) error {
	var centres shard.Points
	if err := shard.Get(ctx, env.Store, assign.Centres, &centres); err != nil {
		return err
	}
	places, err := readIndices(ctx, env.Store, assign.Out)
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
	if err := shard.Put(ctx, env.Store, s.Index().Cells, &cells); err != nil {
		return err
	}
	out := s.places()
	return graph.Concurrently(out.Blocks(), func(block int) error {
		part := shard.Indices(places[out.First(block):out.First(block+1)])
		return shard.Put(ctx, env.Store, out.Object(block), &part)
	})
}

// readIndices reads a whole table of indices.
func readIndices(ctx context.Context, from store.Store, t task.Table) ([]uint32, error) {
	all := make([]uint32, t.Rows)
	return all, graph.Concurrently(t.Blocks(), func(block int) error {
		var part shard.Indices
		err := shard.Get(ctx, from, t.Object(block), &part)
		copy(all[t.First(block):], part)
		return err
	})
}
