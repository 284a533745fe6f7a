package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/sneq/sneq/internal/queue"
	"github.com/sneq/sneq/internal/task"
)

// maxLosses is how often one round of forces may lose workers. Without a bound, blocks that
// are too large for the workers would crash each new one for ever.
const maxLosses = 10

// Remote is the executor that hands tasks to the workers of a NATS server.
// It serves one job at a time.
type Remote struct {
	conn   *queue.Conn
	roster *roster
	// reads has the rows that each run of blocks reads, as its worker told.
	reads sync.Map
}

// NewRemote returns an executor over the workers of a pool. A job fails once it has had no
// worker for as long as patience. The executor must be closed.
func NewRemote(conn *queue.Conn, pool string, patience time.Duration, log *slog.Logger) *Remote {
	return &Remote{conn: conn, roster: newRoster(conn, pool, patience, log)}
}

// Close stops looking for workers.
func (r *Remote) Close() { r.roster.close() }

// Run implements task.Executor, through the work queue.
func (r *Remote) Run(ctx context.Context, tasks []task.Task, done func(i int, r task.Result)) (err error) {
	messages := make([][]byte, len(tasks))
	for i, t := range tasks {
		if messages[i], err = task.Encode(t); err != nil {
			return err
		}
	}
	staffed, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(r.roster.watch(staffed, false)) }()
	err = r.conn.Submit(staffed, r.roster.pool, messages, func(i int, reply []byte) error {
		result, _, err := task.DecodeReply(reply)
		if err == nil {
			done(i, result)
		}
		return err
	})
	if err != nil && staffed.Err() != nil {
		return cmp.Or(ctx.Err(), context.Cause(staffed))
	}
	return err
}

// A share is a run of blocks, and the worker that is asked for it.
type share struct {
	worker     string
	first, end int
}

// divide gives each worker a run of the blocks in step with its threads. It is only a hint to the
// workers' caches: any of them can answer for any block.
func divide(workers []queue.Peer, first, end int) (shares []share) {
	total, before := 0, 0
	for _, w := range workers {
		total += max(w.Threads, 1)
	}
	for _, w := range workers {
		lo := first + (end-first)*before/total
		before += max(w.Threads, 1)
		if hi := first + (end-first)*before/total; hi > lo {
			shares = append(shares, share{w.ID, lo, hi})
		}
	}
	return shares
}

// Forces implements task.Executor, by request and reply. If a worker is lost, the round is asked of the rest.
func (r *Remote) Forces(ctx context.Context, f task.Forces, y []float32, sums *task.Sums, meanwhile func()) error {
	sums.Resize(f)
	meanwhile = sync.OnceFunc(meanwhile)
	for range maxLosses {
		workers, err := r.roster.await(ctx)
		if err != nil {
			return err
		}
		shares := divide(workers, f.First, f.End)
		parts, failures := make([]task.Sums, len(shares)), make([]error, len(shares))
		var calls sync.WaitGroup
		for i, s := range shares {
			var narrowed task.Forces
			narrowed, parts[i] = sums.Part(f, s.first, s.end)
			calls.Go(func() { failures[i] = r.ask(ctx, s.worker, narrowed, y, &parts[i]) })
		}
		meanwhile()
		calls.Wait()

		lost := false
		for i, err := range failures {
			sums.Traffic.Bytes += parts[i].Traffic.Bytes
			sums.Traffic.Requests += parts[i].Traffic.Requests
			if errors.Is(err, queue.ErrPeerLost) {
				r.roster.drop(shares[i].worker)
				r.reads.Delete(shares[i].worker)
				lost = true
			} else if err != nil {
				return err
			}
		}
		if !lost {
			return nil
		}
	}
	return fmt.Errorf("one round of forces lost its workers %d times; look in the workers' logs for a crash or a lack of memory", maxLosses)
}

// ask sends a worker the positions that its blocks read, and fills sums from the answer.
func (r *Remote) ask(ctx context.Context, worker string, f task.Forces, y []float32, sums *task.Sums) error {
	call := func(message []byte, err error) ([]byte, error) {
		if err == nil {
			message, err = r.conn.Call(ctx, worker, message)
		}
		if err != nil {
			return nil, err
		}
		result, body, err := task.DecodeReply(message)
		sums.Traffic.Bytes += result.Traffic.Bytes
		sums.Traffic.Requests += result.Traffic.Requests
		return body, err
	}
	known, _ := r.reads.Load(worker)
	reads, _ := known.(workerReads)
	if run := fmt.Sprint(f.P.Prefix, f.First, f.End, f.Exact); reads.run != run {
		set, err := call(task.Encode(task.Call{Forces: f, Reads: true}))
		if err != nil {
			return err
		}
		reads = workerReads{run, task.RowSet(set).Rows()}
		if len(reads.rows) == 0 || int(reads.rows[len(reads.rows)-1]) >= f.P.Rows {
			return fmt.Errorf("worker %s asked for rows that the map does not have", worker)
		}
		r.reads.Store(worker, reads)
	}
	body, err := call(task.EncodePositions(f, y, reads.rows))
	if err != nil {
		return err
	}
	return sums.SetBody(body)
}

type workerReads struct {
	run  string
	rows []uint32
}
