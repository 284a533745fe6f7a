package worker

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// Local is the executor that runs tasks on this process's goroutines.
type Local struct {
	store store.Store
	pool  *par.Pool
	cache *cache
	disk  *disk // nil if there is none
}

// NewLocal returns an executor over a store, with the default Limits. It must be closed.
func NewLocal(objects store.Store, pool *par.Pool) *Local {
	return &Local{store: objects, pool: pool, cache: &cache{ledger: newLedger(cacheShare(0)), pool: pool, full: func() {}}}
}

// Close lets go of the cached shards.
func (l *Local) Close() {
	if l.cache.close(); l.disk != nil {
		l.disk.close()
	}
}

// work is one task's view of a Local, with the task's kernels and a count of its traffic.
type work struct {
	*Local
	store *store.Meter
	// reread is the store for shards that may be read many times.
	reread  store.Store
	kernels simd.Kernels
}

func (l *Local) begin(kernels string) (*work, error) {
	set, err := job.Kernels(kernels)
	w := &work{Local: l, store: store.NewMeter(l.store), kernels: set}
	if w.reread = w.store; l.disk != nil {
		w.reread = throughDisk{w.store, l.disk}
	}
	return w, err
}

// Run implements task.Executor.
func (l *Local) Run(ctx context.Context, tasks []task.Task, done func(i int, r task.Result)) error {
	var serial sync.Mutex
	return l.pool.Try(len(tasks), func(i int) error {
		_, result, err := l.run(ctx, tasks[i])
		if err == nil {
			serial.Lock()
			defer serial.Unlock()
			done(i, result)
		}
		return err
	})
}

// Forces implements task.Executor.
func (l *Local) Forces(ctx context.Context, f task.Forces, y []float32, sums *task.Sums, meanwhile func()) error {
	w, err := l.begin(f.Kernels)
	if err = cmp.Or(f.Check(), err); err != nil {
		return err
	}
	l.pool.For(2, func(i int) {
		if i == 0 {
			meanwhile()
		} else {
			err = w.forces(ctx, f, y, sums)
		}
	})
	sums.Traffic = w.store.Traffic()
	return err
}

func (l *Local) run(ctx context.Context, t task.Task) (name string, r task.Result, err error) {
	w, err := l.begin(t.Kernels)
	if err = cmp.Or(t.Check(), err, ctx.Err()); err != nil {
		return "", r, err
	}
	if t.Tune != nil || t.Search != nil {
		l.cache.searches.Add(1)
		defer l.cache.searches.Add(-1)
	}
	switch {
	case t.Tally != nil:
		name, err = "tally", w.tally(ctx, t.Tally, t.Block, &r)
	case t.Prepare != nil:
		name, err = "prepare", w.prepare(ctx, t.Prepare, t.Block)
	case t.Moments != nil:
		name, err = "moments", w.moments(ctx, t.Moments, t.Block, &r)
	case t.Scatter != nil:
		name, err = "scatter", w.scatter(ctx, t.Scatter, t.Block)
	case t.Project != nil:
		name, err = "project", w.project(ctx, t.Project, t.Block, &r)
	case t.Train != nil:
		name, err = "train", w.train(ctx, t.Train)
	case t.Assign != nil:
		name, err = "assign", w.assign(ctx, t.Assign, t.Block)
	case t.Deal != nil:
		name, err = "deal", w.deal(ctx, t.Deal, t.Block, &r)
	case t.Regroup != nil:
		name, err = "regroup", w.regroup(ctx, t.Regroup, t.Block)
	case t.Tune != nil:
		name, err = "tune", w.tune(ctx, t.Tune, t.Block, &r)
	case t.Search != nil:
		name, err = "search", w.search(ctx, t.Search, t.Block)
	case t.Nearest != nil:
		name, err = "nearest", w.nearest(ctx, t.Nearest, t.Block, &r)
	case t.Calibrate != nil:
		name, err = "calibrate", w.calibrate(ctx, t.Calibrate, t.Block, &r)
	case t.Merge != nil:
		name, err = "merge", w.merge(ctx, t.Merge, t.Block)
	case t.Place != nil:
		name, err = "place", w.place(ctx, t.Place, t.Block)
	case t.Sizes != nil:
		name, err = "sizes", w.sizes(ctx, t.Sizes, t.Block)
	case t.Profile != nil:
		name, err = "profile", w.profile(ctx, t.Profile, t.Block)
	case t.Compare != nil:
		name, err = "compare", w.compare(ctx, t.Compare, t.Block)
	case t.Residuals != nil:
		name, err = "residuals", w.residuals(ctx, t.Residuals, t.Block)
	default:
		err = errors.New("this worker has no code for the task")
	}
	r.Traffic = w.store.Traffic()
	return name, r, err
}
