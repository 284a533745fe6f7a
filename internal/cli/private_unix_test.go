//go:build unix

package cli

import (
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/sneq/sneq/internal/storage/store"
)

func TestOnlyTheDefaultStoreIsMadePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	t.Chdir(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	location, err := store.DefaultLocation()
	if err != nil {
		t.Fatal(err)
	}
	wantMode := func(command, path string, want fs.FileMode) {
		t.Helper()
		code := Main(t.Context(), strings.Fields(command), strings.NewReader("a,b\n1,2\n3,5\n8,1\n"), io.Discard, io.Discard)
		info, err := os.Stat(path)
		if code != 0 || err != nil {
			t.Fatalf("sneq %s exits %d: %v", command, code, err)
		}
		if info.Mode().Perm() != want {
			t.Errorf("after sneq %s, %s has mode %s, not %s", command, path, info.Mode(), want)
		}
	}
	for _, command := range []string{"embed - -o - --iterations 1", "embed - -o - --iterations 1", "cache ls"} {
		wantMode(command, location, 0o700)
		if err := os.Chmod(location, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	wantMode("embed - -o - --iterations 1 --store shared", "shared/ingest", 0o775)
	wantMode("cache ls --store shared", "shared", 0o775)
}
