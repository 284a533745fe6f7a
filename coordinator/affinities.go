package coordinator

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/task"
)

// The affinities stage calibrates partial rows of P, shuffles their reverse edges,
// and merges both into whole symmetric rows.
type affinities struct {
	stage
	affinitiesFacts
	*run
	neighbors *neighbors
	options   affinitiesOptions
	edges     int64 // an estimate
}

type affinitiesOptions struct {
	Perplexity []float64 `json:"perplexity"`
	Neighbors  int       `json:"neighbors"`
	Least      float64   `json:"min_affinity,omitempty"`
	// Entropy and Conditional keep what a method needs of p(j|i) itself.
	Entropy     bool `json:"entropy,omitempty"`
	Conditional bool `json:"conditional,omitempty"`
}

type affinitiesFacts struct {
	TiedRows int `json:"tied_rows"`
	// Entropy is the sum of the rows' entropies.
	Entropy float64 `json:"entropy,omitempty"`
}

func (r *run) planAffinities(n *neighbors, o job.Options) *affinities {
	m := methods[o.Method]
	s := &affinities{run: r, neighbors: n, options: affinitiesOptions{o.Perplexity, o.Neighbors, o.MinAffinity, m.Entropy, m.Conditional}}
	r.add(&s.stage, "affinities", 1, s.options, &n.stage)
	s.build, s.facts = s.symmetrise, &s.affinitiesFacts
	forward := int64(n.rows) * int64(o.Neighbors)
	s.edges = min(forward*7/4, int64(n.rows)*int64(n.rows-1))
	s.disk = 8 * s.edges
	s.scratchDisk = 21*forward - s.disk // P takes the place of the scratch as that is merged
	if m.Conditional {
		s.disk += 8 * forward
	}
	s.announce = func() {
		if s.TiedRows > 0 {
			r.note(fmt.Sprintf("%d rows have more equally near neighbours than the perplexity, and weight them evenly", s.TiedRows))
		}
	}
	return s
}

func (s *affinities) p() task.Table { return s.neighbors.lists().At(s.Object("p")) }

func (s *affinities) symmetrise(ctx context.Context) error {
	lists := s.neighbors.lists()
	calibrate := task.Calibrate{Neighbors: lists, K: s.options.Neighbors, Perplexities: s.options.Perplexity, Out: lists.At(s.env.Scratch("partial"))}
	if calibrate.Least, calibrate.Entropy = s.options.Least, s.options.Entropy; s.options.Conditional {
		calibrate.Keep = new(task.Conditional(s.p()))
	}
	partial, err := s.env.Each(ctx, "calibrating", lists.Blocks(), &calibrate)
	if err != nil {
		return err
	}
	s.affinitiesFacts = affinitiesFacts{TiedRows: graph.OddRows(partial)}
	for _, result := range partial {
		s.Entropy += result.Entropy
	}
	return s.env.Gather(ctx, "merging", calibrate.Out, partial, s.p(), func(block int, reverse task.Batches) task.Work {
		own := partial[block].Batches[lists.Blocks()]
		return &task.Merge{Partial: own, Reverse: reverse, Out: s.p()}
	})
}
