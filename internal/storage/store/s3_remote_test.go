package store_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

func TestRemoteFetchesEachBlockOnceAndIsPinned(t *testing.T) {
	var fetches atomic.Int64
	at := fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/table") {
			fetches.Add(1)
		}
		sound.ServeHTTP(w, r)
	})
	s, err := store.Open(t.Context(), at)
	must(t, err)
	want := make([]byte, 3<<20+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	must(t, s.Put(t.Context(), "table", want))

	object, err := store.OpenRemote(t.Context(), at+"/table")
	must(t, err)
	version := object.Version()
	if fetches.Load() != 0 {
		t.Error("opening downloaded the object")
	}
	r := object.Reader(t.Context())
	for _, offset := range []int64{3 << 20, 1<<20 - 7, 0} {
		got, err := io.ReadAll(io.NewSectionReader(r, offset, 1<<30))
		if err != nil || !bytes.Equal(got, want[offset:]) {
			t.Errorf("from %d: got %d bytes, with error %v", offset, len(got), err)
		}
	}
	if fetches.Load() != 4 {
		t.Errorf("4 blocks took %d requests", fetches.Load())
	}

	want[0]++
	must(t, s.Put(t.Context(), "table", want))
	if _, err := object.Reader(t.Context()).ReadAt(make([]byte, 1), 9); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Errorf("reading a replaced object gave %v", err)
	}
	object, err = store.OpenRemote(t.Context(), at+"/table")
	if err != nil || object.Version() == version {
		t.Errorf("a replaced object kept its version, with error %v", err)
	}
}

func TestRemoteRefusals(t *testing.T) {
	for status, want := range map[int]error{http.StatusNotFound: fs.ErrNotExist, http.StatusForbidden: fs.ErrPermission} {
		_, err := store.OpenRemote(t.Context(), fakeS3(t, refuse(status, "No"))+"/table")
		if !errors.Is(err, want) || !errors.Is(err, invalid.Err) {
			t.Errorf("status %d gave %v", status, err)
		}
	}
	_, err := store.OpenRemote(t.Context(), "s3://key:hu/sh@bucket/table")
	if !errors.Is(err, invalid.Err) || strings.Contains(err.Error(), "hu/sh") {
		t.Errorf("an address with a password gave %v", err)
	}
}
