package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sneq/sneq/internal/queue"
)

const (
	discoverEvery = time.Second
	// quietTime is how long a job goes without workers before it says so.
	quietTime = 3 * time.Second
)

// A roster lists the live workers of a pool. Discovery only adds to it, since a busy worker may
// answer late. A worker leaves when a call to it fails.
type roster struct {
	pool     string
	patience time.Duration
	log      *slog.Logger
	close    func()

	mu      sync.Mutex
	workers map[string]queue.Peer
	seen    time.Time // when a worker of the pool last answered
	others  string    // what the workers outside the pool run
}

func newRoster(conn *queue.Conn, pool string, patience time.Duration, log *slog.Logger) *roster {
	ctx, cancel := context.WithCancel(context.Background())
	r := &roster{pool: pool, patience: patience, log: log, close: cancel, workers: map[string]queue.Peer{}}
	go func() {
		for ticks := time.Tick(discoverEvery); ctx.Err() == nil; <-ticks {
			if peers, err := conn.Peers(ctx); err == nil {
				r.update(peers)
			}
		}
	}()
	return r
}

func (r *roster) update(peers []queue.Peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.others = ""
	for _, p := range peers {
		if !slices.Contains(p.Pools, r.pool) {
			r.others = fmt.Sprintf("worker %s cannot take this job: it runs sneq %s with kernels %s on store %s",
				p.ID, p.About["version"], p.About["kernels"], p.About["store"])
			continue
		}
		if _, known := r.workers[p.ID]; !known {
			r.log.Info("worker found", "id", p.ID, "threads", p.Threads)
		}
		r.workers[p.ID], r.seen = p, time.Now()
	}
}

func (r *roster) drop(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.workers, id)
	r.log.Warn("worker lost; its blocks go to the others", "id", id)
}

func (r *roster) list() []queue.Peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.workers), func(a, b queue.Peer) int { return strings.Compare(a.ID, b.ID) })
}

// await returns the workers, once there are any.
func (r *roster) await(ctx context.Context) ([]queue.Peer, error) {
	if workers := r.list(); len(workers) > 0 {
		return workers, ctx.Err()
	}
	err := r.watch(ctx, true)
	return r.list(), err
}

// watch says what the job is waiting for when no worker answers, and returns an error once its
// patience runs out or ctx ends. If untilListed is set, it returns nil as soon as there is a worker.
func (r *roster) watch(ctx context.Context, untilListed bool) error {
	since, warned := time.Now(), false
	for ticks := time.Tick(10 * time.Millisecond); ; {
		r.mu.Lock()
		listed, others := len(r.workers) > 0, r.others
		if r.seen.After(since) {
			since, warned = r.seen, false
		}
		r.mu.Unlock()
		advice := cmp.Or(others, "start one with: sneq worker --nats URL --store STORE")
		switch waited := time.Since(since); {
		case listed && untilListed:
			return nil
		case waited > max(r.patience, 2*discoverEvery):
			return fmt.Errorf("no worker answered for %s (--wait-for-workers); %s", r.patience, advice)
		case waited > quietTime && !warned:
			warned = true
			r.log.Warn(fmt.Sprintf("waiting up to %s for a worker; %s", r.patience, advice))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
