package force

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sneq/sneq/internal/numeric/affinity"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// joint returns a symmetric P that sums to 1, with an edge between each i and each j in links(i).
func joint(n int, links func(i int) []int) affinity.Rows {
	rng, total := rand.New(rand.NewPCG(1, 2)), 0.0
	columns, values := make([][]uint32, n), make([][]float32, n)
	for i := range n {
		for _, j := range links(i) {
			v := 0.1 + rng.Float32()
			columns[i], values[i] = append(columns[i], uint32(j)), append(values[i], v)
			columns[j], values[j] = append(columns[j], uint32(i)), append(values[j], v)
			total += 2 * float64(v)
		}
	}
	p := affinity.Rows{Offsets: make([]int64, n+1), Columns: slices.Concat(columns...), Values: slices.Concat(values...)}
	for i := range n {
		p.Offsets[i+1] = p.Offsets[i] + int64(len(columns[i]))
	}
	for e := range p.Values {
		p.Values[e] /= float32(total)
	}
	return p
}

// edgeCost returns Σ p log(p / w) and n times t-SNE's attraction, in float64.
func edgeCost(p affinity.Rows, y []float64, dims int, alpha float64) (cost float64, attraction []float64) {
	attraction = make([]float64, len(y))
	for i := range p.Len() {
		columns, values := p.Row(i)
		for e, j := range columns {
			v, w := float64(values[e]), similarity(y, dims, i, int(j), alpha)
			cost += v * math.Log(v/w)
			for axis := range dims {
				attraction[i*dims+axis] += float64(p.Len()) * v * w * (y[i*dims+axis] - y[int(j)*dims+axis])
			}
		}
	}
	return cost, attraction
}

func divergence(p affinity.Rows, y []float64, dims int, alpha float64) float64 {
	z := 0.0
	for i := range p.Len() {
		for j := range i {
			z += 2 * similarity(y, dims, i, j, alpha)
		}
	}
	cost, _ := edgeCost(p, y, dims, alpha)
	return cost + math.Log(z)
}

// weightRounding is the most by which Edges may round a probability.
const weightRounding = 1.0 / 4096

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const n = 75
	// Row i links to every third earlier row, so lengths fall on both sides of a whole vector. Row 0 has none.
	p := joint(n, func(i int) (links []int) {
		for j := i - 1; j > 0; j -= 3 {
			links = append(links, j)
		}
		return links
	})
	eachSet(t, func(t *testing.T, set simd.Kernels) {
		for trial := range 9 {
			dims, alpha := 1+trial%3, []float64{1, 0.5, 20}[trial/3]
			k := WithTail(set, alpha)
			y, edges := clustered(n, dims, 10), NewEdges(pool, p, n)
			gradient, repulsion, all := stale(len(y)), stale(len(y)), Sources(nil, y, dims)
			edges.Attract(k, pool, gradient, y, dims)
			z := Exact(k, pool, repulsion[:5*dims], all, dims, 0) + Exact(k, pool, repulsion[5*dims:], all, dims, 5)
			k.Blend(gradient, 4.0/n, repulsion, float32(-4/z))

			const h = 1e-5
			wide, want := widen(y), make([]float64, len(y))
			for i, v := range widen(y) {
				wide[i] = v + h
				above := divergence(p, wide, dims, alpha)
				wide[i] = v - h
				want[i], wide[i] = (above-divergence(p, wide, dims, alpha))/(2*h), v
			}
			if miss := relativeError(gradient, want); !(miss < weightRounding) {
				t.Errorf("in %d dimensions at α = %g the gradient is off by %.2g", dims, alpha, miss)
			}
			got, wantCost := edges.Cost(k, pool, y, dims)+math.Log(z), divergence(p, wide, dims, alpha)
			if !(math.Abs(got-wantCost) < weightRounding) {
				t.Errorf("in %d dimensions at α = %g KL is %v, want %v", dims, alpha, got, wantCost)
			}
		}
	})
}

func TestHubRowsLongerThanATile(t *testing.T) {
	const n = 2*tileEdges + 100
	p := joint(n, func(i int) (links []int) {
		for hub, edges := range []int{3: tileEdges - 1, 4: tileEdges, 5: n} {
			if i >= 10 && i < 10+edges {
				links = append(links, hub)
			}
		}
		return links
	})
	// The second block starts among the hubs.
	blocks := []affinity.Rows{p, p}
	blocks[0].Offsets, blocks[1].Offsets, blocks[1].First = p.Offsets[:5], p.Offsets[4:], 4
	for dims := 1; dims <= 3; dims++ {
		y := clustered(n, dims, 20)
		wantCost, want := edgeCost(p, widen(y), dims, 1)
		for _, k := range simd.Available() {
			attract := func(pool *par.Pool) (got []float32, cost float64) {
				for _, block := range blocks {
					edges, dst, read := NewEdges(pool, block, n), stale(block.Len()*dims), stale(len(y))
					copy(read[block.First*dims:][:len(dst)], y[block.First*dims:])
					edges.Reads(func(rows []uint32) {
						for _, row := range rows {
							copy(read[int(row)*dims:][:dims], y[int(row)*dims:])
						}
					})
					edges.Attract(k, pool, dst, read, dims)
					got, cost = append(got, dst...), cost+edges.Cost(k, pool, read, dims)
				}
				return got, cost
			}
			got, cost := attract(par.NewPool(3))
			hubs, rest := relativeError(got, want[:10*dims]), relativeError(got[10*dims:], want[10*dims:])
			if !(max(hubs, rest, math.Abs(cost/wantCost-1)) < weightRounding) {
				t.Errorf("%s in %d dimensions: hubs are off by %.2g and the rest by %.2g; the cost is %v, want %v",
					k.Name(), dims, hubs, rest, cost, wantCost)
			}
			if testing.Short() {
				return
			}
			if alone, aloneCost := attract(par.NewPool(1)); !slices.Equal(alone, got) || aloneCost != cost {
				t.Errorf("%s in %d dimensions: the result depends on the threads", k.Name(), dims)
			}
		}
	}
}

func TestEdgesTooLightOrPastTheMapAreLeftOut(t *testing.T) {
	p := affinity.Rows{Offsets: []int64{0, 3}, Columns: []uint32{1, 2, 4}, Values: []float32{1e-15, 0.25, 0.25}}
	got := stale(1)
	NewEdges(pool, p, 4).Attract(simd.Portable, pool, got, []float32{0, 1, -1, 5}, 1)
	if got[0] != 0.5 {
		t.Errorf("the attraction is %v, want 0.5", got[0])
	}
}
