package publishing

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/sneq/sneq/internal/store"
)

// Expire deletes the results that are dated more than an age before the attempt, and returns their folders.
// It keeps the latest, and the start of each run that has not ended, which readers may still be fetching.
// Within a folder it deletes only the files that are as its record lists them.
func (a *Attempt) Expire(ctx context.Context, s store.Store, age time.Duration) (expired []string, err error) {
	// A date that was given may lie in the future.
	today, err := time.Parse(time.DateOnly, min(a.Date, a.Began.Format(time.DateOnly)))
	if err != nil {
		return nil, err
	}
	needed, err := neededFolders(ctx, s, a.Began)
	if err != nil {
		return nil, err
	}
	objects, err := s.List(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		folder, isRecord := strings.CutSuffix(object.Name, "/"+RecordName)
		if !isRecord || !folderName.MatchString(folder) || needed[folder] {
			continue
		}
		if date, err := time.Parse(time.DateOnly, folder[:len(time.DateOnly)]); err != nil || today.Sub(date) <= age {
			continue
		}
		r, err := record(ctx, s, folder)
		if r != nil {
			err, expired = r.remove(ctx, s), append(expired, folder)
		}
		if err != nil {
			return nil, err
		}
	}
	return expired, nil
}

func neededFolders(ctx context.Context, s store.Store, now time.Time) (map[string]bool, error) {
	needed := map[string]bool{}
	unfinished, err := attempts(ctx, s, now)
	if err != nil {
		return nil, err
	}
	for _, a := range unfinished {
		if a.Start != nil {
			needed[a.Start.Folder] = true
		}
	}
	latest, err := Latest(ctx, s)
	if latest != nil {
		needed[latest.Folder] = true
	}
	return needed, err
}

// remove deletes the record last, so that the next run finishes what this one does not.
func (r *Result) remove(ctx context.Context, s store.Store) error {
	for role, f := range r.Files {
		_, err := r.Read(ctx, s, role)
		if err == nil {
			err = s.Delete(ctx, r.Folder+"/"+f.Name)
		}
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	return s.Delete(ctx, r.Folder+"/"+RecordName)
}
