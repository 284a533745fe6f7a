package coordinator

import (
	"context"
	"fmt"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/coordinator/internal/initial"
	"github.com/sneq/sneq/coordinator/internal/stages/partition"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
)

const (
	// A warm map is compared with a cold one if more than descent.UsualMisfits of the known rows were out of place,
	// or if the others drifted further than usualDrift. A large table that only grows seldom does either.
	usualDrift = 0.03
	// warmLoss is the share by which its KL may then be higher.
	warmLoss = 0.08
	// So is a map in levels with more than usualNewShare of new rows. It is too wide for them to move far from a poor start.
	usualNewShare = 0.1
)

// A warmMap is the result of a warm start.
type warmMap struct {
	*mapPlan
	// from knows the rows that began where they were.
	from  *descent.Earlier
	drift float64
}

// A warmCheck decides whether a session's warm start gives a map that can be trusted.
type warmCheck struct {
	s *Session
	// bare is the map's plan, with no descents.
	bare *mapPlan
}

// choose returns a plan with descents from those known rows that are still in place.
// They are cold if too few are, or if the warm map proves much worse than the cold one.
func (c warmCheck) choose(ctx context.Context) (*mapPlan, error) {
	find := func(e *descent.Earlier, _ []uint32, passing descent.RowFilter) ([]bool, error) {
		return descent.FindFitting(e, c.bare.options.Neighbors, passing)
	}
	from, err := c.narrow(ctx, c.s.earlier, find)
	if err != nil {
		return nil, err
	}
	known, fitting := descent.Count(c.s.earlier.Known), descent.Count(from.Known)
	if !initial.KnowsEnough(fitting, c.s.table.Rows) {
		c.s.runner.Notes.Warnf("starting cold, since %s; check that an id still stands for the same row", c.misfits(from))
		return c.s.planner.cold(c.bare), nil
	}
	warm, err := c.drawWarm(ctx, from)
	if err != nil {
		return nil, err
	}
	if float64(known-fitting) <= descent.UsualMisfits*float64(known) && warm.drift <= usualDrift && !crowded(c.bare.options, from) {
		return c.keepWarm(warm), nil
	}
	return c.compareWithCold(ctx, warm)
}

// compareWithCold draws the cold map too, and returns that one's plan unless a warm one is nearly as good.
func (c warmCheck) compareWithCold(ctx context.Context, warm warmMap) (*mapPlan, error) {
	c.s.config.Log.Info("the earlier map may not fit, so a cold map is drawn to compare")
	cold := c.s.planner.cold(c.bare)
	y, err := c.draw(ctx, cold)
	if err != nil {
		return nil, err
	}
	mostKL := (1 + warmLoss) * cold.best.KL
	if warm.best.KL > mostKL {
		warm, err = c.drawSoundRegions(ctx, warm, y)
		if err != nil {
			return nil, err
		}
	}
	if warm.best.KL <= mostKL {
		p := c.keepWarm(warm)
		c.s.runner.Notes.Addf("kept the warm map, whose KL is %.4f against a cold one's %.4f", warm.best.KL, cold.best.KL)
		return p, nil
	}
	c.s.runner.Notes.Warnf("kept a cold map, whose KL is %.4f against the warm one's %.4f; %s",
		cold.best.KL, warm.best.KL, c.misfits(warm.from))
	return cold, nil
}

// drawSoundRegions draws a warm map again, from only the regions of its start that are about as good as in a cold map.
// It returns the same map if those are all of it, or too little.
func (c warmCheck) drawSoundRegions(ctx context.Context, warm warmMap, cold []float32) (warmMap, error) {
	find := func(e *descent.Earlier, places []uint32, passing descent.RowFilter) ([]bool, error) {
		return descent.FindSoundRegions(e, partition.Reorder(cold, e.Dims, places), passing)
	}
	from, err := c.narrow(ctx, warm.from, find)
	if err != nil {
		return warm, err
	}
	sound := descent.Count(from.Known)
	if sound == descent.Count(warm.from.Known) || !initial.KnowsEnough(sound, c.s.table.Rows) {
		return warm, nil
	}
	return c.drawWarm(ctx, from)
}

// narrow returns an earlier map that knows only the rows that are found.
func (c warmCheck) narrow(ctx context.Context, earlier *descent.Earlier, find initial.RowFinder) (*descent.Earlier, error) {
	r, p := c.s.runner, c.bare
	var narrowed *descent.Earlier
	err := r.WithRepair(ctx, func() error {
		if err := r.Ensure(ctx, p.whole.neighbors); err != nil {
			return err
		}
		return r.Charge(p.whole.neighbors, func(env *graph.Env) (err error) {
			narrowed, err = initial.Narrow(ctx, env, p.whole.neighbors, p.options.Neighbors, earlier, find)
			return err
		})
	})
	return narrowed, err
}

// draw runs p's descents, and returns the best one's map.
func (c warmCheck) draw(ctx context.Context, p *mapPlan) (y []float32, err error) {
	err = c.s.runner.WithRepair(ctx, func() error {
		if err := p.descendAll(ctx, c.s.runner); err != nil {
			return err
		}
		y, err = p.best.Load(ctx, c.s.runner.Store)
		return err
	})
	return y, err
}

func (c warmCheck) drawWarm(ctx context.Context, from *descent.Earlier) (warmMap, error) {
	w := warmMap{mapPlan: c.s.planner.warm(c.bare, from), from: from}
	y, err := c.draw(ctx, w.mapPlan)
	if err != nil {
		return w, err
	}
	w.drift = from.Drift(y)
	return w, nil
}

// keepWarm returns a warm map's plan, and says how it began.
func (c warmCheck) keepWarm(w warmMap) *mapPlan {
	if descent.Count(w.from.Known) < descent.Count(c.s.earlier.Known) {
		c.s.runner.Notes.Add(c.misfits(w.from) + ", and count as new")
	}
	noteWarm(c.s.runner.Notes, w.from, w.options)
	return w.mapPlan
}

func (c warmCheck) misfits(fitting *descent.Earlier) string {
	known := descent.Count(c.s.earlier.Known)
	return fmt.Sprintf("%d of the %d known rows no longer fit their places in the earlier map", known-descent.Count(fitting.Known), known)
}

// crowded reports whether a map has so many new rows that it is always compared with a cold one.
func crowded(o job.Options, e *descent.Earlier) bool {
	return o.Levels > 1 && newShare(e) > usualNewShare
}

// newShare returns the share of the rows that an earlier map does not know.
func newShare(e *descent.Earlier) float64 {
	return float64(len(e.Known)-descent.Count(e.Known)) / float64(len(e.Known))
}

func noteWarm(notes *graph.Notes, from *descent.Earlier, o job.Options) {
	known := descent.Count(from.Known)
	notes.Addf("warm start: %d rows begin where they were and %d new ones among their neighbours, for %d iterations",
		known, len(from.Known)-known, o.Iterations)
}
