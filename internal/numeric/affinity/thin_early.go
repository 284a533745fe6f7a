package affinity

import (
	"slices"

	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/random"
	"github.com/sneq/sneq/internal/numeric/simd"
)

// A Thinning has Thin's effect on a P that is never whole: it samples p(j|i), before the reverse edges are dealt.
// The two directions of a pair draw opposite numbers, so the pair stays as often as Thin would keep it.
// Its values are bfloat16s.
type Thinning struct {
	// Level is Thin's, as n × pᵢⱼ, and Rows is n.
	Level float32
	Rows  int
}

// stride is the distance between the rows that keep all their edges until they are merged, to measure P's entropy.
func (t Thinning) stride() (rows uint32) {
	for rows = 1; rows < 64 && int(rows)*8192 <= t.Rows; {
		rows *= 2
	}
	return rows
}

// Measured returns how many rows Joint sums the entropy of.
func (t Thinning) Measured() int { return par.Count(t.Rows, int(t.stride())) }

// stays reports whether an edge's p(to|from), which is half of its part in n × pᵢⱼ, is in the sample.
func (t Thinning) stays(from, to uint32, p float32) bool {
	return p > 2*t.Level*random.Directed(from, to)
}

// sample moves the edges of one row that Joint needs to the front, and returns how many they are.
func (t Thinning) sample(from uint32, neighbours []uint32, p []float32) (kept int) {
	mask := t.stride() - 1
	if from&mask == 0 {
		return len(p)
	}
	for e, to := range neighbours[:len(p)] {
		v := p[e]
		neighbours[kept], p[kept] = to, v
		kept += simd.Bit(t.stays(from, to, v)) | simd.Bit(to&mask == 0)
	}
	return kept
}

// Conditional is the function of that name for only the edges that Joint needs.
func (t Thinning) Conditional(kernels simd.Kernels, pool *par.Pool, first, k int, neighbours []uint32, p []float32) Rows {
	simd.Round(p, p, nil)
	r, used := Rows{First: first, Offsets: make([]int64, len(p)/k+1)}, 0
	for i := range r.Len() {
		kept := t.sample(uint32(first+i), neighbours[i*k:][:k], p[i*k:][:k])
		copy(neighbours[used:], neighbours[i*k:][:kept])
		used += copy(p[used:], p[i*k:][:kept])
		r.Offsets[i+1] = int64(used)
	}
	r.Columns, r.Values = neighbours[:used], p[:used]
	r.sort(kernels, pool)
	return r
}

// Joint is the function of that name for what t.Conditional kept, which it overwrites. It also returns the
// measured rows' sum of -n pᵢⱼ log(n pᵢⱼ) as it would be without thinning, in a form that varies little from row to row.
func (t Thinning) Joint(forward Rows, reverse []Entries) (p Rows, entropy float64) {
	backward := collect(reverse, forward.First, forward.Len())
	for i := range forward.Len() {
		row := uint32(forward.First + i)
		if row%t.stride() == 0 {
			entropy += jointEntropy(forward, backward, i)
		}
		columns, values := forward.Row(i)
		for e, j := range columns {
			values[e] = masked(max(values[e], 2*t.Level), simd.Bit(t.stays(row, j, values[e])))
		}
		columns, values = backward.Row(i)
		for e, j := range columns {
			values[e] = masked(max(values[e], 2*t.Level), simd.Bit(t.stays(j, row, values[e])))
		}
	}
	p = merge(forward, backward, t.Rows)
	simd.Round(p.Values, p.Values, nil)
	return p, entropy
}

// jointEntropy gives each row's p(j|i) its share of the entropy of both (i, j) and (j, i).
func jointEntropy(forward, backward Rows, i int) (nats float64) {
	columns, values := forward.Row(i)
	askers, theirs := backward.Row(i)
	for e, j := range columns {
		sum := float64(values[e])
		if at, mutual := slices.BinarySearch(askers, j); mutual {
			sum += float64(theirs[at])
		}
		if values[e] > 0 {
			nats -= float64(values[e]) * elementary.Log(sum/2)
		}
	}
	return nats
}

// Draws returns how many neighbours Draw takes of each row: about a million in all, and at least one.
func (t Thinning) Draws() int { return min(par.Count(1<<20, t.Rows), 256) }

// Draw returns some of the k neighbours of each row, drawn by their p(j|i), which must not rise. The mean over them of
// any function of a pair estimates that function's sum under P, and owes nothing to the edges that t keeps.
func (t Thinning) Draw(first, k int, neighbours []uint32, p []float32) []uint32 {
	draws := t.Draws()
	drawn := make([]uint32, 0, len(p)/k*draws)
	for i := range len(p) / k {
		e, below, u := i*k, p[i*k], random.Pair(uint32(first+i), uint32(first+i))
		for draw := range draws {
			for ; below <= (float32(draw)+u)/float32(draws) && e+1 < (i+1)*k && p[e+1] > 0; e++ {
				below += p[e+1]
			}
			drawn = append(drawn, neighbours[e])
		}
	}
	return drawn
}
