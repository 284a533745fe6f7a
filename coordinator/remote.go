package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// Remote is the executor that hands tasks to the workers of a NATS server.
// It serves one job at a time.
type Remote struct {
	conn    *queue.Conn
	roster  *roster
	crew    *crew // of the latest descent
	witness atomic.Pointer[witness]
	life    context.Context
	end     func()
}

// NewRemote returns an executor over the workers of a pool, whose kind, from task.Kind, is for messages.
// A job fails once it has had no worker for as long as patience. The executor must be closed.
func NewRemote(conn *queue.Conn, pool, kind string, patience time.Duration, log *slog.Logger) *Remote {
	life, end := context.WithCancel(context.Background())
	r := &Remote{conn: conn, roster: newRoster(life, conn, pool, kind, patience, log), life: life, end: end}
	r.witness.Store(&witness{})
	return r
}

// Close stops looking for workers, and any loading that it asked of them.
func (r *Remote) Close() { r.end() }

// Run implements task.Executor, through the work queue.
func (r *Remote) Run(ctx context.Context, tasks []task.Task, done func(i int, r task.Result)) error {
	staffed, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(r.roster.watch(staffed, false)) }()
	finished := make([]bool, len(tasks))
	err := errNoWitness
	for errors.Is(err, errNoWitness) {
		err = r.submit(staffed, tasks, finished, done)
	}
	if err != nil && staffed.Err() != nil {
		return cmp.Or(ctx.Err(), context.Cause(staffed))
	}
	return err
}

// submit runs the tasks that are not finished, and marks them so.
func (r *Remote) submit(ctx context.Context, tasks []task.Task, finished []bool, done func(i int, r task.Result)) error {
	batch := queue.Batch{Pool: r.roster.pool, Declined: func(worker, reason string) error { return r.declined(ctx, worker, reason) }}
	var indices []int
	for i, t := range tasks {
		if finished[i] {
			continue
		}
		message, err := task.Encode(nil, t, []byte(r.witness.Load().name))
		if err != nil {
			return err
		}
		batch.Tasks, indices = append(batch.Tasks, message), append(indices, i)
	}
	batch.Done = func(i int, reply []byte) error {
		result, _, err := task.DecodeReply(reply)
		if err == nil {
			finished[indices[i]] = true
			done(indices[i], result)
		}
		return err
	}
	return r.conn.Submit(ctx, batch)
}

// Forces implements task.Executor, by request and reply.
func (r *Remote) Forces(ctx context.Context, f task.Forces, y []float32, sums *task.Sums, meanwhile func()) error {
	sums.Resize(f)
	if of := f.Blocks(); r.crew == nil || r.crew.of != of {
		if r.crew != nil {
			r.crew.disband()
		}
		r.crew = r.newCrew(of, f.End-f.First)
	}
	gathering := round{
		crew: r.crew, f: f, y: y, sums: sums, done: make([]bool, f.End-f.First),
		asked: map[share]bool{}, answers: make(chan answer), losers: map[int][]string{}, failures: map[int]int{},
		clock: clock{map[share]time.Time{}, map[share]time.Duration{}},
	}
	ended := make(chan error, 1)
	go func() { ended <- gathering.run(ctx) }()
	meanwhile()
	return <-ended
}

// A reply is what one or more calls brought back.
type reply struct {
	body    []byte
	traffic store.Traffic
}

// call receives the reply in the message's own memory.
func (r *Remote) call(ctx context.Context, worker string, message []byte, got *reply) error {
	message, err := r.conn.Call(ctx, worker, message, message)
	if err != nil {
		return err
	}
	result, body, err := task.DecodeReply(message)
	got.body = body
	got.traffic.Bytes += result.Traffic.Bytes
	got.traffic.Requests += result.Traffic.Requests
	return err
}

// narrow returns f for the share's blocks alone.
func (s share) narrow(f task.Forces) task.Forces {
	f.First, f.End = f.First+s.first, f.First+s.end
	return f
}

// A route is what the calls for one share have in common. Only one of them is under way at a time.
type route struct {
	rows    []uint32 // those whose positions the share reads
	trail   task.Trail
	message []byte
}

// route asks a share's worker, only once, which rows it reads.
func (c *crew) route(ctx context.Context, s share, f task.Forces, got *reply) (*route, error) {
	if known, ok := c.routes.Load(s); ok {
		return known.(*route), nil
	}
	message, err := task.Encode(nil, task.Call{Forces: s.narrow(f), Reads: true}, []byte(c.witness.Load().name))
	if err == nil {
		err = c.call(ctx, s.worker, message, got)
	}
	if err != nil {
		return nil, err
	}
	r := &route{rows: task.RowSet(got.body).Rows()}
	if len(r.rows) == 0 || int(r.rows[len(r.rows)-1]) >= f.P.Rows {
		return nil, fmt.Errorf("worker %s asked for rows that the map does not have", s.worker)
	}
	c.routes.Store(s, r)
	return r, nil
}

// ask sends a worker the positions that a share reads, and returns the sums, which last until it is asked again.
func (c *crew) ask(ctx context.Context, s share, f task.Forces, y []float32) (got reply, err error) {
	r, err := c.route(ctx, s, f, &got)
	if err != nil {
		return got, err
	}
	for _, whole := range []bool{false, true} {
		if r.message, err = r.trail.Encode(r.message, s.narrow(f), y, r.rows, whole); err == nil {
			err = c.call(ctx, s.worker, r.message, &got)
		}
		if !errors.Is(err, task.ErrOffTrail) {
			break
		}
	}
	return got, err
}
