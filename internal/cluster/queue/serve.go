package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// Handler answers one task or call, and should stop soon after ctx ends. It may build its result in
// request's memory, and must keep neither.
type Handler func(ctx context.Context, request []byte) ([]byte, error)

// Declined is a Handler's error when the work is sound, but not for this worker. Its text is the reason.
type Declined string

func (d Declined) Error() string { return string(d) }

func isDeclined(err error) bool {
	_, ok := errors.AsType[Declined](err)
	return ok
}

// Service describes a worker.
type Service struct {
	// Pools names the pools whose tasks it takes, the likeliest first.
	Pools []string
	// Threads is how many tasks of each pool it runs at once. Calls are not limited.
	Threads int
	// About is shown to coordinators by Peers.
	About map[string]string
	// Task answers Submit, and Call answers Call.
	Task, Call Handler
	// Drain is how long it may go on with the work in hand once it is told to stop.
	Drain time.Duration
	// Ready, if set, is called once the worker can be discovered.
	Ready func()
}

// worker is one call of Serve.
type worker struct {
	*Conn
	id      string
	service Service
	// The rest of the process may stop with the worker, so a failure while it is stopping is not the work's own.
	stopping func() bool
	busy     atomic.Int64              // the tasks in hand
	called   atomic.Pointer[time.Time] // when a caller was last heard
	holders  sync.WaitGroup            // goroutines that owe someone an answer
	handlers sync.WaitGroup            // running handlers, which may outlive their holders
}

// Serve answers tasks and calls until ctx ends, and then drains. At last it cancels any handlers,
// hands their tasks back, gives them a moment to return, and returns nil.
func (c *Conn) Serve(ctx context.Context, s Service) error {
	if s.Threads < 1 {
		return fmt.Errorf("a worker needs at least one thread, not %d", s.Threads)
	}
	for _, pool := range s.Pools {
		if err := checkToken("pool", pool); err != nil {
			return err
		}
	}
	// The other pools follow as they are fetched from, so an account with room for one consumer can still be served.
	if len(s.Pools) > 0 {
		err := c.persist(ctx, func() error {
			_, err := c.ensure(ctx, s.Pools[0])
			return err
		})
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
	}
	w := &worker{Conn: c, id: rand.Text(), service: s, stopping: func() bool { return ctx.Err() != nil }}
	// Work ends only after fetching has, or a task handed back could come straight here again.
	work, endWork := context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		endWork()
		w.settle()
	}()
	if err := w.answerCalls(work); err != nil {
		return fmt.Errorf("listen for calls: %w", err)
	}
	host, _ := os.Hostname()
	self := Peer{ID: w.id, Host: host, Pools: s.Pools, Threads: s.Threads, About: s.About}
	announcement, err := c.announce(self)
	if err != nil {
		return fmt.Errorf("announce the worker: %w", err)
	}

	fetching, endFetching := context.WithCancel(work)
	var fetchers sync.WaitGroup
	defer func() {
		_ = announcement.Stop()
		endFetching()
		fetchers.Wait()
		w.drain(self)
	}()
	for _, pool := range s.Pools {
		fetchers.Go(func() { w.fetchTasks(fetching, work, pool) })
	}
	if len(s.Pools) > 0 {
		fetchers.Go(func() { c.awaitNodes(fetching, s.Pools[0]) })
	}
	// After a round trip the server knows the subscriptions. If it is away, reconnecting sends them.
	_ = c.nc.FlushTimeout(c.timing.lost)
	if s.Ready != nil {
		s.Ready()
	}
	for sleep(ctx, c.timing.beat) {
		if c.nc.IsClosed() {
			return errors.Join(nats.ErrConnectionClosed, c.nc.LastError())
		}
	}
	return nil
}

// drain waits, for as long as the service allows, until the tasks in hand are done and callers have
// stopped calling. It tells them through discovery, so that they can first ready another worker.
func (w *worker) drain(self Peer) {
	wanted := func() bool {
		called := w.called.Load()
		return !w.nc.IsClosed() && (w.busy.Load() > 0 || called != nil && time.Since(*called) < 3*w.timing.beat)
	}
	if w.service.Drain <= 0 || !wanted() {
		return
	}
	w.log.Info("draining: finishing the work in hand", "tasks", w.busy.Load(), "timeout", w.service.Drain)
	self.Draining = true
	if announcement, err := w.announce(self); err == nil {
		defer func() { _ = announcement.Stop() }()
	}
	allowed, cancel := context.WithTimeout(context.Background(), w.service.Drain)
	defer cancel()
	for wanted() {
		if !sleep(allowed, w.timing.beat/20) {
			return
		}
	}
}

// settle sends the last answers, and waits briefly for cancelled handlers.
func (w *worker) settle() {
	w.holders.Wait()
	if w.nc.IsConnected() {
		_ = w.nc.FlushTimeout(w.timing.beat)
	}
	idle, stop := context.WithCancel(context.Background())
	go func() {
		w.handlers.Wait()
		stop()
	}()
	sleep(idle, w.timing.beat)
}

// outcome is what a handler returned.
type outcome struct {
	result []byte
	err    error
}

// start runs a handler in the background, and turns a panic into an error.
func (w *worker) start(ctx context.Context, handler Handler, request []byte) <-chan outcome {
	done := make(chan outcome, 1)
	w.handlers.Go(func() {
		var o outcome
		defer func() {
			if cause := recover(); cause != nil {
				w.log.Error("a handler panicked", "cause", cause, "stack", string(debug.Stack()))
				o.err = fmt.Errorf("the worker panicked: %v", cause)
			}
			done <- o
		}()
		o.result, o.err = handler(ctx, request)
	})
	return done
}

// errorText returns as much of err's text as fits a message.
func (c *Conn) errorText(err error) []byte {
	text := []byte(err.Error())
	return text[:min(len(text), c.limit())]
}
