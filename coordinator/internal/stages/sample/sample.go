// Package sample is the stage that copies an even sample of a partition's rows, whose map can start that of them all.
package sample

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/partition"
	"github.com/sneq/sneq/internal/task"
)

// A Stage has the sampled rows: one from each of as many even runs of the partition's order. So every cell has its share.
type Stage struct {
	graph.Node
	from *partition.Stage
	rows int
}

// New returns the stage for a sample of fewer rows than the partition has.
func New(from *partition.Stage, rows int) *Stage { return &Stage{from: from, rows: rows} }

// Spec implements graph.Stage.
func (s *Stage) Spec() graph.Spec {
	rows, width := s.Shape()
	return graph.Spec{
		Name: "sample", Version: 2, Options: map[string]int{"rows": rows}, Needs: []graph.Ref{s.from}, Disk: 4 * int64(rows) * int64(width),
	}
}

// Build implements graph.Stage.
func (s *Stage) Build(ctx context.Context, env *graph.Env) error {
	t := task.Sample{Rows: s.from.Rows(), Out: s.Table("rows", s.rows)}
	return env.Fill(ctx, "sampling", t.Out, &t)
}

// Shape implements partition.Source.
func (s *Stage) Shape() (rows, mostColumns int) {
	_, mostColumns = s.from.Source.Shape()
	return s.rows, mostColumns
}

// Points implements partition.Source.
func (s *Stage) Points(context.Context, *graph.Env) (task.Table, error) {
	return s.Table("rows", s.rows), nil
}
