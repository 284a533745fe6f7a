package store_test

import (
	"io/fs"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/sneq/sneq/internal/storage/store"
)

func TestAFullStoreSaysSo(t *testing.T) {
	var (
		failures []error
		folder   = open(t, t.TempDir())
	)
	for _, errno := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT} {
		failures = append(failures, store.Failure(folder, "write", "x", &fs.PathError{Op: "write", Path: "x", Err: errno}))
	}
	for status, code := range map[int]string{http.StatusInsufficientStorage: "XMinioStorageFull", http.StatusForbidden: "QuotaExceeded"} {
		s := open(t, fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			if r.Method == http.MethodPut {
				refuse(status, code)(w, r, sound)
			} else {
				sound.ServeHTTP(w, r)
			}
		}))
		failures = append(failures, s.Put(t.Context(), "x", []byte("x")))
	}
	for _, err := range failures {
		if err == nil || !strings.Contains(err.Error(), "the store is full") || strings.Contains(err.Error(), "attempts") {
			t.Errorf("got %v", err)
		}
	}
}
