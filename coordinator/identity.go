package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// InputKey reads the job's input, which takes no task, and returns a hash of its values and features and
// of the job's other tables. It is the same for a table in any file or format. Embed may follow if it succeeds.
func (s *Session) InputKey(ctx context.Context) (string, error) {
	r, hash := s.run, sha256.New()
	if err := r.readInput(ctx); err != nil {
		return "", err
	}
	// A later version may judge the same values otherwise.
	_, _ = fmt.Fprintf(hash, "%d %s %t %q", r.table.Spec().Version, r.table.Values, r.table.SingleCell, r.table.names.features)
	for _, other := range []Input{r.job.Start, r.job.NeighborIDs} {
		if other == nil {
			continue
		}
		fingerprint, err := other.Fingerprint(ctx)
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintln(hash, fingerprint)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
