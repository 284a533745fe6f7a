package coordinator

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// A start from a sample follows Kobak and Berens 2019. The sample's map mixes the usual perplexity
// with a hundredth of its rows, which arranges the clusters, and every other row starts among its anchors.
const (
	sampleRows = 25_000
	anchors    = 10
)

func sampled(rows int) []int { return random.Sample(3, rows, sampleRows) }

// sampleOptions returns those of the map of a sample with so many rows.
func sampleOptions(whole job.Options, rows int) job.Options {
	o := job.Defaults(job.DefaultPreset)
	o.Dims, o.TailWeight, o.Kernels = whole.Dims, whole.TailWeight, whole.Kernels
	if rows/100 > 30 {
		o.Perplexity = []float64{30, float64(rows / 100)}
	}
	o, _, _ = o.Resolve(job.Table{Rows: rows, Columns: 1}) // these options suit any table
	return o
}

// planSample plans the stages of a sample's map, short of the descent.
func (r *run) planSample(whole *mapPlan) *mapPlan {
	rows, from := min(whole.project.count, sampleRows), &whole.project.source
	g := &mapPlan{partition: whole.partition, options: sampleOptions(whole.options, rows)}
	r.note(fmt.Sprintf("starting from a map of %d of the rows, at perplexity %v", rows, g.options.Perplexity))
	if rows < from.count {
		s := &source{count: rows, width: from.width, spread: from.spread}
		r.add(&s.stage, "sample", 1, map[string]int{"rows": rows}, &from.stage)
		s.disk = int64(rows) * 4 * int64(s.width+3)
		s.build = func(ctx context.Context) error {
			if err := r.copyRows(ctx, s.rows(), from.rows()); err != nil {
				return err
			}
			return r.copyRows(ctx, s.leading(), from.leading())
		}
		g.partition = r.planPartition(s)
	}
	g.neighbors = r.planNeighbors(g.partition, g.options)
	g.affinities = r.planAffinities(g.neighbors, g.options)
	return g
}

// copyRows writes the sampled rows of a table.
func (r *run) copyRows(ctx context.Context, to, from task.Table) error {
	all, err := from.Pick(ctx, r.runner.Store, r.Pool, sampled(from.Rows))
	if err != nil {
		return err
	}
	return graph.Concurrently(to.Blocks(), func(block int) error {
		part := shard.Points{Width: all.Width, Values: all.Values[to.First(block)*all.Width : to.First(block+1)*all.Width]}
		return shard.Put(ctx, r.runner.Store, to.Object(block), &part)
	})
}

func (r *run) planSampleStart(whole, sample *mapPlan, seed int64) start {
	o := sample.options
	o.Seed = seed
	small := r.planDescent(sample, o, r.planStart(sample, nil, o))
	s := start{name: job.InitSample, needs: []*stage{&small.stage}}
	var nearest *lookup
	if sample.partition != whole.partition {
		index := func() (task.Index, int) { return sample.partition.index(), sample.neighbors.Budget }
		nearest = r.planLookup(&whole.project.source, &sample.neighbors.stage, index, anchors)
		s.needs = append(s.needs, &nearest.stage)
	}
	s.fill = func(ctx context.Context, y []float32) error {
		own, err := small.load(ctx)
		if err == nil && nearest != nil {
			err = r.anchor(ctx, y, own, small, nearest.lists())
		}
		if err != nil {
			return err
		}
		for i, row := range sampled(whole.project.count) {
			copy(y[row*o.Dims:], own[i*o.Dims:][:o.Dims])
		}
		shrink(y, o.Dims)
		return nil
	}
	return s
}

// anchor puts each row at the median of its nearest rows on the sample's map.
func (r *run) anchor(ctx context.Context, y, own []float32, small *descend, lists task.Table) error {
	places, err := small.mapPlan.places(ctx)
	if err != nil {
		return err
	}
	dims := small.options.Dims
	still := descent.ReferenceMap{Y: scatter(own, dims, places), Dims: dims}
	return graph.Concurrently(lists.Blocks(), func(block int) error {
		var nearest shard.Neighbors
		if err := shard.Get(ctx, r.runner.Store, lists.Object(block), &nearest); err != nil {
			return err
		}
		row := lists.First(block)
		for ids := range slices.Chunk(nearest.IDs, nearest.K) {
			still.Median(y[row*dims:], ids)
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
