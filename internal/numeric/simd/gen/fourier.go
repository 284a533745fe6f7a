package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An element is eight complex numbers.
type element struct{ re, im VecVirtual }

func loadElement(from Mem) element { return element{load(from), load(from.Offset(32))} }

func (a element) store(to Mem) {
	VMOVUPS(a.re, to)
	VMOVUPS(a.im, to.Offset(32))
}

func (a element) plus(b element) element  { return element{add(a.re, b.re), add(a.im, b.im)} }
func (a element) minus(b element) element { return element{sub(a.re, b.re), sub(a.im, b.im)} }
func (a element) swapped() element        { return element{a.im, a.re} }

// plusMinusI returns a - ib and a + ib.
func (a element) plusMinusI(b element) (element, element) {
	return element{add(a.re, b.im), sub(a.im, b.re)}, element{sub(a.re, b.im), add(a.im, b.re)}
}

func (a element) times(twiddle Mem) element {
	c, s := broadcast(twiddle), broadcast(twiddle.Offset(4))
	re, im := mul(a.re, c), mul(a.im, c)
	VFNMADD231PS(a.im, s, re)
	VFMADD231PS(a.re, s, im)
	return element{re, im}
}

type butterflies struct{ half, sin60 Mem }

func (k butterflies) transform(x []element) []element {
	switch len(x) {
	case 2:
		return []element{x[0].plus(x[1]), x[0].minus(x[1])}
	case 3:
		sum, difference := x[1].plus(x[2]), x[1].minus(x[2])
		first := x[0].plus(sum)
		VFNMADD231PS(k.half, sum.re, x[0].re)
		VFNMADD231PS(k.half, sum.im, x[0].im)
		second, third := x[0].plusMinusI(element{mul(difference.re, k.sin60), mul(difference.im, k.sin60)})
		return []element{first, second, third}
	}
	evenSum, evenDifference := x[0].plus(x[2]), x[0].minus(x[2])
	oddSum, oddDifference := x[1].plus(x[3]), x[1].minus(x[3])
	second, fourth := evenDifference.plusMinusI(oddDifference)
	return []element{evenSum.plus(oddSum), second, evenSum.minus(oddSum), fourth}
}

func fourierKernels() {
	k := butterflies{repeated("half", F32(0.5)), repeated("sin60", F32(math.Sqrt(3)/2))}
	for radix := 2; radix <= 4; radix++ {
		for _, last := range []bool{false, true} {
			k.pass(radix, false, last)
			k.pass(radix, true, last)
		}
	}
	multiply()
	tangles()
	transpose()
}

// pass emits one pass of a transform. The last, where m is 1, has no twiddles. An inverse pass
// works on swapped real and imaginary parts, which conjugates both butterfly and twiddles.
func (k butterflies) pass(radix int, inverse, last bool) {
	name := fmt.Sprint(map[bool]string{false: "forward", true: "inverse"}[inverse], radix, map[bool]string{true: "Last"}[last])
	function(name, "func(data *[16]float32, runs, m int, twiddles *float32)")
	data, step, threeSteps := word("data"), shifted(word("m"), -6), GP64()
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, threeSteps)
	places := []Mem{
		{Base: data},
		{Base: data, Index: step, Scale: 1},
		{Base: data, Index: step, Scale: 2},
		{Base: data, Index: threeSteps, Scale: 1},
	}[:radix]

	butterfly := func(twiddles Register) {
		x := make([]element, radix)
		for r, place := range places {
			x[r] = loadElement(place)
			if inverse {
				x[r] = x[r].swapped()
				if r > 0 && !last {
					x[r] = x[r].times(at(twiddles, 8*(r-1)))
				}
			}
		}
		for r, y := range k.transform(x) {
			if inverse {
				y = y.swapped()
			} else if r > 0 && !last {
				y = y.times(at(twiddles, 8*(r-1)))
			}
			y.store(places[r])
		}
		ADDQ(U8(64), data)
	}
	repeat("run", word("runs"), func() {
		if last {
			butterfly(nil)
		} else {
			twiddles := word("twiddles")
			repeat("butterfly", word("m"), func() {
				butterfly(twiddles)
				ADDQ(U8(8*(radix-1)), twiddles)
			})
		}
		LEAQ(places[radix-1], data)
	})
	finish()
}

func multiply() {
	function("multiply", "func(data *[16]float32, values []float32)")
	data := word("data")
	eachVector(func(factors VecVirtual) {
		element{mul(factors, at(data, 0)), mul(factors, at(data, 32))}.store(at(data, 0))
		ADDQ(U8(64), data)
	})
	finish()
}

func tangles() {
	eachFrequency := func(name string, body func(a, b, z, w Mem)) {
		function(name, "func(pairs, spectrum *[16]float32, places [][2]uint16)")
		pairs, spectrum, places := word("pairs"), word("spectrum"), base("places")
		repeat("frequency", length("places"), func() {
			var zw [2]Mem
			for i := range zw {
				place := GP64()
				MOVWLZX(at(places, 2*i), place.As32())
				zw[i] = Mem{Base: spectrum, Index: shifted(place, -6), Scale: 1}
			}
			body(at(pairs, 0), at(pairs, 64), zw[0], zw[1])
			ADDQ(U32(128), pairs)
			ADDQ(U8(4), places)
		})
		finish()
	}
	eachFrequency("untangle", func(toA, toB, fromZ, fromW Mem) {
		z, w := loadElement(fromZ), loadElement(fromW)
		element{add(z.re, w.re), sub(z.im, w.im)}.store(toA)
		element{add(z.im, w.im), sub(w.re, z.re)}.store(toB)
	})
	eachFrequency("tangle", func(fromA, fromB, toZ, toW Mem) {
		a, b := loadElement(fromA), loadElement(fromB)
		element{sub(a.re, b.im), add(a.im, b.re)}.store(toZ)
		element{add(a.re, b.im), sub(b.re, a.im)}.store(toW)
	})
}

// transpose loads half-rows side by side, which leaves only 4 by 4 shuffles within each half.
func transpose() {
	function("transpose", "func(dst *[16]float32, dstStep int, src *[16]float32, srcStep int)")
	rows := func(name string) func(i int) Mem {
		first, step, threeSteps, fifth := word(name), shifted(word(name+"Step"), -6), GP64(), GP64()
		LEAQ(Mem{Base: step, Index: step, Scale: 2}, threeSteps)
		LEAQ(Mem{Base: first, Index: step, Scale: 4}, fifth)
		return func(i int) Mem {
			row := [4]Mem{{}, {Index: step, Scale: 1}, {Index: step, Scale: 2}, {Index: threeSteps, Scale: 1}}[i%4]
			row.Base = [2]Register{first, fifth}[i/4]
			return row
		}
	}
	dst, src := rows("dst"), rows("src")
	for quarter := range 4 {
		var v [4]VecVirtual
		for j := range v {
			v[j] = YMM()
			VBROADCASTF128(src(j).Offset(16*quarter), v[j])
			VINSERTF128(U8(1), src(j+4).Offset(16*quarter), v[j], v[j])
		}
		for i, swapped := range transposeHalves(v) {
			VMOVUPS(swapped, dst(quarter%2*4+i).Offset(quarter/2*32))
		}
	}
	finish()
}
