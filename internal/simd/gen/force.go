package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func forceKernels() {
	ones := repeated("ones", F32(1))
	bias := repeated("weightBias", U32(96<<23))
	attract(2, 2, ones, bias, planeNeighbours)
	attract(4, 3, ones, bias, spaceNeighbours)
	lanes := constant[U32]("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7)
	for dims := 1; dims <= 3; dims++ {
		repel(dims, ones, lanes)
	}
}

// neighbour returns the address of edge e's position, where positions are 8 << wide bytes.
func neighbour(table, group Register, e, wide int) Mem {
	column := GP64()
	MOVWLZX(at(group, 2*e), column.As32())
	if wide > 0 {
		ADDQ(column, column)
	}
	return Mem{Base: table, Index: column, Scale: 8}
}

// planeNeighbours loads eight (x, y) pairs as 64-bit words and splits them by axis,
// which is about twice as fast as two gather instructions.
func planeNeighbours(table, group Register) []VecVirtual {
	four := func(e int) VecVirtual {
		low, high := YMM(), XMM()
		VBROADCASTSD(neighbour(table, group, e, 0), low)
		VMOVHPS(neighbour(table, group, e+1, 0), low.AsX(), low.AsX())
		VMOVSD(neighbour(table, group, e+4, 0), high)
		VMOVHPS(neighbour(table, group, e+5, 0), high, high)
		VINSERTF128(U8(1), high, low, low)
		return low
	}
	a, b := four(0), four(2)
	return []VecVirtual{shuffle(a, b, 0x88), shuffle(a, b, 0xDD)}
}

// spaceNeighbours loads eight (x, y, z, 0) points and splits them by axis.
func spaceNeighbours(table, group Register) []VecVirtual {
	two := func(e int) VecVirtual {
		v := YMM()
		VBROADCASTF128(neighbour(table, group, e, 1), v)
		VINSERTF128(U8(1), neighbour(table, group, e+4, 1), v, v)
		return v
	}
	a, b := two(0), two(1)
	xyLow, zLow := shuffle(a, b, 0x44), shuffle(a, b, 0xEE)
	a, b = two(2), two(3)
	xyHigh, zHigh := shuffle(a, b, 0x44), shuffle(a, b, 0xEE)
	return []VecVirtual{shuffle(xyLow, xyHigh, 0x88), shuffle(xyLow, xyHigh, 0xDD), shuffle(zLow, zHigh, 0x88)}
}

// offsets turns other into own - other, axis by axis, and returns 1 + d².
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
		axes[axis] = YMM()
		VBROADCASTSS(at(point, 4*axis), axes[axis])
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

func attract(stride, dims int, ones, weightBias Mem, neighbours func(table, group Register) []VecVirtual) {
	function(fmt.Sprint("attract", stride), "func(dst, table []float32, ends []uint32, groups *[8]uint16)")
	dst, table, ends, groups := base("dst"), base("table"), base("ends"), word("groups")
	row, group := copyOf(table), copyOf(groups)
	one, bias := load(ones), load(weightBias)

	repeat("row", length("ends"), func() {
		end := GP64()
		MOVL(at(ends, 0), end.As32())
		ADDQ(groups, shifted(end, -5))
		own, sums := broadcastPoint(row, dims), zeros(dims)

		Label("group")
		PREFETCHT0(at(group, 1024))
		d := neighbours(table, group)
		total, pw := offsets(own, d, one), YMM()
		VPMOVZXWD(at(group, 16), pw)
		VPSLLD(U8(12), pw, pw)
		VPOR(bias, pw, pw)
		VDIVPS(total, pw, pw)
		for axis, sum := range sums {
			VFMADD231PS(pw, d[axis], sum)
		}
		ADDQ(U8(32), group)
		CMPQ(group, end)
		JB(LabelRef("group"))

		storeSums(dst, sums)
		ADDQ(U8(4*stride), dst)
		ADDQ(U8(4*stride), row)
		ADDQ(U8(4), ends)
	})
	finish()
}

// storeSums adds up the lanes of two or three vectors, and stores two or four values.
func storeSums(dst Register, sums []VecVirtual) {
	pair := func(a, b VecVirtual) VecVirtual { return add(binary(VUNPCKLPS, a, b), binary(VUNPCKHPS, a, b)) }
	xy := pair(sums[0], sums[1])
	z, store := xy, func(v, to Op) { VMOVSD(v, to) }
	if len(sums) == 3 {
		z, store = pair(sums[2], zero()), func(v, to Op) { VMOVUPS(v, to) }
	}
	halves, high := add(shuffle(xy, z, 0x44), shuffle(xy, z, 0xEE)), XMM()
	VEXTRACTF128(U8(1), halves, high)
	VADDPS(halves.AsX(), high, high)
	store(high, at(dst, 0))
}

func repel(dims int, ones, laneNumbers Mem) {
	function(fmt.Sprint("repel", dims), "func(force *[3][8]float32, z *[8]float32, targets *[3][8]float32, sources *[3]float32, n int, self int32)")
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
