package sne_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sneq/sneq/pkg/sne"
)

func fill(rows, columns int, value func(i, j int) float64) *mat.Dense {
	x := mat.NewDense(rows, columns, nil)
	x.Apply(func(i, j int, _ float64) float64 { return value(i, j) }, x)
	return x
}

func normal(rows, columns int) *mat.Dense {
	r := rand.New(rand.NewPCG(uint64(rows), uint64(columns)))
	return fill(rows, columns, func(_, _ int) float64 { return r.NormFloat64() })
}

// blobs puts row i in the unit Gaussian numbered i % groups.
func blobs(rows, columns, groups int) *mat.Dense {
	noise, centres := normal(rows, columns), normal(groups, columns)
	return fill(rows, columns, func(i, j int) float64 { return noise.At(i, j) + 10*centres.At(i%groups, j) })
}

// embed checks what holds for every map: a finite row for each row, and a finite KL of at least 0.
func embed(t *testing.T, x mat.Matrix, o sne.Options) *sne.Result {
	t.Helper()
	r, err := sne.Embed(t.Context(), x, o)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := x.Dims()
	if rows, dims := r.Y.Dims(); rows != want || dims != cmp.Or(o.Dims, 2) {
		t.Fatalf("the map of %d rows is %d × %d", want, rows, dims)
	}
	if sum := mat.Sum(r.Y) + r.KL; math.IsNaN(sum) || math.IsInf(sum, 0) || r.KL < 0 {
		t.Fatalf("the map sums to %g, with KL %g", mat.Sum(r.Y), r.KL)
	}
	return r
}

func refused(t *testing.T, x mat.Matrix, o sne.Options, want string) {
	t.Helper()
	r, err := sne.Embed(t.Context(), x, o)
	if r != nil || !errors.Is(err, sne.ErrInvalid) || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want a refusal with %q", err, want)
	}
}

func noted(r *sne.Result, part string) bool {
	return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, part) })
}

func distance(x *mat.Dense, i, j int) float64 {
	return floats.Distance(x.RawRowView(i), x.RawRowView(j), 2)
}

// nearest returns the k rows closest to row i.
func nearest(x *mat.Dense, i, k int) []int {
	distances, order := make([]float64, x.RawMatrix().Rows), make([]int, x.RawMatrix().Rows)
	for j := range distances {
		distances[j] = distance(x, i, j)
	}
	distances[i] = math.Inf(1)
	floats.Argsort(distances, order)
	return order[:k]
}

// recall is the share of rows' 10 nearest in x that are among their 10 nearest in y, over the first 100 rows.
func recall(x, y *mat.Dense) float64 {
	kept := 0
	for i := range 100 {
		inMap := nearest(y, i, 10)
		for _, j := range nearest(x, i, 10) {
			if slices.Contains(inMap, j) {
				kept++
			}
		}
	}
	return float64(kept) / 1000
}

// span is the map's extent along its first axis.
func span(y *mat.Dense) float64 { return mat.Max(y.ColView(0)) - mat.Min(y.ColView(0)) }

// eachRepulsion runs a test on every method, or with -short on the first.
func eachRepulsion(t *testing.T, test func(*testing.T, sne.Options)) {
	for _, repulsion := range []string{"exact", "mesh", "tree"} {
		t.Run(repulsion, func(t *testing.T) {
			if repulsion != "exact" {
				slow(t)
			}
			t.Parallel()
			test(t, sne.Options{Repulsion: repulsion, Iterations: 300})
		})
	}
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
}
