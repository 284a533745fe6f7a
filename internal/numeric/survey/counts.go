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
	// Up to mostStrays columns of such a table may be something else than genes, so they do not decide what it holds.
	mostStrays = 10
)

// Counts reports whether the values are counts: whole, or with the fractions that correcting or normalising
// them leaves, but not yet on a log scale and not standardised.
func (s *Sample) Counts() bool {
	if slices.ContainsFunc(s.rows.Values, isNegative) {
		return false
	}
	return s.mostlyWhole() || s.wideAndSparse() && len(s.columnsWith(isNoLog)) > mostStrays && !s.standardised()
}

func isNegative(v float64) bool { return v < 0 }
func isNoLog(v float64) bool    { return v > largestLog }

func (s *Sample) mostlyWhole() bool {
	var fractions, aboveOne, wholeAboveOne int
	for _, v := range s.rows.Values {
		whole := v == math.Trunc(v)
		if !whole {
			fractions++
		}
		// Ones are left out, since log2(1 + x) keeps them whole.
		if v > 1 {
			aboveOne++
		}
		if v > 1 && whole {
			wholeAboveOne++
		}
	}
	return fractions == 0 || 3*wholeAboveOne > 2*aboveOne
}

// columnsWith returns, in order, the columns that have a value which passes a test.
func (s *Sample) columnsWith(test func(float64) bool) (columns []int) {
	has := make([]bool, s.rows.Width)
	for e, v := range s.rows.Values {
		if test(v) {
			has[s.rows.Columns[e]] = true
		}
	}
	for column, found := range has {
		if found {
			columns = append(columns, column)
		}
	}
	return columns
}

// Strays returns the few columns, if there are any, that keep a table of genes from being clearly counts or clearly
// logarithms: those with negative values among counts, or with large ones among logarithms.
func (s *Sample) Strays() []int {
	if !s.wideAndSparse() || s.Counts() || s.standardised() {
		return nil
	}
	negative, large := s.columnsWith(isNegative), s.columnsWith(isNoLog)
	switch {
	case len(negative) > mostStrays:
		return nil
	case s.mostlyWhole() || len(large) > mostStrays:
		return negative
	}
	return large
}

func (s *Sample) sparse() bool {
	return float64(len(s.rows.Values)) < mostFilled*float64(s.Len())*float64(s.rows.Width)
}

func (s *Sample) wideAndSparse() bool { return s.rows.Width >= leastGenes && s.sparse() }

// LikeExpression reports whether no value is negative and many are zero, as in single cells on any scale.
func (s *Sample) LikeExpression() bool {
	return s.sparse() && !slices.ContainsFunc(s.rows.Values, isNegative)
}

// standardised reports whether the commoner columns all have about unit variance, as when they are scaled but not centred.
func (s *Sample) standardised() bool {
	const leastRows = 10
	var common, unit int
	filled := s.Filled()
	for column, variance := range s.Variances() {
		if filled[column] >= leastRows {
			common++
			if variance > 0.75 && variance < 1.33 {
				unit++
			}
		}
	}
	return 5*unit > 3*common
}

// LikeUMIs reports whether the values look like counts of molecules rather than pixels, scores or other
// whole numbers: many columns, many zeros, and more ones than any other value, with a long tail.
func (s *Sample) LikeUMIs() bool {
	if !s.wideAndSparse() || !s.Counts() {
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
