package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// groupBytes is the size of an EdgeGroup, whose weights follow its eight columns.
const groupBytes = 48

// tileParameters begin the signature of every kernel that eachEdge serves. own is the tile's first row of y.
const tileParameters = "dst, y, own []float32, ends []uint32, groups *[8]uint32"

const attractSignature = "func(" + tileParameters + ", floor float32)"

func weightBias() Mem { return repeated("weightBias", U32(96<<23)) }

func attract(dims int, weightBias Mem) {
	function(fmt.Sprint("attract", dims), attractSignature)
	attractBody(dims, weightBias, neighbours)
}

func attractBody(dims int, weightBias Mem, positions gather) {
	floor := splat("floor")
	eachEdge(dims, weightBias, positions, func(own, d []VecVirtual, p VecVirtual) { VDIVPS(offsets(own, d, floor), p, p) })
	finish()
}

func divergence(dims int, weightBias, ones Mem, log func(x VecVirtual)) {
	function(fmt.Sprint("divergence", dims), "func("+tileParameters+", scale float32)")
	eachEdge(dims, weightBias, neighbours, func(own, d []VecVirtual, p VecVirtual) {
		inverse := offsets(own, d, ones)
		VMULPS(mul(p, splat("scale")), inverse, d[0])
		log(d[0])
	})
	finish()
}

// logarithm declares the constants of elementary.Log in single precision, and returns what emits it, in place.
func logarithm(ones Mem) func(x VecVirtual) {
	rootHalf, ln2 := repeated("rootHalf", F32(1/math.Sqrt2)), repeated("logOfTwo", F32(math.Ln2))
	var series polynomial
	for power := 7; power > 0; power -= 2 {
		series = append(series, repeated(fmt.Sprint("artanh", power), F32(2/float32(power))))
	}
	return func(x VecVirtual) {
		k, exponent := binary(VPSUBD, x, rootHalf), YMM()
		VPSRAD(U8(23), k, k)
		VPSLLD(U8(23), k, exponent)
		VPSUBD(exponent, x, x)
		VDIVPS(add(x, ones), sub(x, ones), x)
		VMULPS(series.evaluate(mul(x, x)), x, x)
		VCVTDQ2PS(k, k)
		VFMADD231PS(ln2, k, x)
	}
}

// eachEdge emits the loops over a tile. For each eight edges, weigh gets the row's position, its
// neighbours' and their p. It leaves in d what to sum, which for a force is own - neighbour, and in p its factor.
func eachEdge(dims int, weightBias Mem, positions gather, weigh func(own, d []VecVirtual, p VecVirtual)) {
	dst, y, row, ends, groups := base("dst"), base("y"), base("own"), base("ends"), word("groups")
	group, bias := copyOf(groups), load(weightBias)

	repeat("row", length("ends"), func() {
		end := GP64()
		MOVL(at(ends, 0), end.As32())
		IMUL3Q(U8(groupBytes), end, end)
		ADDQ(groups, end)
		own, sums := broadcastPoint(row, dims), zeros(dims)

		Label("group")
		PREFETCHT1(at(group, 4096))
		d, p := positions(dims, y, group), YMM()
		VPMOVZXWD(at(group, 32), p)
		VPSLLD(U8(12), p, p)
		VPOR(bias, p, p)
		weigh(own, d, p)
		for axis, sum := range sums {
			VFMADD231PS(p, d[axis], sum)
		}
		ADDQ(U8(groupBytes), group)
		CMPQ(group, end)
		JB(LabelRef("group"))

		storeSums(dst, sums)
		ADDQ(U8(4*dims), dst)
		ADDQ(U8(4*dims), row)
		ADDQ(U8(4), ends)
	})
}

// A gather loads the positions that a group's edges lead to, a vector for each axis.
type gather func(dims int, y, group Register) []VecVirtual

func neighbours(dims int, y, group Register) (axes []VecVirtual) {
	position := func(e int) Mem {
		column := GP64()
		MOVL(at(group, 4*e), column.As32())
		if dims == 3 {
			LEAQ(Mem{Base: column, Index: column, Scale: 2}, column)
			return Mem{Base: y, Index: column, Scale: 4}
		}
		return Mem{Base: y, Index: column, Scale: uint8(4 * dims)}
	}
	if dims > 1 {
		axes = pairs(position)
	}
	if dims != 2 {
		axes = append(axes, singles(func(e int) Mem { return position(e).Offset(4 * (dims - 1)) }))
	}
	return axes
}

// pairs loads eight (x, y) pairs as 64-bit words and splits them by axis,
// which is about twice as fast as two gather instructions.
func pairs(position func(e int) Mem) []VecVirtual {
	four := func(e int) VecVirtual {
		all, one := YMM(), YMM()
		VBROADCASTSD(position(e), all)
		for lane, step := range []int{1, 4, 5} {
			VBROADCASTSD(position(e+step), one)
			VBLENDPD(U8(2<<lane), one, all, all)
		}
		return all
	}
	a, b := four(0), four(2)
	return []VecVirtual{shuffle(a, b, 0x88), shuffle(a, b, 0xDD)}
}

func singles(position func(e int) Mem) VecVirtual {
	all := broadcast(position(0))
	for e := 1; e < 8; e++ {
		VBLENDPS(U8(1<<e), broadcast(position(e)), all, all)
	}
	return all
}

// storeSums adds up the lanes of each vector, and stores the totals side by side.
func storeSums(dst Register, sums []VecVirtual) {
	pair := func(a, b VecVirtual) VecVirtual { return add(binary(VUNPCKLPS, a, b), binary(VUNPCKHPS, a, b)) }
	xy := pair(sums[0], sums[min(1, len(sums)-1)])
	z := xy
	if len(sums) == 3 {
		z = pair(sums[2], sums[2])
	}
	halves, total := add(shuffle(xy, z, 0x44), shuffle(xy, z, 0xEE)), XMM()
	VEXTRACTF128(U8(1), halves, total)
	VADDPS(halves.AsX(), total, total)
	if len(sums) > 1 {
		VMOVSD(total, at(dst, 0))
	}
	if last := len(sums) - 1; last != 1 {
		VEXTRACTPS(U8(last), total, at(dst, 4*last))
	}
}
