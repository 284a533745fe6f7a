package rowwise

import (
	"context"

	"github.com/sneq/sneq/internal/format/internal/element"
	"github.com/sneq/sneq/internal/storage/spool"
)

// tileValues bounds the memory of a dense transposition: 32 MiB of float64.
const tileValues = 1 << 22

// Spill is a dense array that is written a column at a time and read back as rows. It must be closed.
type Spill struct {
	spool.Spool
	tile int // values held in memory at once
	raw  []byte
}

// NewSpill returns one that is empty.
func NewSpill() *Spill { return &Spill{tile: tileValues} }

// WriteValues appends values as element.Float64.
func (s *Spill) WriteValues(values []float64) error {
	s.raw = element.AppendFloat64s(s.raw[:0], values)
	_, err := s.Write(s.raw)
	return err
}

// EmitRows emits the chosen columns of every row. Each stored column holds rows elements.
func (s *Spill) EmitRows(ctx context.Context, e element.Type, rows int, columns []int, emit func([]float64) error) error {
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
