package simd

import "slices"

const (
	// rankedTogether is how many keys the assembly ranks at once.
	rankedTogether = 4 * Lanes
	// mostRanked is the longest list for which comparing all pairs beats a sort that branches.
	mostRanked = 16 * rankedTogether
)

// Sort has room for three lengths of list, since clearing it would cost a short one more than sorting does.
func (avx2) Sort(keys []uint64) {
	const short, usual = 2 * rankedTogether, 6 * rankedTogether
	switch {
	case len(keys) <= short:
		sortByRank(keys, make([]uint64, short), make([]uint32, short), make([]uint32, short))
	case len(keys) <= usual:
		sortByRank(keys, make([]uint64, usual), make([]uint32, usual), make([]uint32, usual))
	case len(keys) <= mostRanked:
		sortByRank(keys, make([]uint64, mostRanked), make([]uint32, mostRanked), make([]uint32, mostRanked))
	default:
		slices.Sort(keys)
	}
}

// sortByRank counts, for each key, those with a lower upper half. That leaves only ties for insertion to order.
func sortByRank(keys, unsorted []uint64, uppers, ranks []uint32) {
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
	tied := uppers
	clear(tied)
	for i, rank := range ranks[:len(keys)] {
		keys[rank+tied[rank]] = unsorted[i]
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
