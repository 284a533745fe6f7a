package survey

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

func sampleOf(rows, width int, value func(row, column int) float64) *Sample {
	s, row := &Sample{}, make([]float64, width)
	for i := range rows {
		for j := range row {
			row[j] = value(i, j)
		}
		s.Add(matrix.DenseRow(row))
	}
	return s
}

func TestASampleIsBoundedEvenAndInOrder(t *testing.T) {
	const rows = 100_000
	s := sampleOf(rows, 2, func(i, j int) float64 { return float64([]int{i, i % 4}[j]) })
	numbers := s.column(0)
	if s.Len() < maxRows/3 || s.Len() > maxRows || !slices.IsSorted(numbers) || math.Abs(median(numbers)-rows/2) > rows/20 {
		t.Errorf("kept %d rows, around row %g", s.Len(), median(numbers))
	}
	if variance := s.Variances()[1]; math.Abs(variance-1.25) > 0.1 {
		t.Errorf("a column of period 4 has the variance %g, want 1.25", variance)
	}
	if wide := sampleOf(1000, 5000, func(int, int) float64 { return 1 }); len(wide.rows.Values) > maxValues {
		t.Errorf("a wide table's sample has %d values", len(wide.rows.Values))
	}
}

func TestASampleIsTheSameForSparseRows(t *testing.T) {
	value := func(i, j int) float64 { return float64(i * j % 3) }
	sparse := &Sample{}
	for i := range 5000 {
		one := matrix.New(4, true)
		one.Append(matrix.DenseRow([]float64{value(i, 0), value(i, 1), value(i, 2), value(i, 3)}))
		sparse.Add(one.Row(0))
	}
	if !reflect.DeepEqual(sparse.rows, sampleOf(5000, 4, value).rows) {
		t.Error("the samples differ")
	}
}

func TestValuesScaledWithoutCentringAreNoCounts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	s := sampleOf(2000, 200, func(_, j int) float64 {
		share := 0.3 / float64(1+j)
		if r.Float64() > share {
			return 0
		}
		return (0.9 + 0.2*r.Float64()) / math.Sqrt(share*(1-share))
	})
	if largest := slices.Max(s.rows.Values); largest <= largestLog || s.Counts() {
		t.Errorf("values up to %g are taken for counts: %v", largest, s.Counts())
	}
}

func TestDropletsAreToldFromUnevenCells(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	depth := func(median, sigma float64) float64 { return math.Round(median * math.Exp(sigma*r.NormFloat64())) }
	mixed := func(share float64, some, others func() float64) func() float64 {
		return func() float64 {
			if r.Float64() < share {
				return some()
			}
			return others()
		}
	}
	cell := func() float64 { return 200 + depth(3000, 0.7) }
	for name, c := range map[string]struct {
		total    func() float64
		droplets bool
	}{
		"cells":           {cell, false},
		"a shallow panel": {func() float64 { return depth(60, 0.9) }, false},
		"mostly granulocytes": {
			mixed(0.7, func() float64 { return 500 + depth(200, 0.5) }, func() float64 { return depth(12000, 0.6) }), false,
		},
		"a few failed wells": {mixed(0.1, func() float64 { return depth(5, 1) }, func() float64 { return depth(5e5, 0.7) }), false},
		"every barcode":      {mixed(0.99, func() float64 { return depth(0.5, 1) }, cell), true},
		"ambient droplets":   {mixed(0.9, func() float64 { return depth(80, 0.5) }, cell), true},
		"parted by a gap":    {mixed(0.4, func() float64 { return depth(120, 0.3) }, cell), true},
		"a third are empty":  {mixed(0.35, func() float64 { return depth(3, 1) }, cell), true},
	} {
		if got := sampleOf(20_000, 1, func(int, int) float64 { return c.total() }).EmptyDroplets(); (got != nil) != c.droplets {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
