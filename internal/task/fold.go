package task

import "github.com/sneq/sneq/internal/numeric/random"

// Folds is the number of parts that a table is split into, so that a fit can be tried on rows that it has not seen.
const Folds = 5

// Fold returns a row's part, from 1 to Folds. It is random, as a table's order may have any period.
func Fold(row int) int { return 1 + int(Folds*float64(random.Pair(uint32(row), 0))) }
