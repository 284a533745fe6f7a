package queue

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"
)

// ErrPeerLost matches, through errors.Is, the error from a call whose worker is dead, frozen,
// stopping or out of reach. The handler may or may not have run. Ask another worker.
var ErrPeerLost = errors.New("lost the worker")

const callPrefix = "sneq.call." // then PEER.CALL.STEP.N

// The steps of a call. The caller drives them all, and a small call needs only stepRun.
const (
	stepPut  = "put"  // carries chunk N of the request
	stepRun  = "run"  // carries the last chunk, N, and is answered with the reply's first
	stepPing = "ping" // asks whether the handler is still running
	stepGet  = "get"  // asks for chunk N of the reply
	stepEnd  = "end"  // cancels the handler and frees the chunks; it has no answer
)

// The headers of an answer to a step. One with none is a plain success.
const (
	chunksHeader = "Sneq-Chunks" // the number of chunks in a reply that has several
	statusHeader = "Sneq-Status"
	statusError  = "error" // the data is the handler's error
	statusGone   = "gone"  // the worker is stopping, or does not know the call
)

// NATS drops messages, with no error, once 64 MiB wait for one reader. These keep far below that.
const (
	maxChunk   = 1 << 20
	callWindow = 4  // chunks in flight for one call
	connWindow = 16 // and for one connection
)

// Call sends request to one worker and returns its reply. Both may have any size, and the handler
// may take any time. A handler's error comes back as a plain error with the same text.
// If the worker goes away the error is ErrPeerLost, at once or within about five seconds.
func (c *Conn) Call(ctx context.Context, peerID string, request []byte) ([]byte, error) {
	if err := checkToken("worker", peerID); err != nil {
		return nil, err
	}
	k := call{Conn: c, peer: peerID, prefix: callPrefix + peerID + "." + rand.Text() + "."}
	reply, err := k.exchange(ctx, request)
	if err != nil {
		k.end()
		if ctx.Err() != nil {
			err = ctx.Err()
		}
	}
	return reply, err
}

// call is one use of Call.
type call struct {
	*Conn
	peer, prefix string
}

func (k call) exchange(ctx context.Context, request []byte) ([]byte, error) {
	chunks := k.split(request)
	last := len(chunks) - 1
	err := k.window(ctx, last, func(ctx context.Context, n int) error {
		_, err := k.judge(k.request(ctx, k.subject(stepPut, n), chunks[n]))
		return err
	})
	if err != nil {
		return nil, err
	}

	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(k.watch(waiting)) }()
	first, err := k.nc.RequestWithContext(waiting, k.subject(stepRun, last), chunks[last])
	if err != nil && waiting.Err() != nil {
		return nil, context.Cause(waiting)
	}
	stop(nil)
	if first, err = k.judge(first, err); err != nil {
		return nil, err
	}
	count, _ := strconv.Atoi(first.Header.Get(chunksHeader))
	if count <= 1 {
		return first.Data, nil
	}
	return k.download(ctx, first.Data, count)
}

// watch pings the worker while the handler runs, and returns why the wait is hopeless.
func (k call) watch(ctx context.Context) error {
	finished := false
	for sleep(ctx, k.timing.beat) {
		answer, err := k.request(ctx, k.subject(stepPing, 0), nil)
		// The reply may have overtaken the ping, so a finished handler gets one beat's grace.
		if err == nil && !finished && answer.Header.Get(statusHeader) == statusGone {
			finished = true
		} else if _, err := k.judge(answer, err); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// download fetches the rest of a reply of count chunks.
func (k call) download(ctx context.Context, first []byte, count int) ([]byte, error) {
	var mu sync.Mutex
	chunks := map[int][]byte{0: first}
	err := k.window(ctx, count-1, func(ctx context.Context, n int) error {
		answer, err := k.judge(k.request(ctx, k.subject(stepGet, n+1), nil))
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			chunks[n+1] = answer.Data
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	k.end()
	return join(chunks), nil
}

// window calls move for each n below count, a few at a time, and stops at the first error.
func (k call) window(ctx context.Context, count int, move func(ctx context.Context, n int) error) error {
	group, moving := errgroup.WithContext(ctx)
	group.SetLimit(callWindow)
	for n := 0; n < count && moving.Err() == nil; n++ {
		group.Go(func() error {
			if err := k.chunks.Acquire(moving, 1); err != nil {
				return err
			}
			defer k.chunks.Release(1)
			return move(moving, n)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// judge turns a failed step, or an answer that reports a failure, into the call's error.
func (k call) judge(answer *nats.Msg, err error) (*nats.Msg, error) {
	switch {
	case err != nil && k.nc.IsClosed():
		return nil, nats.ErrConnectionClosed
	case errors.Is(err, nats.ErrNoResponders):
		return nil, fmt.Errorf("%w %s: it is not connected", ErrPeerLost, k.peer)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%w %s: no answer in %v", ErrPeerLost, k.peer, k.timing.lost)
	case err != nil:
		return nil, fmt.Errorf("%w %s: %w", ErrPeerLost, k.peer, err)
	case answer.Header.Get(statusHeader) == statusGone:
		return nil, fmt.Errorf("%w %s: it is stopping, or a message went missing", ErrPeerLost, k.peer)
	case answer.Header.Get(statusHeader) == statusError:
		return nil, errors.New(string(answer.Data))
	}
	return answer, nil
}

func (k call) end() { _ = k.nc.Publish(k.subject(stepEnd, 0), nil) }

func (k call) subject(step string, n int) string { return k.prefix + step + "." + strconv.Itoa(n) }

// split cuts data, without copying, into one or more chunks that each fit a message.
func (c *Conn) split(data []byte) [][]byte {
	if len(data) == 0 {
		return [][]byte{nil}
	}
	return slices.Collect(slices.Chunk(data, min(c.limit(), maxChunk)))
}

// join concatenates chunks numbered from zero. Holding chunks until all are there, rather than
// filling a buffer of an announced size, ties memory to the bytes that really arrived.
func join(chunks map[int][]byte) []byte {
	if len(chunks) == 1 {
		return chunks[0]
	}
	ordered := make([][]byte, len(chunks))
	for n := range ordered {
		ordered[n] = chunks[n]
	}
	return bytes.Join(ordered, nil)
}
