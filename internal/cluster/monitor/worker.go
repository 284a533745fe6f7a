package monitor

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sneq/sneq/internal/cluster/queue"
)

// lull is how long a worker still counts as busy, since it rests between any two rounds of a descent.
const lull = 2 * time.Second

// A Worker counts a worker's work.
type Worker struct {
	stopping     func() bool
	tasks, calls *prometheus.CounterVec
	seconds      prometheus.Counter
	running      atomic.Int64
	finished     atomic.Pointer[time.Time]
}

// Worker adds a worker's metrics.
func (m *Monitor) Worker() *Worker {
	w := &Worker{
		stopping: m.stopping,
		tasks: m.metrics.NewCounterVec(
			prometheus.CounterOpts{Name: "sneq_tasks_total", Help: "Stage tasks that have ended."}, []string{"kind", "outcome"}),
		calls: m.metrics.NewCounterVec(
			prometheus.CounterOpts{Name: "sneq_force_calls_total", Help: "Calls for force sums that have ended."}, []string{"outcome"}),
		seconds: m.metrics.NewCounter(prometheus.CounterOpts{Name: "sneq_work_seconds_total", Help: "Time spent in tasks and calls."}),
	}
	m.metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "sneq_work_running", Help: "Tasks and calls that are running."},
		func() float64 { return float64(w.running.Load()) })
	w.finished.Store(new(time.Time))
	return w
}

// Time returns handler with its running time counted.
func (w *Worker) Time(handler queue.Handler) queue.Handler {
	return func(ctx context.Context, request []byte) ([]byte, error) {
		w.running.Add(1)
		defer func(start time.Time) {
			w.seconds.Add(time.Since(start).Seconds())
			w.finished.Store(new(time.Now()))
			w.running.Add(-1)
		}(time.Now())
		return handler(ctx, request)
	}
}

// Task counts a task that ran under ctx. Its kind is empty if it was refused before that was known.
func (w *Worker) Task(ctx context.Context, kind string, err error) {
	w.tasks.WithLabelValues(cmp.Or(kind, "unknown"), outcome(ctx, err)).Inc()
}

// Call counts a call for force sums that ran under ctx.
func (w *Worker) Call(ctx context.Context, err error) {
	w.calls.WithLabelValues(outcome(ctx, err)).Inc()
}

func outcome(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return "done"
	case ctx.Err() != nil:
		return "cancelled"
	}
	return "failed"
}

// Describe shows the worker to sneq status, for as long as conn is open.
func (w *Worker) Describe(conn *queue.Conn, about WorkerStatus) error {
	process := thisProcess()
	return conn.Describe(func() any {
		status := about
		status.Process, status.ID, status.State = process(), conn.PeerID(), idle
		if w.stopping() {
			status.State = draining
		} else if w.running.Load() > 0 || time.Since(*w.finished.Load()) < lull {
			status.State = busy
		}
		return Status{Workers: []WorkerStatus{status}}
	})
}
