package dataset

import (
	"path"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/sneq/sneq/internal/element"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func checkRead(t *testing.T, name, content string, opts Options) {
	checkSource(t, sourceOf(t.Context(), name, content), name, opts)
}

// checkSource holds any content to Read's contract: a refusal that names the file, or a consistent table.
func checkSource(t *testing.T, src *source, name string, opts Options) {
	rows, widths := 0, map[int]bool{}
	table, err := readTable(src, opts, func(row matrix.Row) error {
		rows, widths[row.Width] = rows+1, true
		if row.Width == 0 || !slices.IsSorted(row.Columns) || slices.ContainsFunc(row.Values, func(v float64) bool { return !element.IsFinite(v) }) {
			t.Fatalf("row %d is %v", rows, row)
		}
		return nil
	})
	if err != nil {
		refused(t, err, name)
		return
	}
	equal(t, "Rows", table.Rows, int64(rows))
	if delete(widths, table.Columns); len(widths) > 0 {
		t.Fatalf("rows of widths %v in a table of %d columns", widths, table.Columns)
	}
	if table.IDs != nil {
		equal(t, "ids", len(table.IDs), rows)
	}
	for _, l := range table.Labels {
		equal(t, "codes", len(l.Codes), rows)
	}
}

func FuzzText(f *testing.F) {
	for i, seed := range []string{clean, cleanWith(",", ";", ".", ","), "sep=|\nTitle\n|a\n0|1\n", "# a b\n1 2\n", "a\tb\r\"x\"\t1\t2\r"} {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, flags uint8) {
		checkRead(t, "t.csv", content, Options{Transpose: flags&1 != 0, Header: []string{"", "auto", "yes", "no"}[flags>>1&3]})
	})
}

func FuzzNPY(f *testing.F) {
	f.Add(npyFile("<f4", false, "(2, 2)", make([]byte, 16)), false)
	f.Add(npyFile(">i2", true, "(3, 1)", make([]byte, 6)), true)
	f.Fuzz(func(t *testing.T, content string, transpose bool) {
		checkRead(t, "t.npy", content, Options{Transpose: transpose})
	})
}

func FuzzLabels(f *testing.F) {
	f.Add("k\nT\nB\n\"T\"\n", false)
	f.Add("id,k\n007,T\nc,B\nNA,T\n", true)
	f.Fuzz(func(t *testing.T, content string, withIDs bool) {
		var ids []string
		if withIDs {
			ids = threeIDs
		}
		found, err := readLabels(t.Context(), "k.csv", strings.NewReader(content), 3, ids)
		if err != nil {
			refused(t, err, "k.csv")
			return
		}
		for _, l := range found.Labels {
			equal(t, "codes", len(l.Codes), 3)
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// fuzzFormat seeds a target with the counts in each of its forms, and holds the memory to what a small file needs.
func fuzzFormat(f *testing.F, name string, more ...string) {
	for seed, content := range countsFiles(f) {
		if path.Ext(seed) == path.Ext(name) {
			more = append(more, content)
		}
	}
	for _, content := range more {
		f.Add(content, false)
	}
	f.Fuzz(func(t *testing.T, content string, transpose bool) {
		before := allocated()
		checkRead(t, name, content, Options{Transpose: transpose && (name == "t.mtx" || name == "t.npz")})
		if used := allocated() - before; used > 512<<20 {
			t.Errorf("%d bytes of input allocated %d", len(content), used)
		}
	})
}

func FuzzMTX(f *testing.F) {
	fuzzFormat(f, "t.mtx", "%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n")
}
func FuzzNPZ(f *testing.F) { fuzzFormat(f, "t.npz") }

func FuzzArrow(f *testing.F) {
	files := countsFiles(f)
	fuzzFormat(f, "t.arrow", files["t.arrows"], files["vector.ipc"], mapFile(f, "m.arrow", sampleMap(2)))
}

func FuzzParquet(f *testing.F) {
	fuzzFormat(f, "t.parquet", mapFile(f, "m.parquet", sampleMap(2)), parquetFile(f, countsRows, parquet.Compression(&parquet.Zstd)))
}

func Fuzz10xLists(f *testing.F) {
	f.Add(featureList, barcodeList)
	f.Add("x\nA\nB\nC\nD\n", "barcode,k\na,1\nb,2\nc,3\n")
	f.Fuzz(func(t *testing.T, features, barcodes string) {
		src := sourceOf(t.Context(), "x/matrix.mtx", countsMTX)
		src.features, src.barcodes = sourceOf(t.Context(), "x/features.tsv", features), sourceOf(t.Context(), "x/barcodes.tsv", barcodes)
		checkSource(t, src, "x/", Options{})
	})
}

func FuzzMap(f *testing.F) {
	for _, name := range []string{"m.csv", "m.tsv", "m.npy", "m.arrow", "m.parquet"} {
		f.Add(mapFile(f, name, sampleMap(4)))
	}
	f.Fuzz(func(t *testing.T, content string) {
		if m, err := readMap(sourceOf(t.Context(), "map", content)); err != nil {
			refused(t, err, "map")
		} else {
			must(t, checkMap(m.Map))
		}
	})
}
