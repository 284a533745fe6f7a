package simd

import "slices"

const (
	// rankedTogether is how many keys the assembly ranks at once.
	rankedTogether = 4 * Lanes
	// mostRanked is the longest list for which comparing all pairs beats a sort that branches.
	mostRanked = 16 * rankedTogether
)

// Sort counts, for each key, those with a lower upper half. That leaves only ties for insertion to order.
func (avx2) Sort(keys []uint64) {
	if len(keys) > mostRanked {
		slices.Sort(keys)
		return
	}
	var (
		unsorted      [mostRanked]uint64
		uppers, ranks [mostRanked]uint32
	)
	for i, key := range keys {
		unsorted[i], uppers[i] = key, uint32(key>>32)
	}
	rankAVX2(&ranks[0], uppers[:len(keys)], (len(keys)+rankedTogether-1)/rankedTogether)
	total := 0
	for i, rank := range ranks[:len(keys)] {
		keys[rank] = unsorted[i]
		total += int(rank)
	}
	if 2*total == len(keys)*(len(keys)-1) {
		return // every pair was counted, so none is tied
	}
	var tied [mostRanked]uint16
	for i, rank := range ranks[:len(keys)] {
		keys[rank+uint32(tied[rank])] = unsorted[i]
		tied[rank]++
	}
	for next := 1; next < len(keys); next++ {
		for i := next; i > 0 && keys[i-1] > keys[i]; i-- {
			keys[i], keys[i-1] = keys[i-1], keys[i]
		}
	}
}

func (avx2) Decay(dst, values []float64, rate float64) {
	n := len(values) &^ (Lanes/2 - 1)
	decayAVX2(dst[:n], values[:n], -rate)
	portable{}.Decay(dst[n:], values[n:], rate)
}
