package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func listKernels() {
	rank()
	decay()
}

// rank counts the keys below each key. It reads and writes whole runs of 32.
func rank() {
	function("rank", "func(ranks *uint32, keys []uint32, runs int)")
	ranks, run := word("ranks"), base("keys")
	repeat("run", word("runs"), func() {
		var own []VecVirtual
		for i := range 4 {
			own = append(own, load(at(run, 32*i)))
		}
		counts, other := zeros(len(own)), base("keys")
		repeat("key", length("keys"), func() {
			key := broadcast(at(other, 0))
			for i, count := range counts {
				VPSUBD(binary(VPCMPGTD, own[i], key), count, count)
			}
			ADDQ(U8(4), other)
		})
		for i, count := range counts {
			VMOVUPS(count, at(ranks, 32*i))
		}
		ADDQ(U32(128), run)
		ADDQ(U32(128), ranks)
	})
	finish()
}

// decay does what elementary.Exp does, operation for operation, on four values at a time.
func decay() {
	doubles := func(name string, v float64) Mem {
		bits := math.Float64bits(v)
		low, high := U32(bits), U32(bits>>32)
		return constant("decay"+name, low, high, low, high, low, high, low, high)
	}
	least, log2e, ln2, shifter := doubles("Least", -700), doubles("Log2E", math.Log2E), doubles("Ln2", math.Ln2), doubles("Shifter", 3<<51)
	var terms []Mem // 1/0! to 1/10!
	for factorial := 1.0; len(terms) <= 10; factorial *= float64(len(terms)) {
		terms = append(terms, doubles(fmt.Sprint("Term", len(terms)), 1/factorial))
	}
	plus := func(a, b Op) VecVirtual { return binary(VADDPD, a, b) }
	times := func(a, b Op) VecVirtual { return binary(VMULPD, a, b) }

	function("decay", "func(dst, values []float64, factor float64)")
	dst, values, factor := base("dst"), base("values"), YMM()
	VBROADCASTSD(Load(Param("factor"), XMM()), factor)
	repeat("vector", shifted(length("values"), 2), func() {
		x, inRange, exponent := times(factor, at(values, 0)), YMM(), YMM()
		VCMPPD(U8(lessOrEqual), x, load(least), inRange)
		VMAXPD(least, x, x)
		rounded := plus(times(x, log2e), shifter)
		r := binary(VSUBPD, x, times(binary(VSUBPD, rounded, shifter), ln2))
		r2 := times(r, r)
		r4 := times(r2, r2)
		pair := func(i int) VecVirtual { return plus(times(r, terms[i+1]), terms[i]) }
		upper := plus(plus(pair(4), times(r2, pair(6))), times(r4, plus(pair(8), times(r2, terms[10]))))
		series := plus(plus(plus(r, terms[0]), times(r2, pair(2))), times(r4, upper))
		VPSLLQ(U8(52), rounded, exponent)
		VMOVUPD(binary(VANDPD, times(series, binary(VPADDQ, exponent, terms[0])), inRange), at(dst, 0))
		ADDQ(U8(32), values)
		ADDQ(U8(32), dst)
	})
	finish()
}
