package store

import (
	"context"
	"fmt"
	"os"
)

// Check returns an error unless a store, as Open returned it, can still be reached.
func Check(ctx context.Context, s Store) (err error) {
	if bucket, ok := s.(*s3); ok {
		err = bucket.probe(ctx)
	} else {
		_, err = os.Stat(s.String())
	}
	if err != nil {
		return fmt.Errorf("cannot reach store %s: %w", s, err)
	}
	return nil
}

// IsS3 reports whether a store, as Open returned it or behind a Meter, is in a bucket.
func IsS3(s Store) bool {
	if meter, ok := s.(*Meter); ok {
		return IsS3(meter.inner)
	}
	_, ok := s.(*s3)
	return ok
}
