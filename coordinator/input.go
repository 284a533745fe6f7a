package coordinator

import (
	"context"

	"github.com/sneq/sneq/internal/format/dataset"
	"github.com/sneq/sneq/internal/numeric/matrix"
)

// An Input is a table that can be read more than once.
type Input interface {
	// Fingerprint hashes all that decides what Read gives, more quickly than Read would.
	Fingerprint(ctx context.Context) (string, error)
	// Read streams the rows, as load.File does. It fails if the input no longer has its fingerprint.
	Read(ctx context.Context, emit func(matrix.Row) error, progress func(done, total int64)) (*dataset.Table, error)
}
