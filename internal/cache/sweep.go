package cache

import (
	"context"
	"time"

	"github.com/sneq/sneq/internal/store"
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
	var dead []string
	for _, object := range objects {
		// The age spares a running job that could not write its pin.
		if match := entryName.FindStringSubmatch(object.Name); match != nil && time.Since(object.Modified) > pinLife {
			if _, running := held[match[1]]; !running {
				dead = append(dead, object.Name)
			}
		}
	}
	return deleteAll(ctx, s, dead)
}
