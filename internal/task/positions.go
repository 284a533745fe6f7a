package task

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/sneq/sneq/internal/numeric/par"
)

// A RowSet has a bit for each row of a table, lowest first.
type RowSet []byte

// NewRowSet returns an empty set.
func NewRowSet(rows int) RowSet { return make(RowSet, (rows+7)/8) }

// Add puts rows in the set.
func (s RowSet) Add(rows ...uint32) {
	for _, row := range rows {
		s[row/8] |= 1 << (row % 8)
	}
}

// Rows lists the set in order.
func (s RowSet) Rows() (rows []uint32) {
	for i, b := range s {
		for ; b != 0; b &= b - 1 {
			rows = append(rows, uint32(8*i+bits.TrailingZeros8(b)))
		}
	}
	return rows
}

func encodePositions(buffer []byte, f Forces, y []float32, rows []uint32) ([]byte, error) {
	header, err := Encode(nil, Call{Forces: f})
	message := par.Resize(buffer, len(header)+4*f.Width()*len(rows))
	movePositions(message[copy(message, header):], arrow.GetBytes(y), 4*f.Width(), rows, true)
	return message, err
}

// DecodePositions puts the body of a Call into the rows of y that a RowSet lists.
func DecodePositions(y []float32, dims int, rows []uint32, body []byte) error {
	if len(body) != 4*dims*len(rows) {
		return fmt.Errorf("malformed message: %d bytes of positions for %d rows", len(body), len(rows))
	}
	movePositions(body, arrow.GetBytes(y), 4*dims, rows, false)
	return nil
}

// movePositions copies rows of a size in bytes from the map to the body, or back. Most are a worker's own, which lie
// side by side and move together. A row of a 2-D map moves as one word.
func movePositions(body, y []byte, size int, rows []uint32, toBody bool) {
	move := func(row uint32, count int) {
		if place := y[int(row)*size:][:count*size]; toBody {
			body = body[copy(body, place):]
		} else {
			body = body[copy(place, body):]
		}
	}
	for run := range slices.Chunk(rows, 256) {
		switch {
		case int(run[len(run)-1]-run[0]) == len(run)-1:
			move(run[0], len(run))
		case size == 8:
			moveWords(body, y, run, toBody)
			body = body[8*len(run):]
		default:
			for _, row := range run {
				move(row, 1)
			}
		}
	}
}

func moveWords(body, y []byte, rows []uint32, toBody bool) {
	for i, row := range rows {
		if sent, place := (*[8]byte)(body[8*i:]), (*[8]byte)(y[8*int(row):]); toBody {
			*sent = *place
		} else {
			*place = *sent
		}
	}
}
