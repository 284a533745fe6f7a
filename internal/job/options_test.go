package job

import (
	"errors"
	"math"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
)

func TestResolveChoosesBySize(t *testing.T) {
	for _, c := range []struct {
		rows, columns, dims, pca int
		search, repulsion        string
	}{
		{exactRepulsionRows, 50, 2, 0, "exact", "exact"},
		{exactRepulsionRows + 1, 51, 2, 50, "exact", "mesh"},
		{exactSearchRows + 1, 10, 3, 0, "lists", "tree"},
		{20_000_000, 2000, 2, 50, "lists", "mesh"},
		{math.MaxInt32, 2000, 1, 50, "lists", "mesh"},
	} {
		o := Defaults(DefaultPreset)
		o.Dims, o.Perplexity = c.dims, []float64{50, 5, 50}
		got, notes, err := o.Resolve(Table{Rows: c.rows, Columns: c.columns})
		if err != nil || notes != nil || got.PCA != c.pca || got.Search != c.search || got.Repulsion != c.repulsion ||
			got.Neighbors != 150 || len(got.Perplexity) != 2 || got.Kernels == Auto {
			t.Errorf("%+v: got %+v, notes %q, error %v", c, got, notes, err)
		}
	}
}

func TestExactRepulsionHasALimit(t *testing.T) {
	o := Defaults(DefaultPreset)
	o.Repulsion = "exact"
	for rows, want := range map[int]error{MaxExactRows: nil, MaxExactRows + 1: invalid.Err} {
		if _, _, err := o.Resolve(Table{Rows: rows, Columns: 10}); !errors.Is(err, want) {
			t.Errorf("%d rows: got error %v, want %v", rows, err, want)
		}
	}
}
