package store_test

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

func readRemote(t *testing.T, address string) string {
	t.Helper()
	object, err := store.OpenRemote(t.Context(), address)
	must(t, err)
	data, err := io.ReadAll(io.NewSectionReader(object.Reader(t.Context()), 0, object.Size()))
	must(t, err)
	return string(data)
}

func TestEachBucketIsFollowedToItsRegionOnce(t *testing.T) {
	for _, configured := range []string{"us-east-1", "eu-west-2", ""} {
		t.Run("from "+configured, func(t *testing.T) {
			regions := map[string]string{"bucket": "eu-west-2", "atlas": "us-west-2"}
			var redirects atomic.Int32
			location := fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
				bucket := strings.Split(r.URL.Path, "/")[1]
				_, region := signedBy(r)
				switch {
				case r.URL.Query().Has("location"):
					w.WriteHeader(http.StatusForbidden)
				case region != regions[bucket]:
					redirects.Add(1)
					w.Header().Set("X-Amz-Bucket-Region", regions[bucket])
					w.WriteHeader(http.StatusMovedPermanently)
					fmt.Fprint(w, "<Error><Code>PermanentRedirect</Code><Message>Use the specified endpoint.</Message></Error>")
				default:
					r.URL.Path = strings.Replace(r.URL.Path, "/atlas/", "/bucket/", 1) // the two hold the same objects
					sound.ServeHTTP(w, r)
				}
			})
			t.Setenv("AWS_REGION", configured)
			s := open(t, location)
			for _, want := range []string{"first", "second"} {
				must(t, s.Put(t.Context(), "table", []byte(want)))
				if got := readRemote(t, "s3://atlas/some/prefix/table"); got != want {
					t.Errorf("read %q", got)
				}
			}
			if redirects.Load() > 2 {
				t.Errorf("two buckets took %d redirects", redirects.Load())
			}
		})
	}
}

func TestEachPutHasAChecksum(t *testing.T) {
	var garbled atomic.Bool
	s := open(t, fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		sum := md5.Sum(body)
		switch {
		case r.Method != http.MethodPut:
			sound.ServeHTTP(w, r)
		case r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]):
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, "<Error><Code>InvalidRequest</Code><Message>Object Lock requires Content-MD5 or a checksum.</Message></Error>")
		case garbled.Swap(false):
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, "<Error><Code>BadDigest</Code></Error>")
		default:
			sound.ServeHTTP(w, r)
		}
	}))
	garbled.Store(true)
	roundTrip(t, s)
	must(t, s.Create(t.Context(), "x", []byte("a")))
	must(t, s.Swap(t.Context(), "x", []byte("a"), []byte("b")))
}

// olderCeph lets a user list one prefix, and so refuses to say that a key is missing. It also forbids keys named "secret".
func olderCeph(w http.ResponseWriter, r *http.Request, sound http.Handler) {
	listing := r.URL.Query().Has("list-type")
	forbidden := listing && !strings.HasPrefix(r.URL.Query().Get("prefix"), "some/prefix/")
	if !listing && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		look := httptest.NewRecorder()
		sound.ServeHTTP(look, httptest.NewRequest(http.MethodHead, r.URL.EscapedPath(), nil))
		forbidden = look.Code == http.StatusNotFound || strings.HasSuffix(r.URL.Path, "/secret")
	}
	if forbidden {
		refuse(http.StatusForbidden, "AccessDenied")(w, r, sound)
		return
	}
	sound.ServeHTTP(w, r)
}

func TestARefusalIsToldFromAMissingKey(t *testing.T) {
	location := fakeS3(t, olderCeph)
	s := open(t, location)
	must(t, s.Put(t.Context(), "secret", nil))
	_, err := s.Get(t.Context(), "secret")
	if err == nil || errors.Is(err, store.ErrNotFound) {
		t.Errorf("a forbidden object gave %v", err)
	}
	for address, want := range map[string]error{
		location + "/secret": fs.ErrPermission, location + "/sec": fs.ErrNotExist, "s3://bucket/elsewhere": fs.ErrPermission,
	} {
		_, err := store.OpenRemote(t.Context(), address)
		if !errors.Is(err, want) || !errors.Is(err, invalid.Err) {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
