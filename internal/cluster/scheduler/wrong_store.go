package scheduler

import (
	"context"
	"errors"

	"github.com/sneq/sneq/internal/storage/store"
)

// A marker is an object that only the job's own store has. A location cannot tell stores apart: on another machine the
// same path may be another folder, and the same bucket may be on another server. Even a copy of the store would not do,
// since a worker would write its results there. So workers look for the marker before they take a job's work.
type marker struct {
	store store.Store
	name  string // empty if there is none
}

// errNoMarker says that a worker was right to miss the marker, and that the work should be offered again without one.
var errNoMarker = errors.New("the store has lost the job's pin")

// SetMarker has workers look for an object of the job's store, such as its pin, before they take its work.
func (e *Executor) SetMarker(s store.Store, name string) { e.marker.Store(&marker{s, name}) }

// declined sets aside a worker that did not find the marker, provided that the coordinator does.
// A job may have failed to write its pin, and any part of a store may be deleted under it.
func (e *Executor) declined(ctx context.Context, worker, reason string) error {
	if w := e.marker.Load(); w.name != "" {
		_, err := w.store.Get(ctx, w.name)
		if err == nil {
			e.workers.dismiss(worker, reason)
			return nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			return err
		}
		e.marker.Store(&marker{})
	}
	return errNoMarker
}
