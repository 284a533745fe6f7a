package store_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// mockAWS serves S3 and every source of credentials on loopback, with the replies that AWS documents.
// Each key is named after its source.
type mockAWS struct {
	url, token string // of the sources, and the file of a pod's token

	mu       sync.Mutex
	life     time.Duration
	failures int // how many requests for credentials are still to get the failure
	failure  http.HandlerFunc
	asked    int    // requests for credentials
	signer   string // the key of the latest request to S3
}

var signature = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/`)

// signedBy returns the key and the region that a request is signed with, if it is.
func signedBy(r *http.Request) (key, region string) {
	if match := signature.FindStringSubmatch(r.Header.Get("Authorization")); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// newMockAWS points every endpoint at the mock, and leaves no credentials set.
func newMockAWS(t *testing.T) *mockAWS {
	m := &mockAWS{life: time.Hour, token: filepath.Join(t.TempDir(), "token")}
	fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		m.with(func() { m.signer, _ = signedBy(r) })
		sound.ServeHTTP(w, r)
	})
	must(t, open(t, "s3://bucket").Put(t.Context(), "table", []byte("cells")))
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	must(t, os.WriteFile(m.token, []byte("hush"), 0o600))
	home := t.TempDir()
	m.set(t, "HOME="+home, "USERPROFILE="+home, "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=",
		"AWS_EC2_METADATA_SERVICE_ENDPOINT=MOCK", "AWS_EC2_METADATA_DISABLED=false",
		"AWS_ENDPOINT_URL_STS=MOCK/sts", "AWS_ENDPOINT_URL_SSO=MOCK", "AWS_ENDPOINT_URL_SSO_OIDC=MOCK")
	return m
}

func (m *mockAWS) with(action func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	action()
}

func (m *mockAWS) seen() (asked int, signer string) {
	m.with(func() { asked, signer = m.asked, m.signer })
	return asked, signer
}

func (m *mockAWS) fill(text string) string {
	return strings.NewReplacer("=MOCK", "="+m.url, "=TOKEN", "="+m.token).Replace(text)
}

// set takes variables as NAME=VALUE.
func (m *mockAWS) set(t *testing.T, variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(m.fill(variable), "=")
		t.Setenv(name, value)
	}
}

// configure writes the shared configuration file.
func (m *mockAWS) configure(t *testing.T, text string) {
	file := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(file, []byte(m.fill(text)), 0o600))
	t.Setenv("AWS_CONFIG_FILE", file)
}

func (m *mockAWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked++
	if m.failures > 0 {
		m.failures--
		m.failure(w, r)
		return
	}
	const jsonKeys = `{"Code":"Success","AccessKeyId":%q,"SecretAccessKey":"hush","Token":"hush","Expiration":%q}`
	const xmlKeys = `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>hush</SecretAccessKey>
		<SessionToken>hush</SessionToken><Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`
	expiry := time.Now().Add(m.life).UTC()
	until := expiry.Format(time.RFC3339)
	caller, _ := signedBy(r)
	switch path, action := r.URL.Path, r.FormValue("Action"); {
	case path == "/latest/api/token":
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		fmt.Fprint(w, "session")
	case path == "/latest/meta-data/iam/security-credentials/":
		fmt.Fprint(w, "maps")
	case path == "/latest/meta-data/iam/security-credentials/maps":
		fmt.Fprintf(w, jsonKeys, "instance", until)
	case path == "/pod" && r.Header.Get("Authorization") == "hush":
		fmt.Fprintf(w, jsonKeys, "container", until)
	case action == "AssumeRoleWithWebIdentity" && r.FormValue("WebIdentityToken") == "hush":
		fmt.Fprintf(w, xmlKeys, action, "identity", until)
	case action == "AssumeRole" && caller != "":
		fmt.Fprintf(w, xmlKeys, action, "role-of-"+caller, until)
	case path == "/federation/credentials" && r.Header.Get("X-Amz-Sso_bearer_token") == "hush":
		fmt.Fprintf(w, `{"roleCredentials":{"accessKeyId":"sso","secretAccessKey":"hush","sessionToken":"hush","expiration":%d}}`,
			expiry.UnixMilli())
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func stsError(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>no</Message></Error></ErrorResponse>", code)
	}
}

func plainError(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", status) }
}
