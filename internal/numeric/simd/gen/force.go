package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func forceKernels() {
	ones := repeated("ones", F32(1))
	bias := weightBias()
	lanes := constant[U32]("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7)
	log := logarithm(ones)
	for dims := 1; dims <= 3; dims++ {
		attract(dims, bias)
		divergence(dims, bias, ones, log)
		repel(dims, ones, lanes)
	}
}

// offsets turns other into own - other, axis by axis, and returns one + d².
func offsets(own, other []VecVirtual, one Op) VecVirtual {
	total := load(one)
	for axis, d := range other {
		VSUBPS(d, own[axis], d)
		VFMADD231PS(d, d, total)
	}
	return total
}

// broadcastPoint returns each coordinate of a point in a vector of its own.
func broadcastPoint(point Register, dims int) []VecVirtual {
	axes := make([]VecVirtual, dims)
	for axis := range axes {
		axes[axis] = broadcast(at(point, 4*axis))
	}
	return axes
}

func zeros(n int) []VecVirtual {
	vectors := make([]VecVirtual, n)
	for i := range vectors {
		vectors[i] = zero()
	}
	return vectors
}

func repel(dims int, ones, laneNumbers Mem) {
	function(fmt.Sprint("repel", dims),
		"func(force *[3][8]float32, z *[8]float32, targets *[3][8]float32, sources *[3]float32, n int, self int32)")
	targets, source := word("targets"), word("sources")
	own := make([]VecVirtual, dims)
	for axis := range own {
		own[axis] = load(at(targets, 32*axis))
	}
	sums, z := zeros(dims), zero()

	// countdown reaches -1 in a lane just as that lane meets its own source.
	countdown, minusOne := binary(VPADDD, splat("self"), laneNumbers), zero()
	VPCMPEQD(minusOne, minusOne, minusOne)
	repeat("source", word("n"), func() {
		d, mw := broadcastPoint(source, dims), YMM()
		w := offsets(own, d, ones)
		VDIVPS(w, load(ones), w)
		VPADDD(minusOne, countdown, countdown)
		VBROADCASTSS(at(source, 12), mw)
		VANDNPS(mw, binary(VPCMPEQD, countdown, minusOne), mw)
		VMULPS(w, mw, mw)
		VADDPS(mw, z, z)
		VMULPS(w, mw, mw)
		for axis, sum := range sums {
			VFMADD231PS(mw, d[axis], sum)
		}
		ADDQ(U8(16), source)
	})
	force := word("force")
	for axis, sum := range sums {
		VMOVUPS(sum, at(force, 32*axis))
	}
	VMOVUPS(z, at(word("z"), 0))
	finish()
}
