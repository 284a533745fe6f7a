package force

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/numeric/affinity"
	"github.com/sneq/sneq/internal/numeric/elementary"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/numeric/simd"
)

const (
	// leastShare is the least p(j|i) + p(i|j) that a Mixture keeps. It is about float32's error in a row's sum.
	leastShare = 1e-8
	// mixtureChunk is the number of rows in one piece of parallel work.
	mixtureChunk = 32
)

// A Mixture is a block of rows of P, with both conditionals on each edge. It is read-only, and so safe to share.
//
// q(j|i) is the sum of πᵤ πᵥ exp(-d²) / Zᵤ over i's images u and j's images v,
// and tᵤᵥ is p(j|i) dealt out in proportion to those terms.
type Mixture struct {
	first int
	ends  []int
	links []link
}

// A link is an edge from i to j, with p(j|i) and p(i|j).
type link struct {
	column  uint32
	out, in float32
}

// NewMixture takes the same rows of P and of p(j|i), in a matrix over n rows.
func NewMixture(joint, forward affinity.Rows, n int) *Mixture {
	m := &Mixture{first: joint.First, ends: make([]int, 1, joint.Len()+1)}
	for i := range joint.Len() {
		columns, values := joint.Row(i)
		own, conditional := forward.Row(i)
		for e, j := range columns {
			l, both := link{column: j}, values[e]*float32(2*n)
			if at, found := slices.BinarySearch(own, j); found {
				l.out = conditional[at]
			}
			// What is left within the sum's rounding is nothing.
			if rest := both - l.out; rest > 3e-7*both {
				l.in = rest
			}
			if both >= leastShare && int(j) < n {
				m.links = append(m.links, l)
			}
		}
		m.ends = append(m.ends, len(m.links))
	}
	return m
}

// Bytes returns the memory that m holds.
func (m *Mixture) Bytes() int { return 8*len(m.ends) + 12*cap(m.links) }

// An Image is one of a row's points, with log π and log Z. Z sums π exp(-d²) over other rows' images.
type Image struct {
	x, y, z, logShare, logZ float32
}

// Images reads dims + 2 values for each image, in that order.
func Images(values []float32, dims int) []Image {
	images := make([]Image, len(values)/(dims+2))
	for u := range images {
		var at [3]float32
		own := values[u*(dims+2):]
		copy(at[:], own[:dims])
		images[u] = Image{at[0], at[1], at[2], own[dims], own[dims+1]}
	}
	return images
}

// logTerm returns log(πᵤ πᵥ exp(-d²)).
func (u *Image) logTerm(v *Image) float32 {
	dx, dy, dz := u.x-v.x, u.y-v.y, u.z-v.z
	return u.logShare + v.logShare - dx*dx - dy*dy - dz*dz
}

// terms returns, in dst's memory, each pair of images' term in q(j|i) and in q(i|j), relative to its link's largest.
func terms(kernels simd.Kernels, dst []float32, own, all []Image, links []link) []float32 {
	size := 2 * len(own) * len(own)
	dst = par.Resize(dst, par.Count(size*len(links), simd.Lanes)*simd.Lanes)
	clear(dst[size*len(links):])
	for e, l := range links {
		other, logs, next := all[int(l.column)*len(own):][:len(own)], dst[e*size:][:size], 0
		out, in := float32(-math.MaxFloat32), float32(-math.MaxFloat32)
		for b := range own {
			for c := range other {
				log := own[b].logTerm(&other[c])
				uv, vu := log-own[b].logZ, log-other[c].logZ
				logs[next], logs[next+1], out, in, next = uv, vu, max(out, uv), max(in, vu), next+2
			}
		}
		for i := 1; i < len(logs); i += 2 {
			logs[i-1], logs[i] = logs[i-1]-out, logs[i]-in
		}
	}
	kernels.Exp(dst)
	return dst
}

// Attract sets dst to dims + 2 values for each image u of the block's rows:
// Σᵥ (tᵤᵥ + tᵥᵤ)(yᵤ - yᵥ), then log Σᵥ tᵤᵥ, then Σᵥ tᵥᵤ.
func (m *Mixture) Attract(kernels simd.Kernels, pool *par.Pool, dst []float32, all []Image, dims, images int) {
	pool.Ranges(len(m.ends)-1, mixtureChunk, func(_, lo, hi int) {
		var weights []float32
		size, sums := 2*images*images, make([]dealt, images)
		for row := lo; row < hi; row++ {
			own, links := all[(m.first+row)*images:][:images], m.links[m.ends[row]:m.ends[row+1]]
			weights = terms(kernels, weights, own, all, links)
			clear(sums)
			for e, l := range links {
				l.deal(sums, weights[e*size:][:size], own, all[int(l.column)*images:][:images])
			}
			for b, s := range sums {
				values := dst[(row*images+b)*(dims+2):][:dims+2]
				copy(values, []float32{s.x, s.y, s.z}[:dims])
				values[dims], values[dims+1] = float32(elementary.Log(max(float64(s.out), 1e-60))), s.in
			}
		}
	})
}

// dealt has the sums of Attract for one image.
type dealt struct{ x, y, z, out, in float32 }

// deal shares a link's probabilities among its pairs of images, by their terms.
func (l link) deal(sums []dealt, weights []float32, own, other []Image) {
	var out, in float32
	for i := 1; i < len(weights); i += 2 {
		out, in = out+weights[i-1], in+weights[i]
	}
	out, in = l.out/out, l.in/in
	for b := range own {
		u, s := &own[b], &sums[b]
		x, y, z, outSum, inSum := s.x, s.y, s.z, s.out, s.in
		for c := range other {
			v, w := &other[c], (*[2]float32)(weights[2*(b*len(other)+c):])
			uv, vu := out*w[0], in*w[1]
			x, y, z, outSum, inSum = x+(uv+vu)*(u.x-v.x), y+(uv+vu)*(u.y-v.y), z+(uv+vu)*(u.z-v.z), outSum+uv, inSum+vu
		}
		s.x, s.y, s.z, s.out, s.in = x, y, z, outSum, inSum
	}
}

// Cost returns the block's share of -Σ p(j|i) log q(j|i).
func (m *Mixture) Cost(pool *par.Pool, all []Image, images int) float64 {
	costs := make([]float64, par.Count(len(m.ends)-1, mixtureChunk))
	pool.Ranges(len(m.ends)-1, mixtureChunk, func(i, lo, hi int) {
		logs := make([]float64, images*images)
		for row := lo; row < hi; row++ {
			for _, l := range m.links[m.ends[row]:m.ends[row+1]] {
				for pair := range logs {
					u := &all[(m.first+row)*images+pair/images]
					logs[pair] = float64(u.logTerm(&all[int(l.column)*images+pair%images]) - u.logZ)
				}
				costs[i] -= float64(l.out) * LogSumExp(logs)
			}
		}
	})
	return Total(costs)
}
