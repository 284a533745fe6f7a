package simd

import "math"

// A panel is Panel rows of a table stored column by column, so that one vector holds one
// column. Queries rows are compared with a run of panels at a time.
const (
	Panel   = 16
	Queries = 4
)

// TableKernels are the loops of neighbour search and PCA.
// Every slice of values has a length that is a multiple of 8.
type TableKernels interface {
	// Distances fills dst[q*m+j] with the squared distance from query q to row j of the m rows in panels.
	Distances(dst []float32, queries *[Queries][]float32, panels []float32)
	// Products is Distances with dot products.
	Products(dst []float32, queries *[Queries][]float32, panels []float32)
	// Keep copies the values that are at most limit to kept, and first plus their indices to ids.
	// It returns how many. It may overwrite len(values) entries of both, and kept may be values itself.
	Keep(kept []float32, ids []uint32, values []float32, first uint32, limit float32) int
	// Retain is Keep in place, for values that have their ids already.
	Retain(values []float32, ids []uint32, limit float32) int
	// Count returns how many values are at most limit.
	Count(values []float32, limit float32) int
	// Min returns the least value, or +Inf if there is none.
	Min(values []float32) float32
}

// Pack stores rows of the given width in whole panels at the start of dst, and fills the
// spare rows of the last panel with pad. It returns the part of dst that it used.
func Pack(dst, rows []float32, width int, pad float32) []float32 {
	n := len(rows) / width
	dst = dst[:Padded(n)*width]
	for i := range Padded(n) {
		lane := dst[i/Panel*Panel*width+i%Panel:]
		if i < n {
			for c, v := range rows[i*width:][:width] {
				lane[c*Panel] = v
			}
			continue
		}
		for c := range width {
			lane[c*Panel] = pad
		}
	}
	return dst
}

// Padded rounds a number of rows up to whole panels.
func Padded(rows int) int { return (rows + Panel - 1) / Panel * Panel }

func (portable) Distances(dst []float32, queries *[Queries][]float32, panels []float32) {
	eachHalfPanel(dst, queries, panels, func(out, query, half []float32) {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for c, q := range query {
			v := (*[8]float32)(half[c*Panel:])
			d0, d1, d2, d3 := v[0]-q, v[1]-q, v[2]-q, v[3]-q
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
			d0, d1, d2, d3 = v[4]-q, v[5]-q, v[6]-q, v[7]-q
			s4, s5, s6, s7 = s4+d0*d0, s5+d1*d1, s6+d2*d2, s7+d3*d3
		}
		*(*[8]float32)(out) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	})
}

func (portable) Products(dst []float32, queries *[Queries][]float32, panels []float32) {
	eachHalfPanel(dst, queries, panels, func(out, query, half []float32) {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for c, q := range query {
			v := (*[8]float32)(half[c*Panel:])
			s0, s1, s2, s3 = s0+v[0]*q, s1+v[1]*q, s2+v[2]*q, s3+v[3]*q
			s4, s5, s6, s7 = s4+v[4]*q, s5+v[5]*q, s6+v[6]*q, s7+v[7]*q
		}
		*(*[8]float32)(out) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	})
}

// eachHalfPanel pairs every query with every eight rows: as many sums as fit in registers.
func eachHalfPanel(dst []float32, queries *[Queries][]float32, panels []float32, sum func(out, query, half []float32)) {
	width := len(queries[0])
	m := len(panels) / width
	for j := 0; j < m; j += 8 {
		half := panels[j/Panel*Panel*width+j%Panel:]
		for q, query := range queries {
			sum(dst[q*m+j:], query, half)
		}
	}
}

func (portable) Keep(kept []float32, ids []uint32, values []float32, first uint32, limit float32) int {
	n := 0
	for i, v := range values {
		kept[n], ids[n] = v, first+uint32(i)
		n += Bit(v <= limit)
	}
	return n
}

func (portable) Retain(values []float32, ids []uint32, limit float32) int {
	n := 0
	for i, v := range values {
		values[n], ids[n] = v, ids[i]
		n += Bit(v <= limit)
	}
	return n
}

func (portable) Count(values []float32, limit float32) int {
	n := 0
	for _, v := range values {
		n += Bit(v <= limit)
	}
	return n
}

func (portable) Min(values []float32) float32 {
	least := float32(math.Inf(1))
	for _, v := range values {
		if v < least {
			least = v
		}
	}
	return least
}

// Bit returns 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
