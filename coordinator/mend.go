package coordinator

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
)

// maxRepairs is how many times one object may turn out damaged before the job gives up.
const maxRepairs = 2

// mending does some work again each time that it meets a damaged object,
// having deleted the object and marked its producer as not done.
func (r *run) mending(ctx context.Context, work func() error) error {
	repairs := map[string]int{}
	for {
		if executor, ok := r.Executor.(interface{ SetMarker(store.Store, string) }); ok {
			executor.SetMarker(r.Store, r.pin.Name())
		}
		err := work()
		damaged, ok := errors.AsType[*shard.Damaged](err)
		if !ok {
			return err
		}
		name := damaged.Object
		if strings.HasPrefix(name, "scratch/") {
			name = path.Base(name) // each attempt has a folder of its own
		}
		if repairs[name]++; repairs[name] > maxRepairs {
			return fmt.Errorf("%w, even when made again; check the store's disk, and that nothing else deletes from it", err)
		}
		r.Log.Warn("making a store object again", "object", damaged.Object, "reason", damaged.Reason)
		for _, s := range r.stages {
			if path.Dir(damaged.Object) == s.entry {
				if err := r.reopen(ctx, s, damaged.Object); err != nil {
					return err
				}
			}
		}
	}
}

// reopen deletes a damaged object and its entry's manifest. An object that the coordinator can
// read is left alone: the fault then lies with a worker's view of the store.
func (r *run) reopen(ctx context.Context, s *stage, object string) error {
	err := shard.Verify(ctx, r.store, object)
	if _, damaged := errors.AsType[*shard.Damaged](err); !damaged {
		return err
	}
	s.ready = false
	if err := r.store.Delete(ctx, s.object(shard.ManifestName)); err != nil {
		return err
	}
	return r.store.Delete(ctx, object)
}
