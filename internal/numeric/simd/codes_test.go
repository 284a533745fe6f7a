package simd

import (
	"math"
	"testing"
)

// codesOf returns the codes of some rows from a centre.
func codesOf(tr *trial, rows, centre []float32) (codes []Code) {
	for i := 0; i < len(rows); i += len(centre) {
		code := Code{Values: guarded[int16](tr, len(centre))}
		tr.Encode(&code, rows[i:][:len(centre)], centre)
		codes = append(codes, code)
	}
	return codes
}

func codePanels(tr *trial, codes []Code, pairs int) []uint32 {
	panels := guarded[uint32](tr, len(codes)/Panel*CodePanel(pairs))
	for i := range codes {
		codes[i].Store(panels, i, pairs)
	}
	return panels
}

func TestCodeDistances(t *testing.T) {
	try(t, 1e-4, func(tr *trial) {
		for _, width := range []int{8, 16, 56} {
			for m := Panel; m <= 3*Panel; m += Panel {
				for _, scale := range []float32{1, 1e-12, 1e9} {
					all := tr.normals((1 + Queries + m) * width)
					tr.Blend(all, scale, all, 0)
					centre, queries, rows := all[:width], all[width:][:Queries*width], all[(1+Queries)*width:]
					copy(rows, centre)
					copy(rows[width:], queries[:width])
					asked, stored := codesOf(tr, queries, centre), codesOf(tr, rows, centre)
					dst := tr.normals(Queries * m)
					tr.CodeDistances(dst, (*[Queries]Code)(asked), codePanels(tr, stored, width/2), guarded[uint32](tr, 1), width/2)
					for i, got := range dst {
						var want float64
						for c, q := range widen(queries[i/m*width:][:width]) {
							want += math.Pow(q-float64(rows[i%m*width+c]), 2)
						}
						size := float64(asked[i/m].Squared + stored[i%m].Squared)
						expect(tr, float64(got)/size, want/size)
						expect(tr, Bit(got >= 0), 1)
					}
				}
			}
		}
	})
}

func BenchmarkCodeDistances(b *testing.B) {
	const rows, pairs = 128, 25
	code, panels, dst := Code{Values: make([]int16, 2*pairs)}, make([]uint32, rows/Panel*CodePanel(pairs)), make([]float32, Queries*rows)
	for _, k := range Available() {
		b.Run(k.Name(), func(b *testing.B) {
			for b.Loop() {
				k.CodeDistances(dst, &[Queries]Code{code, code, code, code}, panels, nil, pairs)
			}
		})
	}
}
