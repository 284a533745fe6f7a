package queue_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"
)

func TestDrainingWorkerFinishesItsTaskAndTakesNoOther(t *testing.T) {
	r := shared(t, patient)
	r.drain = time.Hour
	g := newGate()
	w := r.serve(1, g.handle)
	job := r.submit(r.ctx, r.conn, 5)
	receive(r, g.entered)
	stopped := background(w.stop)
	r.eventually("the worker says that it is draining", func() bool { return r.peer(w).Draining })
	close(g.open)
	must(t, receive(r, stopped))
	var others atomic.Int32
	r.serve(1, func(_ context.Context, request []byte) ([]byte, error) {
		others.Add(1)
		return request, nil
	})
	must(t, receive(r, job))
	if len(g.entered) > 0 || len(g.cancelled) > 0 || others.Load() != 4 {
		t.Errorf("it took %d more tasks, cancelled %d and left %d of 4", len(g.entered), len(g.cancelled), others.Load())
	}
}

func TestDrainEndsAtItsTimeout(t *testing.T) {
	r := shared(t, patient)
	r.drain = 100 * time.Millisecond
	g := newGate()
	w := r.serve(1, g.handle)
	job := r.submit(r.ctx, r.conn, 1)
	receive(r, g.entered)
	must(t, receive(r, background(w.stop)))
	r.serve(1, echo)
	must(t, receive(r, job))
}

func TestOneBrokenWorkerEndsNoJob(t *testing.T) {
	r := shared(t, patient)
	g, failed := newGate(), make(chan struct{}, 1000)
	r.serve(1, g.handle)
	job := r.submit(r.ctx, r.conn, 20)
	receive(r, g.entered)
	r.serve(1, func(context.Context, []byte) ([]byte, error) {
		failed <- struct{}{}
		return nil, errors.New("no store here")
	})
	for range 5 {
		receive(r, failed)
	}
	close(g.open)
	must(t, receive(r, job))
}
