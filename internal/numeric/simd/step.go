package simd

import "math"

// Period is a whole number of vectors, and of rows in 1, 2 or 3 dimensions.
const Period = 3 * Lanes

// StepKernels are the element-wise loops of an iteration. Their slices have one length.
type StepKernels interface {
	// Blend sets dst to a × dst + b × other.
	Blend(dst []float32, a float32, other []float32, b float32)
	// Accelerate updates the gains (Jacobs 1988) and then sets velocity to momentum × velocity -
	// rate × gain × gradient. A gain grows by 0.2 unless velocity and gradient have the same sign,
	// and then becomes 0.8 × gain + 0.01. It returns the largest magnitude in velocity.
	Accelerate(velocity, gains, gradient []float32, momentum, rate float32) float32
	// Move adds velocity to y. It adds each new y[i] to sums[i%Period], and its magnitude to sizes[i%Period].
	Move(y, velocity []float32, sums, sizes *[Period]float32)
	// Shift adds by[i%Period] to each y[i].
	Shift(y []float32, by *[Period]float32)
}

// Abs returns the magnitude of v.
func Abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func (portable) Blend(dst []float32, a float32, other []float32, b float32) {
	for i, v := range other[:len(dst)] {
		dst[i] = a*dst[i] + b*v
	}
}

func (portable) Accelerate(velocity, gains, gradient []float32, momentum, rate float32) (largest float32) {
	for i, g := range gradient {
		v := velocity[i]
		overshot := Bit(v > 0)&Bit(g > 0) | Bit(v < 0)&Bit(g < 0)
		gain := [2]float32{gains[i] + 0.2, 0.8*gains[i] + 0.01}[overshot&1]
		v = momentum*v - rate*gain*g
		velocity[i], gains[i] = v, gain
		if size := Abs(v); size > largest {
			largest = size
		}
	}
	return largest
}

func (portable) Move(y, velocity []float32, sums, sizes *[Period]float32) {
	for lo := 0; lo < len(y); lo += Period {
		for i, v := range velocity[lo:min(lo+Period, len(y))] {
			v += y[lo+i]
			y[lo+i], sums[i], sizes[i] = v, sums[i]+v, sizes[i]+Abs(v)
		}
	}
}

func (portable) Shift(y []float32, by *[Period]float32) {
	for lo := 0; lo < len(y); lo += Period {
		for i := range y[lo:min(lo+Period, len(y))] {
			y[lo+i] += by[i]
		}
	}
}
