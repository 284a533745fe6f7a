package queue

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// transfer is what a worker holds of one call.
type transfer struct {
	touched time.Time          // when the caller last asked after it
	request map[int][]byte     // the chunks so far, until the handler starts
	highest int                // the largest number among them
	cancel  context.CancelFunc // set while the handler runs
	reply   [][]byte           // the chunks of a reply that has several
}

// desk answers the steps of a worker's calls.
type desk struct {
	*worker
	mu        sync.Mutex
	transfers map[string]*transfer // nil once the worker is stopping
}

// answerCalls answers the worker's calls, in the background, until ctx ends.
func (w *worker) answerCalls(ctx context.Context) error {
	d := &desk{worker: w, transfers: map[string]*transfer{}}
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
func (d *desk) step(ctx context.Context, msg *nats.Msg) *nats.Msg {
	tokens := strings.Split(strings.TrimPrefix(msg.Subject, callPrefix), ".")
	id, step := tokens[1], tokens[2]
	n, err := strconv.Atoi(tokens[3])

	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.transfers[id]
	if t == nil && d.transfers != nil && (step == stepPut || step == stepRun) {
		t = &transfer{request: map[int][]byte{}}
		d.transfers[id] = t
	}
	if t == nil || err != nil || n < 0 {
		return withStatus(statusGone, nil)
	}
	t.touched = time.Now()
	d.called.Store(new(t.touched))
	switch {
	case step == stepPut && t.request != nil:
		t.add(n, msg.Data)
		return &nats.Msg{}
	case step == stepRun && t.request != nil:
		if t.add(n, msg.Data); t.highest != n || len(t.request)-1 != n {
			d.drop(id)
			break
		}
		chunks := t.request
		running, cancel := context.WithCancel(ctx)
		t.request, t.cancel = nil, cancel
		d.holders.Go(func() { d.run(running, id, chunks, msg) })
		return nil
	case step == stepRun:
		return nil // a duplicate, whose twin is answered
	case step == stepPing && t.cancel != nil:
		return &nats.Msg{}
	case step == stepGet && n < len(t.reply):
		return &nats.Msg{Data: t.reply[n]}
	case step == stepEnd:
		d.drop(id)
		return nil
	}
	return withStatus(statusGone, nil)
}

func (t *transfer) add(n int, chunk []byte) {
	t.request[n], t.highest = chunk, max(t.highest, n)
}

// run calls the handler and answers msg with the first chunk of its reply.
func (d *desk) run(ctx context.Context, id string, request map[int][]byte, msg *nats.Msg) {
	var o outcome
	select {
	case o = <-d.start(ctx, d.service.Call, join(request)):
	case <-ctx.Done():
	}
	chunks := d.split(o.result)
	answer := &nats.Msg{Data: chunks[0]}
	switch {
	case ctx.Err() != nil, o.err != nil && d.stopping():
		answer, chunks = withStatus(statusGone, nil), nil
	case o.err != nil:
		answer, chunks = withStatus(statusError, d.errorText(o.err)), nil
	case len(chunks) > 1:
		answer.Header = nats.Header{chunksHeader: {strconv.Itoa(len(chunks))}}
	}

	// Answering under the lock puts the reply ahead of any word that the handler has finished.
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = msg.RespondMsg(answer)
	if t := d.transfers[id]; t != nil && t.cancel != nil && len(chunks) > 1 {
		t.cancel()
		t.cancel, t.reply = nil, chunks
	} else {
		d.drop(id)
	}
}

// expire drops the calls whose callers have fallen silent.
func (d *desk) expire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, t := range d.transfers {
		if time.Since(t.touched) > d.timing.expire {
			d.drop(id)
		}
	}
}

// drop forgets a call and cancels its handler. It needs the lock held.
func (d *desk) drop(id string) {
	if t := d.transfers[id]; t != nil && t.cancel != nil {
		t.cancel()
	}
	delete(d.transfers, id)
}

func withStatus(status string, data []byte) *nats.Msg {
	return &nats.Msg{Header: nats.Header{statusHeader: {status}}, Data: data}
}
