package cache

import (
	"context"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
)

// Sweep deletes the scratch that no running job owns. When there is none it costs one request.
func Sweep(ctx context.Context, s store.Store) error {
	objects, err := s.List(ctx, scratchFolder)
	if len(objects) == 0 {
		return err
	}
	held, _, err := livePins(ctx, s)
	if err != nil {
		return err
	}
	var dead []store.Object
	for _, object := range objects {
		// The age spares a running job that could not write its pin.
		entry := entryOf(object.Name)
		if _, running := held[entry]; entry != "" && !running && time.Since(object.Modified) > pinLife {
			dead = append(dead, object)
		}
	}
	return DeleteWritten(ctx, s, dead)
}
