package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"

	"github.com/sneq/sneq/internal/invalid"
)

// An account is what the AWS settings come to: a server, a region and credentials.
// Stores and inputs share it, and so share its credentials and connections.
type account struct {
	endpoint    *url.URL
	region      string                // empty if the settings name none
	keys        *aws.CredentialsCache // nil if there are no credentials
	transport   *http.Transport
	retryPolicy retryPolicy

	variables []string // those that it was loaded with
	files     []string // those that it was loaded from
	stamp     string   // of the files, at that time

	mu      sync.Mutex
	buckets map[string]*bucket
}

var shared struct {
	sync.Mutex
	account *account
}

// sharedAccount returns the account that the settings name now. It asks nothing of any server.
func sharedAccount(ctx context.Context, p retryPolicy) (*account, error) {
	variables := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "AWS_") && !strings.HasPrefix(entry, "SNEQ_S3_ROLE=")
	})
	shared.Lock()
	defer shared.Unlock()
	if a := shared.account; a != nil && a.retryPolicy == p && slices.Equal(a.variables, variables) && !a.outdated() {
		return a, nil
	}
	files := []string{
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
		os.Getenv("AWS_CA_BUNDLE"),
	}
	a := &account{retryPolicy: p, variables: variables, files: files, stamp: stamp(files), buckets: map[string]*bucket{}}
	if err := a.load(ctx); err != nil {
		return nil, err
	}
	shared.account = a
	return a, nil
}

func (a *account) outdated() bool { return stamp(a.files) != a.stamp }

// stamp returns text that changes when one of the files does.
func stamp(files []string) (text string) {
	for _, file := range files {
		info, err := os.Stat(file)
		if err == nil {
			text += fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return text
}

func (a *account) load(ctx context.Context) error {
	role, err := roleWanted()
	if err != nil {
		return err
	}
	// Half a pair is a mistake, not a wish to act as whoever the files name.
	if !role && (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return invalid.Errorf("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both")
	}
	if err := checkBundle(); err != nil {
		return err
	}
	settings, err := loadSettings(ctx, a.retryPolicy, role, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	if err != nil {
		return badSettings(err)
	}
	a.region = settings.Region
	a.endpoint, err = parseEndpoint(cmp.Or(endpointOf(ctx, settings, "S3"), "https://s3.amazonaws.com"))
	if err != nil {
		return err
	}
	a.transport, err = a.retryPolicy.transport(a.endpoint.Scheme == "https")
	if err != nil {
		return err
	}
	if roots := settings.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig.RootCAs; roots != nil {
		a.transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	a.keys, err = findCredentials(ctx, settings, a.retryPolicy, role)
	return err
}

// loadSettings reads the variables and the shared files. The metadata client is off unless a role is wanted.
func loadSettings(ctx context.Context, p retryPolicy, role bool, more ...func(*config.LoadOptions) error) (aws.Config, error) {
	client := awshttp.NewBuildableClient().
		WithTimeout(p.open).
		WithDialerOptions(func(d *net.Dialer) { *d = p.dialer() }).
		WithTransportOptions(func(t *http.Transport) { t.Proxy = proxyForTLS })
	options := []func(*config.LoadOptions) error{
		config.WithHTTPClient(client),
		config.WithLogger(logging.Nop{}),
		config.WithDefaultsMode(aws.DefaultsModeLegacy),                    // "auto" would ask the metadata service
		config.WithRetryer(func() aws.Retryer { return aws.NopRetryer{} }), // retryPolicy.retry does that
	}
	if !role {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	return config.LoadDefaultConfig(ctx, append(options, more...)...)
}

// proxyForTLS keeps a machine's own role services, which speak plain HTTP, from a proxy that would answer with its role.
func proxyForTLS(r *http.Request) (*url.URL, error) {
	if r.URL.Scheme != "https" {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}

func badSettings(err error) error {
	return invalid.Errorf("cannot use the AWS settings (%w); check AWS_PROFILE, the other AWS_* variables and ~/.aws/config", err)
}

// checkBundle names the variable, which the SDK's errors do not.
func checkBundle() error {
	path := os.Getenv("AWS_CA_BUNDLE")
	if path == "" {
		return nil
	}
	bundle, err := os.ReadFile(path)
	if err != nil {
		return invalid.Errorf("cannot read AWS_CA_BUNDLE (%w); give the path of a PEM file", err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(bundle) {
		return invalid.Errorf("AWS_CA_BUNDLE %s holds no certificate; give a file in PEM form", path)
	}
	return nil
}

// endpointOf returns the address that the settings give for a service, or "" for Amazon's.
func endpointOf(ctx context.Context, settings aws.Config, service string) (address string) {
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, settings.ConfigSources); ignore {
		return ""
	}
	for _, source := range settings.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			own, _, _ := source.GetServiceBaseEndpoint(ctx, service)
			address = cmp.Or(address, own, source.BaseEndpoint)
		case config.SharedConfig:
			own, _, _ := source.GetServiceBaseEndpoint(ctx, service)
			address = cmp.Or(address, own, source.BaseEndpoint)
		}
	}
	return address
}

func parseEndpoint(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		// The value stays out of the message, as it may hold a secret.
		return nil, invalid.Errorf("AWS_ENDPOINT_URL, or the profile's endpoint_url, is not a server's address; " +
			"write http://HOST:PORT or https://HOST, with no user, password or path")
	}
	return u, nil
}
