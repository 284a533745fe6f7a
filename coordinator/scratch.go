package coordinator

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/sneq/sneq/internal/storage/cache"
)

// graceTime bounds the tidying up and saving that follow a cancellation.
const graceTime = 5 * time.Second

// scratch returns a name in a folder that belongs to this attempt at the current stage.
func (r *run) scratch(name string) string {
	if r.attempt == "" {
		r.attempt = r.pin.Scratch() + strings.ToLower(rand.Text()[:8]) + "/"
	}
	return r.attempt + name
}

// withGrace returns a context that ends graceTime after ctx does, or after now if it already has.
func withGrace(ctx context.Context) (context.Context, func()) { return outlast(ctx, graceTime) }

func outlast(ctx context.Context, by time.Duration) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}

// removeScratch ends an attempt.
func (r *run) removeScratch(ctx context.Context) {
	r.discard(ctx, r.attempt)
	r.attempt = ""
}

// sweepScratch deletes the scratch of jobs that were killed, which may be larger than all their results.
func (r *run) sweepScratch(ctx context.Context) {
	if err := cache.Sweep(ctx, r.store); err != nil && ctx.Err() == nil {
		r.Log.Warn("could not delete the scratch of dead jobs", "error", err)
	}
}

// discard deletes what sneq wrote under a prefix, if there is one. What it fails to delete only takes up room.
func (r *run) discard(ctx context.Context, prefix string) {
	if prefix == "" {
		return
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	objects, err := r.store.List(ctx, prefix)
	switch {
	case err != nil:
	case strings.HasPrefix(prefix, r.pin.Scratch()): // whose name this job made up
		err = concurrently(len(objects), func(i int) error { return r.store.Delete(ctx, objects[i].Name) })
	default:
		err = cache.DeleteWritten(ctx, r.store, objects)
	}
	if err != nil {
		r.Log.Warn("could not delete objects that are no longer needed", "prefix", prefix, "error", err)
	}
}
