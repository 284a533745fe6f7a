package queue_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/cluster/queue/localnats"
	"github.com/sneq/sneq/internal/invalid"
)

func TestConnectNamesTheMistakeAndHidesCredentials(t *testing.T) {
	guarded, err := localnats.Start()
	must(t, err)
	_, host, _ := strings.Cut(guarded.URL(), "@")
	check := func(url, want string, incurable bool) {
		t.Helper()
		_, err := queue.Connect(t.Context(), url, nil)
		if err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hush") || errors.Is(err, invalid.Err) != incurable {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
	check("http://"+host, "malformed", true)
	check("nats://me:hush%@"+host, "malformed", true)
	check("nats://"+host, "refused the credentials", true)
	check("nats://hush@"+host, "refused the credentials", true)
	check(startBroker(t, -1, false, 0).URL(), "-js", true)
	guarded.Close()
	check("nats://me:hush@"+host, "cannot reach NATS at "+host, false)
}

func TestPeersAreTheLiveWorkersInOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, startBroker(t, -1, true, 0).URL(), patient)
	var peers []queue.Peer
	count := func(want int) {
		r.eventually("the workers are found", func() bool {
			var err error
			peers, err = r.conn.Peers(r.ctx)
			must(t, err)
			return len(peers) == want
		})
	}
	count(0)
	workers := []testWorker{r.serve(3, echo), r.serve(3, echo), r.serve(3, echo)}
	count(3)
	for i, peer := range peers {
		if peer.Threads != 3 || !slices.Equal(peer.Pools, []string{r.pool}) ||
			peer.About["name"] == "" || i > 0 && peers[i-1].ID >= peer.ID {
			t.Errorf("got %+v", peers)
		}
	}
	must(t, workers[0].stop())
	count(2)
}

func TestBadArgumentsAreRefused(t *testing.T) {
	r := shared(t, patient)
	_, call := r.conn.Call(r.ctx, "a.b", nil, nil)
	for want, err := range map[string]error{
		`worker "a.b"`: call,
		`pool "a>b"`:   r.conn.Submit(r.ctx, queue.Batch{Pool: "a>b"}),
		`pool ""`:      r.conn.Serve(r.ctx, queue.Service{Pools: []string{""}, Threads: 1}),
		"one thread":   r.conn.Serve(r.ctx, queue.Service{}),
		"max_payload":  r.conn.Submit(r.ctx, queue.Batch{Pool: r.pool, Tasks: [][]byte{make([]byte, r.conn.Limit()+1)}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
