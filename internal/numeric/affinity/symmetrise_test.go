package affinity

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sneq/sneq/internal/numeric/par"
)

// denseP finds P on the exact k neighbours, in blocks of 2^shift rows.
func denseP(t *testing.T, rows [][]float64, k int, perplexities []float64, shift uint) [][]float64 {
	t.Helper()
	n := len(rows)
	forward := make([]Rows, par.Count(n, 1<<shift))
	reverse := make([][]Entries, len(forward))
	for b := range forward {
		var (
			ids []uint32
			p   []float32
		)
		for i := b << shift; i < min((b+1)<<shift, n); i++ {
			var others []uint32
			distances := make([]float64, n)
			for j := range n {
				distances[j] = floats.Distance(rows[i], rows[j], 2)
				if j != i {
					others = append(others, uint32(j))
				}
			}
			slices.SortStableFunc(others, func(a, b uint32) int { return cmp.Compare(distances[a], distances[b]) })
			for _, j := range others[:k] {
				ids, p = append(ids, j), append(p, float32(distances[j]*distances[j]))
			}
		}
		Calibrate(kernels, pool, p, p, k, perplexities)
		forward[b] = Conditional(kernels, pool, b<<shift, k, ids, p)
		for to, entries := range Reverse(forward[b], len(forward), shift) {
			reverse[to] = append(reverse[to], entries)
		}
	}
	var dense [][]float64
	for b := range forward {
		p := Joint(forward[b], reverse[b], n)
		for i := range p.Len() {
			row := make([]float64, n)
			columns, values := p.Row(i)
			for e, j := range columns {
				row[j] = float64(values[e])
				if !(row[j] > 0) || e > 0 && j <= columns[e-1] || int(j) == p.First+i {
					t.Fatalf("row %d has columns %v and values %v", p.First+i, columns, values)
				}
			}
			dense = append(dense, row)
		}
	}
	return dense
}

func TestJointIsSymmetricAndSumsToOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	rows := slices.Repeat([][]float64{{0, 0}}, 10) // copies, whose other neighbours get no weight
	for range 140 {
		rows = append(rows, []float64{rng.NormFloat64(), rng.NormFloat64()})
	}
	rows[77][0] = 1000
	p, sum := denseP(t, rows, 15, []float64{5}, 8), 0.0
	for i, row := range p {
		sum += floats.Sum(row)
		for j := range i {
			if p[i][j] != p[j][i] {
				t.Fatalf("P[%d][%d] is %v one way and %v the other", i, j, p[i][j], p[j][i])
			}
		}
	}
	if !(math.Abs(sum-1) < 1e-6) {
		t.Errorf("P sums to %v", sum)
	}
	for _, shift := range []uint{0, 4} {
		if !slices.EqualFunc(denseP(t, rows, 15, []float64{5}, shift), p, slices.Equal) {
			t.Errorf("blocks of %d rows give another P", 1<<shift)
		}
	}
}

// bench/fixtures.py writes the fixture.
func TestPMatchesOpenTSNE(t *testing.T) {
	var fixture struct {
		Rows  [][]float64
		Cases []struct {
			Perplexities []float64
			Neighbours   int
			P            [][]float64
		}
	}
	text, err := os.ReadFile("testdata/opentsne.json")
	if err == nil {
		err = json.Unmarshal(text, &fixture)
	}
	if err != nil || len(fixture.Cases) != 2 {
		t.Fatalf("read %d cases: %v", len(fixture.Cases), err)
	}
	for _, c := range fixture.Cases {
		for i, row := range denseP(t, fixture.Rows, c.Neighbours, c.Perplexities, 4) {
			for j, got := range row[:i] {
				if want := c.P[i][j]; !(math.Abs(got-want) <= 1e-4*want+1e-12) {
					t.Fatalf("perplexities %v: P[%d][%d] is %v, want %v", c.Perplexities, i, j, got, want)
				}
			}
		}
	}
}
