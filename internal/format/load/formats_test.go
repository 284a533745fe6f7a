package load_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/sneq/sneq/internal/format"
	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func TestEveryFormatGivesTheSameRows(t *testing.T) {
	for name, content := range CountsFiles(t) {
		for name, content := range map[string]string{name: content, name + ".gz": Gzipped(t, content),
			"nameless " + name + " file": content} {
			table, rows, err := ReadString(name, content, dataset.Options{})
			Must(t, err)
			Equal(t, name, rows, Counts)
			Equal(t, name+" shape", [2]int{int(table.Rows), table.Columns}, [2]int{3, 4})
		}
	}
}

func TestTransposingEveryMatrix(t *testing.T) {
	for name, content := range CountsFiles(t) {
		if strings.HasSuffix(name, ".npz") || strings.HasSuffix(name, ".mtx") {
			_, rows, err := ReadString(name, content, dataset.Options{Transpose: true})
			Must(t, err)
			Equal(t, name, rows, [][]float64{{1, 0, 0}, {0, 0, 3}, {2, 0, 4}, {0, 0, 50}})
		}
	}
}

func TestFilesCutShortAreRefused(t *testing.T) {
	for name, content := range CountsFiles(t) {
		end := len(content)
		switch {
		case name == "t.csv":
			continue
		case strings.HasSuffix(name, ".mtx"):
			end = strings.LastIndex(content[:end-1], "\n") // part of the last line can pass for a whole one
		}
		for length := 1; length < end; length += 1 + length/50 {
			_, _, err := ReadString(name, content[:length], dataset.Options{})
			Refused(t, err, name)
		}
	}
}

func TestMatrixRefusals(t *testing.T) {
	csr := CountsFiles(t)["csr.npz"]
	for says, c := range map[string][2]string{
		"promises 5 entries, and it has 4": {"t.mtx", strings.TrimSuffix(CountsMTX, "2 3 3\n")},
		"line 9: the header promises 5":    {"t.mtx", CountsMTX + "1 2 1\n"},
		`"0 1 1" is not within rows 1`:     {"t.mtx", MTXBanner + "2 2 1\n0 1 1\n"},
		`"1 3 1" is not within`:            {"t.mtx", MTXBanner + "2 2 1\n1 3 1\n"},
		`line 3: "1 1 nan" is not`:         {"t.mtx", MTXBanner + "2 2 1\n1 1 nan\n"},
		"+Inf is not a finite":             {"t.mtx", MTXBanner + "1 1 2\n1 1 1e308\n1 1 1e308\n"},
		"1000000000000 rows":               {"t.mtx", MTXBanner + "1000000000000 2 1\n1 1 1\n"},
		"but only 1 values":                {"t.mtx", MTXBanner + "2000000000 2 1\n1 1 1\n"},
		"promises 1000000000000":           {"t.mtx", MTXBanner + "2000000000 2 1000000000000\n1 1 1\n"},
		"a header of real numbers":         {"t.mtx", "%%MatrixMarket matrix coordinate complex general\n"},
		"offset 2 is 1":                    {"t.npz", SparseNPZ(t, "csr", []int64{0, 2, 1, 2}, []int64{0, 1}, 1, 2)},
		"offset 1 is -1":                   {"t.npz", SparseNPZ(t, "csc", []int32{0, -1, 1, 2, 2}, []int32{0, 1}, 1, 2)},
		"the index 4":                      {"t.npz", SparseNPZ(t, "coo", []int32{0}, []int32{4}, 1)},
		"save matrix.tocsr()":              {"t.npz", SparseNPZ(t, "bsr", []int32{0}, []int32{0}, 1)},
		"checksum":                         {"t.npz", strings.Replace(csr, "\x32\x00\x00\x00PK", "\x33\x00\x00\x00PK", 1)},
		`("X", "Z"); choose one with`:      {"t.npz", NPZFile(t, "X", CountsNPY(t), "Z", CountsNPY(t))},
		"is empty":                         {"t.parquet", ""},
		"no NumPy array":                   {"t.npz", NPZFile(t)},
		"Feather version 1":                {"t.feather", "FEA1\x00\x00\x00\x00FEA1"},
	} {
		_, _, err := ReadString(c[0], c[1], dataset.Options{})
		Refused(t, err, c[0], says)
	}
	_, rows, err := ReadString("t.npz", NPZFile(t, "X", CountsNPY(t), "y", NPYVector[int32](t, 7)), dataset.Options{Use: "y"})
	Must(t, err)
	Equal(t, "the array in use", rows, [][]float64{{7}})
}

func TestTextThatIsNotUTF8StaysDistinct(t *testing.T) {
	// Two labels in cp1251, two in cp1252 and two in GBK.
	labels := []string{"\xd2", "\xc2", "caf\xe9", "caf\xe8", "\xb8\xce", "\xb7\xce"}
	const want = `\xD2|\xC2|caf\xE9|caf\xE8|\xB8\xCE|\xB7\xCE`
	type row struct {
		ID   string  `parquet:"id"`
		Kind string  `parquet:"kind"`
		A    float64 `parquet:"a"`
	}
	var rows []row
	text := "id,kind,a\n"
	for _, label := range labels {
		rows, text = append(rows, row{label, label, 1.5}), text+label+","+label+",1.5\n"
	}
	for name, content := range map[string]string{"t.csv": text, "marked.csv": "\ufeff" + text, "t.parquet": ParquetFile(t, rows)} {
		table, _, err := ReadString(name, content, dataset.Options{})
		Must(t, err)
		Equal(t, name, []string{strings.Join(table.IDs, "|"), Spell(table.Labels[0])}, []string{want, want})
	}
	table, _, err := ReadString("t.csv", "\xd2,\xc2\n1.5,2\n", dataset.Options{Drop: []string{"\xd2"}})
	Must(t, err)
	Equal(t, "features", table.Features, []string{`\xC2`})
}

func TestUnreadFormatsHaveAWorkaround(t *testing.T) {
	for _, name := range []string{"a.LOOM", "a.xlsx", "a.rds", "a.tar.gz"} {
		_, _, err := ReadString(name, "content", dataset.Options{})
		Refused(t, err, name, "does not read; ")
	}
}

type failsPast struct {
	io.ReaderAt
	limit int64
	err   error
}

func (f failsPast) ReadAt(p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) > f.limit {
		return 0, f.err
	}
	return f.ReaderAt.ReadAt(p, offset)
}

func TestOtherErrorsPassUnmarked(t *testing.T) {
	text, _ := RandomCSV(20000, 3)
	failure := errors.New("disk trouble")
	for name, content := range map[string]string{
		"t.csv":    text,
		"t.csv.gz": Gzipped(t, text),
		"t.npy":    NPYFile("<f8", false, "(50000, 2)", make([]byte, 800000)),
	} {
		check := func(err, want error) {
			t.Helper()
			if !errors.Is(err, want) || errors.Is(err, invalid.Err) {
				t.Errorf("%s: got %v, want %v unmarked", name, err, want)
			}
		}
		_, err := load.Read(SourceOf(t.Context(), name, content), dataset.Options{}, func(matrix.Row) error { return failure })
		check(err, failure)

		size := int64(len(content))
		broken := format.NewSource(t.Context(), name, failsPast{strings.NewReader(content), size / 2, failure}, size)
		_, err = load.Read(broken, dataset.Options{}, Discard)
		check(err, failure)

		ctx, cancel := context.WithCancel(t.Context())
		_, err = load.Read(SourceOf(ctx, name, content), dataset.Options{}, func(matrix.Row) error { cancel(); return nil })
		check(err, context.Canceled)
		cancel()
	}
}
