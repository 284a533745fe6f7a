package store

import (
	"context"
	"os"
	"path"
	"strings"
	"time"
)

// abandonedAfter is the age at which a temporary file is taken to belong to a dead process.
const abandonedAfter = 24 * time.Hour

func (f folder) List(ctx context.Context, prefix string) ([]Object, error) {
	if err := checkPrefix(prefix); err != nil {
		return nil, err
	}
	dir, stem := path.Split(prefix)
	objects, err := f.walk(ctx, nil, dir, stem)
	if err != nil {
		return nil, failure(f, "list", prefix, err)
	}
	sortByName(objects)
	return objects, nil
}

// walk appends the objects at or under those entries of dir that start with stem, and sweeps
// abandoned temporary files on the way. dir is empty or ends in a slash.
// Entries that vanish meanwhile are left out.
func (f folder) walk(ctx context.Context, objects []Object, dir, stem string) ([]Object, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.path(dir))
	if err != nil && !absent(err) {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stem) {
			continue
		}
		name := dir + entry.Name()
		if entry.IsDir() {
			if objects, err = f.walk(ctx, objects, name+"/", ""); err != nil {
				return nil, err
			}
			continue
		}
		info, err := entry.Info()
		switch {
		case absent(err):
		case err != nil:
			return nil, err
		case info.Mode().IsRegular() && validName(name):
			objects = append(objects, Object{name, info.Size(), info.ModTime()})
		case strings.HasPrefix(entry.Name(), tempPrefix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(f.path(name))
		}
	}
	return objects, nil
}
