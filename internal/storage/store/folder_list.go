package store

import (
	"context"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/sneq/sneq/internal/storage/temp"
)

var tempFiles = temp.Kind{Prefix: tempPrefix}

// recentFolders is a set that forgets all when it grows large, since a worker meets new folders for ever.
type recentFolders struct {
	mu   sync.Mutex
	dirs map[string]bool
}

// add reports whether dir is new to the set.
func (r *recentFolders) add(dir string) bool {
	const most = 256
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dirs[dir] {
		return false
	}
	if r.dirs == nil || len(r.dirs) == most {
		r.dirs = map[string]bool{}
	}
	r.dirs[dir] = true
	return true
}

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
			objects, err = f.walk(ctx, objects, name+"/", "")
			if err != nil {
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
		case tempFiles.RemoveIfAbandoned(f.path(name)):
			f.removeEmptyParents(name)
		}
	}
	return objects, nil
}
