package temp

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const deleteOnClose = windows.FILE_FLAG_DELETE_ON_CLOSE

// hold lets the file be renamed, and yet makes lockAlone fail.
func hold(path string) (io.Closer, error) {
	return open(path, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE)
}

// lockAlone lets go at once, since a folder that is open cannot be emptied. A maker that has yet to lock
// its file has that open for writing, and so is seen too.
func lockAlone(path string, _ fs.FileInfo) (unlock func(), err error) {
	file, err := open(path, 0)
	if err != nil {
		return nil, err
	}
	return func() {}, file.Close()
}

func open(path string, share uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errHeld
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
