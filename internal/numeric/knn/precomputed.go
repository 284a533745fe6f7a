package knn

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

type edge struct {
	to       uint32
	distance float64
}

// AppendNearest adds the list of row self from distances, not squared, that another tool measured.
// It leaves out self and repeats, and pads a short list with self at an infinite distance. The list
// is scaled by a power of two so that float32 holds its squares, which calibration does not notice.
func (l *Lists) AppendNearest(self uint32, distances iter.Seq2[uint32, float64]) {
	var kept []edge
	limit := math.Inf(1)
	trim := func() {
		slices.SortFunc(kept, func(a, b edge) int { return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.to, b.to)) })
		seen := map[uint32]bool{self: true}
		kept = slices.DeleteFunc(kept, func(e edge) (repeat bool) {
			repeat, seen[e.to] = seen[e.to], true
			return repeat
		})
		if len(kept) >= l.K {
			kept, limit = kept[:l.K], kept[l.K-1].distance
		}
	}
	for to, distance := range distances {
		if distance <= limit {
			kept = append(kept, edge{to, distance})
			if len(kept) > 4*l.K {
				trim()
			}
		}
	}
	trim()
	// The scale follows the nearest distance that is not zero, so a short list is a prefix of a long one.
	var exponent int
	if i := slices.IndexFunc(kept, func(e edge) bool { return e.distance > 0 }); i >= 0 {
		_, exponent = math.Frexp(kept[i].distance)
	}
	for _, e := range kept {
		d := math.Ldexp(e.distance, -exponent-32)
		l.IDs, l.Distances = append(l.IDs, e.to), append(l.Distances, float32(min(d*d, math.MaxFloat32)))
	}
	for range l.K - len(kept) {
		l.IDs, l.Distances = append(l.IDs, self), append(l.Distances, infinity)
	}
}
