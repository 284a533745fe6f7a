package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func stepKernels() {
	magnitude := repeated("magnitude", U32(0x7FFFFFFF))
	blend()
	accelerate(magnitude)
	move(magnitude)
	shift()
}

func blend() {
	function("blend", "func(dst, values []float32, a, b float32)")
	dst, a, b := base("dst"), splat("a"), splat("b")
	eachVector(func(v VecVirtual) {
		VMULPS(b, v, v)
		VFMADD231PS(at(dst, 0), a, v)
		VMOVUPS(v, at(dst, 0))
		ADDQ(U8(32), dst)
	})
	finish()
}

func accelerate(magnitude Mem) {
	growth, decay, floor := repeated("gainGrowth", F32(0.2)), repeated("gainDecay", F32(0.8)), repeated("gainFloor", F32(0.01))
	function("accelerate", "func(values, velocity, gains []float32, momentum, rate float32) float32")
	velocity, gains := base("velocity"), base("gains")
	momentum, rate, none, largest := splat("momentum"), splat("rate"), zero(), zero()
	eachVector(func(g VecVirtual) {
		v, gain := load(at(velocity, 0)), load(at(gains, 0))
		// Signs are compared, not multiplied, as the product of two tiny numbers is zero.
		bothPositive := compare(less, none, binary(VMINPS, v, g))
		bothNegative := compare(less, binary(VMAXPS, v, g), none)
		grown, decayed := add(gain, growth), load(floor)
		VFMADD231PS(decay, gain, decayed)
		VBLENDVPS(binary(VORPS, bothPositive, bothNegative), decayed, grown, gain)
		VMOVUPS(gain, at(gains, 0))
		VMULPS(momentum, v, v)
		VFNMADD231PS(mul(gain, rate), g, v)
		VMOVUPS(v, at(velocity, 0))
		VMAXPS(largest, binary(VANDPS, v, magnitude), largest)
		ADDQ(U8(32), velocity)
		ADDQ(U8(32), gains)
	})
	returnAcrossLanes(VMAXPS, largest)
}

// loadPeriod loads the three vectors of a parameter.
func loadPeriod(param string) []VecVirtual {
	p := word(param)
	return []VecVirtual{load(at(p, 0)), load(at(p, 32)), load(at(p, 64))}
}

func move(magnitude Mem) {
	function("move", "func(y, velocity []float32, sums, sizes *[24]float32, periods int)")
	y, velocity, sums, sizes := base("y"), base("velocity"), loadPeriod("sums"), loadPeriod("sizes")
	repeat("period", word("periods"), func() {
		for i := range sums {
			v := add(load(at(y, 32*i)), at(velocity, 32*i))
			VMOVUPS(v, at(y, 32*i))
			VADDPS(v, sums[i], sums[i])
			VADDPS(binary(VANDPS, v, magnitude), sizes[i], sizes[i])
		}
		ADDQ(U8(96), y)
		ADDQ(U8(96), velocity)
	})
	toSums, toSizes := word("sums"), word("sizes")
	for i := range sums {
		VMOVUPS(sums[i], at(toSums, 32*i))
		VMOVUPS(sizes[i], at(toSizes, 32*i))
	}
	finish()
}

func shift() {
	function("shift", "func(y []float32, by *[24]float32, periods int)")
	y, by := base("y"), loadPeriod("by")
	repeat("period", word("periods"), func() {
		for i, offset := range by {
			VMOVUPS(add(offset, at(y, 32*i)), at(y, 32*i))
		}
		ADDQ(U8(96), y)
	})
	finish()
}
