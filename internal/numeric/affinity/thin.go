package affinity

import (
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// Thin replaces, in place, the entries below level by a sample of them. One of value v stays with
// probability v / level, and then has the value level, so every sum over entries keeps its expectation.
// An entry's fate follows from its row and column alone, and a symmetric matrix stays symmetric.
func Thin(r Rows, level float32) Rows {
	used, start := int64(0), r.Offsets[0]
	for i, end := range r.Offsets[1:] {
		values := r.Values[start:end]
		for e, j := range r.Columns[start:end] {
			v := values[e]
			r.Columns[used], r.Values[used] = j, [2]float32{v, level}[simd.Bit(v < level)]
			used += int64(simd.Bit(v > level*random.Pair(uint32(r.First+i), j)))
		}
		start, r.Offsets[i+1] = end, used
	}
	r.Offsets[0], r.Columns, r.Values = 0, r.Columns[:used], r.Values[:used]
	return r
}
