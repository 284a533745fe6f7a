// Package affinities is the stage that has the workers calibrate partial rows of P, shuffles their reverse edges,
// and merges both into whole symmetric rows.
package affinities

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/neighbors"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/task"
)

// A Stage has the rows of P.
type Stage struct {
	graph.Node
	Facts
	Neighbors *neighbors.Stage
	options   options
}

type options struct {
	Perplexity []float64 `json:"perplexity"`
	Neighbors  int       `json:"neighbors"`
	Least      float64   `json:"min_affinity,omitempty"`
	// Entropy and Conditional keep what a method needs of p(j|i) itself.
	Entropy     bool `json:"entropy,omitempty"`
	Conditional bool `json:"conditional,omitempty"`
}

// Facts are what the stage's manifest says of P.
type Facts struct {
	TiedRows int `json:"tied_rows"`
	// Entropy is the sum of the rows' entropies.
	Entropy float64 `json:"entropy,omitempty"`
}

// New returns the stage for resolved options, which keeps what their method needs.
func New(n *neighbors.Stage, o job.Options, m objective.Method) *Stage {
	return &Stage{Neighbors: n, options: options{o.Perplexity, o.Neighbors, o.MinAffinity, m.Entropy, m.Conditional}}
}

// Spec implements graph.Stage.
func (s *Stage) Spec() graph.Spec {
	rows := int64(s.Neighbors.Rows)
	forward := rows * int64(s.options.Neighbors)
	disk := 8 * min(forward*7/4, rows*(rows-1))
	scratch := 21*forward - disk // P takes the place of the scratch as that is merged
	if s.options.Conditional {
		disk += 8 * forward
	}
	return graph.Spec{
		Name: "affinities", Version: 1, Options: s.options, Needs: []graph.Ref{s.Neighbors},
		Facts: &s.Facts, Disk: disk, ScratchDisk: scratch, Announce: s.announce,
	}
}

func (s *Stage) announce(notes *graph.Notes) {
	if s.TiedRows > 0 {
		notes.Addf("%d rows have more equally near neighbours than the perplexity, and weight them evenly", s.TiedRows)
	}
}

// P returns the table of P.
func (s *Stage) P() task.Table { return s.Table("p", s.Neighbors.Rows) }

// Build implements graph.Stage.
func (s *Stage) Build(ctx context.Context, env *graph.Env) error {
	lists := s.Neighbors.Lists()
	calibrate := task.Calibrate{
		Neighbors: lists, K: s.options.Neighbors, Perplexities: s.options.Perplexity, Least: s.options.Least, Entropy: s.options.Entropy,
		Out: lists.At(env.Scratch("partial")),
	}
	if s.options.Conditional {
		calibrate.Keep = new(task.Conditional(s.P()))
	}
	partial, err := env.Each(ctx, "calibrating", lists.Blocks(), &calibrate)
	if err != nil {
		return err
	}
	s.Facts = Facts{TiedRows: graph.OddRows(partial)}
	for _, result := range partial {
		s.Entropy += result.Entropy
	}
	return env.Gather(ctx, "merging", calibrate.Out, partial, s.P(), func(block int, reverse task.Batches) task.Work {
		own := partial[block].Batches[lists.Blocks()]
		return &task.Merge{Partial: own, Reverse: reverse, Out: s.P()}
	})
}
