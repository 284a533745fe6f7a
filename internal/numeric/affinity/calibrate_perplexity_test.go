package affinity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

var kernels, pool = simd.Available()[0], par.NewPool(3)

func perplexityOf(row []float32) (perplexity, sum float64) {
	entropy := 0.0
	for _, v := range row {
		if p := float64(v); p != 0 {
			entropy, sum = entropy-p*math.Log(p), sum+p
		}
	}
	return math.Exp(entropy), sum
}

func TestRowsMeetTheirPerplexity(t *testing.T) {
	const n, k = 300, 90
	// Each gives the squared distance to neighbour j, from a uniform number.
	for name, distance := range map[string]func(j int, u float64) float64{
		"plain":              func(_ int, u float64) float64 { return 1 + u },
		"data × 1e-15":       func(_ int, u float64) float64 { return 1e-30 * (1 + u) },
		"data × 1e15":        func(_ int, u float64) float64 { return 1e30 * (1 + u) },
		"an outlier":         func(_ int, u float64) float64 { return 1e7 + 1e5*u },
		"a copy":             func(j int, u float64) float64 { return float64(min(j, 1)) * (100 + u) },
		"an outlier in view": func(j int, u float64) float64 { return u + 1e30*float64(j/(k-1)) },
		"a small cluster":    func(j int, u float64) float64 { return 1e-9*u + float64(j/29)*(1+u) },
		"every magnitude":    func(_ int, u float64) float64 { return math.Pow(10, 70*u-35) },
	} {
		rng, distances := rand.New(rand.NewPCG(1, 2)), make([]float32, n*k)
		for e := range distances {
			distances[e] = float32(distance(e%k, rng.Float64()))
		}
		for _, want := range []float64{2.5, 29, 30, 89.5} {
			p, inPlace := make([]float32, n*k), slices.Clone(distances)
			tied := Calibrate(kernels, pool, p, distances, k, []float64{want})
			for row := range slices.Chunk(p, k) {
				if got, sum := perplexityOf(row); !(math.Abs(got-want) < 1e-4 && math.Abs(sum-1) < 1e-6) || tied != 0 {
					t.Fatalf("%s: a row has perplexity %v, want %v; it sums to %v, and %d rows are tied", name, got, want, sum, tied)
				}
			}
			Calibrate(kernels, par.NewPool(1), inPlace, inPlace, k, []float64{want})
			if !slices.Equal(inPlace, p) {
				t.Errorf("%s: the result differs in place on one thread", name)
			}
		}
	}
}

func TestTiesAndLimits(t *testing.T) {
	for _, c := range []struct {
		name            string
		distances, want []float32
		perplexities    []float64
		tied            int
	}{
		{"all copies", []float32{0, 0, 0, 0}, []float32{0.25, 0.25, 0.25, 0.25}, []float64{2}, 1},
		{"more ties than the perplexity", []float32{3, 3, 4, 9}, []float32{0.5, 0.5, 0, 0}, []float64{1.5}, 1},
		{"as many ties as the perplexity", []float32{3, 3, 4, 9}, []float32{0.5, 0.5, 0, 0}, []float64{2}, 0},
		{"a perplexity of every neighbour", []float32{1, 2, 3, 4}, []float32{0.25, 0.25, 0.25, 0.25}, []float64{4}, 0},
		{"one neighbour", []float32{7}, []float32{1}, []float64{1}, 0},
		{"two scales, one tied", []float32{3, 3, 4, 9}, []float32{0.375, 0.375, 0.125, 0.125}, []float64{4, 1}, 1},
	} {
		tied := Calibrate(kernels, pool, c.distances, c.distances, len(c.want), c.perplexities)
		if tied != c.tied || !slices.Equal(c.distances, c.want) {
			t.Errorf("%s: got %v with %d tied, want %v with %d", c.name, c.distances, tied, c.want, c.tied)
		}
	}
	row := []float32{3, 3, 4, 9}
	Calibrate(kernels, pool, row, row, 4, []float64{2.01})
	if got, _ := perplexityOf(row); !(math.Abs(got-2.01) < 1e-4) || row[0] != row[1] {
		t.Errorf("fewer ties than a perplexity of 2.01 give %v, whose perplexity is %v", row, got)
	}
}
