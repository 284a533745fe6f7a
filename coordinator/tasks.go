package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
)

// inFlight is how many small store requests the coordinator makes at once.
const inFlight = 8

func (r *run) meter(t store.Traffic) {
	r.current.cost.StoreBytes += t.Bytes
	r.current.cost.StoreRequests += t.Requests
}

// each runs a task once for each block of a table, and returns the results in block order.
func (r *run) each(ctx context.Context, step string, blocks int, work task.Work) ([]task.Result, error) {
	tasks := make([]task.Task, blocks)
	for block := range tasks {
		tasks[block] = task.Task{Block: block, Work: work}
	}
	results := make([]task.Result, blocks)
	return results, r.submit(ctx, step, tasks, func(i int, result task.Result) { results[i] = result })
}

// fill runs a task for each block of out that an interrupted run has not already written.
func (r *run) fill(ctx context.Context, step string, out task.Table, work task.Work) error {
	tasks, err := r.unwritten(ctx, out, func(int) task.Work { return work })
	if err != nil {
		return err
	}
	return r.submit(ctx, step, tasks, func(int, task.Result) {})
}

func (r *run) unwritten(ctx context.Context, out task.Table, work func(block int) task.Work) (tasks []task.Task, err error) {
	present, err := r.store.List(ctx, out.Prefix)
	written := map[string]bool{}
	for _, object := range present {
		written[object.Name] = true
	}
	for block := range out.Blocks() {
		if !written[out.Object(block)] {
			tasks = append(tasks, task.Task{Block: block, Work: work(block)})
		}
	}
	return tasks, err
}

func (r *run) submit(ctx context.Context, step string, tasks []task.Task, finished func(i int, result task.Result)) error {
	if len(tasks) == 0 {
		return nil
	}
	for i := range tasks {
		tasks[i].Kernels = r.kernels.Name()
	}
	done := 0
	r.progress(step, done, len(tasks))
	return r.Executor.Run(ctx, tasks, func(i int, result task.Result) {
		finished(i, result)
		r.meter(result.Traffic)
		r.current.cost.Tasks++
		done++
		r.progress(step, done, len(tasks))
	})
}

func oddRows(results []task.Result) (total int) {
	for _, result := range results {
		total += result.OddRows
	}
	return total
}

// concurrently makes n store requests, a few at a time.
func concurrently(n int, request func(i int) error) error {
	return par.NewPool(inFlight).Try(n, request)
}
