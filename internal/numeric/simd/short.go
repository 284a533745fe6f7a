package simd

import "math"

// A Short is the upper half of a float32, known as a bfloat16. It has all of the range, and 8 bits of precision.
// The loops over Shorts give the same bytes on every CPU, so they belong to no set.
type Short uint16

// Differ sets steps to to - from, rounded by at most one part in 256. A nil from stands for zeros.
func Differ(steps []Short, to, from []float32) {
	for i := differVectors(steps, to, from); i < len(to); i++ {
		steps[i] = Short((math.Float32bits(to[i]-orZero(from, i)) + 1<<15) >> 16)
	}
}

// Advance sets to to from + steps. from may be to itself, or nil for zeros.
func Advance(to, from []float32, steps []Short) {
	for i := advanceVectors(to, from, steps); i < len(to); i++ {
		to[i] = orZero(from, i) + math.Float32frombits(uint32(steps[i])<<16)
	}
}

// Round sets dst, which may be to itself, to the values near to that lie a Short away from from.
func Round(dst, to, from []float32) {
	var steps [1024]Short
	for len(to) > 0 {
		n := min(len(to), len(steps))
		Differ(steps[:], to[:n], from)
		Advance(dst[:n], from, steps[:])
		dst, to, from = dst[n:], to[n:], from[min(n, len(from)):]
	}
}

func orZero(values []float32, i int) float32 {
	if values == nil {
		return 0
	}
	return values[i]
}
