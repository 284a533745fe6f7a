package affinity

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Rows is a run of rows of a sparse matrix, with the columns of each in increasing order.
type Rows struct {
	First   int
	Offsets []int64 // one more than there are rows
	Columns []uint32
	Values  []float32
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.Offsets) - 1 }

// Row returns the entries of the i-th row in the run.
func (r Rows) Row(i int) (columns []uint32, values []float32) {
	lo, hi := r.Offsets[i], r.Offsets[i+1]
	return r.Columns[lo:hi], r.Values[lo:hi]
}

// Entries are entries of a sparse matrix, each with its row.
type Entries struct {
	Rows, Columns []uint32
	Values        []float32
}

// Shift adds a number to each row, and another to each column.
func (e Entries) Shift(rows, columns int) {
	for i := range e.Rows {
		e.Rows[i], e.Columns[i] = e.Rows[i]+uint32(rows), e.Columns[i]+uint32(columns)
	}
}

// Conditional makes rows, in place, from k neighbours a row and their probabilities.
func Conditional(kernels simd.Kernels, pool *par.Pool, first, k int, neighbours []uint32, p []float32) Rows {
	r := Rows{First: first, Offsets: make([]int64, len(p)/k+1), Columns: neighbours, Values: p}
	for i := range r.Offsets {
		r.Offsets[i] = int64(i * k)
	}
	r.sort(kernels, pool)
	return r
}

// sort puts each row's entries in order of column.
func (r Rows) sort(kernels simd.Kernels, pool *par.Pool) {
	pool.Ranges(r.Len(), 256, func(_, lo, hi int) {
		var keys []uint64
		for i := lo; i < hi; i++ {
			columns, values := r.Row(i)
			keys = par.Resize(keys, len(columns))
			for e, j := range columns {
				keys[e] = uint64(j)<<32 | uint64(math.Float32bits(values[e]))
			}
			kernels.Sort(keys)
			for e, key := range keys {
				columns[e], values[e] = uint32(key>>32), math.Float32frombits(uint32(key))
			}
		}
	})
}

// Reverse transposes r, and deals the entries out by the block of rows that they land in.
// Each block has 2^shift rows. Within a block, the entries are in order of column.
func Reverse(r Rows, blocks int, shift uint) []Entries {
	counts := make([]int, blocks)
	for _, j := range r.Columns {
		counts[j>>shift]++
	}
	out := make([]Entries, blocks)
	for b, count := range counts {
		out[b] = Entries{make([]uint32, count), make([]uint32, count), make([]float32, count)}
	}
	clear(counts)
	for i := range r.Len() {
		columns, values := r.Row(i)
		for e, j := range columns {
			to, at := &out[j>>shift], counts[j>>shift]
			to.Rows[at], to.Columns[at], to.Values[at] = j, uint32(r.First+i), values[e]
			counts[j>>shift]++
		}
	}
	return out
}

// Joint returns rows of P for a table of n rows. It takes their p(j|i), and their p(i|j) as
// Reverse dealt it, from each block in order. Entries that are zero are left out.
func Joint(forward Rows, reverse []Entries, n int) Rows {
	return merge(forward, collect(reverse, forward.First, forward.Len()), n)
}

func merge(forward, backward Rows, n int) Rows {
	most := len(forward.Columns) + len(backward.Columns)
	p := Rows{First: forward.First, Offsets: make([]int64, forward.Len()+1), Columns: make([]uint32, most), Values: make([]float32, most)}
	scale, used := float32(0.5/float64(n)), 0
	put := func(column uint32, v float32) {
		p.Columns[used], p.Values[used] = column, v*scale
		if v > 0 {
			used++
		}
	}
	for i := range forward.Len() {
		fc, fv := forward.Row(i)
		bc, bv := backward.Row(i)
		f, b := 0, 0
		for f < len(fc) && b < len(bc) {
			// Which side comes next is a coin toss, so this is written without branches.
			takeF, takeB := simd.Bit(fc[f] <= bc[b]), simd.Bit(bc[b] <= fc[f])
			put(min(fc[f], bc[b]), masked(fv[f], takeF)+masked(bv[b], takeB))
			f, b = f+takeF, b+takeB
		}
		for ; f < len(fc); f++ {
			put(fc[f], fv[f])
		}
		for ; b < len(bc); b++ {
			put(bc[b], bv[b])
		}
		p.Offsets[i+1] = int64(used)
	}
	p.Columns, p.Values = p.Columns[:used], p.Values[:used]
	return p
}

// masked returns v times a bit.
func masked(v float32, bit int) float32 {
	return math.Float32frombits(math.Float32bits(v) & uint32(-bit))
}

// collect sorts entries into rows, keeping their order within each.
func collect(batches []Entries, first, rows int) Rows {
	next := make([]int64, rows+1)
	for _, batch := range batches {
		for _, row := range batch.Rows {
			next[int(row)-first+1]++
		}
	}
	for i := range rows {
		next[i+1] += next[i]
	}
	r := Rows{First: first, Offsets: slices.Clone(next), Columns: make([]uint32, next[rows]), Values: make([]float32, next[rows])}
	for _, batch := range batches {
		for e, row := range batch.Rows {
			at := &next[int(row)-first]
			r.Columns[*at], r.Values[*at] = batch.Columns[e], batch.Values[e]
			*at++
		}
	}
	return r
}
