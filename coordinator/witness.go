package coordinator

import (
	"context"
	"errors"

	"github.com/sneq/sneq/internal/storage/store"
)

// A witness is an object that only the job's own store has. A location cannot tell stores apart: on another machine the
// same path may be another folder, and the same bucket may be on another server. Even a copy of the store would not do,
// since a worker would write its results there. So workers look for the witness before they take a job's work.
type witness struct {
	store store.Store
	name  string // empty if there is none
}

// errNoWitness says that a worker was right to miss the witness, and that the work should be offered again without one.
var errNoWitness = errors.New("the store has lost the job's pin")

// offerWitness has workers on NATS look for the job's pin.
func (r *run) offerWitness() {
	if remote, ok := r.Executor.(*Remote); ok {
		remote.witness.Store(&witness{r.Store, r.pin.Name()})
	}
}

// declined sets aside a worker that did not find the witness, provided that the coordinator does.
// A job may have failed to write its pin, and any part of a store may be deleted under it.
func (r *Remote) declined(ctx context.Context, worker, reason string) error {
	if w := r.witness.Load(); w.name != "" {
		_, err := w.store.Get(ctx, w.name)
		if err == nil {
			r.roster.dismiss(worker, reason)
			return nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		r.witness.Store(&witness{})
	}
	return errNoWitness
}
