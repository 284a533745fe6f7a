package graph

import (
	"time"

	"github.com/sneq/sneq/internal/job"
)

// Charge does some work for a stage, and adds its time and traffic to the stage's cost.
func (r *Runner) Charge(s Ref, work func(*Env) error) error {
	n := s.node()
	start, before := time.Now(), r.Store.Traffic()
	err := work(&Env{
		Store: r.Store, Blocking: n.blocking, Pool: r.Pool, Kernels: r.Kernels, Log: r.config.Log, Notes: r.Notes,
		executor: r.config.Executor, progress: r.config.Progress, cost: &n.cost, jobScratch: r.pin.Scratch(),
	})
	after := r.Store.Traffic()
	n.cost.Seconds += time.Since(start).Seconds()
	n.cost.StoreBytes += after.Bytes - before.Bytes
	n.cost.StoreRequests += after.Requests - before.Requests
	return err
}

// Costs returns what each of the current map's stages has cost.
func (r *Runner) Costs() (costs []job.Stage) {
	for _, n := range r.nodes {
		costs = append(costs, n.cost)
	}
	return costs
}

// ClearInputCosts has the inputs count as reused, so that only one of a job's maps reports reading them.
func (r *Runner) ClearInputCosts() {
	for _, n := range r.nodes[:r.inputs] {
		n.cost = job.Stage{Name: n.cost.Name, Key: n.cost.Key, Cached: true}
	}
}
