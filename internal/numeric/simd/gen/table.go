package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func tableKernels() {
	// Differences, not |a|² + |b|² - 2ab: copies are at exactly 0, and far clusters keep their precision.
	panelSums("distances", func(sum, rows, query VecVirtual) {
		d := sub(rows, query)
		VFMADD231PS(d, d, sum)
	})
	panelSums("products", func(sum, rows, query VecVirtual) { VFMADD231PS(rows, query, sum) })
	keep()
	retain()
	count()
	least()
}

const panelSignature = "func(dst []float32, queries *[4][]float32, panels []float32, m int)"

func loadQueries() (queries [4]Register, width Register) {
	headers := word("queries")
	for q := range queries {
		queries[q] = GP64()
		MOVQ(at(headers, 24*q), queries[q])
	}
	width = GP64()
	MOVQ(at(headers, 8), width)
	return queries, width
}

// panelSums holds a block of 4 queries by 16 rows in eight registers.
func panelSums(name string, accumulate func(sum, rows, query VecVirtual)) {
	function(name, panelSignature)
	dst, panel := base("dst"), base("panels")
	queries, width := loadQueries()
	rowBytes := shifted(word("m"), -2)

	repeat("panel", shifted(word("m"), 4), func() {
		var sums [4][2]VecVirtual
		for q := range sums {
			sums[q] = [2]VecVirtual{zero(), zero()}
		}
		column := zeroWord()
		Label("column")
		low, high := load(at(panel, 0)), load(at(panel, 32))
		for q, query := range queries {
			v := broadcast(Mem{Base: query, Index: column, Scale: 4})
			accumulate(sums[q][0], low, v)
			accumulate(sums[q][1], high, v)
		}
		ADDQ(U8(64), panel)
		INCQ(column)
		CMPQ(column, width)
		JB(LabelRef("column"))

		out := copyOf(dst)
		for _, sum := range sums {
			VMOVUPS(sum[0], at(out, 0))
			VMOVUPS(sum[1], at(out, 32))
			ADDQ(rowBytes, out)
		}
		ADDQ(U8(64), dst)
	})
	finish()
}

// eachVector runs body on each eight of the parameter named values.
func eachVector(body func(v VecVirtual)) {
	values := base("values")
	repeat("vector", shifted(length("values"), 3), func() {
		body(load(at(values, 0)))
		ADDQ(U8(32), values)
	})
}

// atMost returns a bit for each lane of v that is at most limit.
func atMost(v, limit VecVirtual) Register {
	mask := GP64()
	VMOVMSKPS(compare(lessOrEqual, v, limit), mask.As32())
	return mask
}

func keep() {
	eight := repeated("eight", U32(8))
	function("keep", "func(kept []float32, ids []uint32, values []float32, first uint32, limit float32, lanes *[256][8]uint8) int")
	kept, ids, lanes := base("kept"), base("ids"), word("lanes")
	first, limit, step, n := splat("first"), splat("limit"), load(eight), zeroWord()
	eachVector(func(v VecVirtual) {
		mask, order := atMost(v, limit), YMM()
		VPMOVZXBD(Mem{Base: lanes, Index: mask, Scale: 8}, order)
		VPERMPS(v, order, v)
		VPADDD(first, order, order)
		VMOVUPS(v, Mem{Base: kept, Index: n, Scale: 4})
		VMOVUPS(order, Mem{Base: ids, Index: n, Scale: 4})
		VPADDD(step, first, first)
		POPCNTQ(mask, mask)
		ADDQ(mask, n)
	})
	Store(n, ReturnIndex(0))
	finish()
}

func retain() {
	function("retain", "func(values []float32, ids []uint32, limit float32, lanes *[256][8]uint8) int")
	kept, keptIDs, ids, lanes := base("values"), base("ids"), base("ids"), word("lanes")
	limit, n := splat("limit"), zeroWord()
	eachVector(func(v VecVirtual) {
		mask, order := atMost(v, limit), YMM()
		VPMOVZXBD(Mem{Base: lanes, Index: mask, Scale: 8}, order)
		VPERMPS(v, order, v)
		VPERMD(at(ids, 0), order, order)
		VMOVUPS(v, Mem{Base: kept, Index: n, Scale: 4})
		VMOVUPS(order, Mem{Base: keptIDs, Index: n, Scale: 4})
		ADDQ(U8(32), ids)
		POPCNTQ(mask, mask)
		ADDQ(mask, n)
	})
	Store(n, ReturnIndex(0))
	finish()
}

func count() {
	function("count", "func(values []float32, limit float32) int")
	limit, n := splat("limit"), zeroWord()
	eachVector(func(v VecVirtual) {
		mask := atMost(v, limit)
		POPCNTQ(mask, mask)
		ADDQ(mask, n)
	})
	Store(n, ReturnIndex(0))
	finish()
}

func least() {
	infinity := repeated("infinity", U32(0x7F800000))
	function("min", "func(values []float32) float32")
	best := load(infinity)
	eachVector(func(v VecVirtual) { VMINPS(best, v, best) })
	returnAcrossLanes(VMINPS, best)
}
