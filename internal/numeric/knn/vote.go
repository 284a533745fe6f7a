package knn

import "math"

// Vote returns the label with the most weight among a row's neighbours, and its share of the weight.
// Of two with the same weight, the nearer wins.
func Vote(labels []int32, neighbours []uint32, weights []float32) (label int32, share float32) {
	var total float32
	for e, candidate := range neighbours {
		var sum float32
		for other, row := range neighbours {
			if labels[row] == labels[candidate] {
				sum += weights[other]
			}
		}
		total += weights[e]
		if sum > share {
			label, share = labels[candidate], sum
		}
	}
	return label, share / total
}

// MeanDistance returns the mean distance to a row's neighbours, from their squared distances.
func MeanDistance(distances []float32) float32 {
	var sum float64
	for _, d := range distances {
		sum += math.Sqrt(float64(d))
	}
	return float32(sum / float64(len(distances)))
}

// Strangeness is a row's MeanDistance, its reach, times that over the mean reach of its neighbours. The first
// factor alone misses a new group beside a tight one, and the second alone misses one beside a loose one.
func Strangeness(reach float32, neighbours []uint32, reaches []float32) float32 {
	if reach == 0 {
		return 0
	}
	var usual float64
	for _, row := range neighbours {
		usual += float64(reaches[row]) / float64(len(neighbours))
	}
	return float32(min(float64(reach)*float64(reach)/usual, math.MaxFloat32))
}
