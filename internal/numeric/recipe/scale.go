package recipe

import (
	"math"

	"github.com/sneq/sneq/internal/numeric/matrix"
)

// A Spread has, for each column of some rows, their number, their mean, and the sum of their squared distances from it.
// Unlike sums of squares, these lose nothing when a column lies far from zero.
type Spread []float64

// SpreadSums is the number of values that a column has in a Spread.
const SpreadSums = 3

// SpreadOf returns the spread of some rows.
func SpreadOf(rows matrix.Rows) Spread {
	n := float64(rows.Len())
	s, filled := make(Spread, SpreadSums*rows.Width), make([]float64, rows.Width)
	for i := range rows.Len() {
		for column, v := range rows.Row(i).NonZero() {
			s[SpreadSums*column+1] += v / n
			filled[column]++
		}
	}
	for i := range rows.Len() {
		for column, v := range rows.Row(i).NonZero() {
			offset := v - s[SpreadSums*column+1]
			s[SpreadSums*column+2] += offset * offset
		}
	}
	for column := range filled {
		c := s[SpreadSums*column:]
		c[0] = n
		c[2] += (n - filled[column]) * c[1] * c[1]
	}
	return s
}

// Merge returns the spread of s's rows and other's (Chan, Golub and LeVeque 1979), in s's memory unless s is nil.
func (s Spread) Merge(other Spread) Spread {
	if s == nil {
		return other
	}
	for at := 0; at < len(s); at += SpreadSums {
		a, b := s[at:], other[at:]
		n, gap := a[0]+b[0], b[1]-a[1]
		a[0], a[1], a[2] = n, a[1]+gap*b[0]/n, a[2]+b[2]+gap*gap*a[0]*b[0]/n
	}
	return s
}

// Standardising returns the selection that gives every column unit variance. It leaves out those that never vary.
func (s Spread) Standardising() Selection {
	var selection Selection
	for column := range len(s) / SpreadSums {
		c := s[SpreadSums*column:]
		// What is left of a constant is rounding.
		if deviation := math.Sqrt(c[2] / (c[0] - 1)); deviation > 1e-13*math.Abs(c[1]) && deviation <= math.MaxFloat64 {
			selection.Sources = append(selection.Sources, int32(column))
			selection.Means, selection.Deviations = append(selection.Means, c[1]), append(selection.Deviations, deviation)
		}
	}
	return selection
}
