package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
	"github.com/sneq/sneq/internal/testing/services"
)

// fault stands between the client and a sound server.
type fault func(w http.ResponseWriter, r *http.Request, sound http.Handler)

// fakeS3 points the environment at a server in this process, and returns a location on it.
func fakeS3(t *testing.T, f fault) string {
	backend := s3mem.New()
	must(t, backend.CreateBucket("bucket"))
	sound := gofakes3.New(backend).Server()
	handler := sound
	if f != nil {
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f(w, r, sound) })
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	services.UseS3(t, server.URL, "key", "hush")
	return "s3://bucket/some/prefix"
}

func refuse(status int, code string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>no</Message><Region>eu-west-2</Region></Error>", code)
	}
}

func stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func cutBody(w http.ResponseWriter, r *http.Request, sound http.Handler) {
	whole := httptest.NewRecorder()
	sound.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	w.(http.Flusher).Flush()
}

func TestS3RetriesFaults(t *testing.T) {
	for name, f := range map[string]fault{
		"busy": refuse(http.StatusServiceUnavailable, "SlowDown"), "stalled": stall, "cut body": cutBody,
		"throttled": refuse(http.StatusTooManyRequests, "TooManyRequests"),
		"failing":   refuse(http.StatusInternalServerError, "InternalError"),
		"stalled body": func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
			cutBody(w, r, sound)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			var faults atomic.Int32
			fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
				if faults.Add(-1) >= 0 {
					f(w, r, sound)
				} else {
					sound.ServeHTTP(w, r)
				}
			})
			s, err := store.OpenImpatient(t.Context(), "bucket")
			must(t, err)
			want := bytes.Repeat([]byte("abc"), 10_000)
			faults.Store(1)
			must(t, s.Put(t.Context(), "x", want))
			faults.Store(1)
			if got, err := s.Get(t.Context(), "x"); err != nil || !bytes.Equal(got, want) {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
			if name == "cut body" {
				faults.Store(100)
				if got, err := s.Get(t.Context(), "x"); got != nil || !errors.Is(err, io.ErrUnexpectedEOF) {
					t.Errorf("with a lasting fault: got %d bytes, %v", len(got), err)
				}
			}
		})
	}
}

func TestOpenNamesTheMistake(t *testing.T) {
	for _, c := range []struct {
		location, variable, value string
		fault                     fault
		want                      string
	}{
		{location: "", want: "not a store"},
		{location: "s3:/bucket", want: "not a store"},
		{location: "gs://bucket", want: "gs://"},
		{location: "s3://", want: "not a bucket name"},
		{location: "s3://host:9000/bucket", want: "not a bucket name"},
		{location: "s3://key:hush@bucket", want: "holds credentials"},
		{location: "s3://bucket/a/../b", want: "not a prefix"},
		{location: "s3://other", want: `no bucket "other"`},
		{location: "s3://bucket", variable: "AWS_ENDPOINT_URL", value: "key:hush@127.0.0.1", want: "http://HOST:PORT"},
		{location: "s3://bucket", variable: "AWS_ACCESS_KEY_ID", want: "set both"},
		{location: "s3://bucket", fault: refuse(http.StatusForbidden, "InvalidAccessKeyId"), want: "refused the credentials"},
		{location: "s3://bucket", variable: "AWS_PROFILE", value: "nobody", want: "check AWS_PROFILE"},
		{location: "s3://bucket", variable: "SNEQ_S3_ROLE", value: "maybe", want: "neither true nor false"},
		{location: "s3://bucket", fault: refuse(http.StatusBadRequest, "AuthorizationHeaderMalformed"), want: "AWS_REGION to eu-west-2"},
	} {
		t.Run(c.want, func(t *testing.T) {
			fakeS3(t, c.fault)
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			_, err := store.Open(t.Context(), c.location)
			if !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOpenReportsAnUnreachableServerAsWorthRetrying(t *testing.T) {
	for _, f := range []fault{stall, func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }} {
		fakeS3(t, f)
		_, err := store.OpenImpatient(t.Context(), "bucket")
		if err == nil || errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), "cannot reach S3") {
			t.Errorf("got %v", err)
		}
	}
}

func TestCredentialsFile(t *testing.T) {
	location := services.S3(t)
	file := filepath.Join(t.TempDir(), "credentials")
	profile := fmt.Sprintf("[default]\naws_access_key_id=%s\naws_secret_access_key=%s\n",
		os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	if _, err := store.Open(t.Context(), location); !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), "no S3 credentials") {
		t.Errorf("without the file: got %v", err)
	}
	must(t, os.WriteFile(file, []byte(profile), 0o600))
	must(t, open(t, location).Put(t.Context(), "x", []byte("x")))
}

func TestAServerWithoutTLSIsRefused(t *testing.T) {
	location := fakeS3(t, nil)
	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(os.Getenv("AWS_ENDPOINT_URL"), "http:", "https:", 1))
	_, err := store.Open(t.Context(), location)
	if !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), "offers no TLS") {
		t.Errorf("got %v", err)
	}
}

func TestPrefixesAreSeparateStores(t *testing.T) {
	location := services.S3(t)
	a, ab := open(t, location+"/a/"), open(t, location+"/ab")
	must(t, ab.Put(t.Context(), "x", nil))
	if got := names(t, a, ""); got != "" || a.String() != location+"/a" {
		t.Errorf("%s lists %q", a, got)
	}
}
