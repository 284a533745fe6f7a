package store_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/storage/temp"
)

func TestOpenFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(t, "new/../deep/store/")
	want, err := filepath.Abs("deep/store")
	must(t, err)
	if _, err := os.Stat(want); err != nil || s.String() != want {
		t.Errorf("got %s (%v), want %s", s, err, want)
	}
	must(t, os.WriteFile("file", nil, 0o666))
	if _, err := store.Open(t.Context(), "file"); !errors.Is(err, invalid.Err) {
		t.Errorf("a file as the store: got %v", err)
	}
}

func TestDefaultLocation(t *testing.T) {
	cache := t.TempDir()
	variables := []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"}
	for _, name := range variables {
		t.Setenv(name, cache)
	}
	location, err := store.DefaultLocation()
	must(t, err)
	if inside, _ := filepath.Rel(cache, location); !filepath.IsLocal(inside) || filepath.Base(location) != "sneq" {
		t.Errorf("got %s, want sneq under %s", location, cache)
	}
	for _, name := range variables {
		t.Setenv(name, "")
	}
	if _, err := store.DefaultLocation(); !errors.Is(err, invalid.Err) {
		t.Errorf("with no home: got %v", err)
	}
}

func TestDeleteRemovesEmptiedFoldersUnderRacingPuts(t *testing.T) {
	root := t.TempDir()
	s := open(t, root)
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			name := fmt.Sprint("a/b/c/", i)
			for range 200 {
				_, list := s.List(t.Context(), "")
				if err := errors.Join(list, s.Put(t.Context(), name, nil), s.Delete(t.Context(), name)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	if left, err := os.ReadDir(root); err != nil || len(left) != 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestListHidesTemporaryFilesAndSweepsOldOnes(t *testing.T) {
	root := t.TempDir()
	fresh, old := filepath.Join(root, store.TempPrefix+rand.Text()), filepath.Join(root, store.TempPrefix+rand.Text())
	foreign, object := filepath.Join(root, store.TempPrefix+"notes"), filepath.Join(root, "object")
	for _, name := range []string{fresh, old, foreign, object} {
		must(t, os.WriteFile(name, nil, 0o666))
		if name != fresh {
			must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-48*time.Hour)))
		}
	}
	if got := names(t, open(t, root), ""); got != "object" {
		t.Errorf("listed %q", got)
	}
	for name, want := range map[string]bool{fresh: true, old: false, foreign: true, object: true} {
		if _, err := os.Stat(name); (err == nil) != want {
			t.Errorf("%s: want it kept: %v; got %v", name, want, err)
		}
	}
}

func TestPutClearsItsFolderOfAKilledWritersFile(t *testing.T) {
	root := t.TempDir()
	file, release, err := temp.Kind{Prefix: store.TempPrefix}.Create(root, 0o666)
	must(t, err)
	must(t, file.Close())
	for _, alive := range []bool{true, false} {
		must(t, open(t, root).Put(t.Context(), "object", nil))
		if _, err := os.Stat(file.Name()); (err == nil) != alive {
			t.Errorf("with its writer alive: %t, the file gives %v", alive, err)
		}
		release()
	}
}
