package matrix

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestFormsAndSlicesKeepTheValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, width, filled := 1+rng.IntN(8), 1+rng.IntN(6), rng.Float64()
		dense := Rows{Width: width, Values: make([]float64, n*width)}
		for i := range dense.Values {
			if rng.Float64() < filled {
				dense.Values[i] = rng.NormFloat64()
			}
		}
		lo := rng.IntN(n)
		hi := lo + 1 + rng.IntN(n-lo)
		if got, want := dense.As(true).Slice(lo, hi).As(false), dense.Slice(lo, hi); !reflect.DeepEqual(got, want) {
			t.Fatalf("rows %d to %d are %v, want %v", lo, hi, got, want)
		}
	}
}

func TestAppendGivesEqualRowsEqualBytes(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	for _, row := range []Row{DenseRow([]float64{minusZero, 0, 2}), {3, []uint32{0, 2}, []float64{minusZero, 2}}} {
		dense, sparse := New(3, false), New(3, true)
		dense.Append(row)
		sparse.Append(row)
		if math.Signbit(dense.Values[0]) || !reflect.DeepEqual(sparse.Row(0), Row{3, []uint32{2}, []float64{2}}) {
			t.Errorf("%v became %v and %v", row, dense, sparse)
		}
	}
}
