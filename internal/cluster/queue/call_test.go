package queue_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/sneq/sneq/internal/cluster/queue"
	"github.com/sneq/sneq/internal/testing/services"
)

func (r *rig) call(ctx context.Context, id string) <-chan error {
	return background(func() error {
		_, err := r.conn.Call(ctx, id, nil, nil)
		return err
	})
}

func TestCallsOfAnySize(t *testing.T) {
	for name, url := range map[string]string{"service": services.NATS(t), "small limit": startBroker(t, -1, true, 4096).URL()} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, url, patient)
			id, limit := r.peer(r.serve(1, echo)).ID, r.conn.Piece()
			data := make([]byte, 70*r.conn.Limit()+3*queue.BatchBytes) // by default, more than NATS buffers for a reader
			rand.Read(data)
			var calls errgroup.Group
			sizes := []int{int(r.conn.NATS().MaxPayload()), len(data)}
			for _, edge := range []int{1, limit, 2 * limit, queue.Eager, queue.BatchBytes, queue.Eager + queue.BatchBytes} {
				sizes = append(sizes, edge-1, edge, edge+1)
			}
			for _, size := range sizes {
				calls.Go(func() error {
					request := bytes.Clone(data[:size])
					reply, err := r.conn.Call(r.ctx, id, request, request)
					if !bytes.Equal(reply, data[:size]) {
						t.Errorf("%d bytes came back as %d different ones", size, len(reply))
					}
					return err
				})
			}
			must(t, calls.Wait())

			before := r.conn.NATS().Stats().OutMsgs
			_, err := r.conn.Call(r.ctx, id, data[:limit], nil)
			if sent := r.conn.NATS().Stats().OutMsgs - before; err != nil || sent != 1 {
				t.Errorf("a call of one piece took %d messages, %v", sent, err)
			}
		})
	}
}

func TestHandlersFailureIsNotALostPeer(t *testing.T) {
	r := shared(t, patient)
	id := r.peer(r.serve(1, func(_ context.Context, request []byte) ([]byte, error) {
		return nil, errors.New(string(request[:3]))
	})).ID
	for request, want := range map[string]string{"bad": "bad", "": "the worker panicked"} {
		_, err := r.conn.Call(r.ctx, id, []byte(request), nil)
		if err == nil || errors.Is(err, queue.ErrPeerLost) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSlowCallIsNotALostPeer(t *testing.T) {
	r := shared(t, quick)
	g := newGate()
	call := r.call(r.ctx, r.peer(r.serve(1, g.handle)).ID)
	time.Sleep(3 * queue.Quick)
	close(g.open)
	must(t, receive(r, call))
}

func TestWorkerLostDuringACall(t *testing.T) {
	for name, lose := range map[string]func(testWorker){
		"stopped": func(w testWorker) { _ = w.stop() },
		"killed":  func(w testWorker) { w.conn.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			r := shared(t, quick)
			g := newGate()
			w := r.serve(1, g.handle)
			id := r.peer(w).ID
			call := r.call(r.ctx, id)
			receive(r, g.entered)
			lose(w)
			during, after := receive(r, call), receive(r, r.call(r.ctx, id))
			if !errors.Is(during, queue.ErrPeerLost) || !errors.Is(after, queue.ErrPeerLost) {
				t.Errorf("got %v, then %v", during, after)
			}
		})
	}
}

func TestSilentWorkerIsLost(t *testing.T) {
	for name, answer := range map[string]nats.MsgHandler{
		"frozen": func(*nats.Msg) {},
		"reply lost": func(msg *nats.Msg) {
			if strings.Contains(msg.Subject, ".ping.") {
				_ = msg.RespondMsg(&nats.Msg{Header: nats.Header{"Sneq-Status": {"gone"}}})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := shared(t, quick)
			id := rand.Text()
			_, err := r.conn.NATS().Subscribe("sneq.call."+id+".>", answer)
			must(t, err)
			for _, size := range []int{1, 2 * r.conn.Limit()} {
				if _, err := r.conn.Call(r.ctx, id, make([]byte, size), nil); !errors.Is(err, queue.ErrPeerLost) {
					t.Errorf("%d bytes: got %v", size, err)
				}
			}
		})
	}
}

func TestPiecesOfAReplyMayRepeatButNotGoMissing(t *testing.T) {
	r := shared(t, quick)
	// Pieces after a bar are from a second run of the handler.
	for pieces, want := range map[string]string{
		"012": "abc", "001102": "abc", "12": "", "02": "", "021": "", "01": "", "01|012": "", "|012": "abc",
	} {
		id := rand.Text()
		_, err := r.conn.NATS().Subscribe("sneq.call."+id+".*.run.*", func(msg *nats.Msg) {
			for run, sent := range strings.Split(pieces, "|") {
				for _, n := range []byte(sent) {
					header := nats.Header{"Sneq-Offset": {string(n)}, "Sneq-Length": {"3"}, "Sneq-Run": {strconv.Itoa(run)}}
					_ = msg.RespondMsg(&nats.Msg{Header: header, Data: []byte{n - '0' + 'a'}})
				}
			}
		})
		must(t, err)
		reply, err := r.conn.Call(r.ctx, id, nil, nil)
		if string(reply) != want || errors.Is(err, queue.ErrPeerLost) != (want == "") {
			t.Errorf("pieces %s gave %q, %v", pieces, reply, err)
		}
	}
}

func TestHandlerStopsWhenItsCallerLeaves(t *testing.T) {
	r := shared(t, quick)
	g := newGate()
	id := r.peer(r.serve(1, g.handle)).ID
	ctx, cancel := context.WithCancel(r.ctx)
	for _, c := range []struct {
		leave func()
		want  error
	}{{cancel, context.Canceled}, {r.conn.Close, nats.ErrConnectionClosed}} {
		call := r.call(ctx, id)
		receive(r, g.entered)
		c.leave()
		if err := receive(r, call); !errors.Is(err, c.want) || errors.Is(err, queue.ErrPeerLost) {
			t.Errorf("got %v, want %v", err, c.want)
		}
		receive(r, g.cancelled)
		ctx = r.ctx
	}
}

func TestMalformedAndAbandonedStepsNeverReachTheHandler(t *testing.T) {
	r := shared(t, quick)
	g := newGate()
	id := r.peer(r.serve(1, g.handle)).ID
	step := func(step, want string) {
		t.Helper()
		answer, err := r.conn.NATS().RequestWithContext(r.ctx, "sneq.call."+id+"."+step, []byte("x"))
		must(t, err)
		if got := answer.Header.Get("Sneq-Status"); got != want {
			t.Errorf("%s: got status %q, want %q", step, got, want)
		}
	}
	for _, malformed := range []string{"a.run.9223372036854775807", "b.run.-1", "c.put.x", "d.get.0", "e.ping.0", "f.other.0"} {
		step(malformed, "gone")
	}
	step("gap.put.0", "")
	step("gap.put.2", "gone")
	step("gap.run.1", "gone")
	step("abandoned.put.0", "")
	time.Sleep(3 * queue.Quick)
	step("abandoned.run.1", "gone")
	if len(g.entered) > 0 {
		t.Error("the handler ran")
	}
}
