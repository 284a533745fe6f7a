package descend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sneq/sneq/coordinator/internal/graph"
	"github.com/sneq/sneq/internal/numeric/descent"
	"github.com/sneq/sneq/internal/storage/cache"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

// The iteration is padded, so that names sort by it. The newest checkpoint is the last in a
// listing, and only older ones are ever deleted, so a slower coordinator cannot move it back.
const checkpointPrefix, checkpointSuffix = "checkpoint-", "%07d.arrow"

// rescueTime bounds the save that follows a cancellation. Pre-emption commonly gives 30 seconds' notice.
const rescueTime = 20 * time.Second

func (s *Stage) checkpoints() string { return s.Object(checkpointPrefix) }

func (s *Stage) save(ctx context.Context, env *graph.Env, state *descent.State) error {
	name := s.checkpoints() + fmt.Sprintf(checkpointSuffix, state.Iteration)
	checkpoint := shard.Checkpoint{Dims: len(state.Y) / s.Layout.Rows, Y: state.Y, Velocity: state.Velocity, Gains: state.Gains}
	if err := shard.Put(ctx, env.Store, name, &checkpoint); err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	if err := s.dropBefore(ctx, env, name); err != nil && ctx.Err() == nil {
		env.Log.Warn("could not delete old checkpoints", "error", err)
	}
	return nil
}

// dropBefore deletes the checkpoints before one, but for the last, which serves if that one is damaged.
func (s *Stage) dropBefore(ctx context.Context, env *graph.Env, name string) error {
	objects, err := env.Store.List(ctx, s.checkpoints())
	older := slices.DeleteFunc(objects, func(o store.Object) bool { return o.Name >= name })
	if err != nil || len(older) < 2 {
		return err
	}
	return cache.DeleteWritten(ctx, env.Store, older[:len(older)-1])
}

// rescue returns failure, having first saved the work done so far if there is one.
func (s *Stage) rescue(ctx context.Context, env *graph.Env, state *descent.State, failure error) error {
	if failure == nil || state.Iteration == 0 {
		return failure
	}
	ctx, cancel := graph.Outlast(ctx, rescueTime)
	defer cancel()
	if err := s.save(ctx, env, state); err != nil {
		env.Log.Warn("could not save a checkpoint", "error", err)
	} else {
		env.Log.Info("saved a checkpoint; the same command resumes from it", "iteration", state.Iteration)
	}
	return failure
}

// resume returns the newest sound checkpoint, or nil.
func (s *Stage) resume(ctx context.Context, env *graph.Env) (*descent.State, error) {
	objects, err := env.Store.List(ctx, s.checkpoints())
	if err != nil {
		return nil, err
	}
	for _, object := range slices.Backward(objects) {
		var (
			c         shard.Checkpoint
			iteration int
		)
		if _, err := fmt.Sscanf(object.Name[len(s.checkpoints()):], checkpointSuffix, &iteration); err != nil {
			continue
		}
		err := shard.Get(ctx, env.Store, object.Name, &c)
		if _, damaged := errors.AsType[*shard.Damaged](err); damaged {
			env.Log.Warn("passing over a checkpoint", "error", err)
			continue
		}
		if err != nil {
			return nil, err
		}
		s.ResumedFrom = iteration
		env.Notes.Addf("resumed from the checkpoint at iteration %d", iteration)
		return &descent.State{Iteration: iteration, Y: c.Y, Velocity: c.Velocity, Gains: c.Gains}, nil
	}
	return nil, nil
}
