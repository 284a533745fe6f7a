package mtx_test

import (
	"fmt"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/load"
)

func TestMatrixMarketForms(t *testing.T) {
	for content, want := range map[string][][]float64{
		"coordinate pattern general\n2 2 2\n1 2\n2 1":                         {{0, 1}, {1, 0}},
		"coordinate real symmetric\n2 2 2\n1 1 .5\n2 1 -3\n":                  {{0.5, -3}, {-3, 0}},
		"array integer symmetric\n2 2\n1\n2\n3\n":                             {{1, 2}, {2, 3}},
		"array real skew-symmetric\n3 3\n1\n2\n3\n":                           {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}},
		"Coordinate Real General\r\n\r\n 1\t2  2\r\n% x\r\n1 2 1\r\n1 2e0 2 ": {{0, 3}},
		"coordinate integer general\n1 1 1\n1 1 12345678901234567890\n":       {{12345678901234567890}},
	} {
		_, rows, err := ReadString("t.mtx", "\ufeff%%MatrixMarket matrix "+content, dataset.Options{})
		Must(t, err)
		Equal(t, content, rows, want)
	}
}

func FuzzMTX(f *testing.F) {
	FuzzFormat(f, "t.mtx", "%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n")
}

func BenchmarkReadMTX(b *testing.B) {
	const genes, cells = 800, 2500
	content := fmt.Appendf([]byte(MTXBanner), "%d %d %d\n", 17*genes, cells, genes*cells)
	for e := range genes * cells {
		content = fmt.Appendf(content, "%d %d %d\n", 1+17*(e%genes), 1+e/genes, 1+e*e%7)
	}
	file := Gzipped(b, string(content))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		_, err := load.Read(SourceOf(b.Context(), "t.mtx.gz", file), dataset.Options{Transpose: true}, Discard)
		Must(b, err)
	}
}
