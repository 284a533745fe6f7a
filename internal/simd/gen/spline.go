package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A polynomial has a lane for each of the stencil's four nodes, highest power first.
type polynomial []Mem

func newPolynomial(name string, coefficients ...F32) polynomial {
	data := constant(name, coefficients...)
	p := make(polynomial, len(coefficients)/4)
	for i := range p {
		p[i] = data.Offset(16 * i)
	}
	return p
}

func (p polynomial) evaluate(t VecVirtual) VecVirtual {
	v := XMM()
	VMOVUPS(p[0], v)
	for _, coefficient := range p[1:] {
		VFMADD213PS(coefficient, t, v)
	}
	return v
}

func splineKernels() {
	weights := newPolynomial("splineWeights",
		-1.0/6, 0.5, -0.5, 1.0/6,
		0.5, -1, 0.5, 0,
		-0.5, 0, 0.5, 0,
		1.0/6, 2.0/3, 1.0/6, 0)
	slopes := newPolynomial("splineSlopes",
		-0.5, 1.5, -1.5, 0.5,
		1, -2, 1, 0,
		-0.5, 0, 0.5, 0)
	bounds()
	spread(weights)
	interpolate(weights, slopes)
}

func bounds() {
	function("bounds", "func(extremes *[16]float32, values []float32, last *[8]float32)")
	last, extremes := word("last"), word("extremes")
	low, high := load(at(last, 0)), load(at(last, 0))
	eachVector(func(v VecVirtual) {
		VMINPS(low, v, low)
		VMAXPS(high, v, high)
	})
	element{low, high}.store(at(extremes, 0))
	finish()
}

// lane returns one lane of v in all four.
func lane(v VecVirtual, i int) VecVirtual {
	all := XMM()
	VSHUFPS(U8(0x55*i), v, v, all)
	return all
}

// eachStencil runs body for each point, with the rows of its stencil and its offset on each axis.
func eachStencil(body func(rows [4]Mem, tx, ty VecVirtual)) {
	grid, frame, point := base("grid"), word("frame"), base("points")
	rowBytes, threeRows, floor := shifted(word("width"), -2), GP64(), zero()
	LEAQ(Mem{Base: rowBytes, Index: rowBytes, Scale: 2}, threeRows)

	repeat("point", shifted(length("points"), 1), func() {
		u, node, x, y := XMM(), XMM(), GP64(), GP64()
		VMOVSD(at(point, 0), u)
		VSUBPS(at(frame, 0), u, u)
		VMULPS(at(frame, 16), u, u)
		VMAXPS(floor.AsX(), u, u) // also turns NaN into 0
		VMINPS(at(frame, 32), u, u)
		VCVTTPS2DQ(u, node)
		VMOVQ(node, y)
		VCVTDQ2PS(node, node)
		VSUBPS(node, u, u)
		MOVL(y.As32(), x.As32())
		IMULQ(rowBytes, shifted(y, 32))
		ADDQ(grid, y)
		LEAQ(Mem{Base: y, Index: x, Scale: 4}, y)
		body([4]Mem{
			{Base: y},
			{Base: y, Index: rowBytes, Scale: 1},
			{Base: y, Index: rowBytes, Scale: 2},
			{Base: y, Index: threeRows, Scale: 1},
		}, lane(u, 0), lane(u, 1))
		ADDQ(U8(8), point)
	})
}

func spread(weights polynomial) {
	function("spread", "func(grid []float32, width int, frame *[3][4]float32, points []float32)")
	eachStencil(func(rows [4]Mem, tx, ty VecVirtual) {
		wx, wy := weights.evaluate(tx), weights.evaluate(ty)
		for r, row := range rows {
			v := lane(wy, r)
			VFMADD213PS(row, wx, v)
			VMOVUPS(v, row)
		}
	})
	finish()
}

func interpolate(weights, slopes polynomial) {
	function("interpolate", "func(grid []float32, width int, frame *[3][4]float32, points, dst []float32, factor float32) float64")
	dst, factor, total := base("dst"), splat("factor"), zero()
	eachStencil(func(rows [4]Mem, tx, ty VecVirtual) {
		down := func(p polynomial) VecVirtual {
			w, sum := p.evaluate(ty), XMM()
			VMULPS(rows[0], lane(w, 0), sum)
			for r := 1; r < 4; r++ {
				VFMADD231PS(rows[r], lane(w, r), sum)
			}
			return sum
		}
		value, gy := down(weights), down(slopes)
		wx, gx := weights.evaluate(tx), slopes.evaluate(tx)
		VMULPS(value, gx, gx)
		VMULPS(wx, gy, gy)
		VMULPS(wx, value, value)
		VADDPD(widen(value), total, total)

		low, high := XMM(), XMM()
		VUNPCKLPS(gy, gx, low)
		VUNPCKHPS(gy, gx, high)
		VADDPS(high, low, low)
		VMOVHLPS(low, low, high)
		VADDPS(high, low, low)
		VMULPS(factor.AsX(), low, low)
		VMOVSD(low, at(dst, 0))
		ADDQ(U8(8), dst)
	})
	sum := XMM()
	VEXTRACTF128(U8(1), total, sum)
	VADDPD(total.AsX(), sum, sum)
	VHADDPD(sum, sum, sum)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

func widen(v VecVirtual) VecVirtual {
	wide := YMM()
	VCVTPS2PD(v, wide)
	return wide
}
