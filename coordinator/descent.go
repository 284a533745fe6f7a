package coordinator

import (
	"context"
	"time"

	"github.com/sneq/sneq/internal/descent"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/shard"
	"github.com/sneq/sneq/internal/task"
)

// startSpread is the standard deviation of the start's first axis.
const startSpread = 1e-4

// The descent stage optimises the map.
type descend struct {
	stage
	descentFacts
	*run
	partition   *partition
	affinities  []*affinities
	options     descentOptions
	resumedFrom int
}

type descentOptions struct {
	Method    string          `json:"method"`
	Dims      int             `json:"dims"`
	Repulsion string          `json:"repulsion"`
	Seed      int64           `json:"seed"`
	Phases    []descent.Phase `json:"phases"`
}

type descentFacts struct {
	KL float64 `json:"kl"`
}

func (r *run) planDescent(p *partition, a *affinities, o job.Options) *descend {
	s := &descend{run: r, partition: p, affinities: []*affinities{a}}
	s.options = descentOptions{o.Method, o.Dims, o.Repulsion, o.Seed, tsnePhases(o, p.places().Rows, a.key)}
	r.add(&s.stage, "descent", 1, s.options, &p.stage, &a.stage)
	s.build, s.facts, s.interim = s.optimise, &s.descentFacts, s.checkpoints()
	return s
}

func (s *descend) result() task.Table { return s.partition.places().At(s.object("map")) }

func (s *descend) optimise(ctx context.Context) error {
	d := &descent.Descent{
		Kernels: s.kernels, Pool: s.Pool, Objective: s.newTSNE(),
		Phases: s.options.Phases, Dims: s.options.Dims, Seed: uint64(s.options.Seed),
	}
	places, err := s.indices(ctx, s.partition.places())
	if err != nil {
		return err
	}
	state, err := s.resume(ctx)
	if state == nil && err == nil {
		state, err = s.start(ctx, d, places)
	}
	if err != nil {
		return err
	}
	if err := s.iterate(ctx, d, state); err != nil {
		return err
	}
	if s.KL, err = d.Objective.Cost(ctx, state.Y, d.Phases[len(d.Phases)-1]); err == nil {
		err = s.putMap(ctx, state.Y, places)
	}
	return s.rescue(ctx, state, err)
}

// iterate takes the state through the iterations that are left.
func (s *descend) iterate(ctx context.Context, d *descent.Descent, state *descent.State) error {
	total, saved := descent.Iterations(d.Phases), time.Now()
	s.progress("iterations", state.Iteration, total)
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
		s.progress("iterations", state.Iteration, total)
	}
	return nil
}

// start puts each row at its first principal components, scaled down, plus a little jitter.
func (s *descend) start(ctx context.Context, d *descent.Descent, places []uint32) (*descent.State, error) {
	project := s.partition.project
	leading, scale := project.leading(), float32(startSpread/project.Spread)
	state := descent.NewState(make([]float32, len(places)*d.Dims))
	err := concurrently(leading.Blocks(), func(block int) error {
		var rows shard.Points
		if err := shard.Get(ctx, s.store, leading.Object(block), &rows); err != nil {
			return err
		}
		for i, place := range places[leading.First(block):leading.First(block+1)] {
			for axis, v := range rows.Values[i*rows.Width:][:min(rows.Width, d.Dims)] {
				state.Y[int(place)*d.Dims+axis] = v * scale
			}
		}
		return nil
	})
	d.Jitter(state)
	return state, err
}

// putMap stores the map in input order.
func (s *descend) putMap(ctx context.Context, y []float32, places []uint32) error {
	out, dims := s.result(), s.options.Dims
	return concurrently(out.Blocks(), func(block int) error {
		rows := shard.Points{Width: dims, Values: make([]float32, 0, out.Len(block)*dims)}
		for _, place := range places[out.First(block):out.First(block+1)] {
			rows.Values = append(rows.Values, y[int(place)*dims:][:dims]...)
		}
		return shard.Put(ctx, s.store, out.Object(block), &rows)
	})
}

// load reads the finished map.
func (s *descend) load(ctx context.Context) ([]float32, error) {
	in, dims := s.result(), s.options.Dims
	y := make([]float32, in.Rows*dims)
	return y, concurrently(in.Blocks(), func(block int) error {
		var rows shard.Points
		err := shard.Get(ctx, s.store, in.Object(block), &rows)
		copy(y[in.First(block)*dims:], rows.Values)
		return err
	})
}
