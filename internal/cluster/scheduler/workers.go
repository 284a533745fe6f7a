package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/task"
)

const (
	// quietBeats is how long a job goes without workers before it says so.
	quietBeats = 3
	// absentBeats is how long a worker stays listed without answering discovery. A busy one may answer late.
	absentBeats = 15
	// suspendBeats is how long a slow or failing worker is first set aside. It doubles each time.
	suspendBeats = 60
	// hopelessBeats is how long a job waits for another worker when all that answer have been dismissed.
	hopelessBeats = 10
)

// A workerList lists the live workers of a pool.
type workerList struct {
	conn     *queue.Conn
	pool     string
	kind     string // of the pool's workers, in words
	patience time.Duration
	log      *slog.Logger

	mu      sync.Mutex
	members map[string]*member
	seen    time.Time // when a worker of the pool last answered
	others  string    // what the workers outside the pool run
	told    map[string]bool
	// dismissed has why each worker that cannot serve this job is set aside for all of it.
	dismissed map[string]string
	// unfit names one of those that answered last, with the reason.
	unfit string
}

type member struct {
	queue.Peer
	seen        time.Time // zero once a call has lost it, until it answers again
	suspended   time.Time // until when
	suspensions int
}

func newWorkerList(ctx context.Context, conn *queue.Conn, pool, kind string, patience time.Duration, log *slog.Logger) *workerList {
	r := &workerList{
		conn: conn, pool: pool, kind: kind, patience: patience, log: log,
		members: map[string]*member{}, told: map[string]bool{}, dismissed: map[string]string{},
	}
	go func() {
		for ticks := time.Tick(conn.Beat()); ctx.Err() == nil; <-ticks {
			if peers, err := conn.Peers(ctx); err == nil {
				r.update(peers)
			}
		}
	}()
	return r
}

func (r *workerList) update(peers []queue.Peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.others, r.unfit = "", ""
	for _, p := range peers {
		if !slices.Contains(p.Pools, r.pool) {
			unlike := fmt.Sprintf("runs %s, and the job needs %s",
				task.DescribePool(p.About["version"], p.About["kernels"], p.About["store"]), r.kind)
			r.others = fmt.Sprintf("worker %s declines this job: it %s", p.ID, unlike)
			if !r.told[unlike] {
				r.told[unlike] = true
				r.log.Info(r.others)
			}
			continue
		}
		if why := r.dismissed[p.ID]; why != "" {
			r.unfit = why
			continue
		}
		m := r.members[p.ID]
		if m == nil {
			m = &member{}
			r.members[p.ID] = m
		}
		if p.Draining && !m.Draining {
			r.log.Info("worker draining; its blocks go to the others", "id", p.ID)
		} else if !p.Draining && m.seen.IsZero() {
			r.log.Info("worker found", "id", p.ID, "threads", p.Threads)
		}
		p.Draining = p.Draining || m.Draining // answers may come out of order
		m.Peer, m.seen = p, time.Now()
		if !p.Draining {
			r.seen = m.seen
		}
	}
}

func (r *workerList) drop(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[id]; !m.seen.IsZero() {
		m.seen = time.Time{}
		r.log.Warn("worker lost; its blocks go to the others", "id", id)
	}
}

// suspend sets a worker aside for a while, and says why.
func (r *workerList) suspend(id, why string, attributes ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[id]; time.Now().After(m.suspended) {
		m.suspended = time.Now().Add(suspendBeats * r.conn.Beat() << min(m.suspensions, 10))
		m.suspensions++
		r.log.Warn(why, append([]any{"id", id}, attributes...)...)
	}
}

// dismiss sets a worker aside for the rest of the job, and says why.
func (r *workerList) dismiss(id, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dismissed[id] == "" {
		r.dismissed[id] = fmt.Sprintf("worker %s is set aside: %s", id, reason)
		r.log.Warn(r.dismissed[id])
	}
}

// list returns the workers that should have blocks, by ID. Those that are suspended serve only if there are no others.
func (r *workerList) list() []queue.Peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	var fit, suspended []queue.Peer
	for _, m := range r.members {
		switch {
		case m.Draining || r.dismissed[m.ID] != "" || time.Since(m.seen) > absentBeats*r.conn.Beat():
		case time.Now().Before(m.suspended):
			suspended = append(suspended, m.Peer)
		default:
			fit = append(fit, m.Peer)
		}
	}
	if fit == nil {
		fit = suspended
	}
	slices.SortFunc(fit, func(a, b queue.Peer) int { return strings.Compare(a.ID, b.ID) })
	return fit
}

func (r *workerList) hasOther(id string) bool {
	return slices.ContainsFunc(r.list(), func(p queue.Peer) bool { return p.ID != id })
}

func (r *workerList) threads(id string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(r.members[id].Threads, 1)
}

func (r *workerList) host(id string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.members[id].Host
}

// watch says what the job is waiting for when no worker answers, and returns an error once its
// patience runs out or ctx ends. If untilListed is set, it returns nil as soon as there is a worker.
func (r *workerList) watch(ctx context.Context, untilListed bool) error {
	since, warned, beat := time.Now(), false, r.conn.Beat()
	awake := since
	for ticks := time.Tick(10 * time.Millisecond); !untilListed || r.list() == nil; {
		// While this process was frozen, as by Ctrl-Z, it could hear no worker.
		now := time.Now()
		if gap := now.Sub(awake); gap > beat {
			since = since.Add(gap - beat)
		}
		awake = now
		r.mu.Lock()
		unfit := r.unfit
		advice := cmp.Or(unfit, r.others, "start one with: sneq worker --nats URL --store STORE")
		if r.seen.After(since) {
			since, warned = r.seen, false
		}
		r.mu.Unlock()
		if r.conn.Away() {
			advice = "NATS is out of reach, so check that nats-server is running"
		}
		switch waited := now.Sub(since); {
		case unfit != "" && waited > min(hopelessBeats*beat, max(r.patience, 2*beat)):
			return fmt.Errorf("no worker can serve this job, so the fault may be on the coordinator's side; %s", unfit)
		case waited > max(r.patience, 2*beat):
			return fmt.Errorf("no worker answered for %s (--wait-for-workers); %s", r.patience, advice)
		case waited > quietBeats*beat && !warned && unfit == "":
			warned = true
			r.log.Warn(fmt.Sprintf("waiting up to %s for a worker; %s", r.patience, advice))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
