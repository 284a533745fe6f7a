package knn

import "github.com/sneq/sneq/internal/numeric/simd"

// A cell has wild rows if they make its mean squared distance over wildRatio times that of most of its rows.
const wildRatio = 16

// A spread is how far a cell's rows lie from its centre, in squared distances.
type spread struct {
	// mean leaves out the wild rows, which are those beyond limit.
	mean, limit float32
}

func spreadOf(squared []float32) spread {
	for limit := infinity; ; {
		var total, count float32
		for _, d := range squared {
			if d <= limit {
				total, count = total+d, count+1
			}
		}
		mean, near := total/count, 0
		for _, d := range squared {
			near += simd.Bit(wildRatio*d < mean)
		}
		if 2*near <= len(squared) || mean >= limit {
			return spread{mean, limit}
		}
		limit = mean
	}
}

// spreadsOf returns that of each cell, given each row's cell and its squared distance from that one's centre.
func spreadsOf(nearest []uint32, squared []float32, cells int) []spread {
	byCell, spreads := make([][]float32, cells), make([]spread, cells)
	for i, cell := range nearest {
		byCell[cell] = append(byCell[cell], squared[i])
	}
	for cell, own := range byCell {
		spreads[cell] = spreadOf(own)
	}
	return spreads
}

// outlying reports whether a row is far from the centre, for this cell.
func (s spread) outlying(squared float32) bool { return squared > 2*s.mean }
