// Package temp makes temporary files and folders that do not outlive a killed process for long.
//
// Their maker holds a lock, which the system drops when it dies. So whoever comes next can tell what is abandoned.
package temp

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// unprovenLife is how long a file is spared when a lock cannot speak for it:
// another machine's locks may not reach this one, and some file systems have none.
const unprovenLife = time.Hour

// middle is the random part of a name, which follows the maker's host if the maker holds a lock.
var middle = regexp.MustCompile(`^(?:([0-9a-f]{8})-)?[A-Z2-7]{26}$`)

var host = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x", sum[:4])
})

// errHeld means that another handle has a lock that conflicts.
var errHeld = errors.New("held")

// A Kind is how the names of some temporary files begin and end.
type Kind struct{ Prefix, Suffix string }

// Create makes a file in dir. It is safe from sweeps, even when closed, until release is called.
func (k Kind) Create(dir string, perm fs.FileMode) (file *os.File, release func(), err error) {
	_, release, err = k.claim(dir, func(path string) (err error) {
		if file != nil {
			_ = file.Close()
		}
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		return err
	})
	return file, release, err
}

// Mkdir makes a private folder in dir. It is safe from sweeps until release is called.
func (k Kind) Mkdir(dir string) (path string, release func(), err error) {
	return k.claim(dir, func(path string) error { return os.Mkdir(path, 0o700) })
}

// claim starts again if a sweep gets in between the making and the locking.
func (k Kind) claim(dir string, create func(path string) error) (path string, release func(), err error) {
	const mostRaces = 20
	for races := 0; ; races++ {
		path = filepath.Join(dir, k.Prefix+host()+"-"+rand.Text()+k.Suffix)
		if err := create(path); err != nil {
			return "", nil, err
		}
		held, err := hold(path)
		if races < mostRaces && (errors.Is(err, errHeld) || errors.Is(err, fs.ErrNotExist)) {
			continue
		}
		if err != nil {
			return path, func() {}, nil // where locks fail, a sweep goes by age
		}
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, func() { _ = held.Close() }, nil
		}
		_ = held.Close()
	}
}

// Sweep removes from dir what dead processes left of this kind.
func (k Kind) Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		k.RemoveIfAbandoned(filepath.Join(dir, entry.Name()))
	}
}

// RemoveIfAbandoned removes a path that is of this kind and whose maker is dead, and reports whether it did.
func (k Kind) RemoveIfAbandoned(path string) bool {
	name, hasPrefix := strings.CutPrefix(filepath.Base(path), k.Prefix)
	name, hasSuffix := strings.CutSuffix(name, k.Suffix)
	if !hasPrefix || !hasSuffix || !middle.MatchString(name) {
		return false
	}
	maker := middle.FindStringSubmatch(name)[1]
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() && (!info.IsDir() || maker == "") {
		return false
	}
	unlock, err := lockAlone(path, info)
	if errors.Is(err, errHeld) {
		return false
	}
	if err == nil {
		defer unlock()
	}
	dead := err == nil && maker == host()
	if !dead && time.Since(info.ModTime()) < unprovenLife {
		return false
	}
	return os.RemoveAll(path) == nil
}

// Unnamed makes a private file in dir that the system deletes when it is closed, or when the process dies.
func Unnamed(dir, prefix string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, prefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
	if err == nil && deleteOnClose == 0 {
		_ = os.Remove(file.Name())
	}
	return file, err
}
