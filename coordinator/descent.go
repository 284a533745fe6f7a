package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/numeric/objective"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/task"
)

// The descent stage optimises the map.
type descend struct {
	stage
	descentFacts
	*run
	mapPlan     *mapPlan
	affinities  []*affinities
	start       start
	layout      objective.Layout
	options     descentOptions
	resumedFrom int
}

type descentOptions struct {
	Method     string          `json:"method"`
	TailWeight float64         `json:"tail_weight"`
	Dims       int             `json:"dims"`
	Repulsion  string          `json:"repulsion"`
	Start      string          `json:"start"`
	Seed       int64           `json:"seed"`
	Phases     []descent.Phase `json:"schedule"`
	ExtraDims  int             `json:"extra_dims,omitempty"`
	// These belong to a mixture.
	Images      int     `json:"images,omitempty"`
	Proportions string  `json:"proportions,omitempty"`
	Spring      float64 `json:"spring,omitempty"`
}

type descentFacts struct {
	KL float64 `json:"kl"`
	// Thin is set if the map has curves that are too thin for the usual mesh.
	Thin bool `json:"thin,omitempty"`
}

func (r *run) planDescent(g *mapPlan, o job.Options, from start) *descend {
	s := &descend{run: r, mapPlan: g, affinities: append(slices.Clip(g.annealing), g.affinities), start: from}
	s.layout = newLayout(g.neighbors.rows, o)
	needs, keys := from.needs, []string{}
	for _, a := range s.affinities {
		needs, keys = append(needs, &a.stage), append(keys, a.Key())
	}
	s.options = descentOptions{
		Method: o.Method, TailWeight: o.TailWeight, Dims: o.Dims, Repulsion: o.Repulsion, Start: from.name, Seed: o.Seed,
		Phases: o.Phases(g.neighbors.rows, keys), ExtraDims: o.ExtraDims,
	}
	if o.Images > 1 {
		s.options.Images, s.options.Proportions, s.options.Spring = o.Images, o.Proportions, o.Spring
	}
	// The mesh has a version of its own, so that other descents outlast a change to it.
	version := 2
	if o.Repulsion == "mesh" {
		version = 3
	}
	r.add(&s.stage, "descent", version, s.options, needs...)
	s.build, s.facts, s.interim = s.optimise, &s.descentFacts, "checkpoint-"
	s.announce = func() {
		if s.Thin {
			r.note("the map has curves thinner than the mesh's cells, so its repulsion was summed more finely")
		}
	}
	s.disk = int64(g.neighbors.rows) * 4 * int64(s.layout.Width()+o.ExtraDims*o.Images)
	s.scratchDisk = 6 * s.disk
	return s
}

// places returns each input row's place in the order that P uses.
func (g *mapPlan) places(ctx context.Context) ([]uint32, error) {
	if g.partition != nil {
		return g.partition.indices(ctx, g.partition.places())
	}
	places := make([]uint32, g.neighbors.rows)
	for row := range places {
		places[row] = uint32(row)
	}
	return places, nil
}

// scatter returns rows of a width moved to their places.
func scatter[T any](rows []T, width int, places []uint32) []T {
	moved := make([]T, len(rows))
	for row, place := range places {
		copy(moved[int(place)*width:], rows[row*width:][:width])
	}
	return moved
}

func (s *descend) result() task.Table { return s.mapPlan.neighbors.lists().At(s.Object("map")) }

func (s *descend) optimise(ctx context.Context) error {
	d := &descent.Descent{
		Kernels: s.runner.Kernels, Pool: s.Pool, Objective: s.Objective(s.env),
		Phases: s.options.Phases, Dims: s.layout.Axes(), Extra: s.layout.Extra, Free: s.layout.Free(), Seed: uint64(s.options.Seed),
	}
	places, err := s.mapPlan.places(ctx)
	if err != nil {
		return err
	}
	state, err := s.resume(ctx)
	if state == nil && err == nil {
		state, err = s.begin(ctx, d, places)
	}
	if err != nil {
		return err
	}
	if err := s.iterate(ctx, d, state); err != nil {
		return err
	}
	y := state.Y
	if s.start.earlier != nil {
		if y, err = d.Align(ctx, y, s.start.earlier(places)); err != nil {
			return s.rescue(ctx, state, err)
		}
	}
	s.KL, err = d.Objective.Cost(ctx, y, d.Phases[len(d.Phases)-1])
	if err == nil {
		s.Thin = objective.Thin(d.Objective)
		err = s.putMap(ctx, y, places)
	}
	return s.rescue(ctx, state, err)
}

// iterate takes the state through the iterations that are left.
func (s *descend) iterate(ctx context.Context, d *descent.Descent, state *descent.State) error {
	total, saved := descent.Iterations(d.Phases), time.Now()
	s.env.Progress("iterations", state.Iteration, total)
	for done := state.Iteration; done < total; done++ {
		err := d.Step(ctx, state)
		if err != nil && state.Iteration > done {
			return err // the step itself went wrong, so the state is not worth keeping
		}
		if err == nil && s.CheckpointEvery > 0 && time.Since(saved) >= s.CheckpointEvery {
			err, saved = s.save(ctx, state), time.Now()
		}
		if err != nil {
			return s.rescue(ctx, state, err)
		}
		s.env.Progress("iterations", state.Iteration, total)
	}
	return nil
}

// begin returns the state at the start, with a little jitter.
func (s *descend) begin(ctx context.Context, d *descent.Descent, places []uint32) (*descent.State, error) {
	y := make([]float32, len(places)*s.options.Dims)
	if err := s.start.fill(ctx, y); err != nil {
		return nil, err
	}
	state := descent.NewState(s.layout.Expand(scatter(y, s.options.Dims, places), s.options.Seed))
	d.Jitter(state)
	return state, nil
}

// putMap stores the map in input order.
func (s *descend) putMap(ctx context.Context, y []float32, places []uint32) error {
	out, width := s.result(), s.layout.Width()
	return graph.Concurrently(out.Blocks(), func(block int) error {
		rows := shard.Points{Width: width, Values: make([]float32, 0, out.Len(block)*width)}
		for _, place := range places[out.First(block):out.First(block+1)] {
			rows.Values = s.layout.AppendRow(rows.Values, y, int(place))
		}
		return shard.Put(ctx, s.runner.Store, out.Object(block), &rows)
	})
}

// load reads the finished map.
func (s *descend) load(ctx context.Context) ([]float32, error) {
	in, width := s.result(), s.layout.Width()
	y := make([]float32, in.Rows*width)
	return y, graph.Concurrently(in.Blocks(), func(block int) error {
		var rows shard.Points
		err := shard.Get(ctx, s.runner.Store, in.Object(block), &rows)
		copy(y[in.First(block)*width:], rows.Values)
		return err
	})
}

// planRestarts gives g a descent for each of its seeds, in place of any that it has.
func (r *run) planRestarts(g *mapPlan, from func(job.Options) start) {
	o := g.options
	g.descents = nil
	for range o.Restarts {
		g.descents = append(g.descents, r.planDescent(g, o, from(o)))
		o.Seed++
	}
}

// descendAll makes g's descents ready, and picks the best.
func (r *run) descendAll(ctx context.Context, g *mapPlan) error {
	g.best = g.descents[0]
	for _, d := range g.descents {
		if err := r.runner.Ensure(ctx, &d.stage); err != nil {
			return err
		}
		if d.KL < g.best.KL {
			g.best = d
		}
	}
	return nil
}
