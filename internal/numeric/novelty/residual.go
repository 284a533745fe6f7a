package novelty

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/pca"
)

// rounding is the share of a row's squared length that float32 coordinates may miss.
const rounding = 1e-4

// Residuals appends the distance of each row from the span of orthonormal axes, given its coordinates on them.
func Residuals(dst []float32, rows matrix.Rows, frame pca.Frame, coordinates []float32) []float32 {
	square := func(v float64) float64 { return min(v*v, math.MaxFloat32) }
	var ofZeros float64
	if rows.Sparse() {
		for _, mean := range frame.Mean {
			ofZeros += square(mean * frame.Scale)
		}
	}
	axes := len(coordinates) / rows.Len()
	for i := range rows.Len() {
		row, whole := rows.Row(i), ofZeros
		for e, v := range row.Values {
			column := e
			if rows.Sparse() {
				column = int(row.Columns[e])
				whole -= square(frame.Mean[column] * frame.Scale)
			}
			whole += square((v/2 - frame.Mean[column]/2) * (2 * frame.Scale))
		}
		left := whole * (1 - rounding)
		for _, v := range coordinates[i*axes:][:axes] {
			left -= square(float64(v))
		}
		dst = append(dst, float32(math.Sqrt(max(left, 0))))
	}
	return dst
}

// AxesWithout returns orthonormal rows that span the axes once some columns are cut from them. A row's residual
// from those is that of the best fit to the columns that it has. Rows past their rank are zero.
func AxesWithout(axes []float64, width int, columns []int) ([]float64, error) {
	cut := mat.DenseCopyOf(mat.NewDense(len(axes)/width, width, axes).T())
	for _, column := range columns {
		clear(cut.RawRowView(column))
	}
	var svd mat.SVD
	if !svd.Factorize(cut, mat.SVDThinU) {
		return nil, errors.New("the axes without the missing columns did not converge")
	}
	var span mat.Dense
	svd.UTo(&span)
	rows := mat.DenseCopyOf(span.T())
	for i, value := range svd.Values(nil) {
		if value < 1e-6 {
			clear(rows.RawRowView(i))
		}
	}
	return rows.RawMatrix().Data, nil
}
