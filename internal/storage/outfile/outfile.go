// Package outfile makes the files that a run writes appear whole or not at all.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/temp"
)

// A Set makes a run's files appear whole or not at all. The zero value is ready to use.
type Set struct {
	pending []pendingFile
}

type pendingFile struct {
	*os.File
	target  string
	release func()
}

var pendingFiles = temp.Kind{Prefix: ".sneq-", Suffix: ".tmp"}

func (p pendingFile) discard() error {
	defer p.release()
	return os.Remove(p.Name())
}

// CheckWritable refuses, before any work starts, a path that Add could not write.
// It also clears that folder of the temporary files of killed runs.
func CheckWritable(path string) error { return checkWritable(path, checkReplaceable) }

func checkWritable(path string, replaceable func(target string) error) error {
	if IsStream(path) {
		return nil // opening a FIFO would wait for its reader
	}
	p, err := createBeside(path)
	if err != nil {
		return err
	}
	if err := errors.Join(p.Close(), p.discard()); err != nil {
		return err
	}
	pendingFiles.Sweep(filepath.Dir(p.target))
	if err := replaceable(p.target); err != nil {
		return invalid.Errorf("cannot replace %s: %w; close it in any program that has it open, such as Excel, or choose another name",
			path, err)
	}
	return nil
}

// Add writes and syncs a temporary file beside path, which Commit puts in place. A symbolic link
// is followed, and an existing file's mode is kept. A device or FIFO is written through at once.
func (s *Set) Add(path string, write func(io.Writer) error) error {
	if IsStream(path) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return unwritable(path, err)
		}
		return errors.Join(write(f), f.Close())
	}
	p, err := createBeside(path)
	if err != nil {
		return err
	}
	if err := errors.Join(s.fill(p.File, p.target, write), p.Close()); err != nil {
		_ = p.discard()
		return fmt.Errorf("writing %s: %w", path, err)
	}
	s.pending = append(s.pending, p)
	return nil
}

func (s *Set) fill(f *os.File, target string, write func(io.Writer) error) error {
	for _, p := range s.pending {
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
func (s *Set) Commit() error {
	for len(s.pending) > 0 {
		if err := os.Rename(s.pending[0].Name(), s.pending[0].target); err != nil {
			return err
		}
		s.pending[0].release()
		s.pending = s.pending[1:]
	}
	return nil
}

// Discard removes the files that are not committed. It is safe after Commit.
func (s *Set) Discard() {
	for _, p := range s.pending {
		_ = p.discard()
	}
	s.pending = nil
}

// IsStream says that path is not a file to replace. /dev/stdout is one even when the shell has
// pointed it at a regular file.
func IsStream(path string) bool {
	for _, prefix := range []string{"/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"} {
		if strings.HasPrefix(path, prefix) {
			return true
		}
	}
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// createBeside creates a temporary file in the folder of the file that path leads to.
func createBeside(path string) (p pendingFile, err error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() || path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return p, invalid.Errorf("cannot write %q: it is a folder; name a file in it", path)
	}
	// A new file gets what the umask allows. One that replaces another is never open to more readers than that.
	perm := fs.FileMode(0o666)
	if err == nil {
		perm = info.Mode().Perm() | 0o600
	} else if !errors.Is(err, fs.ErrNotExist) {
		return p, unwritable(path, err)
	}
	p.target, err = followLinks(path)
	if err == nil {
		p.File, p.release, err = pendingFiles.Create(filepath.Dir(p.target), perm)
	}
	if err != nil {
		return p, unwritable(path, err)
	}
	return p, nil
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
		path = next
		if !filepath.IsAbs(next) {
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
