package pca

import (
	"github.com/sneq/sneq/internal/numeric/matrix"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// A SparseBasis is a Basis for sparse rows. Centring would make them dense, so it takes the
// mean's share off each product instead.
type SparseBasis struct {
	frame    Frame
	count    int
	loadings []float32 // by column, then direction
	origin   []float32 // the coordinates of a row of zeros
}

// NewSparseBasis takes directions as the rows of a matrix.
func NewSparseBasis(directions []float64, frame Frame) *SparseBasis {
	width := len(frame.Mean)
	b := &SparseBasis{frame: frame, count: len(directions) / width, loadings: make([]float32, len(directions))}
	for d := range b.count {
		var at float64
		for column, v := range directions[d*width:][:width] {
			b.loadings[column*b.count+d] = float32(v)
			at -= float64(float32(v)) * (frame.Mean[column] * frame.Scale)
		}
		b.origin = append(b.origin, float32(at))
	}
	return b
}

// Project returns the coordinates of the rows, centred and scaled, along each direction.
func (b *SparseBasis) Project(kernels simd.Kernels, pool *par.Pool, rows matrix.Rows) []float32 {
	scores := make([]float32, rows.Len()*b.count)
	pool.Ranges(rows.Len(), 64, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row, dst := rows.Row(i), scores[i*b.count:][:b.count]
			copy(dst, b.origin)
			for e, column := range row.Columns {
				kernels.Blend(dst, 1, b.loadings[int(column)*b.count:][:b.count], narrow(row.Values[e]*b.frame.Scale))
			}
		}
	})
	return scores
}

// AddScatter adds V XᵀX to dst, where X is the rows, centred and scaled, and V is the basis.
func (b *SparseBasis) AddScatter(kernels simd.Kernels, pool *par.Pool, dst []float64, rows matrix.Rows) {
	scores := b.Project(kernels, pool, rows)
	sums, totals := make([]float32, len(b.loadings)), make([]float64, b.count)
	for i := range rows.Len() {
		row, score := rows.Row(i), scores[i*b.count:][:b.count]
		for e, column := range row.Columns {
			kernels.Blend(sums[int(column)*b.count:][:b.count], 1, score, narrow(row.Values[e]*b.frame.Scale))
		}
		for d, v := range score {
			totals[d] += float64(v)
		}
	}
	pool.Ranges(rows.Width, 256, func(_, lo, hi int) {
		for d, total := range totals {
			for column := lo; column < hi; column++ {
				dst[d*rows.Width+column] += float64(sums[column*b.count+d]) - total*(b.frame.Mean[column]*b.frame.Scale)
			}
		}
	})
}

// AddSparse is Add for sparse rows.
func (m Moments) AddSparse(rows matrix.Rows, n int) {
	share, filled := 1/float64(n), make([]int, rows.Width)
	for e, c := range rows.Columns {
		v := rows.Values[e]
		m.Mean[c], m.Min[c], m.Max[c] = m.Mean[c]+v*share, min(m.Min[c], v), max(m.Max[c], v)
		filled[c]++
	}
	for c, count := range filled {
		if count < rows.Len() {
			m.Min[c], m.Max[c] = min(m.Min[c], 0), max(m.Max[c], 0)
		}
	}
}
