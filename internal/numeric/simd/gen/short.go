package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func shortKernels() {
	half := repeated("halfShort", U32(1<<15))
	eachShort("differ", func(steps, to, from Mem) {
		v, high := binary(VPADDD, sub(load(to), from), half), XMM()
		VPSRLD(U8(16), v, v)
		VEXTRACTI128(U8(1), v, high)
		VPACKUSDW(high, v.AsX(), high)
		VMOVDQU(high, steps)
	})
	eachShort("advance", func(steps, to, from Mem) {
		v := YMM()
		VPMOVZXWD(steps, v)
		VPSLLD(U8(16), v, v)
		VMOVUPS(add(v, from), to)
	})
}

func eachShort(name string, body func(steps, to, from Mem)) {
	function(name, "func(steps *uint16, to, from []float32, stride int)")
	steps, to, from, stride := word("steps"), base("to"), base("from"), word("stride")
	repeat("vector", shifted(length("to"), 3), func() {
		body(at(steps, 0), at(to, 0), at(from, 0))
		ADDQ(U8(16), steps)
		ADDQ(U8(32), to)
		ADDQ(stride, from)
	})
	finish()
}
