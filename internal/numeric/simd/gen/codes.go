package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The size of a Code, and the places of its Unit and Squared.
const codeBytes, codeUnit, codeSquared = 32, 24, 28

// nextShare is simd.NextShare.
const nextShare = 4

const codeSignature = "func(dst []float32, queries *[]int16, panels []uint32, pairs, m int, next *uint32)"

func codeKernels() {
	encode()
	function("codeDistances", codeSignature)
	s := newCodeScan(YMM, 32, func(sum, rows, query VecVirtual) { VPADDD(binary(VPMADDWD, rows, query), sum, sum) })
	repeat("panel", shifted(word("m"), 4), func() {
		s.sum("pair", at(s.panel, 0), at(s.panel, 32))
		ADDQ(s.panelBytes, s.panel)
	})
	finish()
}

// wideCodeDistances needs VNNI. It takes two panels at a time, and then any odd one.
func wideCodeDistances() {
	wideFunction("codeDistances", codeSignature)
	s := newCodeScan(ZMM, 64, func(sum, rows, query VecVirtual) { VPDPWSSD(rows, query, sum) })
	repeat("two", shifted(word("m"), 5), func() {
		s.sum("pair2", at(s.panel, 0), Mem{Base: s.panel, Index: s.panelBytes, Scale: 1})
		LEAQ(Mem{Base: s.panel, Index: s.panelBytes, Scale: 2}, s.panel)
	})
	odd := shifted(word("m"), 4)
	ANDQ(U8(1), odd)
	repeat("odd", odd, func() { s.sum("pair1", at(s.panel, 0)) })
	finish()
}

func encode() {
	function("encode", "func(codes []int16, values, centre []float32, size, least float32) (unit, squared float32)")
	eachDifference := func(label string, body func(d VecVirtual)) {
		values, centre := base("values"), base("centre")
		repeat(label, shifted(length("values"), 3), func() {
			body(sub(load(at(values, 0)), at(centre, 0)))
			ADDQ(U8(32), values)
			ADDQ(U8(32), centre)
		})
	}
	squared, other := zero(), YMM()
	eachDifference("measure", func(d VecVirtual) { VFMADD231PS(d, d, squared) })
	VPERM2F128(U8(1), squared, squared, other)
	VADDPS(other, squared, squared)
	VADDPS(shuffle(squared, squared, 0x4E), squared, squared)
	VADDPS(shuffle(squared, squared, 0xB1), squared, squared)

	root, size, codes := binary(VMAXPS, squared, splat("least")), splat("size"), base("codes")
	VSQRTPS(root, root)
	scale, unit := binary(VDIVPS, size, root), binary(VDIVPS, root, size)
	eachDifference("narrow", func(d VecVirtual) {
		upper := XMM()
		VCVTPS2DQ(mul(d, scale), d)
		VEXTRACTI128(U8(1), d, upper)
		VPACKSSDW(upper, d.AsX(), upper)
		VMOVDQU(upper, at(codes, 0))
		ADDQ(U8(16), codes)
	})
	VZEROUPPER()
	Store(unit.AsX(), ReturnIndex(0))
	Store(squared.AsX(), ReturnIndex(1))
	RET()
}

// A codeScan emits the distances from four queries to the rows of some vectors of a size.
type codeScan struct {
	vector      func() VecVirtual
	vectorBytes int
	accumulate  func(sum, rows, query VecVirtual)

	dst, panel, panelBytes, queries, next Register
	values                                [4]Register
}

func newCodeScan(vector func() VecVirtual, vectorBytes int, accumulate func(sum, rows, query VecVirtual)) *codeScan {
	s := &codeScan{vector: vector, vectorBytes: vectorBytes, accumulate: accumulate}
	s.dst, s.panel, s.queries, s.next = base("dst"), base("panels"), word("queries"), word("next")
	s.panelBytes = word("pairs")
	ADDQ(U8(2), s.panelBytes)
	shifted(s.panelBytes, -6)
	for q := range s.values {
		s.values[q] = GP64()
		MOVQ(at(s.queries, codeBytes*q), s.values[q])
	}
	return s
}

func (s *codeScan) from(op func(...Op), operands ...Op) VecVirtual {
	v := s.vector()
	op(append(operands, v)...)
	return v
}

func (s *codeScan) zero() VecVirtual {
	v := s.vector()
	VPXOR(v.AsX(), v.AsX(), v.AsX())
	return v
}

// sum takes the vectors' places in the panel that s is at, and moves dst past their distances.
func (s *codeScan) sum(label string, vectors ...Mem) {
	var sums [4][]VecVirtual
	for q := range sums {
		for range vectors {
			sums[q] = append(sums[q], s.zero())
		}
	}
	pair, pairs, cursor := zeroWord(), word("pairs"), copyOf(s.panel)
	for i := range vectors {
		vectors[i].Base = cursor
	}
	Label(label)
	var rows []VecVirtual
	for _, place := range vectors {
		rows = append(rows, s.from(VMOVUPS, place))
	}
	for q, values := range s.values {
		query := s.from(VPBROADCASTD, Mem{Base: values, Index: pair, Scale: 4})
		for i := range rows {
			s.accumulate(sums[q][i], rows[i], query)
		}
	}
	PREFETCHT1(at(s.next, 0))
	ADDQ(U8(len(vectors)*s.vectorBytes/nextShare), s.next)
	ADDQ(U8(64), cursor)
	INCQ(pair)
	CMPQ(pair, pairs)
	JB(LabelRef(label))

	out, rowBytes, floor := copyOf(s.dst), shifted(word("m"), -2), s.zero()
	for q := range sums {
		unit := s.from(VBROADCASTSS, at(s.queries, codeBytes*q+codeUnit))
		squared := s.from(VBROADCASTSS, at(s.queries, codeBytes*q+codeSquared))
		for i, place := range vectors {
			product, distance := sums[q][i], s.from(VADDPS, place.Offset(64), squared)
			VCVTDQ2PS(product, product)
			VMULPS(unit, product, product)
			VFMADD231PS(place, product, distance)
			VMAXPS(distance, floor, distance)
			VMOVUPS(distance, at(out, s.vectorBytes*i))
		}
		ADDQ(rowBytes, out)
	}
	ADDQ(U32(s.vectorBytes*len(vectors)), s.dst)
}
