package dataset

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// counts is a table of three cells, one of them empty, and four genes.
var counts = [][]float64{{1, 0, 2, 0}, {0, 0, 0, 0}, {0, 3, 4, 50}}

const (
	mtxBanner   = "%%MatrixMarket matrix coordinate integer general\n"
	countsMTX   = mtxBanner + "%metadata\n4 3 5\n3 1 2\n1 1 1\n4 3 50\n3 3 4\n2 3 3\n"
	barcodeList = "AAAC-1\nAAAG-1\nAAAT-1\n"
	featureList = "E1\tA\tGene Expression\nE2\tB\tGene Expression\nE3\tA\tGene Expression\nE4\tD\tGene Expression\n"
)

// npzFile takes names and .npy contents in turn.
func npzFile(t testing.TB, members ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for member := range slices.Chunk(members, 2) {
		w, err := z.CreateHeader(&zip.FileHeader{Name: member[0] + ".npy"})
		must(t, err)
		_, err = w.Write([]byte(member[1]))
		must(t, err)
	}
	must(t, z.Close())
	return b.String()
}

func npyVector[T int32 | int64](t testing.TB, values ...T) string {
	return npyFile(fmt.Sprint("<i", binary.Size(T(0))), false, fmt.Sprintf("(%d,)", len(values)), encode(t, binary.LittleEndian, values))
}

func sparseNPZ[T int32 | int64](t testing.TB, layout string, first, second []T, data ...int32) string {
	names := []string{"indptr", "indices"}
	if layout == "coo" {
		names = []string{"row", "col"}
	}
	return npzFile(t, "format", npyFile("|S3", false, "()", []byte(layout)), "shape", npyVector[int64](t, 3, 4),
		names[0], npyVector(t, first...), names[1], npyVector(t, second...), "data", npyVector(t, data...))
}

func countsNPY(t testing.TB) string {
	return npyFile("<f8", false, "(3, 4)", encode(t, binary.LittleEndian, slices.Concat(counts...)))
}

// countsFiles has the counts in every format of one file.
func countsFiles(t testing.TB) map[string]string {
	const columns = `[{"a":1,"b":0,"c":2,"d":0},{"a":0,"b":0,"c":0,"d":0},{"a":0,"b":3,"c":4,"d":50}]`
	record := recordOf(t, columns, "a:i8 b:f4 c:f8 d:u4")
	return map[string]string{
		"t.csv":      "a,b,c,d\n1,0,2,0\n0,0,0,0\n0,3,4,50\n",
		"t.npy":      countsNPY(t),
		"dense.npz":  npzFile(t, "y", npyVector[int32](t, 0, 1, 0), "X", countsNPY(t)),
		"csr.npz":    sparseNPZ(t, "csr", []int32{0, 2, 2, 5}, []int32{2, 0, 1, 2, 3}, 2, 1, 3, 4, 50),
		"csc.npz":    sparseNPZ(t, "csc", []int64{0, 1, 2, 4, 5}, []int64{0, 2, 0, 2, 2}, 1, 3, 2, 4, 50),
		"coo.npz":    sparseNPZ(t, "coo", []int32{2, 2, 0, 2, 0, 2}, []int32{3, 2, 2, 1, 0, 3}, 20, 4, 2, 3, 1, 30),
		"t.mtx":      mtxBanner + "3 4 5\n3 4 50\n1 1 1\n1 3 2\n3 2 3\n3 3 4\n",
		"dense.mtx":  "%%MatrixMarket matrix array real general\n3 4\n1\n0\n0\n0\n0\n3\n2\n0\n4\n0\n0\n5e1\n",
		"t.arrow":    arrowFile(t, record),
		"t.arrows":   arrowStream(t, record),
		"t.parquet":  parquetFile(t, countsRows),
		"v.parquet":  parquetFile(t, []vectorRow{{counts[0]}, {counts[1]}, {counts[2]}}),
		"vector.ipc": arrowFile(t, recordOf(t, `[{"v":[1,0,2,0]},{"v":[0,0,0,0]},{"v":[0,3,4,50]}]`, "v:list")),
	}
}

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	for name, content := range countsFiles(t) {
		for name, content := range map[string]string{name: content, name + ".gz": gzipped(t, content), "nameless " + name + " file": content} {
			table, rows, err := readString(name, content, Options{})
			must(t, err)
			equal(t, name, rows, counts)
			equal(t, name+" shape", [2]int{int(table.Rows), table.Columns}, [2]int{3, 4})
		}
	}
}

func TestTransposingEveryMatrix(t *testing.T) {
	for name, content := range countsFiles(t) {
		if strings.HasSuffix(name, ".npz") || strings.HasSuffix(name, ".mtx") {
			_, rows, err := readString(name, content, Options{Transpose: true})
			must(t, err)
			equal(t, name, rows, [][]float64{{1, 0, 0}, {0, 0, 3}, {2, 0, 4}, {0, 0, 50}})
		}
	}
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for name, content := range countsFiles(t) {
		end := len(content)
		switch {
		case name == "t.csv":
			continue
		case strings.HasSuffix(name, ".mtx"):
			end = strings.LastIndex(content[:end-1], "\n") // part of the last line can pass for a whole one
		}
		for length := 1; length < end; length += 1 + length/50 {
			_, _, err := readString(name, content[:length], Options{})
			refused(t, err, name)
		}
	}
}

func TestMatrixMarketForms(t *testing.T) {
	for content, want := range map[string][][]float64{
		"coordinate pattern general\n2 2 2\n1 2\n2 1":                         {{0, 1}, {1, 0}},
		"coordinate real symmetric\n2 2 2\n1 1 .5\n2 1 -3\n":                  {{0.5, -3}, {-3, 0}},
		"array integer symmetric\n2 2\n1\n2\n3\n":                             {{1, 2}, {2, 3}},
		"array real skew-symmetric\n3 3\n1\n2\n3\n":                           {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}},
		"Coordinate Real General\r\n\r\n 1\t2  2\r\n% x\r\n1 2 1\r\n1 2e0 2 ": {{0, 3}},
		"coordinate integer general\n1 1 1\n1 1 12345678901234567890\n":       {{12345678901234567890}},
	} {
		_, rows, err := readString("t.mtx", "\ufeff%%MatrixMarket matrix "+content, Options{})
		must(t, err)
		equal(t, content, rows, want)
	}
}

func TestMatrixRefusals(t *testing.T) {
	csr := countsFiles(t)["csr.npz"]
	for says, c := range map[string][2]string{
		"promises 5 entries, and it has 4": {"t.mtx", strings.TrimSuffix(countsMTX, "2 3 3\n")},
		"line 9: the header promises 5":    {"t.mtx", countsMTX + "1 2 1\n"},
		`"0 1 1" is not within rows 1`:     {"t.mtx", mtxBanner + "2 2 1\n0 1 1\n"},
		`"1 3 1" is not within`:            {"t.mtx", mtxBanner + "2 2 1\n1 3 1\n"},
		`line 3: "1 1 nan" is not`:         {"t.mtx", mtxBanner + "2 2 1\n1 1 nan\n"},
		"+Inf is not a finite":             {"t.mtx", mtxBanner + "1 1 2\n1 1 1e308\n1 1 1e308\n"},
		"1000000000000 rows":               {"t.mtx", mtxBanner + "1000000000000 2 1\n1 1 1\n"},
		"but only 1 values":                {"t.mtx", mtxBanner + "2000000000 2 1\n1 1 1\n"},
		"promises 1000000000000":           {"t.mtx", mtxBanner + "2000000000 2 1000000000000\n1 1 1\n"},
		"a header of real numbers":         {"t.mtx", "%%MatrixMarket matrix coordinate complex general\n"},
		"offset 2 is 1":                    {"t.npz", sparseNPZ(t, "csr", []int64{0, 2, 1, 2}, []int64{0, 1}, 1, 2)},
		"offset 1 is -1":                   {"t.npz", sparseNPZ(t, "csc", []int32{0, -1, 1, 2, 2}, []int32{0, 1}, 1, 2)},
		"the index 4":                      {"t.npz", sparseNPZ(t, "coo", []int32{0}, []int32{4}, 1)},
		"save matrix.tocsr()":              {"t.npz", sparseNPZ(t, "bsr", []int32{0}, []int32{0}, 1)},
		"checksum":                         {"t.npz", strings.Replace(csr, "\x32\x00\x00\x00PK", "\x33\x00\x00\x00PK", 1)},
		`("X", "Z"); choose one with`:      {"t.npz", npzFile(t, "X", countsNPY(t), "Z", countsNPY(t))},
		"is empty":                         {"t.parquet", ""},
		"no NumPy array":                   {"t.npz", npzFile(t)},
		"Feather version 1":                {"t.feather", "FEA1\x00\x00\x00\x00FEA1"},
	} {
		_, _, err := readString(c[0], c[1], Options{})
		refused(t, err, c[0], says)
	}
	_, rows, err := readString("t.npz", npzFile(t, "X", countsNPY(t), "y", npyVector[int32](t, 7)), Options{Use: "y"})
	must(t, err)
	equal(t, "the array in use", rows, [][]float64{{7}})
}
