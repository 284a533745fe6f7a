// Package affinities is the stage that has the workers calibrate partial rows of P, shuffles their reverse edges,
// and merges both into whole symmetric rows.
package affinities

import (
	"context"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/neighbors"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/affinity"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/force"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/storage/shard"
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
	// Thinning, if not 0, is the level at which P is thinned as it is made.
	Thinning float64 `json:"thinning,omitempty"`
}

// Facts are what the stage's manifest says of P.
type Facts struct {
	TiedRows int `json:"tied_rows"`
	// Entropy is the sum of the rows' entropies.
	Entropy float64 `json:"entropy,omitempty"`
	// WholeEntropy estimates the entropy that a thinned P would have if it were whole.
	WholeEntropy float64 `json:"whole_entropy,omitempty"`
}

// New returns the stage for resolved options, which keeps what their method needs.
func New(n *neighbors.Stage, o job.Options, m objective.Method) *Stage {
	s := &Stage{Neighbors: n, options: options{o.Perplexity, o.Neighbors, o.MinAffinity, m.Entropy, m.Conditional, 0}}
	if o.Attraction == job.Rounded {
		s.options.Thinning = o.ThinningLevel()
	}
	return s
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
	if s.Thinned() { // a third of the edges, at half the bytes
		disk, scratch = disk/5, scratch/5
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
	if s.Thinned() {
		calibrate.Thinning, calibrate.Drawn = s.options.Thinning, new(s.drawn())
	}
	partial, err := env.Each(ctx, "calibrating", lists.Blocks(), &calibrate)
	if err != nil {
		return err
	}
	s.Facts = Facts{TiedRows: graph.OddRows(partial)}
	for _, result := range partial {
		s.Entropy += result.Entropy
	}
	// A thinned block's entropy comes with its result, so none is skipped.
	merged, err := env.Gather(ctx, "merging", calibrate.Out, partial, s.P(), !s.Thinned(), func(block int, reverse task.Batches) task.Work {
		own := partial[block].Batches[lists.Blocks()]
		return &task.Merge{Partial: own, Reverse: reverse, Out: s.P(), Thinning: s.options.Thinning}
	})
	if s.Thinned() {
		s.WholeEntropy = elementary.Log(float64(lists.Rows))
		for _, result := range merged {
			s.WholeEntropy += result.Entropy / float64(s.thinning().Measured())
		}
	}
	return err
}

// Thinned reports whether only a sample of P's light edges is stored.
func (s *Stage) Thinned() bool { return s.options.Thinning > 0 }

func (s *Stage) thinning() affinity.Thinning { return affinity.Thinning{Rows: s.Neighbors.Rows} }
func (s *Stage) drawn() task.Table           { return s.Table("drawn", s.Neighbors.Rows) }

// WholeCost estimates Σ pᵢⱼ log(pᵢⱼ / w) over all the edges of a thinned P. The stored ones would flatter a map that was fitted to them.
func (s *Stage) WholeCost(ctx context.Context, env *graph.Env, y []float32, dims int, tail float64) (float64, error) {
	drawn, draws := s.drawn(), s.thinning().Draws()
	costs := make([]float64, drawn.Blocks())
	err := env.Pool.Try(len(costs), func(block int) error {
		var partners shard.Indices
		err := shard.Get(ctx, env.Store, drawn.Object(block), &partners)
		costs[block] = force.PairCost(y, dims, tail, drawn.First(block), partners, draws)
		return err
	})
	return force.Total(costs)/float64(drawn.Rows*draws) - s.WholeEntropy, err
}
