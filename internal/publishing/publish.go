package publishing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/store"
)

// Content is a file to publish.
type Content struct {
	Name string
	Data []byte
}

// Publish writes files, by role, to a folder of the attempt's date, and then moves the pointer there.
// It leaves the pointer where it is, and says so, if that names a later run's result or a later date's.
func (a *Attempt) Publish(ctx context.Context, s store.Store, origin Origin, files map[string]Content) (r *Result, isLatest bool, err error) {
	r = &Result{Format: Format, Date: a.Date, Began: a.Began, Published: time.Now().UTC(), Origin: origin, Files: map[string]File{}}
	for role, c := range files {
		r.Files[role] = describe(c.Name, c.Data)
	}
	if r.Folder, err = a.freeFolder(ctx, s); err != nil {
		return nil, false, err
	}
	// The record goes first, so that whatever a killed run leaves is known to be ours.
	if err := putJSON(ctx, s, r.Folder+"/"+RecordName, r); err != nil {
		return nil, false, err
	}
	for _, role := range slices.Sorted(maps.Keys(files)) {
		if err := s.Put(ctx, r.Folder+"/"+files[role].Name, files[role].Data); err != nil {
			return nil, false, err
		}
	}
	latest, err := Latest(ctx, s)
	if err != nil || latest != nil && latest.supersedes(a) {
		return r, false, err
	}
	return r, true, putJSON(ctx, s, LatestName, r)
}

// supersedes passes over a date in the future, since one mistyped year would hold the pointer for ever.
func (r *Result) supersedes(a *Attempt) bool {
	return r.Began.After(a.Began) || r.Date > a.Date && r.Date <= a.Began.Format(time.DateOnly)
}

// freeFolder returns the date's first folder that is empty, or that this run began to fill and no reader was sent to.
func (a *Attempt) freeFolder(ctx context.Context, s store.Store) (string, error) {
	latest, err := Latest(ctx, s)
	if err != nil {
		return "", err
	}
	for n, folder := 2, a.Date; ; n, folder = n+1, fmt.Sprint(a.Date, ".", n) {
		if latest != nil && latest.Folder == folder {
			continue
		}
		objects, err := s.List(ctx, folder+"/")
		if err != nil || len(objects) == 0 {
			return folder, err
		}
		r, err := record(ctx, s, folder)
		if err != nil || r != nil && r.Began.Equal(a.Began) {
			return folder, err
		}
	}
}

// record returns nil for a folder that this sneq cannot tell is its own.
func record(ctx context.Context, s store.Store, folder string) (*Result, error) {
	r, err := readResult(ctx, s, folder+"/"+RecordName)
	if errors.Is(err, invalid.Err) || r != nil && r.Folder != folder {
		return nil, nil
	}
	return r, err
}
