package simd

import "golang.org/x/sys/cpu"

func (avx2) Encode(dst *Code, row, centre []float32) {
	dst.Unit, dst.Squared = encodeAVX2(dst.Values[:len(row)], row, centre[:len(row)], codeLength, leastSquared)
}

type codeKernel func(dst []float32, queries *[]int16, panels []uint32, pairs, m int, next *uint32)

func (k codeKernel) sum(dst []float32, queries *[Queries]Code, panels, next []uint32, pairs int) {
	for q := range queries {
		_ = queries[q].Values[2*pairs-1]
	}
	if len(next) == 0 {
		next = panels
	}
	if m := len(panels) / CodePanel(pairs) * Panel; m > 0 {
		k(dst[:Queries*m], &queries[0].Values, panels, pairs, m, &next[0])
	}
}

func (avx2) CodeDistances(dst []float32, queries *[Queries]Code, panels, next []uint32, pairs int) {
	codeKernel(codeDistancesAVX2).sum(dst, queries, panels, next, pairs)
}

func (avx512) CodeDistances(dst []float32, queries *[Queries]Code, panels, next []uint32, pairs int) {
	kernel := codeKernel(codeDistancesAVX2)
	if cpu.X86.HasAVX512VNNI {
		kernel = codeDistancesAVX512
	}
	kernel.sum(dst, queries, panels, next, pairs)
}
