package quality

import (
	"math"
	"reflect"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
)

func TestScoresOfALine(t *testing.T) {
	line, sample := []float32{0, 1, 3, 7, 15}, []int{0, 2, 4}
	mapped := Nearest(par.NewPool(2), line, 1, sample, 2)
	if want := [][]uint32{{1, 2}, {1, 0}, {3, 2}}; !reflect.DeepEqual(mapped, want) {
		t.Fatalf("the nearest rows are %v, want %v", mapped, want)
	}
	if got := Preservation([][]uint32{{2, 1}, {0, 4}, {0}}, mapped); got != 3.0/5 {
		t.Errorf("preservation is %v", got)
	}
	if got := Agreement([]int32{0, 0, 1, 2, 2}, sample, mapped); got != 2.0/3 {
		t.Errorf("agreement is %v", got)
	}
}

func TestRankCorrelation(t *testing.T) {
	input := DistanceRanks([]float32{0, 0, 0, 1, 0, 3}, 2) // distances 1, 3 and 2
	for want, y := range map[float64][]float32{1: {0, 10, 1000}, -1: {0, 3, 1}, math.Sqrt(3) / 2: {0, 1, 2}, 0: {5, 5, 5}} {
		if got := Correlation(input, DistanceRanks(y, 1)); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v correlates at %v, want %v", y, got, want)
		}
	}
}
