package coordinator

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/storage/shard"
)

const (
	// A warm map is compared with a cold one if more than descent.UsualMisfits of the known rows were out of place,
	// or if the others drifted further than usualDrift. A large table that only grows seldom does either.
	usualDrift = 0.03
	// warmLoss is the share by which its KL may then be higher.
	warmLoss = 0.08
)

// WarmVersion is raised whenever a warm start comes to correct maps that it would have kept.
const WarmVersion = 2

// A warmMap is the result of a warm start.
type warmMap struct {
	*mapPlan
	// from knows the rows that began where they were.
	from  *descent.Earlier
	drift float64
}

// checkEarlier leaves a warm start's graph with descents from those known rows that are still in place.
// It makes them cold if too few are, or if the warm map proves much worse than the cold one.
func (r *run) checkEarlier(ctx context.Context, g *mapPlan) error {
	if g.options.Init != job.InitWarm {
		return nil
	}
	for _, d := range g.descents {
		r.runner.Remove(d)
	}
	from, err := r.narrowEarlier(ctx, g, r.earlier, func(e *descent.Earlier, _ []uint32, passing descent.RowFilter) ([]bool, error) {
		return descent.FindFitting(e, g.options.Neighbors, passing)
	})
	if err != nil {
		return err
	}
	known, fitting := descent.Count(r.earlier.Known), descent.Count(from.Known)
	if !r.knowsEnough(fitting) {
		r.warn(fmt.Sprintf("starting cold, since %s; check that an id still stands for the same row", r.misfits(from)))
		*g = *r.planCold(g)
		return nil
	}
	warm, err := r.drawWarm(ctx, g, from)
	if err != nil {
		return err
	}
	if float64(known-fitting) <= descent.UsualMisfits*float64(known) && warm.drift <= usualDrift {
		r.keepWarm(g, warm)
		return nil
	}
	return r.compareWithCold(ctx, g, warm)
}

// compareWithCold draws the cold map too, and leaves g with that one unless a warm one is nearly as good.
func (r *run) compareWithCold(ctx context.Context, g *mapPlan, warm warmMap) error {
	r.Log.Info("the earlier map may not fit, so a cold map is drawn to compare")
	cold := r.planCold(g)
	y, err := r.draw(ctx, cold)
	if err != nil {
		return err
	}
	mostKL := (1 + warmLoss) * cold.best.KL
	if warm.best.KL > mostKL {
		if warm, err = r.drawSoundRegions(ctx, warm, y); err != nil {
			return err
		}
	}
	if warm.best.KL <= mostKL {
		r.keepWarm(g, warm)
		r.note(fmt.Sprintf("kept the warm map, whose KL is %.4f against a cold one's %.4f", warm.best.KL, cold.best.KL))
		return nil
	}
	r.warn(fmt.Sprintf("kept a cold map, whose KL is %.4f against the warm one's %.4f; %s", cold.best.KL, warm.best.KL, r.misfits(warm.from)))
	*g = *cold
	return nil
}

// drawSoundRegions draws a warm map again, from only the regions of its start that are about as good as in a cold map.
// It returns the same map if those are all of it, or too little.
func (r *run) drawSoundRegions(ctx context.Context, warm warmMap, cold []float32) (warmMap, error) {
	from, err := r.narrowEarlier(ctx, warm.mapPlan, warm.from, func(e *descent.Earlier, places []uint32, passing descent.RowFilter) ([]bool, error) {
		return descent.FindSoundRegions(e, scatter(cold, e.Dims, places), passing)
	})
	if err != nil {
		return warm, err
	}
	sound := descent.Count(from.Known)
	if sound == descent.Count(warm.from.Known) || !r.knowsEnough(sound) {
		return warm, nil
	}
	return r.drawWarm(ctx, warm.mapPlan, from)
}

// A rowFinder picks among the known rows of an earlier map, whose rows have been moved to their places.
type rowFinder func(e *descent.Earlier, places []uint32, passing descent.RowFilter) ([]bool, error)

// narrowEarlier returns an earlier map that knows only the rows that are found.
func (r *run) narrowEarlier(ctx context.Context, g *mapPlan, earlier *descent.Earlier, find rowFinder) (*descent.Earlier, error) {
	narrowed := &descent.Earlier{ReferenceMap: earlier.ReferenceMap, Known: make([]bool, len(earlier.Known))}
	narrow := func() error {
		places, err := g.places(ctx)
		if err != nil {
			return err
		}
		e := inPlaces(earlier, places)
		found, err := find(e, places, func(test descent.RowTest) ([]bool, error) { return r.testKnown(ctx, g, e, test) })
		if err != nil {
			return err
		}
		for row, place := range places {
			narrowed.Known[row] = found[place]
		}
		return nil
	}
	return narrowed, r.runner.WithRepair(ctx, func() error {
		if err := r.runner.Ensure(ctx, &g.neighbors.stage); err != nil {
			return err
		}
		return r.runner.Charge(&g.neighbors.stage, func(*graph.Env) error { return narrow() })
	})
}

// testKnown says which rows are known and pass a test of their neighbours. Each thread holds one block of lists.
func (r *run) testKnown(ctx context.Context, g *mapPlan, e *descent.Earlier, test descent.RowTest) ([]bool, error) {
	lists, passed := g.neighbors.lists(), make([]bool, len(e.Known))
	return passed, r.Pool.Try(lists.Blocks(), func(block int) error {
		var nearest shard.Neighbors
		if err := shard.Get(ctx, r.runner.Store, lists.Object(block), &nearest); err != nil {
			return err
		}
		for i := range lists.Len(block) {
			row := lists.First(block) + i
			passed[row] = e.Known[row] && test(uint32(row), nearest.IDs[i*nearest.K:][:g.options.Neighbors])
		}
		return nil
	})
}

// draw runs g's descents, and returns the best one's map.
func (r *run) draw(ctx context.Context, g *mapPlan) (y []float32, err error) {
	err = r.runner.WithRepair(ctx, func() error {
		if err := r.descendAll(ctx, g); err != nil {
			return err
		}
		y, err = g.best.load(ctx)
		return err
	})
	return y, err
}

// drawWarm draws a copy of g from an earlier map.
func (r *run) drawWarm(ctx context.Context, g *mapPlan, from *descent.Earlier) (warmMap, error) {
	w, rows := warmMap{mapPlan: new(*g), from: from}, r.table.Rows
	w.options.Iterations = r.job.Options.Warm(float64(rows-descent.Count(from.Known)) / float64(rows)).Iterations
	r.planRestarts(w.mapPlan, func(o job.Options) start { return r.planWarmStart(w.mapPlan, o, from) })
	y, err := r.draw(ctx, w.mapPlan)
	if err != nil {
		return w, err
	}
	w.drift = from.Drift(y)
	return w, nil
}

// keepWarm makes a warm map g's own, and says how it began.
func (r *run) keepWarm(g *mapPlan, w warmMap) {
	fitting := descent.Count(w.from.Known)
	if fitting < descent.Count(r.earlier.Known) {
		r.note(r.misfits(w.from) + ", and count as new")
	}
	r.noteWarm(fitting, w.options)
	*g = *w.mapPlan
}

func (r *run) misfits(fitting *descent.Earlier) string {
	known := descent.Count(r.earlier.Known)
	return fmt.Sprintf("%d of the %d known rows no longer fit their places in the earlier map", known-descent.Count(fitting.Known), known)
}

// planCold returns a warm start's graph with the descents that the job would have without an earlier map.
func (r *run) planCold(warm *mapPlan) *mapPlan {
	g := *warm
	g.options.Iterations, g.options.Init = r.job.Options.Iterations, r.job.Options.ColdInit()
	var sample *mapPlan
	if g.options.Init == job.InitSample {
		sample = r.planSample(&g)
	}
	r.planRestarts(&g, func(o job.Options) start { return r.planStart(&g, sample, o) })
	return &g
}
