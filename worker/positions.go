package worker

import (
	"context"
	"fmt"
	"sync"

	"github.com/sneq/sneq/internal/task"
)

// A lockedStream is locked while a call moves or reads it.
type lockedStream struct {
	sync.Mutex
	*task.DeltaStream
}

// positions puts those that a call carries into y.
func (w *work) positions(ctx context.Context, y []float32, call task.Call, rows []uint32, body []byte) error {
	f := call.Forces
	if call.Stream != "" {
		key := fmt.Sprintf("stream %s %d %s", call.Stream, f.Width(), f.Blocks())
		t, err := cached(ctx, w.cache, deltaStreams, key, func() (*lockedStream, error) {
			far, err := task.NewDeltaStream(call, f.Width()*len(rows), body)
			return &lockedStream{DeltaStream: far}, err
		})
		if err != nil {
			return err
		}
		t.Lock()
		defer t.Unlock()
		body, err = t.Follow(call, body)
		if err != nil {
			return err
		}
	}
	return task.DecodePositions(y, f.Width(), rows, body)
}

// A readSet is the rows whose positions a run of blocks reads.
type readSet struct {
	set  task.RowSet
	rows []uint32
}

func (r *readSet) Bytes() int { return len(r.set) + 4*cap(r.rows) }

func (w *work) reads(ctx context.Context, f task.Forces) (*readSet, error) {
	return cached(ctx, w.cache, lookupTables, f.Blocks(), func() (*readSet, error) {
		var (
			set    task.RowSet
			serial sync.Mutex
		)
		err := w.pool.Try(f.End-f.First, func(i int) error {
			addReads, err := w.readsOf(ctx, f, f.First+i)
			if err != nil {
				return err
			}
			serial.Lock()
			defer serial.Unlock()
			if set == nil { // only now is the number of rows more than a claim
				set = task.NewRowSet(f.P.Rows)
			}
			addReads(set)
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		first, end := f.P.First(f.First), f.P.First(f.End)
		if f.Exact {
			first, end = 0, f.P.Rows
		}
		for row := first; row < end; row++ {
			set.Add(uint32(row))
		}
		return &readSet{set, set.Rows()}, nil
	})
}

// readsOf loads a block, and returns a function that adds the far ends of its edges to a set.
func (w *work) readsOf(ctx context.Context, f task.Forces, block int) (func(task.RowSet), error) {
	if !f.Streams() {
		edges, err := w.edges(ctx, f, block)
		return func(set task.RowSet) {
			edges.Reads(func(rows []uint32) { set.Add(rows...) })
		}, err
	}
	// Such edges are not kept, so laying them out would be wasted.
	rows, err := rowsOfP(ctx, w.store, f.P, block)
	return func(set task.RowSet) { set.Add(rows.Columns...) }, err
}
