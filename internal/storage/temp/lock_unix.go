//go:build unix

package temp

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

const deleteOnClose = 0

func hold(path string) (io.Closer, error) { return lock(path, os.O_RDONLY, syscall.LOCK_SH) }

func lockAlone(path string, info fs.FileInfo) (unlock func(), err error) {
	access := os.O_RDONLY
	if !info.IsDir() && info.Mode().Perm()&0o200 != 0 {
		access = os.O_RDWR // NFS gives this lock only to a writer
	}
	file, err := lock(path, access, syscall.LOCK_EX)
	return func() { _ = file.Close() }, err
}

func lock(path string, access, how int) (*os.File, error) {
	file, err := os.OpenFile(path, access, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errHeld
	}
	return nil, err
}
