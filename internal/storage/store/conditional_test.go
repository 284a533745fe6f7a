package store_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/storage/store"
)

func conditions(t *testing.T, s store.Store) {
	const name = "dir/latest.json"
	ctx := t.Context()
	step := func(err, want error, held string) {
		t.Helper()
		got, _ := s.Get(ctx, name)
		if !errors.Is(err, want) || string(got) != held {
			t.Fatalf("got %v and %q, want %v and %q", err, got, want, held)
		}
	}
	step(s.Swap(ctx, name, []byte("a"), []byte("b")), store.ErrChanged, "")
	step(s.Swap(ctx, name, []byte{}, []byte("b")), store.ErrChanged, "")
	step(s.Create(ctx, name, []byte("ab")), nil, "ab")
	step(s.Create(ctx, name, []byte("ab")), fs.ErrExist, "ab")
	step(s.Swap(ctx, name, nil, []byte("c")), store.ErrChanged, "ab")
	step(s.Swap(ctx, name, []byte("a"), []byte("c")), store.ErrChanged, "ab")
	step(s.Swap(ctx, name, []byte("ab"), nil), nil, "")
	step(s.Create(ctx, name, []byte("d")), fs.ErrExist, "")
	step(s.Swap(ctx, name, []byte{}, []byte("d")), nil, "d")
	must(t, s.Delete(ctx, name))
	step(s.Swap(ctx, name, nil, []byte("e")), nil, "e")
	if got := names(t, s, ""); got != name {
		t.Errorf("left %q", got)
	}
}

func racingCreates(t *testing.T, s store.Store) {
	for round := range 10 {
		var winners atomic.Int32
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				err := s.Create(t.Context(), strconv.Itoa(round)+"/claim", []byte("the same"))
				if err == nil {
					winners.Add(1)
				} else if !errors.Is(err, fs.ErrExist) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if winners.Load() != 1 {
			t.Fatalf("%d callers created one object", winners.Load())
		}
	}
}

func racingSwaps(t *testing.T, s store.Store) {
	const writers, each = 4, 8
	must(t, s.Create(t.Context(), "tally", nil))
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for done := 0; done < each; {
				old, err := s.Get(t.Context(), "tally")
				if err == nil {
					err = s.Swap(t.Context(), "tally", old, []byte(string(old)+"x"))
				}
				if err == nil {
					done++
				} else if !errors.Is(err, store.ErrChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	got, err := s.Get(t.Context(), "tally")
	if err != nil || len(got) != writers*each {
		t.Errorf("%d of %d swaps took effect (%v)", len(got), writers*each, err)
	}
}

func TestADeadWritersClaimIsRemoved(t *testing.T) {
	root := t.TempDir()
	claim := filepath.Join(root, store.TempPrefix+"claims-x", store.TempPrefix+"dead")
	must(t, os.Mkdir(filepath.Dir(claim), 0o777))
	must(t, os.WriteFile(claim, nil, 0o666))
	must(t, os.Chtimes(claim, time.Time{}, time.Now().Add(-time.Minute)))
	must(t, open(t, root).Create(t.Context(), "x", nil))
	entries, err := os.ReadDir(root)
	if err != nil || len(entries) != 1 {
		t.Errorf("left %v, %v", entries, err)
	}
}

func TestConditionsOnAnImperfectServer(t *testing.T) {
	conditional := func(r *http.Request) bool { return r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "" }
	for name, f := range map[string]fault{
		"that loses its answers": func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			if conditional(r) {
				sound.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			sound.ServeHTTP(w, r)
		},
		"behind a proxy that sends a put twice": func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			if conditional(r) {
				sound.ServeHTTP(httptest.NewRecorder(), r)
				refuse(http.StatusPreconditionFailed, "PreconditionFailed")(w, r, sound)
				return
			}
			sound.ServeHTTP(w, r)
		},
		"that refuses them": func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			if conditional(r) {
				refuse(http.StatusNotImplemented, "NotImplemented")(w, r, sound)
				return
			}
			sound.ServeHTTP(w, r)
		},
		"that ignores them": func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			r.Header.Del("If-Match")
			r.Header.Del("If-None-Match")
			sound.ServeHTTP(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			fakeS3(t, f)
			s, err := store.OpenImpatient(t.Context(), "bucket")
			must(t, err)
			conditions(t, s)
		})
	}
}
