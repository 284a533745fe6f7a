//go:build unix

package outfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestOutputsKeepModesAndLinks(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile("usual", nil, 0o666))
	must(t, os.WriteFile("private", nil, 0o600))
	must(t, os.Symlink("private", "link"))
	must(t, os.Symlink("fresh", "dangling"))

	var o Set
	must(t, o.Add("link", writing("p")))
	must(t, o.Add("dangling", writing("f")))
	must(t, o.Commit())
	equal(t, "files", contents(t, dir), map[string]string{"usual": "", "private": "p", "link": "p", "fresh": "f", "dangling": "f"})
	equal(t, "kept mode", modeOf(t, "private"), 0o600)
	equal(t, "new mode", modeOf(t, "fresh"), modeOf(t, "usual"))
	equal(t, "link", modeOf(t, "link").Type(), fs.ModeSymlink)
}

func TestOutputsWriteThroughAFIFO(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	must(t, CheckWritable(path))
	r, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer func() { _ = r.Close() }()

	var o Set
	must(t, o.Add(path, writing("map")))
	must(t, o.Commit())
	got := make([]byte, 3)
	_, err = io.ReadFull(r, got)
	must(t, err)
	equal(t, "content", string(got), "map")
	equal(t, "type", modeOf(t, path).Type(), fs.ModeNamedPipe)
}

func TestReadOnlyFolderIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write to a read-only folder")
	}
	dir := filepath.Join(t.TempDir(), "locked")
	must(t, os.Mkdir(dir, 0o500))
	refused(t, CheckWritable(filepath.Join(dir, "map.csv")), "permission denied")
}
