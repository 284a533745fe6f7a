package simd

import "math"

// codeLength is the length that a difference is scaled to, so that the product of any two fits an int32.
const codeLength = 32000

// A Code is a row's difference from a centre in 16-bit integers, whose products take half the time of floats'.
type Code struct {
	Values []int16
	// Unit is the size of 1 among the Values, and Squared is the difference's squared length.
	Unit, Squared float32
}

// CodeKernels are the loops of a search over Codes.
type CodeKernels interface {
	// Encode sets dst, whose Values must have their length, to row - centre. That is a multiple of 8.
	Encode(dst *Code, row, centre []float32)
	// CodeDistances is Distances for Codes from one centre, with the first 2 × pairs values of each.
	// A distance is off by about 1 part in 40,000 of the product of the two lengths, and is never negative.
	// Meanwhile it may bring the start of next into the cache.
	CodeDistances(dst []float32, queries *[Queries]Code, panels, next []uint32, pairs int)
}

// NextShare is how many values of its panels CodeDistances reads for each that it fetches of next. More would stall it.
const NextShare = 4

// CodePanel returns the length of a panel of Codes. It has a vector for each pair of columns,
// then one of the rows' Unit times -2, and one of their Squared.
func CodePanel(pairs int) int { return (pairs + 2) * Panel }

// Store puts c in panels as their i-th row.
func (c *Code) Store(panels []uint32, i, pairs int) {
	lane := panels[i/Panel*CodePanel(pairs)+i%Panel:]
	for p := range pairs {
		lane[p*Panel] = uint32(uint16(c.Values[2*p])) | uint32(c.Values[2*p+1])<<16
	}
	lane[pairs*Panel], lane[(pairs+1)*Panel] = math.Float32bits(-2*c.Unit), math.Float32bits(c.Squared)
}

// leastSquared keeps the scale of a difference of zero finite.
const leastSquared = 1e-37

func (portable) Encode(dst *Code, row, centre []float32) {
	var squared float32
	for c, v := range row {
		squared += (v - centre[c]) * (v - centre[c])
	}
	scale := codeLength / float32(math.Sqrt(float64(max(squared, leastSquared))))
	for c, v := range row {
		dst.Values[c] = int16(math.RoundToEven(float64((v - centre[c]) * scale)))
	}
	dst.Unit, dst.Squared = 1/scale, squared
}

func (portable) CodeDistances(dst []float32, queries *[Queries]Code, panels, _ []uint32, pairs int) {
	m := len(panels) / CodePanel(pairs) * Panel
	for j := 0; j < m; j += 4 {
		lanes := panels[j/Panel*CodePanel(pairs)+j%Panel:]
		for q := range queries {
			query := &queries[q]
			for i, product := range fourProducts(query.Values[:2*pairs], lanes) {
				unit, squared := math.Float32frombits(lanes[pairs*Panel+i]), math.Float32frombits(lanes[(pairs+1)*Panel+i])
				dst[q*m+j+i] = max(float32(product)*query.Unit*unit+(squared+query.Squared), 0)
			}
		}
	}
}

func fourProducts(query []int16, lanes []uint32) [4]int32 {
	var s0, s1, s2, s3 int32
	for p := range len(query) / 2 {
		a, b, v := int32(query[2*p]), int32(query[2*p+1]), (*[4]uint32)(lanes[p*Panel:])
		s0, s1 = s0+a*int32(int16(v[0]))+b*(int32(v[0])>>16), s1+a*int32(int16(v[1]))+b*(int32(v[1])>>16)
		s2, s3 = s2+a*int32(int16(v[2]))+b*(int32(v[2])>>16), s3+a*int32(int16(v[3]))+b*(int32(v[3])>>16)
	}
	return [4]int32{s0, s1, s2, s3}
}
