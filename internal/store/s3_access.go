package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sneq/sneq/internal/invalid"
)

// dialRole opens every connection that asks for a role. Tests confine it to their own servers.
var dialRole = new(net.Dialer).DialContext

// findTrust returns the TLS settings that AWS_CA_BUNDLE asks for, or nil for the system's.
func findTrust() (*tls.Config, error) {
	path := os.Getenv("AWS_CA_BUNDLE")
	if path == "" {
		return nil, nil
	}
	bundle, err := os.ReadFile(path)
	if err != nil {
		return nil, invalid.Errorf("cannot read AWS_CA_BUNDLE (%w); give the path of a PEM file", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, invalid.Errorf("AWS_CA_BUNDLE %s holds no certificate; give a file in PEM form", path)
	}
	return &tls.Config{RootCAs: roots}, nil
}

func findCredentials(ctx context.Context, trust *tls.Config, p patience) (*credentials.Credentials, error) {
	switch role, err := strconv.ParseBool(cmp.Or(os.Getenv("SNEQ_S3_ROLE"), "false")); {
	case err != nil:
		return nil, invalid.Errorf("SNEQ_S3_ROLE is neither true nor false; set it to true to use the instance's or pod's role")
	case role:
		return assumeRole(ctx, trust, p)
	}
	// Half a pair is a mistake, not a wish to act as whoever the file names.
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return nil, invalid.Errorf("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both")
	}
	creds := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
	if value, err := creds.GetWithContext(nil); err != nil || value.AccessKeyID == "" {
		return nil, invalid.Errorf("found no S3 credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, add a profile to the shared credentials file (~/.aws/credentials), or set SNEQ_S3_ROLE=true to use the instance's or pod's role")
	}
	return creds, nil
}

// assumeRole returns the credentials of the pod's, container's or instance's role, which renew themselves.
func assumeRole(ctx context.Context, trust *tls.Config, p patience) (*credentials.Credentials, error) {
	// The provider has one endpoint for all its sources, and picks the source by these variables.
	source, endpoint := "instance", strings.TrimRight(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")
	if os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "" {
		source, endpoint = "web identity", cmp.Or(os.Getenv("AWS_ENDPOINT_URL_STS"), os.Getenv("AWS_ENDPOINT_URL"))
	} else if os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")+os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "" {
		source, endpoint = "container", ""
	}
	transport := &http.Transport{DialContext: dialRole, TLSClientConfig: trust, DisableKeepAlives: true}
	if source == "web identity" { // the others are local to the machine, and a proxy would answer with its own role
		transport.Proxy = http.ProxyFromEnvironment
	}
	creds := credentials.New(&credentials.IAM{Endpoint: endpoint, Client: &http.Client{Transport: transport, Timeout: p.open}})
	value, err := creds.GetWithContext(&credentials.CredContext{Context: ctx})
	if _, unreachable := errors.AsType[*url.Error](err); unreachable && transient(err) {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot ask for the %s role (%w); unset SNEQ_S3_ROLE where there is none", source, err))
	}
	if err != nil || value.AccessKeyID == "" {
		return nil, invalid.Errorf("got no credentials for the %s role (%w); attach a role, or unset SNEQ_S3_ROLE", source, cmp.Or(err, errors.New("the answer has no key")))
	}
	return creds, nil
}
