package novelty

import "slices"

// The shares of known rows that each test flags.
const (
	// StrangeShare is for the distance to a row's neighbours.
	StrangeShare  = 0.025
	ResidualShare = 0.01

	rareFlagged, crossEntropyFlagged, chiSquareFlagged, depthFlagged = 0.0175, 0.005, 0.005, 0.005
	// CellShare is for all the tests of CellLimits.
	CellShare = rareFlagged + crossEntropyFlagged + chiSquareFlagged + depthFlagged
)

const (
	// A cell with a third of the median depth is never flagged for its depth, however even the model's cells are.
	depthSlack = 3
	// The scores of cells that are shallower than this share of the model's are noisier than the limits allow for.
	shallowShare = 0.1
)

// Quantile returns the value that a share of the values lie below, rounding up. It sorts them.
func Quantile(values []float32, share float64) float32 {
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}

// A Limit has the median of a score over known cells, and the most that it may exceed that by.
type Limit struct {
	Median float32 `json:"median"`
	Excess float32 `json:"excess"`
}

// CellLimits say which CellScores are unfamiliar.
type CellLimits struct {
	// Logs is set if the model's values are logarithms of normalised counts.
	Logs bool `json:"logs"`
	// A cell below LeastDepth is flagged. Below ShallowDepth, its excesses shrink in step with its depth.
	LeastDepth   float32 `json:"least_depth"`
	ShallowDepth float32 `json:"shallow_depth"`
	Rare         Limit   `json:"rare"`
	CrossEntropy Limit   `json:"cross_entropy"`
	ChiSquare    Limit   `json:"chi_square"`
}

// NewCellLimits takes the scores of known cells, each left out of its profile. About a share of such cells will be flagged.
func NewCellLimits(known []CellScores, share float64) *CellLimits {
	quantile := func(at float64, of func(CellScores) float32) float32 {
		values := make([]float32, len(known))
		for i, s := range known {
			values[i] = of(s)
		}
		return Quantile(values, at)
	}
	depth, part := func(s CellScores) float32 { return s.Depth }, share/CellShare
	l := &CellLimits{
		LeastDepth: min(quantile(part*depthFlagged, depth), quantile(0.5, depth)/depthSlack), ShallowDepth: quantile(shallowShare, depth),
	}
	limit := func(flagged float64, score func(CellScores) float32) Limit {
		median := quantile(0.5, score)
		return Limit{median, quantile(1-part*flagged, func(s CellScores) float32 { return l.trust(s) * (score(s) - median) })}
	}
	l.Rare = limit(rareFlagged, func(s CellScores) float32 { return s.Rare })
	l.CrossEntropy = limit(crossEntropyFlagged, func(s CellScores) float32 { return s.CrossEntropy })
	l.ChiSquare = limit(chiSquareFlagged, func(s CellScores) float32 { return s.ChiSquare })
	return l
}

func (l *CellLimits) trust(s CellScores) float32 {
	if s.Depth >= l.ShallowDepth {
		return 1
	}
	return s.Depth / l.ShallowDepth
}

// Flags reports whether a cell is unfamiliar. One with no counts always is.
func (l *CellLimits) Flags(s CellScores) bool {
	over := func(score float32, limit Limit) bool { return l.trust(s)*(score-limit.Median) > limit.Excess }
	return s.Depth == 0 || s.Depth < l.LeastDepth ||
		over(s.Rare, l.Rare) || over(s.CrossEntropy, l.CrossEntropy) || over(s.ChiSquare, l.ChiSquare)
}
