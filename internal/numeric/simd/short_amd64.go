package simd

var (
	hasVectors = native() != nil
	zeros      [Lanes]float32
)

// origin returns where the first n values of from start, and the bytes from one vector of them to the next.
func origin(from []float32, n int) (start []float32, stride int) {
	if from == nil {
		return zeros[:], 0
	}
	return from[:n], 4 * Lanes
}

// vectorPart returns how many values the assembly takes.
func vectorPart(values []float32) int { return len(values) / Lanes * Lanes * Bit(hasVectors) }

func differVectors(steps []Short, to, from []float32) int {
	n := vectorPart(to)
	if from, stride := origin(from, n); n > 0 {
		differAVX2((*uint16)(&steps[:n][0]), to[:n], from, stride)
	}
	return n
}

func advanceVectors(to, from []float32, steps []Short) int {
	n := vectorPart(to)
	if from, stride := origin(from, n); n > 0 {
		advanceAVX2((*uint16)(&steps[:n][0]), to[:n], from, stride)
	}
	return n
}
