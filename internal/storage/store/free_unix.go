//go:build linux || darwin

package store

import "golang.org/x/sys/unix"

func freeBytes(dir string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
