package random

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// Cached stages rest on these bits. They are SplitMix64's first two outputs from a state of 0.
func TestMixIsSplitMix64(t *testing.T) {
	if a, b := mix(0), mix(0x9E3779B97F4A7C15); a != 0xE220A8397B1DCDAF || b != 0x6E789E6AA1B965F4 {
		t.Errorf("got %#x and %#x", a, b)
	}
}

const draws = 40000

func normals(seed uint64, step, first int) []float64 {
	values := make([]float64, draws)
	for i := range values {
		values[i] = Normal(seed, step, first+i)
	}
	return values
}

func TestNormalIsStandardNormal(t *testing.T) {
	for i, v := range slices.Sorted(slices.Values(normals(1, 2, 0))) {
		// Kolmogorov and Smirnov's bound at one in a thousand.
		if gap := math.Erfc(-v/math.Sqrt2)/2 - float64(i)/draws; !(math.Abs(gap) < 1.95/math.Sqrt(draws)) {
			t.Fatalf("the distribution is off by %v at %v", gap, v)
		}
	}
}

func TestNormalIsIndependentAlongEachCoordinate(t *testing.T) {
	base := normals(1, 2, 1)
	if !slices.Equal(base, normals(1, 2, 1)) {
		t.Error("the same coordinates gave other numbers")
	}
	for _, c := range [][3]int{{2, 2, 1}, {1, 3, 1}, {1, 2, 2}, {2, 1, 1}, {1, 3, 0}} {
		if r := stat.Correlation(base, normals(uint64(c[0]), c[1], c[2]), nil); !(math.Abs(r) < 4/math.Sqrt(draws)) {
			t.Errorf("%v has correlation %v with [1 2 1]", c, r)
		}
	}
}

func TestSampleTakesOneFromEachStratum(t *testing.T) {
	for _, c := range [][2]int{{0, 5}, {5, 0}, {1, 1}, {7, 7}, {7, 100}, {10, 3}, {1025, 1024}, {1 << 32, 1000}} {
		n, count := c[0], min(c[0], c[1])
		picked := Sample(3, n, c[1])
		if len(picked) != count {
			t.Fatalf("%v: got %d indices, want %d", c, len(picked), count)
		}
		for i, index := range picked {
			if index < i*n/count || index >= (i+1)*n/count {
				t.Fatalf("%v: index %d is outside stratum %d", c, index, i)
			}
		}
	}
	if a := Sample(1, 1000, 10); !slices.Equal(a, Sample(1, 1000, 10)) || slices.Equal(a, Sample(2, 1000, 10)) {
		t.Error("the sample does not follow the seed")
	}
}
