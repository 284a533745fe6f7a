package knn

import "slices"

// A budget is given in candidates for each neighbour. It is at least leastBudget. Up to dearBudget
// it aims for goodRecall, and beyond that only for fairRecall, as each further point costs more
// than the last and shows less on the map.
const (
	leastBudget, dearBudget = 10, 100
	goodRecall, fairRecall  = 0.98, 0.96
)

// Budget returns the least budget at which some queries find enough of their exact lists.
func (ix *Index) Budget(q Queries, exact Lists) int {
	return min(suffices(ix.needs(q, exact), exact.K), ix.Cells.rows())
}

func suffices(needs []int, k int) int {
	slices.Sort(needs)
	need := func(recall float64) int { return needs[int(recall*float64(len(needs)-1))] }
	return max(leastBudget*k, min(need(goodRecall), dearBudget*k), need(fairRecall))
}

// needs returns, for each true neighbour, the least budget that would have found it.
func (ix *Index) needs(q Queries, exact Lists) []int {
	needs := make([]int, len(exact.IDs))
	ix.Pool.Ranges(len(needs)/exact.K, 16, func(_, lo, hi int) {
		var s search
		s.start(ix, q, lo, hi, exact.K, ix.Cells.rows())
		before := make([]int, ix.Cells.count())
		s.eachProbe(s.budget, func(query, cell, seen int) {
			before[cell] = seen
			if seen+ix.Cells.size(cell) < ix.Cells.rows() {
				return
			}
			// That was the query's last cell.
			for e := (lo + query) * exact.K; e < (lo+query+1)*exact.K; e++ {
				id := int(exact.IDs[e])
				home := ix.Cells.of(id)
				needs[e] = max(before[home], id-ix.Cells.starts[home]) + 1
			}
		})
	})
	return needs
}

// Recall returns the share of found neighbours that are as near as the last of the exact ones,
// so one of several rows at the same distance is as good as another.
func Recall(found, exact Lists) float64 {
	hits := 0
	for e, d := range found.Distances {
		if d <= exact.Distances[(e/found.K+1)*exact.K-1] {
			hits++
		}
	}
	return float64(hits) / float64(len(found.Distances))
}
