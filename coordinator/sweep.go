package coordinator

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/quality"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
)

const (
	// MaxSweep is the most maps in a sweep.
	MaxSweep = 100
	// A map is scored on scoredRows, by their scoredNeighbors, and on the pairs among rankedRows.
	scoredRows      = 2000
	scoredNeighbors = 10
	rankedRows      = 1000
)

// Sweep returns a scored map for each perplexity and seed, with the seeds varying fastest. They take
// the place of the job's own, unless there are none. Each map has the bytes that Embed would give.
func (s *Session) Sweep(ctx context.Context, perplexities []float64, seeds []int64) ([]*Result, error) {
	r := s.run
	if count := max(len(perplexities), 1) * max(len(seeds), 1); count > MaxSweep {
		return nil, invalid.Errorf("the sweep has %d maps, and the limit is %d; give fewer perplexities or seeds", count, MaxSweep)
	}
	var maps []job.Options
	for p := range max(len(perplexities), 1) {
		for seed := range max(len(seeds), 1) {
			o := r.job.Options
			if len(perplexities) > 0 {
				o.Perplexity = []float64{perplexities[p]}
			}
			if len(seeds) > 0 {
				o.Seed = seeds[seed]
			}
			maps = append(maps, o)
		}
	}
	maps, err := r.prepare(ctx, maps...)
	if err != nil {
		return nil, err
	}
	var (
		results []*Result
		judge   *judge
	)
	for _, o := range maps {
		result, err := r.embed(ctx, o)
		if err == nil && judge == nil {
			err = r.runner.WithRepair(ctx, func() (err error) {
				judge, err = r.newJudge(ctx, result.mapPlan)
				return err
			})
		}
		if err != nil {
			return nil, err
		}
		result.Report.Quality = judge.score(result)
		results, r.began = append(results, result), time.Now()
		r.runner.ClearInputCosts()
	}
	return results, nil
}

// A judge holds what the input says of a sample of its rows.
type judge struct {
	*run
	scored, ranked []int
	nearest        [][]uint32
	ranks          []float64
}

func (r *run) newJudge(ctx context.Context, g *mapPlan) (*judge, error) {
	if err := r.runner.Ensure(ctx, &g.neighbors.stage); err != nil {
		return nil, err
	}
	places, err := g.places(ctx)
	if err != nil {
		return nil, err
	}
	rowAt := make([]uint32, len(places))
	for row, place := range places {
		rowAt[place] = uint32(row)
	}
	j := &judge{run: r, ranked: random.Sample(5, len(places), rankedRows)}
	lists, chosen := g.neighbors.lists(), random.Sample(4, len(places), scoredRows)
	j.scored, j.nearest = make([]int, len(chosen)), make([][]uint32, len(chosen))
	err = r.Pool.Try(lists.Blocks(), func(block int) error {
		var l shard.Neighbors
		if err := shard.Get(ctx, r.runner.Store, lists.Object(block), &l); err != nil {
			return err
		}
		for i := sort.SearchInts(chosen, lists.First(block)); i < len(chosen) && chosen[i] < lists.First(block+1); i++ {
			j.scored[i] = int(rowAt[chosen[i]])
			for _, place := range l.IDs[(chosen[i]-lists.First(block))*l.K:][:min(l.K, scoredNeighbors)] {
				if int(place) != chosen[i] { // which pads a short list
					j.nearest[i] = append(j.nearest[i], rowAt[place])
				}
			}
		}
		return nil
	})
	if err != nil || g.project == nil {
		return j, err
	}
	rows, err := g.project.rows().Pick(ctx, r.runner.Store, r.Pool, j.ranked)
	if err != nil {
		return nil, err
	}
	j.ranks = quality.DistanceRanks(rows.Values, rows.Width)
	return j, nil
}

func (j *judge) score(m *Result) *job.Quality {
	mapped := quality.Nearest(j.Pool, m.Y, m.Dims, j.scored, scoredNeighbors)
	q := &job.Quality{Preservation: quality.Preservation(j.nearest, mapped)}
	if j.ranks != nil {
		var y []float32
		for _, row := range j.ranked {
			y = append(y, m.Y[row*m.Dims:][:m.Dims]...)
		}
		q.RankCorrelation = new(quality.Correlation(j.ranks, quality.DistanceRanks(y, m.Dims)))
	}
	if slices.ContainsFunc(j.label.Codes, func(code int32) bool { return code != j.label.Codes[0] }) {
		q.LabelAgreement = new(quality.Agreement(j.label.Codes, j.scored, mapped))
	}
	return q
}
