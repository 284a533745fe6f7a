package sne

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/internal/dataset"
	"github.com/sneq/sneq/internal/invalid"
)

// matrix is a coordinator's input from memory.
type matrix struct{ mat.Matrix }

func (m matrix) Fingerprint(ctx context.Context) (string, error) {
	hash := sha256.New()
	table, err := m.Read(ctx, func(row []float64) error {
		_, err := hash.Write(arrow.GetBytes(row))
		return err
	}, func(_, _ int64) {})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%dx%d-%s", table.Rows, table.Columns, hex.EncodeToString(hash.Sum(nil))), nil
}

func (m matrix) Read(ctx context.Context, emit func(row []float64) error, progress func(done, total int64)) (*dataset.Table, error) {
	if m.Matrix == nil {
		return &dataset.Table{}, nil
	}
	rows, columns := m.Dims()
	if rows > math.MaxInt32 || rows > 0 && columns == 0 {
		return nil, invalid.Errorf("the matrix is %d × %d; it needs a column, and at most %d rows", rows, columns, math.MaxInt32)
	}
	row := make([]float64, columns)
	for i := range rows {
		for j, v := range mat.Row(row, i, m.Matrix) {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, invalid.Errorf("row %d, column %d (counting from 0) is %g; fill it in, or leave the row or column out", i, j, v)
			}
		}
		if err := emit(row); err != nil {
			return nil, err
		}
		if i%1024 == 0 || i == rows-1 {
			if progress(int64(i+1), int64(rows)); ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
	}
	return &dataset.Table{Rows: int64(rows), Columns: columns}, nil
}
