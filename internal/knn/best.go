package knn

import (
	"math"
	"slices"

	"github.com/sneq/sneq/internal/par"
	"github.com/sneq/sneq/internal/simd"
)

// best collects the k nearest of a stream of candidates. Rather than keep a heap, it admits
// whatever is within a limit, a vector at a time, and now and then lowers the limit.
type best struct {
	distances []float32
	ids       []uint32
	n         int
	limit     float32
}

// reset empties b, and makes room for this many candidates.
func (b *best) reset(room int) {
	room += simd.Lanes
	*b = best{distances: par.Resize(b.distances, room), ids: par.Resize(b.ids, room), limit: math.MaxFloat32}
}

func (b *best) offer(kernels simd.Kernels, distances []float32, first int) {
	b.n += kernels.Keep(b.distances[b.n:], b.ids[b.n:], distances, uint32(first), b.limit)
}

// tighten drops candidates until k are left, or a few more.
func (b *best) tighten(kernels simd.Kernels, s *sorter, k int) {
	enough := k + k/8 + 2
	if b.n <= enough {
		return
	}
	distances := b.distances[:par.Count(b.n, simd.Lanes)*simd.Lanes]
	for i := b.n; i < len(distances); i++ {
		distances[i] = distances[0]
	}
	lows, highs := kernels.Bounds(distances)
	for i := b.n; i < len(distances); i++ {
		distances[i] = infinity
	}
	low, high := min(lows[0], lows[1]), max(highs[0], highs[1])
	for range 16 {
		limit := (low + high) / 2
		switch count := kernels.Count(distances, limit); {
		case count < k:
			low = limit
		case count > enough:
			high = limit
		default:
			ids, n := b.ids[:b.n], 0
			for i, d := range distances[:len(ids)] {
				distances[n], ids[n] = d, ids[i]
				n += simd.Bit(d <= limit)
			}
			b.n, b.limit = n, limit
			return
		}
	}
	// Ties, which no limit can part.
	s.sort(b)
	b.n, b.limit = k, b.distances[k-1]
}

// A sorter orders candidates by distance and then id.
type sorter struct {
	keys    []uint64
	buckets []uint8
}

// sort deals the candidates into even bands of distance, which leaves little for insertion to do.
func (s *sorter) sort(b *best) {
	distances, ids := b.distances[:b.n], b.ids[:b.n]
	s.keys, s.buckets = par.Resize(s.keys, b.n), par.Resize(s.buckets, b.n)
	keys, buckets := s.keys, s.buckets[:len(distances)]
	// Distances are not negative, so their bits are in the same order.
	low, high := uint32(math.MaxUint32), uint32(0)
	for _, d := range distances {
		low, high = min(low, math.Float32bits(d)), max(high, math.Float32bits(d))
	}
	least := float64(math.Float32frombits(low))
	scale := 255 / (float64(math.Float32frombits(high)) - least + math.SmallestNonzeroFloat32)
	var next [256]int32
	for i, d := range distances {
		buckets[i] = uint8(int((float64(d) - least) * scale))
		next[buckets[i]]++
	}
	var total, fullest int32
	for i, count := range &next {
		next[i], total, fullest = total, total+count, max(fullest, count)
	}
	for i, d := range distances {
		keys[next[buckets[i]]] = uint64(math.Float32bits(d))<<32 | uint64(ids[i])
		next[buckets[i]]++
	}
	if fullest > 32 {
		slices.Sort(keys)
	}
	for i, key := range keys {
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i], keys[i-1] = keys[i-1], key
		}
	}
	for i, key := range keys {
		distances[i], ids[i] = math.Float32frombits(uint32(key>>32)), uint32(key)
	}
}
