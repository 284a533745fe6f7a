package survey

import (
	"math"
	"slices"
)

const (
	// No logarithm of a count, even per million and to base 2, passes largestLog.
	largestLog = 25
	// Fractions count as corrected counts only in a table as wide and as sparse as one of genes.
	// Cytometry's intensities are neither.
	leastGenes = 100
	mostFilled = 0.9
)

// Counts reports whether the values are counts: whole, or with the fractions that correcting or normalising
// them leaves, but not yet on a log scale and not standardised.
func (s *Sample) Counts() bool {
	var fractions, aboveOne, wholeAboveOne int
	largest := 0.0
	for _, v := range s.rows.Values {
		whole := v == math.Trunc(v)
		largest = max(largest, v)
		switch {
		case v < 0:
			return false
		case v > 1 && whole:
			aboveOne++
			wholeAboveOne++
		case v > 1:
			aboveOne++
		}
		if !whole {
			fractions++
		}
	}
	// Ones are left out, since log2(1 + x) keeps them whole.
	if fractions == 0 || 3*wholeAboveOne > 2*aboveOne {
		return true
	}
	return s.rows.Width >= leastGenes && s.LikeExpression() && largest > largestLog && !s.standardised()
}

// LikeExpression reports whether no value is negative and many are zero, as in single cells on any scale.
func (s *Sample) LikeExpression() bool {
	filled := float64(len(s.rows.Values)) / float64(s.Len()*s.rows.Width)
	return filled < mostFilled && !slices.ContainsFunc(s.rows.Values, func(v float64) bool { return v < 0 })
}

// standardised reports whether the commoner columns all have about unit variance, as when they are scaled but not centred.
func (s *Sample) standardised() bool {
	const leastRows = 10
	var common, unit int
	filled := s.Filled()
	for column, variance := range s.Variances() {
		if filled[column] >= leastRows {
			common++
			if variance > 0.5 && variance < 2 {
				unit++
			}
		}
	}
	return 5*unit > 4*common
}

// LikeUMIs reports whether the values look like counts of molecules rather than pixels, scores or other
// whole numbers: many columns, many zeros, and more ones than any other value, with a long tail.
func (s *Sample) LikeUMIs() bool {
	if s.rows.Width < leastGenes || !s.LikeExpression() || !s.Counts() {
		return false
	}
	var ones, large int
	for _, v := range s.rows.Values {
		if math.Round(v) <= 1 {
			ones++
		} else if v >= 10 {
			large++
		}
	}
	return 5*ones > len(s.rows.Values) && large > 0
}

// Droplets describes a table of counts in which a large share of the rows are nearly empty.
type Droplets struct {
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
	// Ambient counts reach a few hundred, so it takes a majority of such rows. Barcodes with next to nothing need only be many.
	for _, sign := range []struct{ share, total float64 }{{0.5, min(500, cell/8)}, {0.25, min(100, cell/50)}} {
		total := math.Floor(sign.total)
		below, _ := slices.BinarySearch(totals, total+1)
		if share := float64(below) / float64(len(totals)); share > sign.share {
			return &Droplets{Share: share, Total: total, CellTotal: math.Round(cell)}
		}
	}
	return nil
}
