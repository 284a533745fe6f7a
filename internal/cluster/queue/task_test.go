package queue_test

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/cluster/queue/localnats"
	"github.com/sneq/sneq/internal/cluster/queue/retry"
)

func TestWindowGrowsAsWorkersJoin(t *testing.T) {
	r := shared(t, patient)
	must(t, <-r.submit(r.ctx, r.conn, 0))
	job := r.submit(r.ctx, r.conn, 100)
	const threads = 2 * retry.Window
	var gates []gate
	for workers := 1; workers <= 3; workers++ {
		g := newGate()
		gates = append(gates, g)
		r.serve(threads, g.handle)
		for range threads {
			receive(r, g.entered)
		}
		r.eventually("the window is full", func() bool { return r.stored() == workers*threads+retry.Window })
	}
	for _, g := range gates {
		if len(g.entered) > 0 {
			t.Errorf("a worker ran %d tasks too many", len(g.entered))
		}
	}
	for _, g := range gates {
		close(g.open)
	}
	must(t, receive(r, job))
	r.eventually("the stream is empty", func() bool { return r.stored() == 0 })
}

func TestJobsShareAPool(t *testing.T) {
	r := shared(t, patient)
	long := r.submit(r.ctx, r.conn, 1000)
	short := r.submit(r.ctx, r.conn, 2)
	r.eventually("both jobs are queued", func() bool { return r.stored() == retry.Window+2 })
	turns := make(chan struct{}, retry.Window+2)
	r.serve(1, func(ctx context.Context, request []byte) ([]byte, error) {
		select {
		case turns <- struct{}{}:
		case <-ctx.Done():
		}
		return request, nil
	})
	must(t, receive(r, short))
	if len(long) > 0 {
		t.Errorf("the long job ended: %v", <-long)
	}
}

func TestFailuresEndTheJob(t *testing.T) {
	r := shared(t, patient)
	r.serve(1, func(_ context.Context, request []byte) ([]byte, error) {
		switch string(request) {
		case "a bad shard":
			return nil, errors.New("a bad shard" + strings.Repeat("!", 2*r.conn.Limit()))
		case "panicked: oops":
			panic("oops")
		case "max_payload":
			return make([]byte, r.conn.Limit()+1), nil
		}
		return make([]byte, r.conn.Limit()), nil
	})
	for _, want := range []string{"a bad shard", "panicked: oops", "max_payload", "from done"} {
		done := func(int, []byte) error { return errors.New("from done") }
		err := r.conn.Submit(r.ctx, queue.Batch{Pool: r.pool, Tasks: [][]byte{[]byte(want)}, Done: done})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.100v, want %s", err, want)
		}
	}
}

func TestCancelDropsTasksAndStopsHandlers(t *testing.T) {
	r := shared(t, quick)
	g := newGate()
	r.serve(1, g.handle)
	ctx, cancel := context.WithCancel(r.ctx)
	job := r.submit(ctx, r.conn, 50)
	receive(r, g.entered)
	cancel()
	if err := receive(r, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	receive(r, g.cancelled)
	r.eventually("the stream is empty", func() bool { return r.stored() == 0 })
}

func TestDeadCoordinatorsTasksDoNotRun(t *testing.T) {
	r := shared(t, patient)
	doomed := r.dial()
	job := r.submit(r.ctx, doomed, 50)
	r.eventually("tasks are queued", func() bool { return r.stored() == retry.Window })
	doomed.Close()
	if receive(r, job) == nil {
		t.Error("the job succeeded on a closed connection")
	}
	g := newGate()
	r.serve(1, g.handle)
	r.eventually("the stream is empty", func() bool { return r.stored() == 0 })
	if len(g.entered) > 0 {
		t.Error("a task ran")
	}
}

func TestSlowTaskIsHeld(t *testing.T) {
	r := shared(t, quick)
	g := newGate()
	r.serve(2, g.handle)
	job := r.submit(r.ctx, r.conn, 1)
	receive(r, g.entered)
	time.Sleep(3 * queue.Quick)
	close(g.open)
	must(t, receive(r, job))
	if len(g.entered) > 0 {
		t.Error("the task was delivered again")
	}
}

func TestStoppedWorkersHandTasksBack(t *testing.T) {
	r := shared(t, patient)
	job := r.submit(r.ctx, r.conn, 1)
	for range retry.MaxDeaths + 5 { // too many to outwait the acknowledgement timeout
		g := newGate()
		w := r.serve(2, g.handle)
		receive(r, g.entered)
		must(t, w.stop())
		receive(r, g.cancelled)
	}
	r.serve(1, echo)
	must(t, receive(r, job))
}

func TestTaskOutlivesSomeWorkersButNotAll(t *testing.T) {
	for _, deaths := range []int{1, retry.MaxDeaths} {
		t.Run(strconv.Itoa(deaths), func(t *testing.T) {
			r := shared(t, quick)
			job := r.submit(r.ctx, r.conn, 1)
			for range deaths {
				g := newGate()
				w := r.serve(1, g.handle)
				receive(r, g.entered)
				w.conn.Close()
			}
			r.serve(1, echo)
			if err := receive(r, job); deaths < retry.MaxDeaths {
				must(t, err)
			} else if err == nil || !strings.Contains(err.Error(), "lost its worker") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestJobSurvivesLosses(t *testing.T) {
	for name, lose := range map[string]func(*rig, *localnats.Broker){
		"messages": func(r *rig, _ *localnats.Broker) {
			stream, err := r.conn.JetStream().Stream(r.ctx, queue.StreamName)
			must(r, err)
			must(r, stream.Purge(r.ctx))
		},
		"consumer": func(r *rig, _ *localnats.Broker) {
			must(r, r.conn.JetStream().DeleteConsumer(r.ctx, queue.StreamName, "pool-"+r.pool))
		},
		"stream": func(r *rig, _ *localnats.Broker) { must(r, r.conn.JetStream().DeleteStream(r.ctx, queue.StreamName)) },
		"server": func(r *rig, broker *localnats.Broker) {
			address, err := url.Parse(broker.URL())
			must(r, err)
			port, err := strconv.Atoi(address.Port())
			must(r, err)
			broker.Close()
			startBroker(r.T, port, true, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			broker := startBroker(t, -1, true, 0)
			r := newRig(t, broker.URL(), quick)
			g := newGate()
			w := r.serve(2, g.handle)
			job := r.submit(r.ctx, r.conn, 40)
			r.eventually("the window is full", func() bool { return r.stored() == 2+retry.Window })
			lose(r, broker)
			close(g.open)
			must(t, receive(r, job))
			_, err := r.conn.Call(r.ctx, r.peer(w).ID, nil, nil)
			must(t, err)
		})
	}
}

func TestJobGivesUpWhenJetStreamKeepsRefusing(t *testing.T) {
	t.Parallel()
	broker := startBroker(t, -1, true, 0)
	r := newRig(t, broker.URL(), quick)
	must(t, broker.DisableJetStream())
	if err := receive(r, r.submit(r.ctx, r.conn, 1)); err == nil || !strings.Contains(err.Error(), "taken no tasks") {
		t.Errorf("got %v", err)
	}
}
