package outfile

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// checkReplaceable fails where a rename over the file would: if it is read-only, or another program has it open.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil // there is nothing to replace
	}
	if info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	// Virus scanners and indexers hold a file for a moment.
	const tries, pause = 10, 100 * time.Millisecond
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	for try := 1; ; try++ {
		handle, err := windows.CreateFile(name, windows.DELETE, shareAll, nil, windows.OPEN_EXISTING, 0, 0)
		switch {
		case err == nil:
			return windows.CloseHandle(handle)
		case !errors.Is(err, windows.ERROR_SHARING_VIOLATION) && !errors.Is(err, windows.ERROR_ACCESS_DENIED):
			return nil // such as a path too long for this call, which says nothing of the rename
		case try == tries:
			return err
		}
		time.Sleep(pause)
	}
}
