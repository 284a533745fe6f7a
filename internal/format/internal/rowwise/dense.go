package rowwise

import (
	"context"
	"slices"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/internal/element"
)

// EmitDense emits the rows of a matrix that read gives in row-major order.
func (s Shape) EmitDense(ctx context.Context, read func(dst []float64, from int64) error, emit format.Emit) error {
	block := max(1, RunValues/max(1, s.Columns))
	buffer := make([]float64, block*s.Columns)
	for first := int64(0); first < s.Rows; first += block {
		if err := ctx.Err(); err != nil {
			return err
		}
		values := buffer[:min(block, s.Rows-first)*s.Columns]
		if err := read(values, first*s.Columns); err != nil {
			return err
		}
		for i, v := range values {
			if !element.IsFinite(v) {
				return s.NotFinite(first+int64(i)/s.Columns, int64(i)%s.Columns, v)
			}
		}
		for row := range slices.Chunk(values, int(s.Columns)) {
			if err := emit.Dense(row); err != nil {
				return err
			}
		}
	}
	return nil
}
