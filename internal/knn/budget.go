package knn

import (
	"context"
	"slices"
)

// A budget is given in candidates for each neighbour. It is at least leastBudget. Up to dearBudget
// it aims for goodRecall, and beyond that only for fairRecall, as each further point costs more
// than the last and shows less on the map.
const (
	leastBudget, dearBudget = 10, 100
	goodRecall, fairRecall  = 0.98, 0.96
)

// Tune picks the least budget at which the trial queries find enough of their k nearest rows. It
// returns that budget, and the recall that it gives on the check queries, which had no part in the choice.
func (ix *Index) Tune(ctx context.Context, trial, check Queries, k int) (budget int, recall float64, err error) {
	all := ix.Cells.rows()
	exact, err := ix.Search(ctx, trial, k, all)
	if err != nil {
		return 0, 0, err
	}
	budget = min(suffices(ix.needs(trial, exact), k), all)

	if exact, err = ix.Search(ctx, check, k, all); err != nil {
		return 0, 0, err
	}
	found, err := ix.Search(ctx, check, k, budget)
	if err != nil {
		return 0, 0, err
	}
	return budget, Recall(found, exact), nil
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
		s.eachProbe(func(query, cell, seen int) {
			if before[cell] = seen; seen+ix.Cells.size(cell) < ix.Cells.rows() {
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
