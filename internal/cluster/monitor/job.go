package monitor

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/job"
)

// A Job follows a coordinator's progress.
type Job struct {
	monitor   *Monitor
	iteration prometheus.Gauge
	progress  atomic.Pointer[job.Progress]
}

// Job adds a job's metrics.
func (m *Monitor) Job() *Job {
	j := &Job{monitor: m, iteration: m.metrics.NewGauge(prometheus.GaugeOpts{
		Name: "sneq_iteration", Help: "The iteration that the latest descent has reached.",
	})}
	j.progress.Store(&job.Progress{Stage: starting})
	ratio := prometheus.NewDesc("sneq_stage_progress_ratio", "The share of the current step that is done.", []string{"stage", "step"}, nil)
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		p := j.progress.Load()
		done := min(float64(p.Done)/float64(max(p.Total, 1)), 1)
		out <- prometheus.MustNewConstMetric(ratio, prometheus.GaugeValue, done, p.Stage, p.Step)
	}))
	return j
}

// Progress records how far the job has got.
func (j *Job) Progress(p job.Progress) {
	j.progress.Store(&p)
	if p.Step == "iterations" {
		j.iteration.Set(float64(p.Done))
	}
}

// Describe shows the job to sneq status for as long as conn is open, and counts its pool's workers at each scrape.
func (j *Job) Describe(conn *queue.Conn, about JobStatus) error {
	j.monitor.metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "sneq_workers", Help: "Workers that answer and can take the job.",
	}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), checkTime)
		defer cancel()
		peers, _ := conn.Peers(ctx)
		return float64(len(slices.DeleteFunc(peers, func(p queue.Peer) bool { return !slices.Contains(p.Pools, about.Pool) })))
	})
	process := thisProcess()
	return conn.Describe(func() any {
		status, p := about, j.progress.Load()
		status.Process, status.Stage, status.Step, status.Done, status.Total = process(), p.Stage, p.Step, p.Done, p.Total
		return Status{Jobs: []JobStatus{status}}
	})
}
