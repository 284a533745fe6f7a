package queue_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/cluster/queue/localnats"
	"github.com/sneq/sneq/internal/testing/services"
)

// rig is a server, a pool of the test's own, and a coordinator's connection.
type rig struct {
	*testing.T
	ctx       context.Context // ends if the test hangs
	url, pool string
	connect   func(context.Context, string) (*queue.Conn, error)
	conn      *queue.Conn
	drain     time.Duration // of the workers that it starts
}

// quick and patient connect with short timeouts and with the real ones. Only tests that
// wait for a timeout are quick, so that a busy machine cannot fail the others.
var quick = queue.ConnectQuick

func patient(ctx context.Context, url string) (*queue.Conn, error) {
	return queue.Connect(ctx, url, nil)
}

func newRig(t *testing.T, url string, connect func(context.Context, string) (*queue.Conn, error)) *rig {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, url: url, pool: rand.Text(), connect: connect}
	r.conn = r.dial()
	return r
}

// shared returns a rig on the real server, if there is one.
func shared(t *testing.T, connect func(context.Context, string) (*queue.Conn, error)) *rig {
	t.Parallel()
	return newRig(t, services.NATS(t), connect)
}

func startBroker(t *testing.T, port int, jetStream bool, maxPayload int32) *localnats.Broker {
	broker, err := localnats.StartWith(server.Options{Port: port, JetStream: jetStream, MaxPayload: maxPayload, Authorization: "hush"})
	must(t, err)
	t.Cleanup(broker.Close)
	return broker
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) dial() *queue.Conn {
	conn, err := r.connect(r.ctx, r.url)
	must(r, err)
	r.Cleanup(conn.Close)
	return conn
}

// testWorker is a running Serve. Closing conn is a crash, and stop is a clean exit.
type testWorker struct {
	name string
	conn *queue.Conn
	stop func() error
}

func (r *rig) serve(threads int, handler queue.Handler) testWorker {
	ctx, cancel := context.WithCancel(r.ctx)
	ready, done := make(chan struct{}), make(chan error, 1)
	w := testWorker{rand.Text(), r.dial(), sync.OnceValue(func() error { cancel(); return <-done })}
	go func() {
		done <- w.conn.Serve(ctx, queue.Service{
			Pools: []string{r.pool}, Threads: threads, About: map[string]string{"name": w.name},
			Task: handler, Call: handler, Drain: r.drain, Ready: func() { close(ready) },
		})
	}()
	r.Cleanup(func() { _ = w.stop() })
	receive(r, ready)
	return w
}

func (r *rig) peer(w testWorker) (found queue.Peer) {
	r.eventually("the worker is discovered", func() bool {
		peers, err := r.conn.Peers(r.ctx)
		must(r, err)
		for _, peer := range peers {
			if peer.About["name"] == w.name {
				found = peer
			}
		}
		return found.ID != ""
	})
	return found
}

// submit starts a job of n tasks. Its error also says if a result is not one echo of its task.
func (r *rig) submit(ctx context.Context, conn *queue.Conn, n int) <-chan error {
	tasks, results := make([][]byte, n), make([]int, n)
	for i := range tasks {
		tasks[i] = []byte(strconv.Itoa(i))
	}
	return background(func() error {
		err := conn.Submit(ctx, queue.Batch{Pool: r.pool, Tasks: tasks, Done: func(i int, result []byte) error {
			results[i]++
			if string(result) != string(tasks[i]) {
				return fmt.Errorf("task %d gave %q", i, result)
			}
			return nil
		}})
		for i, count := range results {
			if err == nil && count != 1 {
				err = fmt.Errorf("task %d had %d results", i, count)
			}
		}
		return err
	})
}

// stored counts the pool's tasks in the stream.
func (r *rig) stored() int {
	stream, err := r.conn.JetStream().Stream(r.ctx, queue.StreamName)
	if err != nil {
		return -1
	}
	info, err := stream.Info(r.ctx, jetstream.WithSubjectFilter("sneq.task."+r.pool+".>"))
	must(r, err)
	return len(info.State.Subjects)
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for ; !holds(); time.Sleep(5 * time.Millisecond) {
		if r.ctx.Err() != nil {
			r.Fatal("gave up waiting until " + what)
		}
	}
}

func receive[T any](r *rig, c <-chan T) (value T) {
	r.Helper()
	select {
	case value = <-c:
	case <-r.ctx.Done():
		r.Fatal("gave up waiting")
	}
	return value
}

func background(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	return done
}

func echo(_ context.Context, request []byte) ([]byte, error) { return request, nil }

// gate is a handler that echoes once it is opened.
type gate struct{ entered, cancelled, open chan struct{} }

func newGate() gate {
	return gate{make(chan struct{}, 1000), make(chan struct{}, 1000), make(chan struct{})}
}

func (g gate) handle(ctx context.Context, request []byte) ([]byte, error) {
	g.entered <- struct{}{}
	select {
	case <-g.open:
		return request, nil
	case <-ctx.Done():
		g.cancelled <- struct{}{}
		return nil, ctx.Err()
	}
}
