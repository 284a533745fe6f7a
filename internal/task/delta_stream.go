package task

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/numeric/simd"
)

// ErrStreamGap is a worker's answer to steps from positions that it does not have.
var ErrStreamGap = errors.New("the worker does not have the positions that the steps start from")

// A DeltaStream is the latest positions of the calls for one run of blocks. The coordinator and the worker each keep
// one, so that a Rounded round can send how far each coordinate has moved, in half the bytes.
// That loses nothing: a coordinate that its step does not reach exactly is also sent in a patch.
type DeltaStream struct {
	name   string
	number int // of the call that has those positions
	values []float32
}

// A patch is two uint64s: a coordinate's index among those sent, and its bits.
const patchBytes = 16

// Bytes returns the memory that t holds.
func (t *DeltaStream) Bytes() int { return 4 * cap(t.values) }

// Encode returns a Call with the rows of the map y that a RowSet lists, as steps where that is shorter and
// whole is not set. It uses buffer if that is large enough. The rows must be the same every time.
func (t *DeltaStream) Encode(buffer []byte, f Forces, y []float32, rows []uint32, whole bool) ([]byte, error) {
	if !f.Rounded {
		return encodePositions(buffer, f, y, rows)
	}
	t.number++
	if t.name == "" {
		t.name, t.values, whole = strings.ToLower(rand.Text()), make([]float32, f.Width()*len(rows)), true
	}
	call := Call{Forces: f, Stream: t.name, Number: t.number, Steps: true}
	message, err := Encode(buffer, call)
	if err != nil {
		return nil, err
	}
	header := len(message)
	message = slices.Grow(message, 2*len(t.values))[:header+2*len(t.values)]
	if patches, few := t.step(arrow.GetData[simd.Short](message[header:]), y, f.Width(), rows); few && !whole {
		return append(message, arrow.GetBytes(patches)...), nil
	}
	call.Steps = false
	return Encode(message, call, arrow.GetBytes(t.values))
}

// step moves the stream to some rows of y. It returns the patches too, if they are few enough to be worth sending.
func (t *DeltaStream) step(steps []simd.Short, y []float32, width int, rows []uint32) (patches []uint64, few bool) {
	const runRows = 1024
	most, at, buffer := len(steps)/8, 0, make([]float32, runRows*width)
	for run := range slices.Chunk(rows, runRows) {
		now := buffer[:len(run)*width]
		movePositions(arrow.GetBytes(now), arrow.GetBytes(y), 4*width, run, true)
		before, out := t.values[at:][:len(now)], steps[at:][:len(now)]
		simd.Differ(out, now, before)
		simd.Advance(before, before, out)
		if len(patches) <= most && !bytes.Equal(arrow.GetBytes(before), arrow.GetBytes(now)) {
			for i, v := range now {
				if bits := math.Float32bits(v); bits != math.Float32bits(before[i]) {
					patches = append(patches, uint64(at+i), uint64(bits))
				}
			}
		}
		at += copy(before, now)
	}
	return patches, len(patches) <= most
}

// NewDeltaStream returns a worker's end of a stream of so many coordinates. Only a Call that brings them all can begin one.
func NewDeltaStream(call Call, count int, body []byte) (*DeltaStream, error) {
	if call.Steps {
		return nil, ErrStreamGap
	}
	if len(body) != 4*count {
		return nil, fmt.Errorf("malformed message: %d bytes to begin a stream of %d coordinates", len(body), count)
	}
	return &DeltaStream{number: -1, values: make([]float32, count)}, nil
}

// Follow moves the stream by a Call, and returns the body that the call would have had without one.
func (t *DeltaStream) Follow(call Call, body []byte) ([]byte, error) {
	positions := arrow.GetBytes(t.values)
	patched := len(body) - 2*len(t.values)
	switch {
	case !call.Steps && len(body) != len(positions), call.Steps && (patched < 0 || patched%patchBytes != 0):
		return nil, fmt.Errorf("malformed message: %d bytes in call %d of a stream of %d coordinates",
			len(body), call.Number, len(t.values))
	case !call.Steps:
		copy(positions, body)
	case call.Number != t.number+1:
		return nil, ErrStreamGap
	default:
		t.number = -1 // until the patches prove sound
		values := t.values
		simd.Advance(values, values, arrow.GetData[simd.Short](body))
		for p := range slices.Chunk(arrow.GetData[uint64](slices.Clip(body[2*len(values):])), 2) {
			if p[0] >= uint64(len(values)) {
				return nil, fmt.Errorf("malformed message: a patch for coordinate %d of %d", p[0], len(values))
			}
			values[p[0]] = math.Float32frombits(uint32(p[1]))
		}
	}
	t.number = call.Number
	return positions, nil
}
