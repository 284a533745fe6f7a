package formattest

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Counts is a table of three cells, one of them empty, and four genes.
var Counts = [][]float64{{1, 0, 2, 0}, {0, 0, 0, 0}, {0, 3, 4, 50}}

// These are Counts as a 10x folder has them.
const (
	MTXBanner   = "%%MatrixMarket matrix coordinate integer general\n"
	CountsMTX   = MTXBanner + "%metadata\n4 3 5\n3 1 2\n1 1 1\n4 3 50\n3 3 4\n2 3 3\n"
	BarcodeList = "AAAC-1\nAAAG-1\nAAAT-1\n"
	FeatureList = "E1\tA\tGene Expression\nE2\tB\tGene Expression\nE3\tA\tGene Expression\nE4\tD\tGene Expression\n"
)

// CountsNPY returns Counts as a .npy file.
func CountsNPY(t testing.TB) string {
	return NPYFile("<f8", false, "(3, 4)", Encode(t, binary.LittleEndian, slices.Concat(Counts...)))
}

// CountsFiles has the counts in every format of one file.
func CountsFiles(t testing.TB) map[string]string {
	const columns = `[{"a":1,"b":0,"c":2,"d":0},{"a":0,"b":0,"c":0,"d":0},{"a":0,"b":3,"c":4,"d":50}]`
	record := RecordOf(t, columns, "a:i8 b:f4 c:f8 d:u4")
	return map[string]string{
		"t.csv":      "a,b,c,d\n1,0,2,0\n0,0,0,0\n0,3,4,50\n",
		"t.npy":      CountsNPY(t),
		"dense.npz":  NPZFile(t, "y", NPYVector[int32](t, 0, 1, 0), "X", CountsNPY(t)),
		"csr.npz":    SparseNPZ(t, "csr", []int32{0, 2, 2, 5}, []int32{2, 0, 1, 2, 3}, 2, 1, 3, 4, 50),
		"csc.npz":    SparseNPZ(t, "csc", []int64{0, 1, 2, 4, 5}, []int64{0, 2, 0, 2, 2}, 1, 3, 2, 4, 50),
		"coo.npz":    SparseNPZ(t, "coo", []int32{2, 2, 0, 2, 0, 2}, []int32{3, 2, 2, 1, 0, 3}, 20, 4, 2, 3, 1, 30),
		"t.mtx":      MTXBanner + "3 4 5\n3 4 50\n1 1 1\n1 3 2\n3 2 3\n3 3 4\n",
		"dense.mtx":  "%%MatrixMarket matrix array real general\n3 4\n1\n0\n0\n0\n0\n3\n2\n0\n4\n0\n0\n5e1\n",
		"t.arrow":    ArrowFile(t, record),
		"t.arrows":   arrowStream(t, record),
		"t.parquet":  ParquetFile(t, CountsRows),
		"v.parquet":  ParquetFile(t, []VectorRow{{Counts[0]}, {Counts[1]}, {Counts[2]}}),
		"vector.ipc": ArrowFile(t, RecordOf(t, `[{"v":[1,0,2,0]},{"v":[0,0,0,0]},{"v":[0,3,4,50]}]`, "v:list")),
	}
}

// Clean is a CSV file of ids, a label and two features.
const Clean = "cell,type,a,b\nc1,T cell,1.5,-2\nc2,B,0.25,4\nc3,T cell,-3.5,1e3\nc4,B,7,8.125\n"

// CleanWith returns Clean with some text replaced, given as old and new in turn.
func CleanWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(Clean) }

// RandomCSV returns a table with ids that is long enough for many batches.
func RandomCSV(n, d int) (string, [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("id")
	for j := range d {
		text = fmt.Appendf(text, ",f%d", j)
	}
	rows := make([][]float64, n)
	for i := range rows {
		text = fmt.Appendf(text, "\r\nr%d", i)
		for range d {
			v := float64(random.IntN(200000)-100000) / 1e4
			rows[i], text = append(rows[i], v), fmt.Appendf(text, ",%v", v)
		}
	}
	return string(text), rows
}
