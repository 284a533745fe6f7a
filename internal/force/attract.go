package force

import (
	"math"

	"github.com/sneq/sneq/internal/elementary"
	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/simd"
)

type tileScratch struct{ table, sums [4 * simd.TableSize]float32 }

var tileScratches par.Scratch[tileScratch]

// Attract sets dst, which has the block's rows only, to n Σⱼ pᵢⱼ w (yᵢ - yⱼ). y is the whole map.
func (e *Edges) Attract(kernels simd.Kernels, pool *par.Pool, dst, y []float32, dims int) {
	rows := func(t *tile) []float32 { return dst[(int(t.reads[0])-e.first)*dims:][:len(t.ends)*dims] }
	pool.For(e.whole, func(i int) { e.tiles[i].attract(kernels, rows(&e.tiles[i]), y, dims) })
	for i := e.whole; i < len(e.tiles); i++ {
		rest := make([]float32, dims)
		e.tiles[i].attract(kernels, rest, y, dims)
		for axis, f := range rest {
			rows(&e.tiles[i])[axis] += f
		}
	}
}

func (t *tile) attract(kernels simd.Kernels, dst, y []float32, dims int) {
	s := tileScratches.Get()
	defer tileScratches.Put(s)
	if dims == 2 {
		for i, row := range t.reads {
			*(*[2]float32)(s.table[2*int(uint16(i)):]) = [2]float32(y[2*int(row):])
		}
		t.sum(kernels, dst, s.table[:], 2)
		return
	}
	stride := dims + 1
	for i, row := range t.reads {
		for axis := range dims {
			s.table[i*stride+axis] = y[int(row)*dims+axis]
		}
		s.table[i*stride+dims] = 0
	}
	t.sum(kernels, s.sums[:], s.table[:], stride)
	for i := range t.ends {
		copy(dst[i*dims:][:dims], s.sums[i*stride:])
	}
}

// sum runs the kernel on a gathered table. The attraction under a tail α is t-SNE's own, in units of √α.
func (t *tile) sum(kernels simd.Kernels, dst, table []float32, stride int) {
	unit := float32(math.Sqrt(tailOf(kernels)))
	scale := func(values []float32, by float32) {
		if unit != 1 {
			kernels.Blend(values, by, values, 0)
		}
	}
	scale(table[:stride*len(t.reads)], 1/unit)
	kernels.Attract(dst, table, stride, t.ends, t.groups)
	scale(dst[:stride*len(t.ends)], unit)
}

// Cost returns the block's share of Σ pᵢⱼ log(pᵢⱼ / w). KL(P‖Q) is that sum plus log Z.
func (e *Edges) Cost(kernels simd.Kernels, pool *par.Pool, y []float32, dims int) float64 {
	n, alpha := float64(len(y)/dims), tailOf(kernels)
	costs := make([]float64, len(e.tiles))
	pool.For(len(e.tiles), func(i int) {
		t, start, cost := &e.tiles[i], uint32(0), 0.0
		for row, end := range t.ends {
			own := y[int(t.reads[row])*dims:][:dims]
			for _, group := range t.groups[start:end] {
				for lane, place := range group.Columns {
					if int(place) == row {
						continue
					}
					p, squared := float64(group.Weights[lane].Value())/n, 0.0
					for axis, v := range y[int(t.reads[place])*dims:][:dims] {
						d := float64(own[axis] - v)
						squared += d * d
					}
					if alpha == 1 {
						cost += p * elementary.Log(p*(1+squared))
					} else {
						cost += p * (elementary.Log(p) + alpha*elementary.Log1p(squared/alpha))
					}
				}
			}
			start = end
		}
		costs[i] = cost
	})
	return Total(costs)
}
