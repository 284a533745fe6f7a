package pca

import (
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// A Basis is a set of directions in a table's columns, laid out for the product kernel.
type Basis struct {
	count, width int
	panels       []float32
}

// NewBasis takes directions as the rows of a matrix.
func NewBasis(directions []float64, width int) *Basis {
	narrow := make([]float32, len(directions))
	for i, v := range directions {
		narrow[i] = float32(v)
	}
	count := len(directions) / width
	return &Basis{count, width, simd.Pack(make([]float32, simd.Padded(count)*width), narrow, width, 0)}
}

// Project returns the coordinates of rows along each direction.
func (b *Basis) Project(kernels simd.Kernels, pool *par.Pool, rows []float32) []float32 {
	n, m := len(rows)/b.width, simd.Padded(b.count)
	scores := make([]float32, n*b.count)
	pool.Ranges(n, max(simd.Queries, 1<<16/b.width&^(simd.Queries-1)), func(_, lo, hi int) {
		products := make([]float32, simd.Queries*m)
		var batch [simd.Queries][]float32
		for ; lo < hi; lo += simd.Queries {
			for q := range batch {
				batch[q] = rows[min(lo+q, hi-1)*b.width:][:b.width]
			}
			kernels.Products(products, &batch, b.panels)
			for q := range min(simd.Queries, hi-lo) {
				copy(scores[(lo+q)*b.count:], products[q*m:][:b.count])
			}
		}
	})
	return scores
}

// sumRows is the most rows that are summed in float32 before the sum moves to float64.
const sumRows = 256

// AddScatter adds V XᵀX to dst, where X is rows and V is the basis. A nil basis is the identity,
// and then only the upper triangle of that Gram matrix is sure to be added.
func AddScatter(kernels simd.Kernels, pool *par.Pool, dst []float64, rows []float32, width int, basis *Basis) {
	left, count := rows, width
	if basis != nil {
		left, count = basis.Project(kernels, pool, rows), basis.count
	}
	n := len(rows) / width
	// Each thread takes a panel of columns of the result, so the order of its sums is fixed.
	transposed := make([]float32, len(left))
	pool.Ranges(n, sumRows, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for c, v := range left[i*count:][:count] {
				transposed[lo*count+c*(hi-lo)+i-lo] = v
			}
		}
	})
	pool.Ranges(width, simd.Panel, func(_, first, end int) {
		panel, products := make([]float32, sumRows*simd.Panel), make([]float32, simd.Queries*simd.Panel)
		var batch [simd.Queries][]float32
		wanted := count
		if basis == nil {
			wanted = end
		}
		for lo := 0; lo < n; lo += sumRows {
			depth := min(sumRows, n-lo)
			for i := range depth {
				copy(panel[i*simd.Panel:], rows[(lo+i)*width:][first:end])
			}
			for r := 0; r < wanted; r += simd.Queries {
				for q := range batch {
					batch[q] = transposed[lo*count+min(r+q, count-1)*depth:][:depth]
				}
				kernels.Products(products, &batch, panel[:depth*simd.Panel])
				for q := range min(simd.Queries, wanted-r) {
					sums := dst[(r+q)*width:][first:end]
					for c := range sums {
						sums[c] += float64(products[q*simd.Panel+c])
					}
				}
			}
		}
	})
}
