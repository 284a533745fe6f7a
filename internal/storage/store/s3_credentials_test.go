package store_test

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sneq/sneq/internal/invalid"
	"github.com/sneq/sneq/internal/storage/store"
)

const (
	roleARN     = "arn:aws:iam::123456789012:role/maps"
	baseProfile = "aws_access_key_id=base\naws_secret_access_key=hush\n"
)

// machineRoles has the variables that each kind of machine sets.
var machineRoles = map[string][]string{
	"instance":  nil,
	"container": {"AWS_CONTAINER_CREDENTIALS_FULL_URI=MOCK/pod", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=TOKEN"},
	"identity":  {"AWS_WEB_IDENTITY_TOKEN_FILE=TOKEN", "AWS_ROLE_ARN=" + roleARN},
}

func (m *mockAWS) wantSigner(t *testing.T, want string) {
	t.Helper()
	open(t, "s3://bucket")
	if _, got := m.seen(); got != want {
		t.Errorf("signed as %q, want %q", got, want)
	}
}

func TestNoRoleIsAskedForByDefault(t *testing.T) {
	for source, variables := range machineRoles {
		t.Run(source, func(t *testing.T) {
			m := newMockAWS(t)
			m.set(t, variables...)
			m.set(t, "AWS_DEFAULTS_MODE=auto", "AWS_REGION=")
			for profile, want := range map[string]string{
				"":                            "found no S3 credentials",
				"[default]\nregion=eu-west-2": "found no S3 credentials",
				"[default]\ncredential_source=Ec2InstanceMetadata\nrole_arn=" + roleARN: "has a credential_source",
			} {
				m.configure(t, profile)
				_, err := store.Open(t.Context(), "s3://bucket")
				if !errors.Is(err, invalid.Err) || !strings.Contains(err.Error(), want) {
					t.Errorf("with profile %q: got %v", profile, err)
				}
			}
			m.configure(t, "")
			_, err := store.OpenRemote(t.Context(), "s3://bucket/table")
			must(t, err)
			m.configure(t, "[default]\n"+baseProfile)
			m.wantSigner(t, "base")
			if asked, _ := m.seen(); asked > 0 {
				t.Errorf("made %d requests for a role", asked)
			}
		})
	}
}

func TestAWantedRoleComesBeforeAnyKeys(t *testing.T) {
	for source, variables := range machineRoles {
		t.Run(source, func(t *testing.T) {
			m := newMockAWS(t)
			m.set(t, variables...)
			m.set(t, "SNEQ_S3_ROLE=true", "AWS_REGION=")
			m.wantSigner(t, source)
			m.configure(t, "[default]\n"+baseProfile)
			m.wantSigner(t, source)
			m.set(t, "AWS_ACCESS_KEY_ID=key", "AWS_SECRET_ACCESS_KEY=hush")
			m.wantSigner(t, source)
		})
	}
}

func TestProfiles(t *testing.T) {
	const assume = "role_arn=" + roleARN + "\n"
	const printed = `{"Version":1,"AccessKeyId":"process","SecretAccessKey":"hush"}`
	for want, profile := range map[string]string{
		"base":             baseProfile,
		"role-of-base":     assume + "source_profile=user\n[profile user]\n" + baseProfile,
		"role-of-instance": assume + "credential_source=Ec2InstanceMetadata",
		"identity":         assume + "web_identity_token_file=TOKEN",
		"process":          "credential_process=echo '" + printed + "'",
		"sso": "sso_session=lab\nsso_account_id=123456789012\nsso_role_name=maps\n" +
			"[sso-session lab]\nsso_region=us-east-1\nsso_start_url=MOCK/start",
	} {
		t.Run(want, func(t *testing.T) {
			if want == "process" && runtime.GOOS == "windows" {
				t.Skip("the quoting is sh's")
			}
			m := newMockAWS(t)
			cache := filepath.Join(os.Getenv("HOME"), ".aws", "sso", "cache")
			session := fmt.Appendf(nil, `{"accessToken":"hush","expiresAt":%q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
			must(t, os.MkdirAll(cache, 0o700))
			must(t, os.WriteFile(filepath.Join(cache, fmt.Sprintf("%x.json", sha1.Sum([]byte("lab")))), session, 0o600))
			m.configure(t, "[profile maps]\n"+profile)
			m.set(t, "AWS_PROFILE=maps", fmt.Sprint("SNEQ_S3_ROLE=", want == "role-of-instance"))
			m.wantSigner(t, want)
		})
	}
}

// STS follows the general endpoint too, so that a private server's token never goes to Amazon.
func TestEndpointsInOrder(t *testing.T) {
	const identity = "[default]\nweb_identity_token_file=TOKEN\nrole_arn=" + roleARN
	for name, c := range map[string]struct{ variables, profile string }{
		"variables":        {"AWS_ENDPOINT_URL=MOCK AWS_ENDPOINT_URL_S3=STORE", "endpoint_url=MOCK/wrong"},
		"profile":          {"AWS_ENDPOINT_URL_S3=STORE", "endpoint_url=MOCK"},
		"profile's for S3": {"", "endpoint_url=MOCK\nservices=lab\n[services lab]\ns3=\n  endpoint_url=STORE"},
		"variable first":   {"AWS_ENDPOINT_URL=STORE AWS_ENDPOINT_URL_STS=MOCK", "services=lab\n[services lab]\ns3=\n  endpoint_url=MOCK"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMockAWS(t)
			fill := strings.NewReplacer("STORE", os.Getenv("AWS_ENDPOINT_URL")).Replace
			m.set(t, "AWS_ENDPOINT_URL=", "AWS_ENDPOINT_URL_STS=")
			m.set(t, strings.Fields(fill(c.variables))...)
			m.configure(t, identity+"\n"+fill(c.profile))
			m.wantSigner(t, "identity")
		})
	}
}

func TestAProcessDoesNotLeakItsOutput(t *testing.T) {
	m := newMockAWS(t)
	m.configure(t, "[default]\ncredential_process=echo hush")
	_, err := store.Open(t.Context(), "s3://bucket")
	if err == nil || !strings.Contains(err.Error(), "credential_process") || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}

func TestFiftyInputsAskForCredentialsOnce(t *testing.T) {
	m := newMockAWS(t)
	m.set(t, append(machineRoles["identity"], "SNEQ_S3_ROLE=true")...)
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() {
			if _, err := store.OpenRemote(t.Context(), "s3://bucket/table"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	m.wantSigner(t, "identity")
	if asked, _ := m.seen(); asked != 1 {
		t.Errorf("asked %d times", asked)
	}
}

func TestAFailureToGetCredentialsSaysWhetherItWillPass(t *testing.T) {
	for name, c := range map[string]struct {
		source  string
		failure http.HandlerFunc
		passing bool
	}{
		"throttled":       {"identity", stsError(http.StatusBadRequest, "Throttling"), true},
		"provider away":   {"identity", stsError(http.StatusBadRequest, "IDPCommunicationError"), true},
		"agent not ready": {"container", plainError(http.StatusServiceUnavailable), true},
		"agent busy":      {"container", plainError(http.StatusTooManyRequests), true},
		"cut off":         {"container", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"metadata busy":   {"instance", plainError(http.StatusServiceUnavailable), true},
		"not trusted":     {"identity", stsError(http.StatusForbidden, "AccessDenied"), false},
		"no association":  {"container", plainError(http.StatusForbidden), false},
		"no role":         {"instance", plainError(http.StatusNotFound), false},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMockAWS(t)
			m.set(t, append(machineRoles[c.source], "SNEQ_S3_ROLE=true")...)
			m.with(func() { m.failure, m.failures = c.failure, 100 })
			_, err := store.OpenImpatient(t.Context(), "bucket")
			if err == nil || errors.Is(err, invalid.Err) == c.passing || strings.Contains(err.Error(), "hush") {
				t.Fatalf("while it lasts: got %v", err)
			}
			if c.passing {
				m.with(func() { m.failures = 2 })
				_, err = store.OpenImpatient(t.Context(), "bucket")
				must(t, err)
			}
		})
	}
}

func TestExpiredCredentialsAreRenewedThroughAPassingFailure(t *testing.T) {
	m := newMockAWS(t)
	m.set(t, append(machineRoles["identity"], "SNEQ_S3_ROLE=true")...)
	m.with(func() { m.life = -time.Minute })
	s, err := store.OpenImpatient(t.Context(), "bucket")
	must(t, err)
	m.with(func() {
		m.life, m.asked, m.failures, m.failure = time.Hour, 0, 3, stsError(http.StatusBadRequest, "Throttling")
	})
	must(t, s.Put(t.Context(), "x", nil))
	must(t, s.Put(t.Context(), "y", nil))
	if asked, _ := m.seen(); asked != 4 {
		t.Errorf("three failures and a renewal took %d requests", asked)
	}
}

func TestCredentialsThatS3CallsExpiredAreRenewed(t *testing.T) {
	var refusals atomic.Int32
	m := newMockAWS(t)
	fakeS3(t, func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		if refusals.Add(-1) >= 0 {
			refuse(http.StatusBadRequest, "ExpiredToken")(w, r, sound)
			return
		}
		sound.ServeHTTP(w, r)
	})
	m.set(t, append(machineRoles["container"], "SNEQ_S3_ROLE=true", "AWS_REGION=eu-west-2")...)
	s := open(t, "s3://bucket")
	refusals.Store(1)
	must(t, s.Put(t.Context(), "x", nil))
	if asked, _ := m.seen(); asked != 2 {
		t.Errorf("asked %d times", asked)
	}
}

func TestAnOpenStoreFollowsTheCredentialsFile(t *testing.T) {
	m := newMockAWS(t)
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	must(t, os.WriteFile(file, []byte("[default]\n"+baseProfile), 0o600))
	s := open(t, "s3://bucket")
	must(t, os.WriteFile(file, []byte("[default]\n"+strings.Replace(baseProfile, "base", "renewed", 1)), 0o600))
	must(t, s.Put(t.Context(), "x", nil))
	if _, signer := m.seen(); signer != "renewed" {
		t.Errorf("signed as %q", signer)
	}
}
