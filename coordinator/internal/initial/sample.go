package initial

import (
	"context"
	"math"
	"slices"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/stages/descend"
	"github.com/sneq/sneq/coordinator/internal/stages/lookup"
	"github.com/sneq/sneq/coordinator/internal/stages/partition"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// SampleRows is the most rows in the sample, and Anchors is how many of them each other row starts among.
const (
	SampleRows = 25_000
	Anchors    = 10
)

// SampleOptions returns those of the map of a sample with so many rows. It mixes the usual perplexity
// with a hundredth of its rows, which arranges the clusters.
func SampleOptions(whole job.Options, rows int) job.Options {
	o := job.Defaults(job.DefaultPreset)
	o.Dims, o.TailWeight, o.Kernels = whole.Dims, whole.TailWeight, whole.Kernels
	if rows/100 > 30 {
		o.Perplexity = []float64{30, float64(rows / 100)}
	}
	o, _, _ = o.Resolve(job.Table{Rows: rows, Columns: 1}) // these options suit any table
	return o
}

// Sample starts from the map of a sample, after Kobak and Berens 2019. Every other row starts among its anchors,
// which are nil if the sample is the whole table.
func Sample(small *descend.Stage, anchors *lookup.Stage) descend.Start {
	start, dims := descend.Start{Name: job.InitSample, Needs: []graph.Ref{small}}, small.Options.Dims
	if anchors != nil {
		start.Needs = append(start.Needs, anchors)
	}
	start.Fill = func(ctx context.Context, env *graph.Env, y []float32, places []uint32) error {
		own, err := small.Load(ctx, env.Store)
		if err != nil {
			return err
		}
		if anchors == nil {
			own = partition.Reorder(own, dims, places)
		} else if err := anchor(ctx, env, y, own, small, anchors.Lists()); err != nil {
			return err
		}
		for i, place := range task.Sampled(len(places), SampleRows) {
			copy(y[place*dims:], own[i*dims:][:dims])
		}
		shrink(y, dims)
		return nil
	}
	return start
}

// anchor puts each row at the median of its nearest rows on the sample's map.
func anchor(ctx context.Context, env *graph.Env, y, own []float32, small *descend.Stage, lists task.Table) error {
	places, err := small.Neighbors.Places(ctx, env.Store)
	if err != nil {
		return err
	}
	dims := small.Options.Dims
	reference := descent.ReferenceMap{Y: partition.Reorder(own, dims, places), Dims: dims}
	return graph.Concurrently(lists.Blocks(), func(block int) error {
		var nearest shard.Neighbors
		if err := shard.Get(ctx, env.Store, lists.Object(block), &nearest); err != nil {
			return err
		}
		row := lists.First(block)
		for ids := range slices.Chunk(nearest.IDs, nearest.K) {
			reference.Median(y[row*dims:], ids)
			row++
		}
		return nil
	})
}

// shrink scales a map so that its first axis has the start's spread.
func shrink(y []float32, dims int) {
	var sum, squares float64
	for row := range slices.Chunk(y, dims) {
		sum, squares = sum+float64(row[0]), squares+float64(row[0])*float64(row[0])
	}
	n := float64(len(y) / dims)
	scale := float32(objective.StartSpread / math.Sqrt(squares/n-sum/n*sum/n))
	for i := range y {
		y[i] *= scale
	}
}
