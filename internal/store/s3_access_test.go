package store_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/store"
)

// mockRoles serves each source of roles, with keys named after the source, and counts the requests.
func mockRoles(t *testing.T, life time.Duration) (server *httptest.Server, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		const keys = `{"Code":"Success","AccessKeyId":%q,"SecretAccessKey":"hush","Token":"hush","Expiration":%q}`
		expiry := time.Now().Add(life).Format(time.RFC3339)
		switch path := r.URL.Path; {
		case path == "/latest/api/token", path == "/latest/meta-data/iam/security-credentials/":
			fmt.Fprint(w, "maps")
		case path == "/latest/meta-data/iam/security-credentials/maps":
			fmt.Fprintf(w, keys, "instance", expiry)
		case path == "/pod" && r.Header.Get("Authorization") == "hush":
			fmt.Fprintf(w, keys, "container", expiry)
		case path == "/sts" && r.FormValue("WebIdentityToken") == "hush":
			fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult>
				<Credentials><AccessKeyId>identity</AccessKeyId><SecretAccessKey>hush</SecretAccessKey><Expiration>%s</Expiration></Credentials>
				</AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, expiry)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL+"/")
	return server, requests
}

func TestRolesAreAskedForOnlyOnRequestAndRenewed(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(token, []byte("hush"), 0o600))
	for source, variables := range map[string]map[string]string{
		"instance":  nil,
		"container": {"AWS_CONTAINER_CREDENTIALS_FULL_URI": "MOCK/pod", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": token},
		"identity":  {"AWS_ENDPOINT_URL_STS": "MOCK/sts", "AWS_WEB_IDENTITY_TOKEN_FILE": token},
	} {
		t.Run(source, func(t *testing.T) {
			location := fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
				if !strings.Contains(r.Header.Get("Authorization"), "Credential="+source+"/") {
					t.Errorf("signed with %s", r.Header.Get("Authorization"))
				}
				sound.ServeHTTP(w, r)
			})
			mock, requests := mockRoles(t, -time.Minute)
			for name, value := range variables {
				t.Setenv(name, strings.Replace(value, "MOCK", mock.URL, 1))
			}
			t.Setenv("AWS_ACCESS_KEY_ID", "")
			t.Setenv("AWS_SECRET_ACCESS_KEY", "")
			if _, err := store.Open(t.Context(), location); !errors.Is(err, invalid.Err) || requests.Load() > 0 {
				t.Fatalf("by default: got %v after %d requests for a role", err, requests.Load())
			}
			t.Setenv("SNEQ_S3_ROLE", "true")
			s := open(t, location)
			before := requests.Load()
			if must(t, s.Put(t.Context(), "x", nil)); requests.Load() == before {
				t.Error("expired credentials were used again")
			}
		})
	}
}

func TestAFailedRoleSaysWhetherToRetry(t *testing.T) {
	location := fakeS3(t, nil)
	mock, _ := mockRoles(t, time.Hour)
	check := func(want string, incurable bool) {
		t.Helper()
		if _, err := store.Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, invalid.Err) != incurable {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	t.Setenv("SNEQ_S3_ROLE", "maybe")
	check("neither true nor false", true)
	t.Setenv("SNEQ_S3_ROLE", "true")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", mock.URL+"/forbidden")
	check("no credentials for the container role", true)
	mock.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	check("cannot ask for the container role", false)
}

func TestAServerWithoutTLSIsRefused(t *testing.T) {
	location := fakeS3(t, nil)
	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(os.Getenv("AWS_ENDPOINT_URL"), "http:", "https:", 1))
	if _, err := store.Open(t.Context(), location); !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), "offers no TLS") {
		t.Errorf("got %v", err)
	}
}
