package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// gaussian holds the constants of the Gaussian kernels.
type gaussian struct {
	series                                  [6]Mem
	shifter, lowest, floor, low, high, log2 Mem
	weightBias                              Mem
}

func gaussianKernels() {
	g := gaussian{
		shifter: repeated("shifter", F32(3<<22)), lowest: repeated("lowest", U32(math.Float32bits(-math.MaxFloat32))),
		floor: repeated("gaussianFloor", F32(-80)), low: repeated("leastPower", F32(-60)), high: repeated("mostPower", F32(60)),
		log2: repeated("log2e", F32(math.Log2E)), weightBias: repeated("backgroundPullBias", U32(96<<23)),
	}
	for i, term := range exp2Series() {
		g.series[i] = repeated(fmt.Sprint("exp2Term", i), term)
	}
	g.exp()
	for dims := 1; dims <= 3; dims++ {
		g.sumBatch(dims)
		g.pull(dims)
		g.backgroundPull(dims)
	}
}

func exp2Series() (terms [6]F32) {
	term := 1.0
	for i := range terms {
		terms[i] = F32(term)
		term *= math.Ln2 / float64(i+1)
	}
	return terms
}

// exp2 returns 2^x, and uses x up.
func (g gaussian) exp2(x VecVirtual) VecVirtual {
	whole := add(x, g.shifter)
	VSUBPS(sub(whole, g.shifter), x, x)
	series := load(g.series[5])
	for i := 4; i >= 0; i-- {
		VFMADD213PS(g.series[i], x, series)
	}
	VPSLLD(U8(23), whole, whole)
	VPADDD(whole, series, series)
	return series
}

func (g gaussian) exp() {
	function("exp", "func(values []float32)")
	values := base("values")
	repeat("vector", shifted(length("values"), 3), func() {
		VMOVUPS(g.exp2(binary(VMAXPS, mul(load(at(values, 0)), g.log2), g.low)), at(values, 0))
		ADDQ(U8(32), values)
	})
	finish()
}

const gaussianSignature = "func(targets *float32, sources *[3]float32, n int)"

// The offsets of the fields of GaussianTargets and of GaussianSource, and the distance between a field's axes.
const (
	targetRow, targetShift, targetForce, targetZ, targetPeak = 192, 256, 320, 512, 576
	sourceHeight, sourceRow, sourceSize                      = 12, 16, 20
	targetAxis                                               = 64
)

func (g gaussian) sumBatch(dims int) {
	function(fmt.Sprint("gaussian", dims), gaussianSignature)
	targets, source := word("targets"), word("sources")
	own := make([]VecVirtual, dims)
	for axis := range own {
		own[axis] = load(at(targets, targetAxis*axis))
	}
	sums, z, peak := zeros(dims), zero(), load(g.lowest)
	eachSource(targets, source, sums, z, peak, func() (VecVirtual, []VecVirtual) {
		d, x, same := broadcastPoint(source, dims), broadcast(at(source, sourceHeight)), YMM()
		for axis := range d {
			VSUBPS(d[axis], own[axis], d[axis])
			VFNMADD231PS(d[axis], d[axis], x)
		}
		// A row's own source becomes NaN, which a maximum passes over in favour of its other operand.
		VPBROADCASTD(at(source, sourceRow), same)
		VPCMPEQD(at(targets, targetRow), same, same)
		VPOR(same, x, x)
		VMAXPS(peak, x, peak)
		VADDPS(at(targets, targetShift), x, x)
		VMAXPS(g.floor, x, x)
		return g.exp2(x), d
	})
}

// eachSource emits the loop and the end of a Gaussian kernel of either width. weigh returns a source's w and offsets, and updates peak.
func eachSource(targets, source Register, sums []VecVirtual, z, peak VecVirtual, weigh func() (w VecVirtual, d []VecVirtual)) {
	repeat("source", word("n"), func() {
		w, d := weigh()
		VADDPS(w, z, z)
		for axis, sum := range sums {
			VFMADD231PS(w, d[axis], sum)
		}
		ADDQ(U8(sourceSize), source)
	})
	for axis, sum := range sums {
		VMOVUPS(sum, at(targets, targetForce+targetAxis*axis))
	}
	VMOVUPS(z, at(targets, targetZ))
	VMOVUPS(peak, at(targets, targetPeak))
	finish()
}

func (g gaussian) pull(dims int) {
	function(fmt.Sprint("pull", dims), "func("+tileParameters+")")
	eachEdge(dims, g.weightBias, neighbours, func(own, d []VecVirtual, _ VecVirtual) {
		for axis := range d {
			VSUBPS(d[axis], own[axis], d[axis])
		}
	})
	finish()
}

func (g gaussian) backgroundPull(dims int) {
	function(fmt.Sprint("backgroundPull", dims), "func("+tileParameters+", offset float32) float32")
	total := zero()
	eachEdge(dims, g.weightBias, neighbours, func(own, d []VecVirtual, p VecVirtual) {
		x := offsets(own, d, zero())
		VFMADD132PS(g.log2, splat("offset"), x)
		VMAXPS(g.low, x, x)
		VMINPS(g.high, x, x)
		VDIVPS(add(g.exp2(x), g.series[0]), p, p)
		VADDPS(p, total, total)
	})
	returnAcrossLanes(VADDPS, total)
}
