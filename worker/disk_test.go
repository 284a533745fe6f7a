package worker

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/numeric/par"
	"github.com/sneq/sneq/internal/storage/shard"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDiskCache(t *testing.T) {
	objects, folder := must(store.Open(t.Context(), services.S3(t))), filepath.Join(t.TempDir(), "cache")
	sound := must(shard.Encode(&shard.Indices{1, 2, 3}))
	put := func(name string, data []byte) {
		if err := objects.Put(t.Context(), name, data); err != nil {
			t.Fatal(err)
		}
	}
	var local *Local
	// begin starts a worker whose disk has room for two shards.
	begin := func(t *testing.T) {
		local = NewLocal(store.NewMeter(objects), par.NewPool(1)) // metered, as in Run
		t.Cleanup(local.Close)
		if err := local.Limit(Limits{CacheDir: folder, CacheSize: int64(2 * len(sound))}, quiet); err != nil {
			t.Fatal(err)
		}
	}
	read := func(t *testing.T, names string, requests int64) {
		t.Helper()
		w := must(local.begin("portable"))
		for _, name := range names {
			var got shard.Indices
			if err := shard.Get(t.Context(), w.reread, string(name), &got); err != nil || len(got) != 3 {
				t.Fatalf("%c gave %v, %v", name, got, err)
			}
		}
		if got := w.store.Traffic(); got.Requests != requests || got.Bytes != requests*int64(len(sound)) {
			t.Errorf("reading %s counted %+v, and should count %d requests", names, got, requests)
		}
	}
	copyOf := func(name string) *diskCopy {
		kept, _ := local.disk.want(name)
		return kept.(*diskCopy)
	}
	for _, name := range "abc" {
		put(string(name), sound)
	}

	t.Run("keeps what is read again, within its size", func(t *testing.T) {
		begin(t)
		read(t, "abc", 3)
		if local.disk.bytes != 0 {
			t.Error("shards that were read once are on disk")
		}
		read(t, "abc", 3)
		read(t, "abcabc", 2)
	})
	t.Run("replaces a corrupt or lost copy", func(t *testing.T) {
		begin(t)
		read(t, "abab", 4)
		must(copyOf("a").WriteAt([]byte{0xff}, 20))
		if err := copyOf("b").Truncate(0); err != nil {
			t.Fatal(err)
		}
		_ = os.RemoveAll(folder)
		read(t, "ababab", 2)
	})
	t.Run("does not keep damage", func(t *testing.T) {
		begin(t)
		put("d", sound[1:])
		for range 3 {
			err := shard.Get(t.Context(), must(local.begin("portable")).reread, "d", &shard.Indices{})
			if _, damaged := errors.AsType[*shard.Damaged](err); !damaged {
				t.Fatalf("a damaged shard gave %v", err)
			}
		}
		put("d", sound)
		read(t, "ddd", 2)
	})
	t.Run("does without a disk that fails", func(t *testing.T) {
		begin(t)
		local.disk.folder = filepath.Join(must(os.Executable()), "under-a-file")
		read(t, "aaaa", 4)
		other := NewLocal(objects, par.NewPool(1))
		defer other.Close()
		if err := other.Limit(Limits{CacheDir: local.disk.folder, CacheSize: 1}, quiet); !errors.Is(err, invalid.Err) {
			t.Errorf("a folder that cannot be made gave %v", err)
		}
	})
	t.Run("is not for a folder", func(t *testing.T) {
		near := NewLocal(store.NewMeter(must(store.Open(t.Context(), t.TempDir()))), par.NewPool(1))
		defer near.Close()
		if err := near.Limit(Limits{CacheSize: 1}, quiet); err != nil || near.disk != nil {
			t.Errorf("got the disk %v, and error %v", near.disk, err)
		}
	})
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("the workers left %v", left)
	}
}
