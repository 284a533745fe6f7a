package survey

import (
	"math"
	"slices"
)

// mostAmbient is about the most counts that a droplet without a cell has.
const mostAmbient = 500

// Droplets describes a table of counts in which a large share of the rows are nearly empty.
type Droplets struct {
	// Input names the one that has them, of several.
	Input string `json:"input,omitempty"`
	// Share of the rows have at most Total counts, where a cell has about CellTotal.
	Share     float64 `json:"share"`
	Total     float64 `json:"total"`
	CellTotal float64 `json:"cell_total"`
}

// EmptyDroplets returns nil unless the rows look like all of a run's barcodes rather than its cells.
func (s *Sample) EmptyDroplets() *Droplets {
	const leastRows = 100
	if s.Len() < leastRows {
		return nil
	}
	totals, all := make([]float64, s.Len()), 0.0
	for i := range totals {
		for _, v := range s.rows.Row(i).Values {
			totals[i] += v
		}
		all += totals[i]
	}
	slices.Sort(totals)
	// However many the droplets, the rows that hold the top quarter of all counts are cells.
	top := len(totals) - 1
	for held := totals[top]; held < all/4; held += totals[top] {
		top--
	}
	cell := totals[top]
	atMost := func(total float64) float64 {
		rows, _ := slices.BinarySearch(totals, math.Floor(total)+1)
		return float64(rows) / float64(len(totals))
	}
	found := func(total float64) *Droplets {
		return &Droplets{Share: atMost(total), Total: math.Floor(total), CellTotal: math.Round(cell)}
	}
	// Shallow cells can have as few counts as droplets, so it takes a majority of such rows, or many with next to
	// nothing, or many that a gap parts from the rest.
	if total := min(mostAmbient, cell/8); atMost(total) > 0.5 {
		return found(total)
	}
	if total := min(mostAmbient/5, cell/50); atMost(total) > 0.25 {
		return found(total)
	}
	for total := min(1.1*mostAmbient, cell/4); total >= 10; total /= math.Sqrt2 {
		if below := atMost(total); below > 0.2 && atMost(2*total)-below < 0.15*below {
			return found(total)
		}
	}
	return nil
}
