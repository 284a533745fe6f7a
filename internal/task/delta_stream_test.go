package task_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/numeric/simd"
	"github.com/sneq/sneq/internal/task"
)

// A walk is both ends of a stream over two of every three rows of a map.
type walk struct {
	*testing.T
	rng       *rand.Rand
	dims      int
	y         []float32
	rows      []uint32
	near, far *task.DeltaStream
}

func newWalk(t *testing.T, dims int) *walk {
	const n = 3001
	w := &walk{T: t, rng: rand.New(rand.NewPCG(1, 2)), dims: dims, y: make([]float32, n*dims), near: new(task.DeltaStream)}
	for row := range uint32(n) {
		if row%3 > 0 {
			w.rows = append(w.rows, row)
		}
	}
	count := dims * len(w.rows)
	if _, err := task.NewDeltaStream(task.Call{}, count, nil); err == nil {
		t.Error("a stream began with no positions")
	}
	var err error
	w.far, err = task.NewDeltaStream(task.Call{}, count, make([]byte, 4*count))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// move takes rounded steps of all sizes, and then a share of the coordinates jump.
func (w *walk) move(jumps float64) {
	before := slices.Clone(w.y)
	for i := range w.y {
		w.y[i] += float32(w.rng.NormFloat64()) / float32(int(1)<<w.rng.IntN(30))
	}
	simd.Round(w.y, w.y, before)
	for i := range w.y {
		if w.rng.Float64() < jumps {
			w.y[i] = w.rng.Float32()
		}
	}
}

func (w *walk) send(whole bool) (call task.Call, body []byte) {
	message, err := w.near.Encode(nil, task.Forces{Dims: w.dims, Rounded: true}, w.y, w.rows, whole)
	if err == nil {
		body, err = task.Decode(message, &call)
	}
	if err != nil {
		w.Fatal(err)
	}
	return call, body
}

func (w *walk) arrives(call task.Call, body []byte) {
	w.Helper()
	var want []byte
	for _, row := range w.rows {
		want = append(want, arrow.GetBytes(w.y[int(row)*w.dims:][:w.dims])...)
	}
	if got, err := w.far.Follow(call, body); err != nil || !slices.Equal(got, want) {
		w.Fatalf("call %d in %d dimensions changed the positions, or failed with %v", call.Number, w.dims, err)
	}
}

func TestDeltaStreamLosesNothingAndHalvesRoundedMoves(t *testing.T) {
	for dims := 1; dims <= 3; dims++ {
		w := newWalk(t, dims)
		for i, c := range []struct{ jumps, mostBytes float64 }{{1, 4}, {0, 2.02}, {0.03, 2.7}, {0, 2.02}, {0.2, 4}, {0, 2.02}} {
			w.move(c.jumps)
			call, body := w.send(false)
			w.arrives(call, body)
			if float64(len(body)) > c.mostBytes*float64(dims*len(w.rows)) {
				t.Errorf("move %d of %d coordinates took %d bytes", i, dims*len(w.rows), len(body))
			}
		}
	}
}

func TestStepsApplyOnceAndInOrder(t *testing.T) {
	w := newWalk(t, 2)
	refused := func(why string, call task.Call, body []byte) {
		t.Helper()
		if _, err := w.far.Follow(call, body); !errors.Is(err, task.ErrStreamGap) {
			t.Errorf("%s: got %v", why, err)
		}
	}
	w.send(false)
	call, body := w.send(false)
	refused("with no start", call, body)
	w.arrives(w.send(true))

	w.move(0)
	call, body = w.send(false)
	w.arrives(call, body)
	refused("repeated", call, body)

	w.send(false)
	call, body = w.send(false)
	refused("after a lost call", call, body)
	w.arrives(w.send(true))

	w.move(0)
	call, body = w.send(false)
	for _, bad := range [][]byte{nil, body[1:], slices.Concat(body, arrow.GetBytes([]uint64{1 << 40, 0}))} {
		if _, err := w.far.Follow(call, bad); err == nil || errors.Is(err, task.ErrStreamGap) {
			t.Errorf("a body of %d bytes, for %d, gave %v", len(bad), len(body), err)
		}
	}
	refused("after a bad patch", call, body)
}
