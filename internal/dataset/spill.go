package dataset

import (
	"context"
	"fmt"
	"os"
)

// tileValues bounds the memory of a transposition: 32 MiB of float64.
const tileValues = 1 << 22

// spill is a temporary file that is written a column at a time and read back as rows.
type spill struct {
	file *os.File
	tile int // values held in memory at once
}

func newSpill() (*spill, error) {
	f, err := os.CreateTemp("", "sneq-transpose-*")
	if err != nil {
		return nil, spillError(err)
	}
	// Where an open file can be unlinked, not even a kill leaves it behind.
	_ = os.Remove(f.Name())
	return &spill{file: f, tile: tileValues}, nil
}

func (s *spill) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if err != nil {
		return n, spillError(err)
	}
	return n, nil
}

func (s *spill) remove() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

// emitRows emits the chosen columns of every row. Each stored column holds rows elements.
func (s *spill) emitRows(ctx context.Context, e element, rows int, columns []int, emit func([]float64) error) error {
	height := min(rows, max(1, s.tile/len(columns)))
	raw := make([]byte, height*e.size)
	tile := make([]float64, height*len(columns))
	row := make([]float64, len(columns))
	for top := 0; top < rows; top += height {
		n := min(height, rows-top)
		for j, column := range columns {
			if err := ctx.Err(); err != nil {
				return err
			}
			offset := (int64(column)*int64(rows) + int64(top)) * int64(e.size)
			if _, err := s.file.ReadAt(raw[:n*e.size], offset); err != nil {
				return spillError(err)
			}
			e.decode(tile[j*n:(j+1)*n], raw)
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

func spillError(err error) error {
	return fmt.Errorf("transposing through a temporary file (TMPDIR picks its folder): %w", err)
}
