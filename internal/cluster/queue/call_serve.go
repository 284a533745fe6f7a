package queue

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/sneq/sneq/internal/numeric/par"
)

// transfer is what a worker holds of one call.
type transfer struct {
	touched time.Time // when the caller last asked after it
	// request grows with the bytes that arrive, so no caller can make a worker allocate by a mere claim.
	request *[]byte
	cancel  context.CancelFunc // set once the handler starts
	reply   []byte             // set once it has succeeded
	run     int                // its number among the worker's transfers
}

// callServer answers the steps of a worker's calls.
type callServer struct {
	*worker
	mu        sync.Mutex
	transfers map[string]*transfer // nil once the worker is stopping
	requests  par.Scratch[[]byte]
	begun     int // transfers so far
}

// answerCalls answers the worker's calls, in the background, until ctx ends.
func (w *worker) answerCalls(ctx context.Context) error {
	d := &callServer{worker: w, transfers: map[string]*transfer{}}
	steps, err := w.nc.Subscribe(callPrefix+w.id+".*.*.*", func(msg *nats.Msg) {
		if answer := d.step(ctx, msg); answer != nil {
			_ = msg.RespondMsg(answer)
		}
	})
	if err != nil {
		return err
	}
	w.holders.Go(func() {
		for sleep(ctx, w.timing.beat) {
			d.expire()
		}
		_ = steps.Drain()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.transfers = nil
	})
	return nil
}

// step takes one step of a call, and returns the answer unless that comes later or never.
func (d *callServer) step(ctx context.Context, msg *nats.Msg) *nats.Msg {
	tokens := strings.Split(strings.TrimPrefix(msg.Subject, callPrefix), ".")
	id, step := tokens[1], tokens[2]
	offset, err := strconv.Atoi(tokens[3])
	carries := step == stepPut || step == stepRun
	if step == stepProbe {
		return &nats.Msg{Data: make([]byte, min(max(offset, 0), d.piece()))}
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.transfers[id]
	if t == nil && d.transfers != nil && carries {
		d.begun++
		t = &transfer{request: d.requests.Get(), run: d.begun}
		d.transfers[id], *t.request = t, (*t.request)[:0]
	}
	if t == nil || err != nil || offset < 0 {
		return withStatus(statusGone, nil)
	}
	t.touched = time.Now()
	d.called.Store(new(t.touched))
	switch {
	case carries && (t.cancel != nil || offset < len(*t.request)):
		return nil // a duplicate, whose twin is answered
	case carries && offset > len(*t.request):
		d.drop(id)
	case carries:
		*t.request = append(*t.request, msg.Data...)
		if step == stepPut {
			return &nats.Msg{}
		}
		running, cancel := context.WithCancel(ctx)
		t.cancel = cancel
		d.holders.Go(func() { d.run(running, id, t, msg) })
		return nil
	case step == stepPing && t.cancel != nil && t.reply == nil:
		return &nats.Msg{}
	case step == stepGet && offset < len(t.reply):
		d.sendReply(msg, t, offset, batchBytes)
		return nil
	case step == stepEnd:
		d.drop(id)
		return nil
	}
	return withStatus(statusGone, nil)
}

// run calls the handler and answers msg with the start of its reply.
func (d *callServer) run(ctx context.Context, id string, t *transfer, msg *nats.Msg) {
	var o outcome
	select {
	case o = <-d.start(ctx, d.service.Call, *t.request):
	case <-ctx.Done():
	}

	// Answering under the lock puts the reply ahead of any word that the handler has finished.
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case ctx.Err() != nil, o.err != nil && d.stopping():
		_ = msg.RespondMsg(withStatus(statusGone, nil))
	case isDeclined(o.err):
		_ = msg.RespondMsg(withStatus(statusDeclined, d.errorText(o.err)))
	case o.err != nil:
		_ = msg.RespondMsg(withStatus(statusError, d.errorText(o.err)))
	default:
		t.reply = o.result
		d.sendReply(msg, t, 0, eagerBytes)
	}
	if len(t.reply) <= eagerBytes && d.transfers[id] == t {
		d.drop(id)
	}
}

// sendReply answers msg with so many bytes of a reply from an offset, or all that is left.
func (d *callServer) sendReply(msg *nats.Msg, t *transfer, offset, count int) {
	reply, size := t.reply, d.piece()
	if len(reply) <= size {
		_ = msg.Respond(reply)
		return
	}
	header := nats.Header{lengthHeader: {strconv.Itoa(len(reply))}, runHeader: {strconv.Itoa(t.run)}}
	for piece := range slices.Chunk(reply[offset:min(offset+count, len(reply))], size) {
		header.Set(offsetHeader, strconv.Itoa(offset))
		_ = msg.RespondMsg(&nats.Msg{Header: header, Data: piece})
		offset += len(piece)
	}
}

// expire drops the calls whose callers have fallen silent.
func (d *callServer) expire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, t := range d.transfers {
		if time.Since(t.touched) > d.timing.expire {
			d.drop(id)
		}
	}
}

// drop forgets a call and cancels its handler. It needs the lock held.
func (d *callServer) drop(id string) {
	t := d.transfers[id]
	if t.cancel != nil {
		t.cancel()
	}
	if t.cancel == nil || t.reply != nil { // or else the handler may still be using it
		d.requests.Put(t.request)
	}
	delete(d.transfers, id)
}

func withStatus(status string, data []byte) *nats.Msg {
	return &nats.Msg{Header: nats.Header{statusHeader: {status}}, Data: data}
}
