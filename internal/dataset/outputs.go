package dataset

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
)

// Outputs makes a run's files appear whole or not at all. The zero value is ready to use.
type Outputs struct {
	pending []pendingFile
}

type pendingFile struct{ temp, target string }

// CheckWritable refuses, before any work starts, a path that Add could not write.
func CheckWritable(path string) error {
	if isStream(path) {
		return nil // opening a FIFO would wait for its reader
	}
	f, _, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

// Add writes and syncs a temporary file beside path, which Commit puts in place. A symbolic link
// is followed, and an existing file's mode is kept. A device or FIFO is written through at once.
func (o *Outputs) Add(path string, write func(io.Writer) error) error {
	if isStream(path) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return unwritable(path, err)
		}
		return errors.Join(write(f), f.Close())
	}
	f, target, err := createBeside(path)
	if err != nil {
		return err
	}
	if err := errors.Join(o.fill(f, target, write), f.Close()); err != nil {
		_ = os.Remove(f.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	o.pending = append(o.pending, pendingFile{f.Name(), target})
	return nil
}

func (o *Outputs) fill(f *os.File, target string, write func(io.Writer) error) error {
	for _, p := range o.pending {
		if p.target == target {
			return invalid.Errorf("two outputs have this path; give each its own")
		}
	}
	if old, err := os.Stat(target); err == nil {
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := write(f); err != nil {
		return err
	}
	return f.Sync()
}

// Commit renames the added files into place, in the order of adding.
func (o *Outputs) Commit() error {
	for len(o.pending) > 0 {
		if err := os.Rename(o.pending[0].temp, o.pending[0].target); err != nil {
			return err
		}
		o.pending = o.pending[1:]
	}
	return nil
}

// Discard removes the files that are not committed. It is safe after Commit.
func (o *Outputs) Discard() {
	for _, p := range o.pending {
		_ = os.Remove(p.temp)
	}
	o.pending = nil
}

// isStream says that path is not a file to replace. /dev/stdout is one even when the shell has
// pointed it at a regular file.
func isStream(path string) bool {
	for _, prefix := range []string{"/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"} {
		if strings.HasPrefix(path, prefix) {
			return true
		}
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// createBeside creates a temporary file in the folder of the file that path leads to.
func createBeside(path string) (f *os.File, target string, err error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() || path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return nil, "", invalid.Errorf("cannot write %q: it is a folder; name a file in it", path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", unwritable(path, err)
	}
	if target, err = followLinks(path); err != nil {
		return nil, "", unwritable(path, err)
	}
	// os.CreateTemp would give mode 0600 rather than what the umask allows.
	temp := filepath.Join(filepath.Dir(target), ".sneq-"+rand.Text()+".tmp")
	if f, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, "", unwritable(path, err)
	}
	return f, target, nil
}

// followLinks returns the absolute path that path leads to, which need not exist yet.
func followLinks(path string) (string, error) {
	for range 255 {
		dir, base := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, base)
		next, err := os.Readlink(path)
		if err != nil {
			return filepath.Abs(path)
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
	return "", errors.New("too many symbolic links")
}

func unwritable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return invalid.Errorf("cannot write %s: its folder does not exist; create it, or choose another path", path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // without the temporary name
	}
	return invalid.Errorf("cannot write %s: %w; choose a path in a folder that you can write to", path, err)
}
