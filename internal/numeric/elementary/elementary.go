// Package elementary has an exponential and a logarithm that give the same bits on every
// CPU of an architecture. The standard library picks its code by CPU feature, so its
// results may not reach stored bytes.
package elementary

import "math"

// Exp returns e^x to a relative error of 1e-12, for x below 709.
// It returns 0 below -700, so the result is never denormal.
func Exp(x float64) float64 {
	if x < -700 {
		return 0
	}
	// Adding 1.5 × 2^52 rounds to an integer k and leaves it in the low bits. Then e^x = 2^k × e^r.
	const shifter = 3 << 51
	shifted := x*math.Log2E + shifter
	r := x - (shifted-shifter)*math.Ln2
	r2 := r * r
	r4 := r2 * r2
	series := (1 + r) + r2*(1.0/2+r*(1.0/6)) +
		r4*((1.0/24+r*(1.0/120))+r2*(1.0/720+r*(1.0/5040))+
			r4*((1.0/40320+r*(1.0/362880))+r2*(1.0/3628800)))
	return series * math.Float64frombits((math.Float64bits(shifted)+1023)<<52)
}

// Log returns the natural logarithm of a positive, normal x, to within 1e-12.
func Log(x float64) float64 {
	// With x = 2^k × m and m between √½ and √2, log m = 2 artanh((m-1)/(m+1)).
	const sqrtHalf = 0x3FE6A09E667F3BCD
	bits := int64(math.Float64bits(x))
	k := (bits - sqrtHalf) >> 52
	m := math.Float64frombits(uint64(bits - k<<52))
	s := (m - 1) / (m + 1)
	s2 := s * s
	s4 := s2 * s2
	series := (1 + s2*(1.0/3)) + s4*((1.0/5+s2*(1.0/7))+s4*((1.0/9+s2*(1.0/11))+s4*(1.0/13)))
	return float64(k)*math.Ln2 + 2*s*series
}

// Log1p returns log(1 + x) for x above -1, to a relative error of 1e-11.
func Log1p(x float64) float64 {
	if math.Abs(x) < 1e-4 {
		return x * (1 - x*(1.0/2-x*(1.0/3)))
	}
	return Log(1 + x)
}

// Expm1 returns e^x - 1 for x below 709, to a relative error of 1e-9.
func Expm1(x float64) float64 {
	if math.Abs(x) < 1e-3 {
		return x * (1 + x*(1.0/2+x*(1.0/6)))
	}
	return Exp(x) - 1
}
