// Package monitor shows what a process is doing: to Prometheus and to probes over HTTP,
// and to sneq status over NATS.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/version"
)

// checkTime bounds the questions that a probe or a scrape puts to NATS and the store.
const checkTime = 2 * time.Second

// A Monitor holds the metrics and the readiness of one worker or job.
type Monitor struct {
	registry *prometheus.Registry
	metrics  promauto.Factory
	server   http.Server
	stopping func() bool
	check    atomic.Pointer[func(context.Context) error] // nil until Ready
}

// Start serves /metrics, /healthz and /readyz at address, unless that is empty, until Close.
// The process counts as draining once ctx ends.
func Start(ctx context.Context, address string, log *slog.Logger) (*Monitor, error) {
	registry := prometheus.NewRegistry()
	m := &Monitor{registry: registry, metrics: promauto.With(registry), stopping: func() bool { return ctx.Err() != nil }}
	if address == "" {
		return m, nil
	}
	listener, err := listen(address)
	if err != nil {
		return nil, err
	}
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.metrics.NewGauge(prometheus.GaugeOpts{
		Name: "sneq_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)

	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := m.readiness(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	m.server.Handler, m.server.ReadTimeout = routes, time.Minute
	m.server.ErrorLog = slog.NewLogLogger(log.Handler(), slog.LevelWarn)
	go func() { _ = m.server.Serve(listener) }()
	log.Info("serving /metrics, /healthz and /readyz", "address", listener.Addr().String())
	return m, nil
}

// bindAddress completes PORT and :PORT with the loopback address.
func bindAddress(address string) (string, error) {
	full := address
	if !strings.Contains(full, ":") {
		full = ":" + full
	}
	host, port, err := net.SplitHostPort(full)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return "", invalid.Errorf("--listen %q is not an address; give a port such as 9090 for loopback, or HOST:PORT such as 0.0.0.0:9090",
			address)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func listen(address string) (net.Listener, error) {
	address, err := bindAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen a free port on an address of this machine", err)
	}
	return listener, nil
}

// Close stops serving.
func (m *Monitor) Close() { _ = m.server.Close() }

// Meter returns s with its traffic counted in the metrics. It may be called once.
func (m *Monitor) Meter(s store.Store) store.Store {
	meter := store.NewMeter(s)
	m.metrics.NewCounterFunc(
		prometheus.CounterOpts{Name: "sneq_store_bytes_total", Help: "Bytes that this process has read from the store and written to it."},
		func() float64 { return float64(meter.Traffic().Bytes) })
	m.metrics.NewCounterFunc(
		prometheus.CounterOpts{Name: "sneq_store_requests_total", Help: "Calls that this process has made to the store."},
		func() float64 { return float64(meter.Traffic().Requests) })
	return meter
}

// Ready ends the start. From now on the process is ready while conn, if there is one, and the store answer.
// The store must be as store.Open returned it.
func (m *Monitor) Ready(conn *queue.Conn, s store.Store) {
	m.check.Store(new(func(ctx context.Context) error {
		if conn != nil {
			if err := conn.Check(ctx); err != nil {
				return err
			}
		}
		return store.Check(ctx, s)
	}))
}

func (m *Monitor) readiness(ctx context.Context) error {
	check := m.check.Load()
	switch {
	case m.stopping():
		return errors.New(draining)
	case check == nil:
		return errors.New(starting)
	}
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	return (*check)(ctx)
}
