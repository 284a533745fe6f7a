package dataset

import (
	"context"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/storage/spool"
)

// tileValues bounds the memory of a dense transposition: 32 MiB of float64.
const tileValues = 1 << 22

// spill is a dense array that is written a column at a time and read back as rows. It must be closed.
type spill struct {
	spool.Spool
	tile int // values held in memory at once
	raw  []byte
}

func newSpill() *spill { return &spill{tile: tileValues} }

// writeValues appends values as element.Float64.
func (s *spill) writeValues(values []float64) error {
	s.raw = element.AppendFloat64s(s.raw[:0], values)
	_, err := s.Write(s.raw)
	return err
}

// emitRows emits the chosen columns of every row. Each stored column holds rows elements.
func (s *spill) emitRows(ctx context.Context, e element.Type, rows int, columns []int, emit func([]float64) error) error {
	height := min(rows, max(1, s.tile/len(columns)))
	raw := make([]byte, height*e.Size)
	tile := make([]float64, height*len(columns))
	row := make([]float64, len(columns))
	for top := 0; top < rows; top += height {
		n := min(height, rows-top)
		for j, column := range columns {
			if err := ctx.Err(); err != nil {
				return err
			}
			offset := (int64(column)*int64(rows) + int64(top)) * int64(e.Size)
			if _, err := s.ReadAt(raw[:n*e.Size], offset); err != nil {
				return err
			}
			e.Decode(tile[j*n:(j+1)*n], raw)
		}
		for i := range n {
			for j := range row {
				row[j] = tile[j*n+i]
			}
			if err := emit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstIndices returns 0 to n-1.
func firstIndices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
