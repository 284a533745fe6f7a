package load_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/sneq/sneq/internal/format/dataset"
	. "github.com/sneq/sneq/internal/format/internal/formattest"
	"github.com/sneq/sneq/internal/format/load"
	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

func TestH5IsKnownByItsContent(t *testing.T) {
	_, want := ReadH5(t, "dense.h5ad", dataset.Options{})
	for name, content := range map[string]string{
		"cells.h5":      H5Fixture(t, "csr.h5ad"),
		"cells.h5ad":    H5Fixture(t, "ranger2.h5"),
		"cells":         H5Fixture(t, "csc.h5ad"),
		"cells.h5ad.gz": Gzipped(t, H5Fixture(t, "0.7.h5ad")),
	} {
		_, rows, err := ReadString(name, content, dataset.Options{})
		Must(t, err)
		Equal(t, name, rows, want)
	}
}

// FuzzH5 calls the reader directly, since Read would turn a panic into a refusal.
func FuzzH5(f *testing.F) {
	paths, err := filepath.Glob("../*/testdata/*.h5*.gz")
	Must(f, err)
	for _, path := range paths {
		f.Add(Unzipped(f, path))
	}
	f.Fuzz(func(t *testing.T, content string) {
		src := SourceOf(t.Context(), "fuzz.h5", content)
		_, err := load.InspectHDF5(t.Context(), src, dataset.Options{})
		errs := []error{err}
		for _, opts := range []dataset.Options{{}, {Use: "X"}, {Use: "raw"}, {Use: "protein"}, OptionsOf("--genome human")} {
			var rows int64
			table, err := load.ReadHDF5(t.Context(), src, opts, func(matrix.Row) error { rows++; return nil })
			errs = append(errs, err)
			if err == nil {
				Equal(t, "rows and ids", []int64{rows, int64(len(table.IDs))}, []int64{table.Rows, table.Rows})
			}
		}
		for _, err := range errs {
			if err != nil && !errors.Is(err, invalid.Err) {
				t.Errorf("%v is not a refusal", err)
			}
		}
	})
}
