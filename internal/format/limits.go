package format

import (
	"math"

	"github.com/sneq/sneq/internal/invalid"
)

// The limits of every format.
const (
	MaxRows      = math.MaxInt32 // row ids are 32-bit
	MaxColumns   = 1 << 20
	MaxLineCells = 1 << 22 // above MaxColumns, because a transposed file has a cell for each row
	MaxLineBytes = 64 << 20
	MaxExpansion = 1024 // of a compressed batch or page, past its first few megabytes
)

// CheckShape refuses a table that is past the limits.
func CheckShape(name string, rows int64, columns int) error {
	if rows > MaxRows {
		return invalid.Errorf("%s has %d rows, and the limit is %d; check that the file is sound, or take a sample of it",
			name, rows, MaxRows)
	}
	if columns > MaxColumns {
		return invalid.Errorf("%s has %d columns, and the limit is %d; keep fewer features, or check whether --transpose is right for it",
			name, columns, MaxColumns)
	}
	return nil
}
