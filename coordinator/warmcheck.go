package coordinator

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/internal/descent"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/shard"
)

const (
	// A warm map is compared with a cold one if more than descent.UsualMisfits of the known rows were out of place,
	// or if the others drifted further than usualDrift. A table that only grows seldom does either.
	usualDrift = 0.035
	// warmLoss is the share by which its KL may then be higher.
	warmLoss = 0.08
)

// WarmVersion is raised whenever a warm start comes to correct maps that it would have kept.
const WarmVersion = 2

// checkEarlier fits the descents of a warm start's graph to those known rows that are still in place.
// It makes them cold if too few are, or if the warm map proves much worse than the cold one.
func (r *run) checkEarlier(ctx context.Context, g *graph) error {
	if g.options.Init != job.InitWarm {
		return nil
	}
	r.stages = r.stages[:len(r.stages)-len(g.descents)]
	e := &descent.Earlier{Still: r.earlier.Still}
	err := r.mending(ctx, func() error {
		if err := r.ensure(ctx, &g.neighbors.stage); err != nil {
			return err
		}
		return r.charge(&g.neighbors.stage, func() (err error) {
			e.Known, err = r.findFitting(ctx, g)
			return err
		})
	})
	if err != nil {
		return err
	}
	known, fitting := descent.Count(r.earlier.Known), descent.Count(e.Known)
	if !r.knowsEnough(fitting) {
		r.warn(fmt.Sprintf("starting cold, since %d of the %d known rows no longer fit their places in the earlier map; "+
			"check that an id still stands for the same row", known-fitting, known))
		*g = *r.planCold(g)
		return nil
	}
	if fitting < known {
		r.note(fmt.Sprintf("%d of the %d known rows no longer fit their places in the earlier map, and count as new", known-fitting, known))
	}
	rows := r.table.Rows
	g.options.Iterations = r.job.Options.Warm(float64(rows-fitting) / float64(rows)).Iterations
	r.noteWarm(fitting, g.options)
	r.planRestarts(g, func(o job.Options) start { return r.planWarmStart(g, o, e) })
	var y []float32
	err = r.mending(ctx, func() (err error) {
		if err := r.descendAll(ctx, g); err != nil {
			return err
		}
		y, err = g.best.load(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if float64(known-fitting) <= descent.UsualMisfits*float64(known) && e.Drift(y) <= usualDrift {
		return nil
	}
	return r.compareWithCold(ctx, g)
}

// findFitting says which input rows are known and still fit their places.
func (r *run) findFitting(ctx context.Context, g *graph) ([]bool, error) {
	places, err := g.places(ctx)
	if err != nil {
		return nil, err
	}
	e := inPlaces(r.earlier, places)
	fits, err := descent.FindFitting(e, g.options.Neighbors, func(test descent.RowTest) ([]bool, error) { return r.testKnown(ctx, g, e, test) })
	if err != nil {
		return nil, err
	}
	fitting := make([]bool, len(places))
	for row, place := range places {
		fitting[row] = fits[place]
	}
	return fitting, nil
}

// testKnown says which rows are known and pass a test of their neighbours. It holds a few blocks of lists at a time.
func (r *run) testKnown(ctx context.Context, g *graph, e *descent.Earlier, test descent.RowTest) ([]bool, error) {
	lists, passed := g.neighbors.lists(), make([]bool, len(e.Known))
	return passed, r.Pool.Try(lists.Blocks(), func(block int) error {
		var nearest shard.Neighbors
		if err := shard.Get(ctx, r.store, lists.Object(block), &nearest); err != nil {
			return err
		}
		for i := range lists.Len(block) {
			row := lists.First(block) + i
			passed[row] = e.Known[row] && test(uint32(row), nearest.IDs[i*nearest.K:][:g.options.Neighbors])
		}
		return nil
	})
}

// compareWithCold draws the cold map too, and leaves g with that one unless its warm one is nearly as good.
func (r *run) compareWithCold(ctx context.Context, g *graph) error {
	r.Log.Info("much has changed since the earlier map, so a cold map is drawn to compare")
	cold := r.planCold(g)
	err := r.mending(ctx, func() error { return r.descendAll(ctx, cold) })
	if err != nil {
		return err
	}
	if g.best.KL <= (1+warmLoss)*cold.best.KL {
		r.note(fmt.Sprintf("kept the warm map, whose KL is %.4f against a cold one's %.4f", g.best.KL, cold.best.KL))
		return nil
	}
	r.warn(fmt.Sprintf("kept a cold map, with a layout of its own, since its KL is %.4f against the warm one's %.4f", cold.best.KL, g.best.KL))
	*g = *cold
	return nil
}

// planCold returns a warm start's graph with the descents that the job would have without an earlier map.
func (r *run) planCold(warm *graph) *graph {
	g := *warm
	g.options.Iterations, g.options.Init = r.job.Options.Iterations, r.job.Options.ColdInit()
	var sample *graph
	if g.options.Init == job.InitSample {
		sample = r.planSample(&g)
	}
	r.planRestarts(&g, func(o job.Options) start { return r.planStart(&g, sample, o) })
	return &g
}
