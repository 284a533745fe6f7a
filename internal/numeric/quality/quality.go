// Package quality scores a map against its input, on a sample of the rows.
package quality

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/sneq/sneq/internal/numeric/par"
)

// Nearest returns, for each sampled row, its k nearest other rows on the map y, nearest first.
func Nearest(pool *par.Pool, y []float32, dims int, sample []int, k int) [][]uint32 {
	lists := make([][]uint32, len(sample))
	pool.For(len(sample), func(s int) {
		own := y[sample[s]*dims:][:dims]
		var distances []float32
		for row := range len(y) / dims {
			var d float32
			for axis, v := range own {
				gap := v - y[row*dims+axis]
				d += gap * gap
			}
			if len(distances) == k && d >= distances[k-1] || row == sample[s] {
				continue
			}
			at := sort.Search(len(distances), func(i int) bool { return distances[i] > d })
			distances, lists[s] = slices.Insert(distances, at, d), slices.Insert(lists[s], at, uint32(row))
			distances, lists[s] = distances[:min(len(distances), k)], lists[s][:min(len(distances), k)]
		}
	})
	return lists
}

// Preservation returns the share of input neighbours that are also neighbours on the map.
func Preservation(input, mapped [][]uint32) float64 {
	var kept, all float64
	for s, list := range input {
		for _, row := range list {
			all++
			if slices.Contains(mapped[s], row) {
				kept++
			}
		}
	}
	return kept / all
}

// Agreement returns the share of sampled rows whose nearest row on the map has their label.
func Agreement(labels []int32, sample []int, mapped [][]uint32) float64 {
	var same float64
	for s, row := range sample {
		if labels[mapped[s][0]] == labels[row] {
			same++
		}
	}
	return same / float64(len(sample))
}

// DistanceRanks returns the rank of the distance between each pair of rows. Ties share their mean rank.
func DistanceRanks(rows []float32, width int) []float64 {
	type pair struct {
		distance float64
		index    int
	}
	var pairs []pair
	for a := 0; a < len(rows); a += width {
		for b := 0; b < a; b += width {
			var d float64
			for c, v := range rows[a:][:width] {
				gap := float64(v - rows[b+c])
				d += gap * gap
			}
			pairs = append(pairs, pair{d, len(pairs)})
		}
	}
	sort.Slice(pairs, func(i, j int) bool { return pairs[i].distance < pairs[j].distance })
	ranks := make([]float64, len(pairs))
	for lo, hi := 0, 0; lo < len(pairs); lo = hi {
		for hi < len(pairs) && pairs[hi].distance == pairs[lo].distance {
			hi++
		}
		for _, p := range pairs[lo:hi] {
			ranks[p.index] = float64(lo+hi) / 2
		}
	}
	return ranks
}

// Correlation returns Spearman's coefficient from two sets of ranks, or 0 if either is constant.
func Correlation(a, b []float64) float64 {
	if r := stat.Correlation(a, b, nil); !math.IsNaN(r) {
		return r
	}
	return 0
}
