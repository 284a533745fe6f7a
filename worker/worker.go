// Package worker computes sneq's tasks: the projection, the neighbours, the rows of P and the
// partial force sums. Run takes them from NATS. Local runs the same code on goroutines.
package worker

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sneq/sneq/internal/cluster/monitor"
	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/job"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/task"
	"github.com/sneq/sneq/internal/version"
)

// NATSAccess has the credentials and TLS files for a NATS server: Creds, NKey, Token, CA, Cert and Key,
// which mean what --nats-creds and the other flags do.
type NATSAccess = queue.Access

// Config says where a worker finds its tasks and their data.
type Config struct {
	// NATS is the server's URL.
	NATS string
	// NATSAccess has whatever else the server asks for.
	NATSAccess NATSAccess
	// Store is the folder or s3://BUCKET/PREFIX that the coordinators use.
	Store string
	// Threads is the number of threads, or 0 for all.
	Threads int
	// Limits bound its memory, and its cache on disk.
	Limits
	// Kernels limits the worker to jobs of one kernel set. Empty or "auto" takes any that the CPU can run.
	Kernels string
	// DrainTimeout is how long the worker may go on with the work in hand once its context ends.
	DrainTimeout time.Duration
	// Listen, if set, is where to serve /metrics, /healthz and /readyz: HOST:PORT, or a port on loopback.
	Listen string
	// Log may be nil.
	Log *slog.Logger
	// Ready, if set, is called once coordinators can find the worker.
	Ready func()
	// Tap, if set, is called once the worker has connected, and returns the store to use. Tests inject faults with it.
	Tap func(store.Store) store.Store
}

// Run serves tasks until ctx ends, then drains and returns nil. Tasks that it leaves unfinished go to other workers.
func Run(ctx context.Context, c Config) error {
	if err := serve(ctx, c); ctx.Err() == nil {
		return err
	}
	return nil
}

func serve(ctx context.Context, c Config) error {
	sets := simd.Available()
	if c.Kernels != "" && c.Kernels != job.Auto {
		only, err := job.Kernels(c.Kernels)
		if err != nil {
			return err
		}
		sets = []simd.Kernels{only}
	}
	if c.Threads <= 0 {
		c.Threads = runtime.GOMAXPROCS(0)
	}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	watch, err := monitor.Start(ctx, c.Listen, c.Log)
	if err != nil {
		return err
	}
	defer watch.Close()
	objects, err := store.Open(ctx, c.Store)
	if err != nil {
		return err
	}
	conn, err := c.NATSAccess.Connect(ctx, queue.Worker, c.NATS, c.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	if c.Tap != nil {
		objects = c.Tap(objects)
	}

	local := NewLocal(watch.Meter(objects), par.NewPool(c.Threads))
	defer local.Close()
	if err := local.Limit(c.Limits, c.Log); err != nil {
		return err
	}
	server := &server{Local: local, log: c.Log, counts: watch.Worker()}
	service := queue.Service{Threads: c.Threads, Drain: c.DrainTimeout, Task: server.counts.Time(server.task), Call: server.counts.Time(server.call)}
	var ids []string
	for _, set := range sets {
		ids = append(ids, simd.ID(set))
		service.Pools = append(service.Pools, task.Pool(simd.ID(set), objects))
	}
	service.About = map[string]string{"version": version.String(), "kernels": strings.Join(ids, ","), "store": objects.String()}
	if err := server.counts.Describe(conn, monitor.WorkerStatus{Kernels: ids, Store: objects.String(), Pools: service.Pools, Threads: c.Threads}); err != nil {
		return err
	}
	service.Ready = func() {
		watch.Ready(conn, objects)
		c.Log.Info("waiting for tasks", "store", objects.String(), "kernels", service.About["kernels"], "threads", c.Threads,
			"memory", humanize.Bytes(uint64(cmp.Or(c.Memory, DefaultMemory()))))
		if c.Ready != nil {
			c.Ready()
		}
	}
	return conn.Serve(ctx, service)
}
