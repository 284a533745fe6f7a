package knn

import (
	"context"
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Rounds is how many times k-means assigns its sample and moves its centres.
const Rounds = 5

var infinity = float32(math.Inf(1))

// CellCount returns how many cells suit a table. Cells of √n/4 rows keep the cost of choosing
// cells in step with the cost of scanning them.
func CellCount(rows int) int {
	return max(rows/max(int(math.Sqrt(float64(rows))/4), 64), 1)
}

// SampleRows returns how many of a table's rows k-means needs, for so many cells.
func SampleRows(rows, cells int) int { return min(24*cells, rows) }

// SortByCell replaces each row's cell with its place in a stable order by cell. It returns the cells' sizes.
func SortByCell(nearest []uint32, cells int) (sizes []int64) {
	sizes = make([]int64, cells)
	for _, cell := range nearest {
		sizes[cell]++
	}
	next := make([]uint32, cells+1)
	for cell, size := range sizes {
		next[cell+1] = next[cell] + uint32(size)
	}
	for row, cell := range nearest {
		nearest[row] = next[cell]
		next[cell]++
	}
	return sizes
}

// Seed returns the first centres for a sample.
func Seed(sample []float32, width, cells int) []float32 {
	centres := make([]float32, 0, cells*width)
	for _, row := range random.Sample(1, len(sample)/width, cells) {
		centres = append(centres, sample[row*width:][:width]...)
	}
	return centres
}

// Improve moves each centre to the mean of the rows that Assign gave it.
func Improve(centres, sample []float32, width int, nearest []uint32) {
	moveToMeans(centres, width, nearest, func(i int) []float32 { return sample[i*width:][:width] })
}

// Order returns the centres in an order that keeps near ones close.
func Order(centres []float32, width int) []float32 {
	ordered := slices.Collect(slices.Chunk(centres, width))
	bisect(ordered)
	return slices.Concat(ordered...)
}

// moveToMeans is Lloyd's step. A centre with no rows stays where it is.
func moveToMeans(centres []float32, width int, nearest []uint32, row func(i int) []float32) {
	sums, counts := make([]float64, len(centres)), make([]float64, len(centres)/width)
	for i, cell := range nearest {
		counts[cell]++
		sum := sums[int(cell)*width:][:width]
		for c, v := range row(i)[:width] {
			sum[c] += float64(v)
		}
	}
	for i, sum := range sums {
		if count := counts[i/width]; count > 0 {
			centres[i] = float32(sum / count)
		}
	}
}

// Assign returns the nearest centre of each row.
func Assign(ctx context.Context, kernels simd.Kernels, pool *par.Pool, rows, centres []float32, width int) ([]uint32, error) {
	return assign(ctx, kernels, pool, rows, centres, make([]float32, len(rows)/width))
}

// assign is Assign that also sets each row's squared distance from that centre.
func assign(ctx context.Context, kernels simd.Kernels, pool *par.Pool, rows, centres, squared []float32) ([]uint32, error) {
	n, width := len(squared), len(rows)/len(squared)
	m := simd.Padded(len(centres) / width)
	panels := simd.Pack(make([]float32, m*width), centres, width, infinity)
	nearest := make([]uint32, n)
	const chunk = 256
	return nearest, pool.Try(par.Count(n, chunk), func(c int) error {
		distances, ids := make([]float32, simd.Queries*m), make([]uint32, m)
		var batch [simd.Queries][]float32
		for lo, hi := c*chunk, min((c+1)*chunk, n); lo < hi; lo += simd.Queries {
			for q := range batch {
				batch[q] = rows[min(lo+q, hi-1)*width:][:width]
			}
			kernels.Distances(distances, &batch, panels)
			for q := range min(simd.Queries, hi-lo) {
				d := distances[q*m:][:m]
				squared[lo+q] = kernels.Min(d)
				kernels.Keep(d, ids, d, 0, squared[lo+q])
				nearest[lo+q] = ids[0]
			}
		}
		return ctx.Err()
	})
}

// bisect orders points by splitting them in two with k-means, again and again.
func bisect(points [][]float32) {
	if len(points) <= 2 {
		return
	}
	width := len(points[0])
	pair := slices.Concat(points[0], points[len(points)/2])
	sides := make([]uint32, len(points))
	for range 8 {
		for i, p := range points {
			var gap float32
			for c, v := range p {
				a, b := v-pair[c], v-pair[width+c]
				gap += a*a - b*b
			}
			sides[i] = uint32(simd.Bit(gap > 0))
		}
		moveToMeans(pair, width, sides, func(i int) []float32 { return points[i] })
	}
	var halves [2][][]float32
	for i, p := range points {
		halves[sides[i]] = append(halves[sides[i]], p)
	}
	cut := copy(points, halves[0])
	copy(points[cut:], halves[1])
	if cut == 0 || cut == len(points) {
		cut = len(points) / 2
	}
	bisect(points[:cut])
	bisect(points[cut:])
}
