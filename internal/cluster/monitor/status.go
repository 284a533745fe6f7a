package monitor

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/version"
)

// The states of a process.
const (
	starting = "starting"
	idle     = "idle"
	busy     = "busy"
	draining = "draining"
)

// Status lists jobs and workers, oldest first. Each process answers a survey with a Status of its own.
type Status struct {
	Jobs    []JobStatus    `json:"jobs"`
	Workers []WorkerStatus `json:"workers"`
}

// Process is what jobs and workers have in common.
type Process struct {
	Host    string `json:"host"`
	Version string `json:"version"`
	// Age is in seconds by the process's own clock.
	Age int64 `json:"age_seconds"`
}

// JobStatus describes a running job.
type JobStatus struct {
	Source string `json:"source"`
	Process
	Kernels string `json:"kernels"`
	Store   string `json:"store"`
	Pool    string `json:"pool"`
	Stage   string `json:"stage"`
	Step    string `json:"step"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	// Workers counts those that can take the job. Without any, WaitsFor says what kind it needs.
	Workers  int    `json:"workers"`
	WaitsFor string `json:"waits_for,omitempty"`
}

// WorkerStatus describes a worker. Its State is idle, busy or draining.
type WorkerStatus struct {
	ID string `json:"id"`
	Process
	Kernels []string `json:"kernels"`
	Store   string   `json:"store"`
	Pools   []string `json:"pools"`
	Threads int      `json:"threads"`
	State   string   `json:"state"`
}

// thisProcess returns a function that describes this process, with its age counted from now.
func thisProcess() func() Process {
	host, _ := os.Hostname()
	start := time.Now()
	return func() Process { return Process{host, version.String(), int64(time.Since(start).Seconds())} }
}

// Survey asks every job and worker on a server for its status.
func Survey(ctx context.Context, conn *queue.Conn) (Status, error) {
	answers, err := conn.Survey(ctx)
	all := Status{Jobs: []JobStatus{}, Workers: []WorkerStatus{}}
	for _, answer := range answers {
		var one Status
		if json.Unmarshal(answer, &one) == nil {
			all.Jobs, all.Workers = append(all.Jobs, one.Jobs...), append(all.Workers, one.Workers...)
		}
	}
	for i := range all.Jobs {
		j := &all.Jobs[i]
		for _, w := range all.Workers {
			if w.State != draining && slices.Contains(w.Pools, j.Pool) {
				j.Workers++
			}
		}
		if j.Workers == 0 {
			j.WaitsFor = "a worker of " + task.DescribePool(j.Version, j.Kernels, j.Store)
		}
	}
	slices.SortFunc(all.Jobs, func(a, b JobStatus) int { return cmp.Or(cmp.Compare(b.Age, a.Age), cmp.Compare(a.Source, b.Source)) })
	slices.SortFunc(all.Workers, func(a, b WorkerStatus) int { return cmp.Or(cmp.Compare(b.Age, a.Age), cmp.Compare(a.ID, b.ID)) })
	return all, err
}
